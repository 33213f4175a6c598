#pragma once

#include "classic/background_flattening.hpp"

namespace foveate {

/// Dynamic routing (Meierfrankenfeld and Kopecz, equation 4): resamples `image` around `center` into a square of `side`
/// pixels, with `alpha` input pixels per output pixel. It reads the coarsest octave that gives the same blur.
FloatImage route_flattened_image(FlattenedImage& image, Point center, double alpha, int side);

}  // namespace foveate
