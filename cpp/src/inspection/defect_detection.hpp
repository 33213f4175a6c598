#pragma once

#include "foveate/inspection.hpp"
#include "foveate/match.hpp"
#include "model/inspection_settings.hpp"
#include "model/lesson_model.hpp"

namespace foveate {

/// Implements Recognizer::find_defects. `model` is the lesson of `match`, and `variation` is null if none was taught
/// for it. Throws std::invalid_argument if `image` or `options` is invalid, or if `match` does not overlap `image`.
DefectReport detect_defects(const LessonModelPointer& model, const VariationModel* variation, const ImageView& image,
                            const Match& match, const CompareOptions& options);

}  // namespace foveate
