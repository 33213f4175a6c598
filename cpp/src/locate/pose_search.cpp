#include "locate/pose_search.hpp"

#include <cmath>
#include <map>
#include <set>

#include "kernels/difference_sweep.hpp"

namespace foveate::locate {
namespace {

constexpr int kRowsPerStrip = 32;        // all poses sweep one strip while it is in the cache
constexpr double kPoseStep = 1.4;        // the displacement at the template's radius, in pixels of the swept level
constexpr double kMaxLogStep = 0.16;     // in log scale and in radians
constexpr double kMinInstanceSize = 8;   // the square root of the area in pixels; smaller ones are not distinctive
constexpr double kMinLayerContrast = 1;  // a more uniform template has only exact copies
constexpr double kCostMargin = 0.5;
constexpr int kMaxAlignmentIterations = 8;
constexpr double kMinRetainedCorrelation = 0.95;
constexpr double kRobustLossScale = 20;       // in intensity levels
constexpr double kAlignmentTolerance = 0.03;  // in pixels of the level

struct PruningThresholds {
  /// The error of the first n pairs is limited to this fraction of their differences, plus kCostMargin / sqrt(n).
  double max_relative_cost;
  double min_initial_correlation;
  double min_aligned_correlation;
};

PruningThresholds get_thresholds(const SearchImages& images) {
  return images.is_textured ? PruningThresholds{0.55, 0.35, 0.4} : PruningThresholds{0.42, 0.6, 0.8};
}

struct SweptPose {
  Similarity pose;  // for the position (0, 0) of its level
  std::vector<kernels::DifferenceTest> tests;
  Box window;
};

struct AlignedPose {
  Similarity pose;
  int level = 0;
  double correlation = 0;
};

const TemplateLayer& get_layer(const std::vector<TemplateLayer>& layers, int level, double scale) {
  return layers[std::min<std::size_t>(compute_layer_index(level, scale), layers.size() - 1)];
}

/// Returns the rotations and scales to sweep on each level. Each uses the coarsest level for which there is a layer.
std::vector<std::vector<Similarity>> plan_poses(const SearchImages& images, int layer_count,
                                                const ResolvedLimits& limits) {
  std::vector<std::vector<Similarity>> poses_by_level;
  const double size = std::sqrt(1.0 * images.opacity.width * images.opacity.height);
  const double angle_span = std::min(limits.angle.high - limits.angle.low, limits.angle_period);
  double scale = std::clamp(std::min(kMinInstanceSize / size, 1.0), limits.scale.low, limits.scale.high);
  for (bool is_last = false; !is_last;) {
    int level = 0;
    while (compute_layer_index(level + 1, scale) < layer_count) ++level;
    const double step = std::min(std::ldexp(kPoseStep, level) / (scale * images.get_radius()), kMaxLogStep);
    const int angle_count = static_cast<int>(angle_span / to_degrees(step)) + 1;
    for (int i = 0; i < angle_count * std::lround(360 / limits.angle_period); ++i) {
      const int period_index = i / angle_count;
      const double angle = limits.angle.low + angle_span * (i % angle_count + 0.5) / angle_count;
      Similarity pose = Similarity::from_rotation(angle + period_index * limits.angle_period, scale);
      const Point extent = 2 * std::exp(-step) * images.compute_half_extent(pose);
      if (extent.x > images.image.view.width || extent.y > images.image.view.height) continue;
      poses_by_level.resize(level + 1);
      poses_by_level[level].push_back(pose);
      pose.mirrored = true;
      if (limits.mirror) poses_by_level[level].push_back(pose);
    }
    is_last = scale * std::exp(step / 2) >= limits.scale.high;
    scale = std::min(scale * std::exp(step), limits.scale.high);
  }
  return poses_by_level;
}

/// Rounds `pairs` to the pixels of `level_image`, and takes the template's differences at the rounded positions.
SweptPose make_swept_pose(const Similarity& pose, const std::vector<PointPair>& pairs, const TemplateLayer& layer,
                          const SearchImages& images, const ConstImageSpan& level_image, int level) {
  const Similarity to_level = Similarity::from_scale(std::ldexp(1, -level)) * pose;
  const Similarity to_layer =
      Similarity::from_scale(1.0 / layer.spacing) * Similarity::from_scale(1, images.get_center()) * to_level.inverse();
  Pixel low{0, 0}, high{0, 0};
  const auto round_point = [&](Point point) {
    const Point position = to_level(point);
    const Pixel pixel{static_cast<int>(std::lround(position.x)), static_cast<int>(std::lround(position.y))};
    low = {std::min(low.x, pixel.x), std::min(low.y, pixel.y)};
    high = {std::max(high.x, pixel.x), std::max(high.y, pixel.y)};
    return std::pair{pixel.y * level_image.stride + pixel.x,
                     interpolate_pixel(layer.intensity, to_layer({1.0 * pixel.x, 1.0 * pixel.y}))};
  };
  std::vector<kernels::DifferenceTest> tests;
  double difference_sum = 0;
  for (const PointPair& pair : pairs) {
    const auto [first_offset, first_value] = round_point(pair.first);
    const auto [second_offset, second_value] = round_point(pair.second);
    difference_sum += std::abs(first_value - second_value);
    const double max_cost =
        difference_sum * (get_thresholds(images).max_relative_cost + kCostMargin / std::sqrt(tests.size() + 1));
    tests.push_back({first_offset, second_offset, first_value - second_value, static_cast<float>(max_cost)});
  }
  return {pose,
          std::move(tests),
          {-low.x, -low.y, level_image.width - high.x + low.x, level_image.height - high.y + low.y}};
}

Box clip_to_strip(const Box& window, int strip_index) {
  const int top = std::max(window.y, strip_index * kRowsPerStrip);
  return {window.x, top, window.width, std::min(window.y + window.height, (strip_index + 1) * kRowsPerStrip) - top};
}

/// Returns the hits without a better neighbor. `hits` is in row-major order.
std::vector<Pixel> find_cost_minima(const std::vector<kernels::DifferenceHit>& hits) {
  std::vector<Pixel> minima;
  std::array<std::size_t, 3> cursors{};  // the first possible neighbor in the rows above, at and below a hit
  for (const auto& hit : hits) {
    bool is_minimum = true;
    for (int row = 0; row < 3 && is_minimum; ++row) {
      const int y = hit.y + row - 1;
      std::size_t& cursor = cursors[row];
      while (cursor < hits.size() && std::pair{hits[cursor].y, hits[cursor].x} < std::pair{y, hit.x - 1}) ++cursor;
      for (std::size_t i = cursor; i < hits.size() && hits[i].y == y && hits[i].x <= hit.x + 1; ++i)
        is_minimum &= hits[i].cost > hit.cost || (hits[i].cost == hit.cost && &hits[i] >= &hit);
    }
    if (is_minimum) minima.push_back({hit.x, hit.y});
  }
  return minima;
}

/// Runs inverse compositional Gauss-Newton steps with a free gain and offset, and with a robust loss for a textured
/// template. The correlation is 0 if they diverge.
AlignedPose align_pose(Similarity pose, int level, const ConstImageSpan& level_image, const TemplateLayer& layer,
                       const SearchImages& images) {
  const PruningThresholds thresholds = get_thresholds(images);
  constexpr double kMaxStep = 2.5;  // in pixels of the level
  const double level_scale = std::ldexp(1, -level);
  const Matrix<6>& normal_matrix = layer.normal_matrix;
  const double count = normal_matrix[0][0];
  const double template_variance = normal_matrix[1][1] - square(normal_matrix[0][1]) / count;
  double correlation = 0;
  for (int iteration = 0; iteration < kMaxAlignmentIterations; ++iteration) {
    const kernels::AffineTransform warp = (Similarity::from_scale(level_scale) * pose).to_kernel_transform();
    Vector<6> rhs{}, robust_rhs{};
    Matrix<6> robust_matrix{};
    double squared_sum = 0;
    for (const auto& [x, y, basis] : layer.samples) {
      const double value =
          interpolate_pixel(level_image, warp.xx * x + warp.xy * y + warp.x0, warp.yx * x + warp.yy * y + warp.y0);
      add_scaled(rhs, basis, value);
      squared_sum += value * value;
      if (!images.is_textured) continue;
      const double weight = 1 / square(1 + square((value - basis[1]) / kRobustLossScale));
      add_scaled(robust_rhs, basis, weight * value);
      add_outer_product(robust_matrix, basis, weight);
    }
    const double image_variance = squared_sum - square(rhs[0]) / count;
    correlation = (rhs[1] - rhs[0] * normal_matrix[0][1] / count) / std::sqrt(template_variance * image_variance + 1);
    if (!(correlation >= (iteration < 2 ? thresholds.min_initial_correlation : thresholds.min_aligned_correlation)))
      return {};
    const auto [offset, gain, dx, dy, log_scale, angle] = images.is_textured
                                                              ? solve_normal_equations(robust_matrix, robust_rhs)
                                                              : solve_normal_equations(normal_matrix, rhs);
    const Similarity update{1 + log_scale / gain, angle / gain, {dx / gain, dy / gain}};
    const double step = compute_pose_distance(update, {}, images.get_radius()) * pose.get_scale() * level_scale;
    if (!(step < kMaxStep)) return {};
    pose = pose * update.inverse();
    if (step < kAlignmentTolerance) break;
  }
  return {pose, level, correlation >= thresholds.min_aligned_correlation ? correlation : 0};
}

/// Drops the failed alignments, sorts by correlation, and keeps the best of the poses that round to the same pixels of
/// their level.
void remove_redundant_poses(std::vector<AlignedPose>& poses, double radius) {
  std::stable_sort(poses.begin(), poses.end(),
                   [](const auto& a, const auto& b) { return a.correlation > b.correlation; });
  std::set<std::array<long, 6>> keys;
  std::vector<AlignedPose> distinct_poses;
  for (const auto& [pose, level, correlation] : poses) {
    const auto quantize = [level = level](double pixels) { return std::lround(std::ldexp(pixels, -level)); };
    const std::array<long, 6> key{quantize(pose.translation.x),
                                  quantize(pose.translation.y),
                                  quantize(pose.a * radius),
                                  quantize(pose.b * radius),
                                  pose.mirrored,
                                  level};
    if (correlation > 0 && keys.insert(key).second) distinct_poses.push_back({pose, level, correlation});
  }
  poses = std::move(distinct_poses);
}

bool is_exact_copy(const SearchImages& images, int left, int top) {
  for (int y = 0; y < images.opacity.height; ++y) {
    for (int x = 0; x < images.opacity.width; ++x) {
      const float difference = images.image.intensity.at(left + x, top + y) - images.pattern.intensity.at(x, y);
      if (images.opacity.at(x, y) * std::abs(difference) > kExactTolerance) return false;
    }
  }
  return true;
}

}  // namespace

void visit_exact_copies(const SearchImages& images, const TemplateLayer& unblurred_layer,
                        const PositionFilter& is_skipped, const std::function<void(const Similarity&)>& visitor) {
  const ConstImageSpan image = images.image.intensity;
  const Point center = images.get_center();
  const Similarity pose = Similarity::from_scale(1, center);
  auto tests =
      make_swept_pose(pose, select_point_pairs(unblurred_layer, center), unblurred_layer, images, image, 0).tests;
  for (kernels::DifferenceTest& test : tests) test.max_cost = kExactTolerance * tests.size();
  const Box window{0, 0, image.width - images.opacity.width + 1, image.height - images.opacity.height + 1};
  for (int strip_index = 0; strip_index * kRowsPerStrip < window.height; ++strip_index) {
    check_cancellation();
    for (const auto& hit : kernels::sweep_differences(image, clip_to_strip(window, strip_index), tests)) {
      const Point position = center + Point{1.0 * hit.x, 1.0 * hit.y};
      if (!is_skipped(position) && is_exact_copy(images, hit.x, hit.y)) visitor(Similarity::from_scale(1, position));
    }
  }
}

std::vector<Similarity> search_poses(const SearchImages& images, const std::vector<TemplateLayer>& layers,
                                     const ResolvedLimits& limits, const PositionFilter& is_skipped, ThreadPool& pool) {
  if (layers[0].contrast < kMinLayerContrast) return {};
  const auto poses_by_level = plan_poses(images, static_cast<int>(layers.size()), limits);
  const std::vector<FloatImage> levels = build_levels(images.image.intensity, static_cast<int>(poses_by_level.size()));
  const auto align_on_level = [&](const Similarity& pose, int level) {
    return align_pose(pose, level, levels[level], get_layer(layers, level, pose.get_scale()), images);
  };
  std::map<const TemplateLayer*, std::vector<PointPair>> pairs_by_layer;
  std::vector<AlignedPose> candidates;
  for (int level = static_cast<int>(levels.size()) - 1; level >= 0; --level) {
    pool.parallel_for(static_cast<int>(candidates.size()), [&](int i) {
      // A layout that differs by a pixel can fail on a fine level. It keeps its coarser pose if that fits well.
      if (compute_layer_index(level, candidates[i].pose.get_scale()) == 0) return;
      const AlignedPose aligned = align_on_level(candidates[i].pose, level);
      if (aligned.correlation > 0 || candidates[i].correlation < kMinRetainedCorrelation) candidates[i] = aligned;
    });
    std::vector<SweptPose> swept_poses;
    for (const Similarity& pose : poses_by_level[level]) {
      const TemplateLayer& layer = get_layer(layers, level, pose.get_scale());
      const auto [entry, is_new] = pairs_by_layer.try_emplace(&layer);
      if (is_new) entry->second = select_point_pairs(layer, images.get_center());
      if (!entry->second.empty())
        swept_poses.push_back(make_swept_pose(pose, entry->second, layer, images, levels[level], level));
    }
    std::vector<std::vector<AlignedPose>> poses_by_strip(ceil_div(levels[level].height, kRowsPerStrip));
    pool.parallel_for(static_cast<int>(poses_by_strip.size()), [&](int strip_index) {
      for (const SweptPose& swept : swept_poses) {
        check_cancellation();
        const auto hits =
            kernels::sweep_differences(levels[level], clip_to_strip(swept.window, strip_index), swept.tests);
        for (const Pixel pixel : find_cost_minima(hits)) {
          Similarity pose = swept.pose;
          pose.translation = {std::ldexp(pixel.x, level), std::ldexp(pixel.y, level)};
          if (is_skipped(pose.translation)) continue;
          if (const AlignedPose aligned = align_on_level(pose, level); aligned.correlation > 0)
            poses_by_strip[strip_index].push_back(aligned);
        }
      }
    });
    for (const auto& poses : poses_by_strip) candidates.insert(candidates.end(), poses.begin(), poses.end());
    remove_redundant_poses(candidates, images.get_radius());
  }
  constexpr double kScaleLimitTolerance = 1.06;  // a layout is rounded to whole pixels, so its scale is inexact
  std::vector<Similarity> poses;
  for (const AlignedPose& candidate : candidates) {
    if (limits.contains_scale(candidate.pose.get_scale(), kScaleLimitTolerance) &&
        limits.contains_angle(candidate.pose.get_angle(), 1))
      poses.push_back(candidate.pose);
  }
  return poses;
}

}  // namespace foveate::locate
