// Intensities distinguish a thin stroke in a blurred image from a thicker one in a sharp image; edge positions do not.
#pragma once

#include <vector>

#include "image/pyramid.hpp"
#include "score/parameters.hpp"
#include "shape/intensity_template.hpp"

namespace foveate {

struct PosedTemplate {
  const IntensityTemplate* intensity_template;
  Similarity pose;  ///< from object coordinates to image coordinates
};

/// Compares `posed_templates` with one object, which lies within `radius` of `center`, both in image pixels. Returns
/// for each template the fraction of the high-pass energy on `level` that remains after gain, illumination slope, blur
/// and a small pose update are fitted: 0 for an exact copy, and 1 if the object is outside the image.
std::vector<float> compute_photometric_residuals(const Pyramid& pyramid, int level, Point center, double radius,
                                                 const std::vector<PosedTemplate>& posed_templates,
                                                 const ScoreParameters& parameters);

}  // namespace foveate
