#pragma once

#include "kernels/array_view.hpp"

namespace foveate::kernels {

/// output = a b. The rows of `b` and `output` are padded to a multiple of kLaneCount.
void multiply_matrices(const ConstImageSpan& a, const ConstImageSpan& b, const ImageSpan& output);

}  // namespace foveate::kernels
