// One lesson of a ClassicRecognizer: the arguments of `teach`, and the features that are extracted from them.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "classic/log_polar_features.hpp"
#include "foveate/classic.hpp"
#include "image/owned_image.hpp"

namespace foveate {

// A query must be sampled as the lessons were, so each kind of Center has its own sampling mode, and each mode its own
// memory. The modes below kRoutedBlurLevelCount are for AutoCenter: they sample the routed image at that blur level.
// The other two sample the input directly.
inline constexpr int kPointSamplingMode = kRoutedBlurLevelCount;
inline constexpr int kImageCenterSamplingMode = kPointSamplingMode + 1;
inline constexpr int kSamplingModeCount = kImageCenterSamplingMode + 1;

struct ClassicLessonSource {
  std::string label;
  OwnedImage image;
  bool is_auto_center = true;
  std::optional<Point> center;  ///< unset for AutoCenter and FrameMiddle
};

struct ClassicLesson {
  /// Throws std::invalid_argument if the label is empty, or the image is invalid or uniform.
  ClassicLesson(ClassicLessonSource lesson_source, const LogPolarOptions& map);

  ClassicLessonSource source;
  double size = 0;  ///< see Gaze
  int min_blur_level = 0;
  std::vector<LogPolarFeatures> features_by_mode;
};

using ClassicLessons = std::vector<std::shared_ptr<const ClassicLesson>>;

/// Throws std::invalid_argument if `lesson_count` lessons with `map` would exceed the limit on memory.
void check_classic_lesson_count(std::size_t lesson_count, const LogPolarOptions& map);

}  // namespace foveate
