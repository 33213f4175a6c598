#include "inspection/comparison_region.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include "image/pixel_conversion.hpp"
#include "model/check_validation.hpp"
#include "model/occlusion_template.hpp"

namespace foveate {
namespace {

// The default region extends beyond the lesson's convex hull by the sum of a fraction of the lesson's radius and a
// number of coarse pixels: enough to include a burr, but little of a neighboring object.
constexpr double kComparisonMarginRadiusFraction = 0.12;
constexpr double kComparisonMarginCoarsePixels = 2;
constexpr int kBorderSampleCount = 48;  // on each side
constexpr int kCoverageGridSide = 64;

}  // namespace

ComparisonRegion::ComparisonRegion(const LessonModel& model, std::optional<Region> region,
                                   const CameraTransform& to_image, const Box& image_box, float coarse_pixel_size)
    : region_(std::move(region)),
      to_image_(to_image),
      image_box_(image_box),
      roi_(model.source.roi),
      hull_(model.shape),
      is_whole_roi_(model.source.has_explicit_region || model.get_occlusion_template().reaches_roi_border) {
  const double margin =
      kComparisonMarginRadiusFraction * model.shape.radius + kComparisonMarginCoarsePixels * coarse_pixel_size;
  Bounds bounds = is_whole_roi_ ? to_bounds(roi_) : hull_.get_bounds(margin);
  if (region_) {
    region_bounds_ = compute_validated_region_bounds(*region_, model.source);
    for (const Point corner : to_bounds(region_bounds_).get_corners()) bounds.include_point(corner);
  }
  window_ = to_clipped_box(bounds, roi_);
  spans_.assign(window_.height, {0, window_.width});
  for (int y = 0; !is_whole_roi_ && y < window_.height; ++y) {
    const Range span = hull_.compute_row_span(window_.y + y, margin);
    const auto to_column = [this](double x) {
      return static_cast<int>(std::clamp<double>(x - window_.x, 0, window_.width));
    };
    spans_[y] = {to_column(std::ceil(span.low)), to_column(std::floor(span.high) + 1)};
  }
  if (const auto mask = model.source.get_mask(window_)) mask_ = read_intensity(*mask);
}

bool ComparisonRegion::is_in_region(Pixel pixel) const {
  const int x = window_.x + pixel.x, y = window_.y + pixel.y;
  const Box& box = region_bounds_;
  return x >= box.x && y >= box.y && x < box.x + box.width && y < box.y + box.height &&
         (region_->mask.empty() || region_->mask[static_cast<std::size_t>(y) * region_->box.width + x] != 0);
}

bool ComparisonRegion::is_in_image(Pixel pixel) const {
  const Point position = to_image_(to_lesson(pixel));
  return position.x >= -0.5 && position.y >= -0.5 && position.x <= image_box_.width - 0.5 &&
         position.y <= image_box_.height - 0.5;
}

bool ComparisonRegion::has_valid_neighbors(Pixel pixel, int distance) const {
  const std::array<Pixel, 4> neighbors{{{pixel.x - distance, pixel.y},
                                        {pixel.x + distance, pixel.y},
                                        {pixel.x, pixel.y - distance},
                                        {pixel.x, pixel.y + distance}}};
  return std::all_of(neighbors.begin(), neighbors.end(), [this](Pixel neighbor) {
    const Box box{window_.x + neighbor.x, window_.y + neighbor.y, 1, 1};
    return contains_box(window_, box) ? is_valid(neighbor) : contains_box(roi_, box);
  });
}

std::vector<Pixel> ComparisonRegion::sample_border() const {
  std::vector<Pixel> pixels;
  // From each side of the window, advance to the first valid pixel of the default region.
  const auto add_first_valid_pixel = [&](Pixel pixel, Pixel step, int step_count) {
    for (; step_count > 0; --step_count, pixel = {pixel.x + step.x, pixel.y + step.y}) {
      if (is_in_default_region(pixel) && is_valid_in_lesson(pixel)) return pixels.push_back(pixel);
    }
  };
  for (int y = 0; y < window_.height; y += ceil_div(window_.height, kBorderSampleCount)) {
    const auto [begin, end] = spans_[y];
    add_first_valid_pixel({begin, y}, {1, 0}, end - begin);
    add_first_valid_pixel({end - 1, y}, {-1, 0}, end - begin);
  }
  for (int x = 0; x < window_.width; x += ceil_div(window_.width, kBorderSampleCount)) {
    add_first_valid_pixel({x, 0}, {0, 1}, window_.height);
    add_first_valid_pixel({x, window_.height - 1}, {0, -1}, window_.height);
  }
  return pixels;
}

double ComparisonRegion::compute_coverage() const {
  const Box box = region_ ? Box{region_bounds_.x - window_.x, region_bounds_.y - window_.y, region_bounds_.width,
                                region_bounds_.height}
                          : Box{0, 0, window_.width, window_.height};
  const int step = ceil_div(std::min(box.width, box.height), kCoverageGridSide);
  double requested_count = 0, visible_count = 0;
  // The offsets of the rows cycle, so that a strip narrower than `step` along any side is counted in proportion.
  for (int x = 0; x < box.width; x += step) {
    for (int row = 0; row * step < box.height; ++row) {
      const Pixel pixel{box.x + x + row % step, box.y + row * step + x / step % step};
      if (!is_requested(pixel) || !is_valid_in_lesson(pixel)) continue;
      const bool is_visible = is_in_image(pixel);
      if (!is_visible && !is_explicit() && !is_in_hull(pixel)) continue;
      ++requested_count;
      visible_count += is_visible ? 1 : 0;
    }
  }
  return requested_count > 0 ? visible_count / requested_count : 0;
}

}  // namespace foveate
