// The keypoint descriptor: the angular Fourier spectra of gradients on a small log-polar grid. A rotation of the object
// is a cyclic shift along each ring, and therefore a phase shift of each harmonic.
#pragma once

#include <cstdint>

#include "kernels/array_view.hpp"
#include "kernels/ring_spectrum.hpp"

namespace foveate {

using kernels::AngularCorrelation;
using kernels::InvariantFeatures;
using kernels::LogPolarDescriptor;
using kernels::QuantizedDescriptor;

/// The radius of the outermost ring, in multiples of the keypoint's scale.
inline constexpr float kDescriptorRadius = 4.6F;

/// How the samples are transformed so that the object has the contrast polarity of its lesson.
enum class DescriptorPolarity : std::uint8_t {
  Normal,
  Inverted,   ///< the samples are negated
  Invariant,  ///< equal for an edge and its negative; comparable only with other Invariant descriptors
};

/// Returns the unit-norm descriptor centered on (`x`, `y`). `x`, `y` and `scale` are in pixels of `level_image`. With
/// `mirrored`, the sampling pattern is flipped horizontally.
LogPolarDescriptor compute_descriptor(const ConstImageSpan& level_image, float x, float y, float scale,
                                      DescriptorPolarity polarity, bool mirrored);

/// Returns the descriptor of the same patch rotated by `radians`, clockwise on screen.
LogPolarDescriptor rotate_descriptor(LogPolarDescriptor descriptor, float radians);

QuantizedDescriptor quantize_descriptor(const LogPolarDescriptor& descriptor);
LogPolarDescriptor dequantize_descriptor(const QuantizedDescriptor& quantized);

/// Fills `correlation` with the correlation (-1 to 1) of `query` with `reference` rotated by each angular bin, and
/// returns its maximum.
float correlate_rotations(const LogPolarDescriptor& query, const QuantizedDescriptor& reference,
                          AngularCorrelation& correlation);

/// Returns the rotation, in radians clockwise on screen, of the peak of `correlation` at `peak_bin`, with sub-bin
/// precision.
float interpolate_peak_rotation(const AngularCorrelation& correlation, int peak_bin);

}  // namespace foveate
