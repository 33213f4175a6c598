#pragma once

#include "inspection/aligned_pair.hpp"
#include "model/inspection_settings.hpp"

namespace foveate {

/// Returns the variation of one good sample: its residuals, widened by a margin and by one pixel in each direction.
VariationModel measure_variation(const AlignedPair& pair);

/// Returns the model that allows what `a` or `b` allows. Both belong to the same lesson.
VariationModel merge_variations(const VariationModel& a, const VariationModel& b);

}  // namespace foveate
