#include "inspection/clearance.hpp"

#include <algorithm>
#include <cmath>

#include "geometry/polygon.hpp"
#include "image/pixel_conversion.hpp"
#include "image/point_sampling.hpp"
#include "model/occlusion_template.hpp"
#include "search/match_transform.hpp"
#include "util/argument_checks.hpp"
#include "util/quantile.hpp"

namespace foveate {
namespace {

constexpr int kClearanceGridSide = 48;               // samples along each side of a polygon's bounding box, at most
constexpr double kMaxClearanceNoiseThreshold = 0.5;  // noise raises the threshold up to this fraction of the contrast
// The background is sampled on three rings around the object. The first is this many probe distances away, and the
// others follow at intervals of this fraction of the object's radius.
constexpr double kFirstRingProbeDistances = 1.5;
constexpr double kRingIntervalRadiusFraction = 0.1;
constexpr int kBackgroundRingCount = 3;
constexpr double kRingContrastQuantile = 0.7;
/// A ring sample that is closer than this fraction of the contrast to the object's color is another part.
constexpr double kMinRingContrastFraction = 0.4;

/// Samples on a grid over polygons, in lesson coordinates, with the area that each stands for.
struct PolygonSamples {
  std::vector<Point> points;
  std::vector<double> areas;
};

/// The samples are about `min_spacing` apart or farther. Where polygons overlap, only the first is sampled.
PolygonSamples sample_polygon_areas(const std::vector<Polygon>& polygons, double min_spacing) {
  PolygonSamples samples;
  for (auto polygon = polygons.begin(); polygon != polygons.end(); ++polygon) {
    Bounds bounds;
    for (const Point vertex : *polygon) {
      require(std::isfinite(vertex.x + vertex.y), "polygons has the vertex (", vertex.x, ", ", vertex.y,
              "); pass finite numbers");
      bounds.include_point(vertex);
    }
    require(polygon->size() >= 3, "polygons has a polygon of ", polygon->size(), " vertices; pass at least 3");
    const Point size = bounds.high - bounds.low;
    const auto count_samples = [min_spacing](double extent) {
      return static_cast<int>(std::clamp<double>(std::ceil(extent / min_spacing), 4, kClearanceGridSide));
    };
    const int column_count = count_samples(size.x), row_count = count_samples(size.y);
    for (int row = 0; row < row_count; ++row) {
      for (int column = 0; column < column_count; ++column) {
        const Point point =
            bounds.low + Point{size.x * (column + 0.5) / column_count, size.y * (row + 0.5) / row_count};
        const auto contains_point = [point](const Polygon& other) { return is_point_in_polygon(other, point); };
        if (!contains_point(*polygon) || std::any_of(polygons.begin(), polygon, contains_point)) continue;
        samples.points.push_back(point);
        samples.areas.push_back(size.x * size.y / (column_count * row_count));
      }
    }
  }
  require(!samples.points.empty(), "polygons encloses no area; pass the footprint of each finger as a polygon");
  return samples;
}

/// Returns the colors of `image` at the `points` of the lesson, minus those of the empty scene if there is one. A
/// color is NaN outside the image.
std::vector<Color> sample_scene_colors(const ImageView& image, const std::optional<ImageView>& background,
                                       const CameraTransform& to_image, std::vector<Point> points) {
  std::transform(points.begin(), points.end(), points.begin(), to_image);
  std::vector<double> values, background_values;
  sample_image(image, points, count_color_channels(image), Interpolation::Bilinear, values);
  if (background) {
    sample_image(*background, points, count_color_channels(image), Interpolation::Bilinear, background_values);
    std::transform(values.begin(), values.end(), background_values.begin(), values.begin(), std::minus<>());
  }
  std::vector<Color> colors(points.size());
  for (std::size_t i = 0; i < points.size(); ++i) {
    colors[i] = get_sampled_color(values, points.size(), i);
    if (!is_in_image(image, points[i]) || !std::isfinite(colors[i][0] + colors[i][1] + colors[i][2]))
      colors[i].fill(std::nan(""));
  }
  return colors;
}

}  // namespace

double measure_free_fraction(const LessonModel& model, const ImageView& image, const Match& match,
                             const std::vector<Polygon>& polygons, const ClearanceOptions& options) {
  check_image(image, "image");
  require(options.threshold > 0 && options.threshold <= 1, "threshold is ", options.threshold,
          "; pass a fraction of the contrast, above 0 and at most 1");
  if (const auto& background = options.background) {
    check_image(*background, "background");
    require(
        background->width == image.width && background->height == image.height &&
            has_color(*background) == has_color(image) && background->type == image.type,
        "background differs from image in its size, channels or pixel type; pass the empty scene from the same camera");
  }
  const auto to_image = get_validated_match_transform(match, model);
  const double pixel_size = 1 / compute_local_scale(to_image, model.shape.center);
  const PolygonSamples footprint = sample_polygon_areas(polygons, pixel_size);
  const auto normalize_position = [&](Point point) { return (1 / model.shape.radius) * (point - model.shape.center); };

  // Each ring point is paired with the point inside the object's boundary from which it extends.
  const OcclusionTemplate& lesson = model.get_occlusion_template();
  const double probe_distance = lesson.probe_distance * std::max(pixel_size, 1.0);
  std::vector<Point> pairs;
  for (const auto& [position, normal, has_edge] : lesson.boundary) {
    for (int ring = 0; ring < kBackgroundRingCount; ++ring) {
      const double distance =
          kFirstRingProbeDistances * probe_distance + ring * kRingIntervalRadiusFraction * model.shape.radius;
      // The inner point of a thin stroke is nearer to the boundary.
      const double depth = std::min<double>(probe_distance, model.shape.stroke_width / 2);
      pairs.insert(pairs.end(), {position + distance * normal, position - depth * normal});
    }
  }
  const std::vector<Color> pair_colors = sample_scene_colors(image, options.background, to_image, pairs);
  std::vector<double> contrasts{0};
  for (std::size_t i = 0; i < pairs.size(); i += 2) {
    const double contrast = compute_max_channel_difference(pair_colors[i], pair_colors[i + 1]);
    if (!std::isnan(contrast)) contrasts.push_back(contrast);
  }
  const double contrast = compute_quantile(contrasts, kRingContrastQuantile);
  std::vector<ShadingSample> ring_samples;
  for (std::size_t i = 0; i < pairs.size(); i += 2) {
    // With an empty scene, the background is the samples that are nearer to it than the object is.
    const bool is_plausible =
        !options.background || compute_max_channel_difference(pair_colors[i], {}) < kMinRingContrastFraction * contrast;
    if (is_plausible &&
        compute_max_channel_difference(pair_colors[i], pair_colors[i + 1]) > kMinRingContrastFraction * contrast)
      ring_samples.push_back({normalize_position(pairs[i]), pair_colors[i]});
  }
  if (ring_samples.empty()) return 0;
  const ShadingModel background =
      fit_shading(ring_samples, count_color_channels(image),
                  {contrast * options.threshold, contrast * std::max(options.threshold, kMaxClearanceNoiseThreshold)});

  const std::vector<Color> colors = sample_scene_colors(image, options.background, to_image, footprint.points);
  double free_area = 0, total_area = 0;
  for (std::size_t i = 0; i < colors.size(); ++i) {
    total_area += footprint.areas[i];
    if (background.is_inlier({normalize_position(footprint.points[i]), colors[i]})) free_area += footprint.areas[i];
  }
  return free_area / total_area;
}

}  // namespace foveate
