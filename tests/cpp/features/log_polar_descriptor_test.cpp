#include "features/log_polar_descriptor.hpp"

#include <doctest.h>

#include <algorithm>

#include "image/gaussian_filter.hpp"
#include "image/pixel_conversion.hpp"
#include "support/descriptor_fixtures.hpp"
#include "support/synthetic_shapes.hpp"

namespace foveate {
namespace {

using descriptor_fixtures::compute_cosine;

/// Returns the descriptor at the origin of the hook, rendered at `degrees` and with its intensities times `gain`.
LogPolarDescriptor compute_hook_descriptor(double degrees, float gain, DescriptorPolarity polarity) {
  const auto scene = synthetic::Scene{64, 64}.add_shape(synthetic::kHook, synthetic::make_pose({32, 32}, degrees, 0.4));
  const FloatImage image = blur_image(read_intensity(scene.get_view(), {0, gain}), 1.0F);
  return compute_descriptor(image, 32, 32, 3, polarity, false);
}

TEST_CASE("correlate_rotations recovers the rotation between two descriptors") {
  const QuantizedDescriptor reference = quantize_descriptor(compute_hook_descriptor(0, 1, DescriptorPolarity::Normal));
  for (const double degrees : {0.0, 40.0, 175.0, 290.0}) {
    CAPTURE(degrees);
    const LogPolarDescriptor query = compute_hook_descriptor(degrees, 1, DescriptorPolarity::Normal);
    AngularCorrelation correlation;
    CHECK(correlate_rotations(query, reference, correlation) > 0.9);
    const auto peak_bin =
        static_cast<int>(std::max_element(correlation.begin(), correlation.end()) - correlation.begin());
    const float radians = interpolate_peak_rotation(correlation, peak_bin);
    // Scene angles are counterclockwise on screen, and descriptor rotations clockwise.
    CHECK(std::abs(std::remainder(to_degrees(radians) + degrees, 360)) < 1);
    CHECK(compute_cosine(rotate_descriptor(dequantize_descriptor(reference), radians), query) > 0.97);
  }
}

TEST_CASE("the Inverted and Invariant descriptors compensate for a negative image") {
  const LogPolarDescriptor normal = compute_hook_descriptor(0, 1, DescriptorPolarity::Normal);
  CHECK(compute_cosine(compute_hook_descriptor(0, -1, DescriptorPolarity::Normal), normal) < 0.5);
  CHECK(compute_cosine(compute_hook_descriptor(0, -1, DescriptorPolarity::Inverted), normal) > 0.999);
  CHECK(compute_cosine(compute_hook_descriptor(0, -1, DescriptorPolarity::Invariant),
                       compute_hook_descriptor(0, 1, DescriptorPolarity::Invariant)) > 0.999);
}

}  // namespace
}  // namespace foveate
