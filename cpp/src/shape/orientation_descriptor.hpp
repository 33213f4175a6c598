// A descriptor for specular embossed surfaces. Their edges change with the illumination, but the field of local line
// orientations does not.
#pragma once

#include <array>

#include "image/pyramid.hpp"
#include "shape/shape_model.hpp"

namespace foveate {

/// The unit-norm angular Fourier spectrum of the orientation field on concentric rings.
struct OrientationDescriptor {
  static constexpr int kRingCount = 12;
  static constexpr int kHarmonicCount = 32;  ///< half of them are negative frequencies

  /// For each ring, kHarmonicCount real parts followed by kHarmonicCount imaginary parts.
  std::array<float, std::size_t{2} * kRingCount * kHarmonicCount> spectrum;
};

struct SamplingCircle {
  Point center;
  double radius;
};

/// Returns the circle that fills the bounding box of `shape`, in object coordinates. Unlike the centroid of the edges,
/// it does not move with the illumination.
SamplingCircle compute_sampling_circle(const ShapeModel& shape);

/// The local gradient orientations of an image within a circle.
class OrientationField {
 public:
  OrientationField(const Pyramid& pyramid, const SamplingCircle& circle);

  /// `circle` may differ from the constructor's by up to a tenth of its radius.
  OrientationDescriptor compute_descriptor(const SamplingCircle& circle) const;

 private:
  Similarity to_field_;
  std::array<FloatImage, 2> double_angle_;  // the cosine and sine of twice the gradient angle, weighted and smoothed
};

struct OrientationMatch {
  float correlation = 0;
  double degrees = 0;  ///< the rotation of the reference descriptor
};

/// Returns the rotation of `reference` that correlates best with `query`.
OrientationMatch correlate_orientations(const OrientationDescriptor& query, const OrientationDescriptor& reference);

}  // namespace foveate
