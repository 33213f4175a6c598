// The Laplacian of a log-polar image: Wechsler and Zimmerman, section 1.3.
#pragma once

#include "image/float_image.hpp"

namespace foveate {

/// Filters `samples` with a difference of Gaussians, under which bright blobs are positive. The angle axis is periodic,
/// and the first and last rings are replicated.
FloatImage compute_log_polar_laplacian(const ConstImageSpan& samples);

}  // namespace foveate
