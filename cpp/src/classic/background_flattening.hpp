// Makes the background of a photograph uniform, as both papers assume it to be.
#pragma once

#include "classic/grayscale_input.hpp"
#include "classic/octave_stack.hpp"

namespace foveate {

struct FlattenedImage {
  OctaveStack octaves;
  float background = 0;  ///< the intensity of the background, inside and outside the image
  IntensityNormalization normalization;
  float min_contrast = 0;  ///< a smaller difference from `background` may be an error of the flattening
};

/// Subtracts the nonuniform part of the illumination, and removes lines along the image border, such as frame grabbers
/// and scanners add. More than half of the image's periphery must be background.
FlattenedImage flatten_background(const GrayscaleInput& input);

}  // namespace foveate
