#include "model/silhouette.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "geometry/polygon.hpp"
#include "geometry/projective_transform.hpp"
#include "image/alpha_compositing.hpp"
#include "image/connected_components.hpp"
#include "image/point_sampling.hpp"
#include "image/shading_fit.hpp"
#include "kernels/separable_filter.hpp"
#include "shape/bounding_polygon.hpp"
#include "util/quantile.hpp"
#include "util/subsample.hpp"

namespace foveate {
namespace {

// The raster extends beyond the lesson's edge points by the sum of these.
constexpr double kSilhouetteMarginPixels = 5;
constexpr double kSilhouetteMarginRadiusFraction = 0.08;
constexpr int kContrastEdgePointCount = 32;
constexpr double kContrastProbeDistance = 2;  // on each side of an edge point, in template samples
/// The difference from the background at which a cell is foreground, in units of the contrast. Noise raises it.
constexpr Range kForegroundThresholdRange{0.2, 0.4};
constexpr std::size_t kMaxBackgroundSampleCount = 128;
constexpr double kMinUniformBackgroundFraction = 0.75;  // of the samples on the border
/// The object ends this many template samples beyond the convex hull of its edge points, which excludes a soft shadow.
constexpr double kSilhouetteHullMargin = 2;
constexpr double kMinPartAreaFraction = 0.02;  // of the largest part; smaller ones are dust

/// Returns the median contrast of the strong edge points. `pixels` is the roi of `lesson`.
double measure_lesson_contrast(const ImageView& pixels, const LessonSource& lesson, const ShapeModel& shape) {
  const EdgeTemplate& edges = shape.templates_by_scale.front();
  std::vector<Point> points;
  for (int i = 0; i < edges.point_count && points.size() < std::size_t{2} * kContrastEdgePointCount; ++i) {
    if (!edges.is_strong(i)) continue;
    const Point position = edges.get_position(i) + shape.center - get_top_left(lesson.roi);
    const Point offset = kContrastProbeDistance * edges.sample_spacing * edges.get_normal(i);
    points.insert(points.end(), {position + offset, position - offset, position, position - offset});
  }
  std::vector<double> values, contrasts{0};
  sample_image(pixels, points, count_color_channels(pixels), Interpolation::Bilinear, values);
  const auto measure_pair = [&](std::size_t i) {
    return compute_max_channel_difference(get_sampled_color(values, points.size(), i),
                                          get_sampled_color(values, points.size(), i + 1));
  };
  // The second pair of each edge point measures a stroke that is narrower than the first.
  for (std::size_t i = 0; i < points.size(); i += 4)
    contrasts.push_back(std::max(measure_pair(i), measure_pair(i + 2)));
  return compute_median(contrasts);
}

/// Returns channel `index` of `image` at `points`, which are the cells of `raster`, minus `offset` and times `gain`.
FloatImage sample_raster(const ImageView& image, int index, const std::vector<Point>& points, const Box& raster,
                         const IntensityNormalization& normalization = {}) {
  std::vector<double> values;
  sample_image(get_channel(image, index), points, 1, Interpolation::Nearest, values);
  FloatImage output(raster.width, raster.height);
  for (int y = 0; y < raster.height; ++y) {
    const double* row = &values[static_cast<std::size_t>(y) * raster.width];
    for (int x = 0; x < raster.width; ++x)
      output.at(x, y) = static_cast<float>((row[x] - normalization.offset) * normalization.gain);
  }
  return output;
}

/// Returns each cell's difference from the background as a multiple of the foreground threshold, or an empty image if
/// the border of `valid_mask` is not uniform.
FloatImage compute_background_distance(const std::vector<FloatImage>& channels, const ConstImageSpan& valid_mask) {
  const double to_unit = 2.0 / std::max(valid_mask.width, valid_mask.height);
  const auto make_sample = [&](int x, int y) {
    ShadingSample sample{{to_unit * x - 1, to_unit * y - 1}};
    for (std::size_t c = 0; c < channels.size(); ++c) sample.color[c] = channels[c].at(x, y);
    return sample;
  };
  std::vector<ShadingSample> border;
  for (int y = 0; y < valid_mask.height; ++y) {
    for (int x = 0; x < valid_mask.width; ++x) {
      if (valid_mask.at(x, y) > 0 && is_on_mask_border(valid_mask, x, y)) border.push_back(make_sample(x, y));
    }
  }
  if (border.empty()) return {};
  border = subsample_evenly(border, kMaxBackgroundSampleCount);
  const ShadingModel background = fit_shading(border, static_cast<int>(channels.size()), kForegroundThresholdRange);
  const auto uniform_count = std::count_if(border.begin(), border.end(), [&](const ShadingSample& sample) {
    return background.compute_residual(sample) < kForegroundThresholdRange.low;
  });
  if (static_cast<double>(uniform_count) < kMinUniformBackgroundFraction * static_cast<double>(border.size()))
    return {};
  FloatImage distance(valid_mask.width, valid_mask.height);
  for (int y = 0; y < distance.height; ++y) {
    for (int x = 0; x < distance.width; ++x)
      distance.at(x, y) = static_cast<float>(background.compute_residual(make_sample(x, y)) / background.tolerance);
  }
  return distance;
}

/// Returns 1 for the valid cells whose `distance` exceeds `threshold`, except for the outer half of a blurred edge.
FloatImage threshold_foreground(const ConstImageSpan& distance, float threshold, const ConstImageSpan& valid_mask) {
  FloatImage mask(distance.width, distance.height, 0);
  for (int y = 0; y < mask.height; ++y) {
    for (int x = 0; x < mask.width; ++x) {
      if (distance.at(x, y) <= threshold || valid_mask.at(x, y) == 0) continue;
      const auto [low, high] =
          std::minmax({distance.at(std::max(x - 1, 0), y), distance.at(std::min(x + 1, mask.width - 1), y),
                       distance.at(x, std::max(y - 1, 0)), distance.at(x, std::min(y + 1, mask.height - 1))});
      mask.at(x, y) = low > threshold || 2 * distance.at(x, y) >= high ? 1 : 0;
    }
  }
  return mask;
}

bool has_foreground_on_roi_border(const Silhouette& silhouette, const Box& roi) {
  const FloatImage& mask = silhouette.foreground_mask;
  const Bounds bounds = to_bounds(roi);
  const auto is_on_roi_border = [&](int x, int y) {
    const Point p = silhouette.to_lesson(to_point({x, y}));
    return mask.at(x, y) > 0 && std::min({p.x - bounds.low.x, p.y - bounds.low.y, bounds.high.x - p.x,
                                          bounds.high.y - p.y}) < silhouette.to_lesson.a;
  };
  bool is_found = false;
  for (int x = 0; x < mask.width; ++x) is_found |= is_on_roi_border(x, 0) || is_on_roi_border(x, mask.height - 1);
  for (int y = 0; y < mask.height; ++y) is_found |= is_on_roi_border(0, y) || is_on_roi_border(mask.width - 1, y);
  return is_found;
}

void clip_foreground_to_hull(const ShapeModel& shape, Silhouette& silhouette) {
  const BoundingPolygon hull(shape);
  const double margin = kSilhouetteHullMargin * shape.templates_by_scale.front().sample_spacing;
  for (int y = 0; y < silhouette.foreground_mask.height; ++y) {
    const Range span = hull.compute_row_span(silhouette.to_lesson(to_point({0, y})).y, margin);
    for (int x = 0; x < silhouette.foreground_mask.width; ++x) {
      const double position = silhouette.to_lesson(to_point({x, y})).x;
      if (position < span.low || position > span.high) silhouette.foreground_mask.at(x, y) = 0;
    }
  }
}

/// Follows the outer boundary of the 8-connected component whose first cell in raster order is `start`.
Polygon trace_outer_boundary(const ConstImageSpan& mask, Pixel start, const Similarity& to_lesson) {
  const auto is_set = [&mask](Pixel p) {
    return p.x >= 0 && p.y >= 0 && p.x < mask.width && p.y < mask.height && mask.at(p.x, p.y) > 0;
  };
  Polygon boundary;
  Pixel cell = start, outward{0, -1};
  do {
    boundary.push_back(to_lesson(to_point(cell) + 0.5 * to_point(outward)));
    const Pixel forward{-outward.y, outward.x};
    const Pixel next{cell.x + forward.x, cell.y + forward.y};
    if (const Pixel diagonal{next.x + outward.x, next.y + outward.y}; is_set(diagonal)) {
      cell = diagonal;
      outward = {-forward.x, -forward.y};
    } else if (is_set(next)) {
      cell = next;
    } else {
      outward = forward;
    }
  } while (cell.x != start.x || cell.y != start.y || outward.y != -1);
  return boundary;
}

/// Sets `boundaries`, and removes dust from `foreground_mask`.
void trace_boundaries(Silhouette& silhouette) {
  std::vector<ConnectedComponent> parts = find_connected_components(silhouette.foreground_mask, 1);
  std::stable_sort(parts.begin(), parts.end(), [](const auto& a, const auto& b) { return a.size() > b.size(); });
  for (const ConnectedComponent& part : parts) {
    if (static_cast<double>(part.size()) < kMinPartAreaFraction * static_cast<double>(parts[0].size())) {
      for (const auto [x, y] : part) silhouette.foreground_mask.at(x, y) = 0;
    } else if (silhouette.boundaries.empty() ||
               !is_point_in_polygon(silhouette.boundaries[0], silhouette.to_lesson(to_point(part[0])))) {
      silhouette.boundaries.push_back(trace_outer_boundary(silhouette.foreground_mask, part[0], silhouette.to_lesson));
    }
  }
}

}  // namespace

Point Silhouette::compute_normal(const Polygon& boundary, std::size_t index) {
  constexpr std::size_t kTangentRadius = 2;  // in vertices; it averages the steps of the raster
  const std::size_t count = boundary.size();
  return compute_left_normal(boundary[(index + kTangentRadius) % count] -
                             boundary[(index + count - kTangentRadius) % count]);
}

Silhouette segment_silhouette(const LessonSource& lesson, const ShapeModel& shape, int max_side) {
  const double margin = kSilhouetteMarginPixels + kSilhouetteMarginRadiusFraction * shape.radius;
  const Box window = to_clipped_box({shape.center + shape.bounds_min - Point{margin, margin},
                                     shape.center + shape.bounds_max + Point{margin, margin}},
                                    lesson.roi);
  const int spacing = ceil_div(std::max({window.width, window.height, 1}), max_side);
  const Box raster{0, 0, std::max(ceil_div(window.width, spacing), 1), std::max(ceil_div(window.height, spacing), 1)};
  const Pixel first_cell{(window.width - 1 - (raster.width - 1) * spacing) / 2,
                         (window.height - 1 - (raster.height - 1) * spacing) / 2};
  Silhouette silhouette;
  silhouette.to_lesson = Similarity::from_scale(spacing, get_top_left(window) + to_point(first_cell));
  std::vector<Point> points;  // relative to the roi
  points.reserve(static_cast<std::size_t>(raster.width) * raster.height);
  for (int y = 0; y < raster.height; ++y) {
    for (int x = 0; x < raster.width; ++x)
      points.push_back(silhouette.to_lesson(to_point({x, y})) - get_top_left(lesson.roi));
  }

  const ImageView pixels = lesson.get_pixels(lesson.roi);
  const FloatImage alpha = read_alpha(pixels, "image");
  // The colors under transparent pixels are arbitrary, so the contrast of an alpha-masked lesson is its value range.
  const double contrast = alpha.data == nullptr ? measure_lesson_contrast(pixels, lesson, shape)
                                                : 255 / compute_normalization(pixels, "image").gain;
  silhouette.contrast = contrast;
  std::vector<double> first_value;
  sample_image(pixels, {Point{}}, 1, Interpolation::Nearest, first_value);
  for (int c = 0; c < count_color_channels(pixels); ++c)
    silhouette.channels.push_back(
        sample_raster(pixels, c, points, raster, {first_value[0], contrast > 0 ? 1 / contrast : 0}));
  const std::optional<ImageView> mask = lesson.get_mask(lesson.roi);
  const FloatImage valid_mask =
      mask ? sample_raster(*mask, 0, points, raster) : FloatImage(raster.width, raster.height, 1);

  if (alpha.data != nullptr) {
    const ImageView alpha_view = ImageView::of(alpha.data, alpha.width, alpha.height, 1,
                                               alpha.stride * static_cast<std::ptrdiff_t>(sizeof(float)));
    silhouette.alpha = sample_raster(alpha_view, 0, points, raster);
    silhouette.foreground_mask = threshold_foreground(silhouette.alpha, 0.5F, valid_mask);
  } else if (const FloatImage distance = compute_background_distance(silhouette.channels, valid_mask);
             distance.data != nullptr) {
    silhouette.foreground_mask = threshold_foreground(distance, 1, valid_mask);
    silhouette.reaches_roi_border = has_foreground_on_roi_border(silhouette, lesson.roi);
    clip_foreground_to_hull(shape, silhouette);
  } else {
    silhouette.foreground_mask = copy_image(valid_mask);
  }
  if (kernels::compute_value_range(silhouette.foreground_mask).high <= 0)
    silhouette.foreground_mask = FloatImage(raster.width, raster.height, 1);
  trace_boundaries(silhouette);
  silhouette.reaches_roi_border |= has_foreground_on_roi_border(silhouette, lesson.roi);
  return silhouette;
}

}  // namespace foveate
