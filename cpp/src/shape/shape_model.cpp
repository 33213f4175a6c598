#include "shape/shape_model.hpp"

#include <algorithm>
#include <utility>

#include "util/argument_checks.hpp"
#include "util/quantile.hpp"

namespace foveate {
namespace {

constexpr float kMinTemplateSamplesPerRadius = 5.0F;  // of the coarsest template
constexpr float kMaxSurfaceMapSize = 22;              // ShapeModel::effective_size in cells
constexpr float kMinThinStructureEdgeLength = 6;      // in radii; a single needle has less

// In radii. Several parallel edges, such as the traces of a board, are worth matching although they can slide.
constexpr float kMinStripePatternEdgeLength = 6;

constexpr int kMinTemplatePointCount = 8;
// An edge crosses the dominant orientation if they differ by at least 30 degrees. This is the cosine of twice that.
constexpr double kMaxCrossingDoubleAngleCosine = 0.5;

/// Returns whether some edge crosses the dominant orientation. Otherwise the position along it is unconstrained (the
/// aperture problem).
bool constrains_position(const EdgeTemplate& edges, const ObjectPatch& patch) {
  Point double_angle_sum;
  for (int i = 0; i < edges.point_count; ++i) {
    const Point n = edges.get_normal(i);
    double_angle_sum = double_angle_sum + edges.get_weight(i) * Point{n.x * n.x - n.y * n.y, 2 * n.x * n.y};
  }
  for (int i = 0; i < edges.point_count; ++i) {
    // An edge that leaves the valid region has a spurious endpoint there.
    if (patch.sample_nearest(patch.valid_mask, edges.get_position(i)) < 0.5F) continue;
    const Point n = edges.get_normal(i);
    if (dot(double_angle_sum, {n.x * n.x - n.y * n.y, 2 * n.x * n.y}) <=
        kMaxCrossingDoubleAngleCosine * length(double_angle_sum))
      return true;
  }
  return false;
}

/// Returns the median distance, in lesson pixels, from an edge point through the foreground to an opposite edge.
float estimate_stroke_width(const EdgeTemplate& edges, bool is_foreground_bright, float radius) {
  constexpr float kMaxOppositeCosine = -0.7F;  // between the two normals
  constexpr float kMaxLateralOffset = 2;       // in template samples
  const float inward_sign = is_foreground_bright ? 1 : -1;
  std::vector<float> widths;
  for (int i = 0; i < std::min(edges.point_count, 2 * kLaneCount); ++i) {
    const kernels::EdgeBlock& block = edges.blocks[i / kLaneCount];
    const float x = block.x[i % kLaneCount], y = block.y[i % kLaneCount], nx = block.nx[i % kLaneCount],
                ny = block.ny[i % kLaneCount];
    kernels::LaneArray min_distances;
    min_distances.fill(radius / edges.sample_spacing);
    for (const kernels::EdgeBlock& other : edges.blocks) {
      for (int j = 0; j < kLaneCount; ++j) {
        const float dx = other.x[j] - x, dy = other.y[j] - y, inward_distance = inward_sign * (dx * nx + dy * ny);
        const int is_opposite = static_cast<int>(other.nx[j] * nx + other.ny[j] * ny < kMaxOppositeCosine) &
                                static_cast<int>(std::abs(dx * ny - dy * nx) < kMaxLateralOffset) &
                                static_cast<int>(inward_distance > 0);
        min_distances[j] = std::min(min_distances[j], is_opposite != 0 ? inward_distance : HUGE_VALF);
      }
    }
    widths.push_back(edges.sample_spacing * *std::min_element(min_distances.begin(), min_distances.end()));
  }
  return compute_median(widths);
}

/// Sets `rms_radius` and `effective_size` from the second moments of `edges`.
void measure_edge_moments(const EdgeTemplate& edges, ShapeModel& shape) {
  constexpr double kMaxElongation = 36;  // of the principal axes; a needle is no wider than its two edges
  double total = 0, xx = 0, xy = 0, yy = 0;
  Point sum;
  for (int i = 0; i < edges.point_count; ++i) {
    const double weight = square(std::min(edges.get_strength(i), 1.0F)) + 1e-6;
    const Point position = edges.get_position(i);
    total += weight;
    sum = sum + weight * position;
    xx += weight * position.x * position.x;
    xy += weight * position.x * position.y;
    yy += weight * position.y * position.y;
  }
  const Point mean = (1 / total) * sum;
  const double determinant =
      (xx / total - square(mean.x)) * (yy / total - square(mean.y)) - square(xy / total - mean.x * mean.y);
  shape.rms_radius = static_cast<float>(std::max(std::sqrt((xx + yy) / total), 1.0));
  shape.effective_size = static_cast<float>(
      std::sqrt(3 * std::max(std::sqrt(std::max(determinant, 0.0)), square(shape.rms_radius) / kMaxElongation)));
}

}  // namespace

const EdgeTemplate& ShapeModel::find_nearest_template(double sample_spacing) const {
  constexpr double kQuarterOctave = 1.1892;  // the geometric midpoint between adjacent templates
  auto nearest = templates_by_scale.begin();
  while (nearest + 1 != templates_by_scale.end() && nearest->sample_spacing * kQuarterOctave < sample_spacing)
    ++nearest;
  return *nearest;
}

ShapeModel build_shape_model(const ObjectPatch& patch) {
  ShapeModel shape;
  shape.center = patch.center;
  shape.radius = patch.radius;
  float sample_spacing = patch.min_sample_spacing;
  ScaleSpaceImage image = blur_and_resample(patch.intensity, kSampledBlur * sample_spacing, sample_spacing / 2);
  ScaleSpaceImage surface_image;
  std::size_t surface_template_index = 0;
  while (shape.templates_by_scale.empty() ? sample_spacing < patch.radius
                                          : kMinTemplateSamplesPerRadius * sample_spacing <= patch.radius) {
    ScaleSpaceImage blurrier_image =
        blur_and_resample(image, kSampledBlur * sample_spacing * kSqrt2, sample_spacing * kSqrt2 / 2);
    if (EdgeTemplate edges = extract_edge_template(patch, image, blurrier_image, sample_spacing);
        edges.point_count >= kMinTemplatePointCount) {
      if (shape.templates_by_scale.empty()) measure_edge_moments(edges, shape);
      if (shape.templates_by_scale.empty() ||
          shape.effective_size > kMaxSurfaceMapSize * shape.templates_by_scale.back().sample_spacing) {
        surface_image = std::move(image);
        surface_template_index = shape.templates_by_scale.size();
      }
      shape.templates_by_scale.push_back(std::move(edges));
    }
    image = std::move(blurrier_image);
    sample_spacing *= kSqrt2;
  }
  require(!shape.templates_by_scale.empty(), "image has fewer than ", kMinTemplatePointCount,
          " distinct edge points at every scale; pass a sharper or larger image");
  shape.surface_map = build_surface_map(patch, surface_image, shape.templates_by_scale[surface_template_index]);

  const EdgeTemplate& finest = shape.templates_by_scale.front();
  const bool is_stripe_pattern =
      finest.edge_length * finest.sample_spacing > kMinStripePatternEdgeLength * shape.radius;
  require(is_stripe_pattern || constrains_position(finest, patch),
          "image has only parallel edges, so the position along them is unconstrained; ",
          "pass an image or roi that contains an endpoint or a corner");
  shape.stroke_width = estimate_stroke_width(finest, shape.surface_map.is_foreground_bright, shape.radius);
  shape.is_thin_structure = shape.has_thin_strokes() &&
                            finest.edge_length * finest.sample_spacing > kMinThinStructureEdgeLength * shape.radius &&
                            shape.surface_map.is_edge_dominated();
  shape.bounds_min = shape.bounds_max = finest.get_position(0);
  for (int i = 1; i < finest.point_count; ++i) {
    const Point position = finest.get_position(i);
    shape.bounds_min = {std::min(shape.bounds_min.x, position.x), std::min(shape.bounds_min.y, position.y)};
    shape.bounds_max = {std::max(shape.bounds_max.x, position.x), std::max(shape.bounds_max.y, position.y)};
  }
  return shape;
}

}  // namespace foveate
