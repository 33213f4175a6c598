#include "image/rectified_view.hpp"

#include <doctest.h>

#include <vector>

#include "support/array_fixtures.hpp"

namespace foveate {
namespace {

constexpr ImageSize kCameraImageSize{120, 90};

Plane make_distorted_plane(double pixels_per_unit) {
  const Lens lens({200, 0, 60, 0, 200, 45, 0, 0, 1}, {-0.3, 0.05, 0.001, 0, 0});
  return {{1, 0, -60, 0, 1, -45, 0, 1e-3, 0.955}, {60, 45}, pixels_per_unit, lens, kCameraImageSize};
}

/// Calls `visitor(x, y, source position, distance outside of box)` for each pixel of `view`.
template <class Visitor>
void visit_rectified_pixels(const RectifiedView& view, const Box& box, const Visitor& visitor) {
  const Bounds bounds = to_bounds(box);
  for (int y = 0; y < view.get_view().height; ++y) {
    for (int x = 0; x < view.get_view().width; ++x) {
      const Point p = view.get_transform_to_source()({1.0 * x, 1.0 * y});
      visitor(x, y, p, std::max({bounds.low.x - p.x, p.x - bounds.high.x, bounds.low.y - p.y, p.y - bounds.high.y}));
    }
  }
}

TEST_CASE("RectifiedView samples each channel at the camera's position, at any resolution, channel order and threads") {
  const auto compute_value = [](Point p, int channel) { return channel == 0 ? 2 * p.x : channel == 1 ? 2 * p.y : 77; };
  std::vector<std::uint8_t> pixels;
  for (int y = 0; y < kCameraImageSize.height; ++y) {
    for (int x = 0; x < kCameraImageSize.width; ++x) {
      for (const int channel : {2, 1, 0})
        pixels.push_back(static_cast<std::uint8_t>(compute_value({1.0 * x, 1.0 * y}, channel)));
    }
  }
  ImageView image = ImageView::of(pixels.data(), kCameraImageSize.width, kCameraImageSize.height, 3);
  image.channel_order = ChannelOrder::Bgr;
  const Box roi{7, 4, 110, 80};
  ThreadPool thread_pool(2);
  for (const double pixels_per_unit : {0.24, 0.7, 1.0, 3.0}) {
    CAPTURE(pixels_per_unit);
    const RectifiedView view(image, make_distorted_plane(pixels_per_unit), roi, thread_pool);
    CHECK((view.get_view().type == PixelType::UInt8) == (pixels_per_unit >= 1));
    for (int channel = 0; channel < 3; ++channel) {
      const FloatImage values = read_intensity(get_channel(view.get_view(), channel));
      double max_error = 0;
      visit_rectified_pixels(view, roi, [&](int x, int y, Point position, double distance) {
        // The uniform channel stays uniform outside the roi too.
        if (channel == 2 || distance < -std::max(1.5 / pixels_per_unit, 1.0))
          max_error = std::max(max_error, std::abs(values.at(x, y) - compute_value(position, channel)));
      });
      CHECK(max_error < (pixels_per_unit < 0.5 ? 1.5 : 0.9));
    }
  }
}

TEST_CASE("RectifiedView::warp_mask is zero outside the roi and on the zero pixels of the source mask") {
  const FloatImage mask = fixtures::generate_image(kCameraImageSize.width, kCameraImageSize.height,
                                                   [](int x, int /*y*/) { return x < 90 ? 3 : 0; });
  const Image mask_image = to_image(mask);
  const Box roi{7, 4, 110, 80};
  ThreadPool thread_pool;
  for (const double pixels_per_unit : {0.4, 1.0}) {
    const RectifiedView view(mask_image.view(), make_distorted_plane(pixels_per_unit), roi, thread_pool);
    const FloatImage warped = read_intensity(view.warp_mask(mask_image.view(), thread_pool).get_view());
    int error_count = 0;
    visit_rectified_pixels(view, {7, 4, 83, 80}, [&](int x, int y, Point /*position*/, double distance) {
      if (std::abs(distance - 0.5) > 0.4 && (warped.at(x, y) != 0) != (distance < 0.5)) ++error_count;
    });
    CHECK(error_count == 0);
  }
}

}  // namespace
}  // namespace foveate
