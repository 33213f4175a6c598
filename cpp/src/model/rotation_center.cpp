#include "model/rotation_center.hpp"

#include <algorithm>
#include <vector>

#include "refine/similarity_refiner.hpp"
#include "shape/symmetry.hpp"

namespace foveate {
namespace {

constexpr int kHullDirectionCount = 24;
constexpr float kCenterSearchRadius = 12;  // the object's radius on the level of the grid search, in pixels
constexpr int kCenterGridRadius = 16;      // in steps
constexpr double kCenterGridStep = 0.025;  // in object radii; it moves an edge by up to twice as much

/// Returns large rotations of `order`, in degrees. They move an edge the most for a given error of the center.
std::vector<double> list_large_rotations(int order) {
  if (order == 0) return {180, 137.5, -137.5, 100, -100};
  const int multiple = order / 2;
  if (order == 2) return {180};
  const double near_third = 360.0 * ((order + 1) / 3) / order;  // NOLINT(bugprone-integer-division)
  return {360.0 * multiple / order, near_third, -near_third};
}

}  // namespace

Point compute_hull_center(const EdgeTemplate& edges) {
  Point sum;
  for (int direction = 0; direction < kHullDirectionCount; ++direction) {
    const Point normal = Similarity::from_rotation(360.0 * direction / kHullDirectionCount).transform_vector({1, 0});
    const auto nx = static_cast<float>(normal.x), ny = static_cast<float>(normal.y);
    kernels::LaneArray maxima{};  // the origin, which the unused lanes hold too, lies within the hull
    for (const kernels::EdgeBlock& block : edges.blocks) {
      for (int i = 0; i < kLaneCount; ++i) maxima[i] = std::max(maxima[i], nx * block.x[i] + ny * block.y[i]);
    }
    sum = sum + *std::max_element(maxima.begin(), maxima.end()) * normal;
  }
  return (2.0 * edges.sample_spacing / kHullDirectionCount) * sum;
}

Point estimate_rotation_center(const ObjectPatch& patch, const ShapeModel& shape, int order) {
  ThreadPool thread_pool;
  const Pyramid pyramid(copy_image(patch.intensity.image), thread_pool);
  const SimilarityRefiner refiner(pyramid, shape, kDefaultRefinementParameters);
  const PoseState identity{patch.get_transform_to(patch.intensity), ContrastPolarity::Normal, true, true};
  const std::vector<double> angles = list_large_rotations(order);
  const auto make_state = [&identity](Point center, double degrees) {
    Symmetry symmetry;
    symmetry.rotation_center = center;
    PoseState state = identity;
    state.pose = identity.pose * symmetry.make_rotation(degrees);
    return state;
  };

  const int coarse_level = refiner.select_level(identity, kCenterSearchRadius);
  Point best_center;
  float best_similarity = -HUGE_VALF;
  for (int y = -kCenterGridRadius; y <= kCenterGridRadius; ++y) {
    for (int x = -kCenterGridRadius; x <= kCenterGridRadius; ++x) {
      const Point center = kCenterGridStep * shape.radius * Point{1.0 * x, 1.0 * y};
      float similarity = 0;
      for (const double degrees : angles) {
        similarity += refiner.compute_gradient_similarity(
            make_state(center, degrees), refiner.select_template(identity, coarse_level), coarse_level,
            EdgeTemplate::kFarthestPointBlockCount, pyramid.get_contrast() / 2);
      }
      if (similarity <= best_similarity) continue;
      best_similarity = similarity;
      best_center = center;
    }
  }

  EdgeMeasurements measurements;
  for (int level = coarse_level; level >= refiner.select_level(identity, shape.radius); --level) {
    Point weighted_sum = 1e-6 * best_center;
    double total_weight = 1e-6;
    for (const double degrees : angles) {
      PoseState state = make_state(best_center, degrees);
      refiner.refine_coarse(state, level, EdgeTemplate::kMaxBlockCount, 3, 0, measurements);
      const double weight = square(measurements.summary.coverage);
      weighted_sum = weighted_sum + weight * compute_fixed_point(identity.pose.inverse() * state.pose);
      total_weight += weight;
    }
    best_center = (1 / total_weight) * weighted_sum;
  }
  return best_center;
}

}  // namespace foveate
