#pragma once

#include "image/pyramid.hpp"

namespace foveate {

/// Returns the level of `pyramid` on which the top-hat transform best separates structures of `stroke_width` source
/// pixels from the background.
int select_top_hat_level(const Pyramid& pyramid, double stroke_width);

/// Returns a pyramid whose finest level is the top-hat transform of level `level_index`: only the thin structures, on a
/// background of 0. It keeps the bright ones if `polarity` is 1 and the dark ones if it is -1.
Pyramid compute_top_hat_pyramid(const Pyramid& pyramid, int level_index, float polarity, ThreadPool& thread_pool);

}  // namespace foveate
