#include "select/fine_edge_comparison.hpp"

#include <algorithm>
#include <cmath>

namespace foveate {
namespace {

/// Returns whether `edge_template` has a point near `position`, given in its samples, with a normal parallel to
/// `normal`.
bool contains_edge_point(const EdgeTemplate& edge_template, Point position, Point normal,
                         const SelectionParameters& parameters) {
  const auto x = static_cast<float>(position.x), y = static_cast<float>(position.y);
  const auto nx = static_cast<float>(normal.x), ny = static_cast<float>(normal.y);
  return std::any_of(edge_template.blocks.begin(), edge_template.blocks.end(), [&](const auto& block) {
    int is_found = 0;  // branch-free, so that the loop vectorizes
    for (int i = 0; i < kLaneCount; ++i) {
      const float dx = block.x[i] - x, dy = block.y[i] - y;
      is_found |= static_cast<int>(std::abs(block.nx[i] * nx + block.ny[i] * ny) > parameters.min_normal_cosine) &
                  static_cast<int>(std::abs(dx * nx + dy * ny) < parameters.max_normal_distance) &
                  static_cast<int>(std::abs(dx * ny - dy * nx) < parameters.max_tangent_distance);
    }
    return is_found != 0;
  });
}

/// Returns the matched minus the missing count of the strong edge points that `candidate` has and `other` lacks.
float sum_distinctive_edge_votes(const SearchContext& context, const SelectionParameters& parameters,
                                 const Candidate& candidate, const Candidate& other, int level) {
  const SimilarityRefiner refiner = context.make_refiner(candidate.lesson_index);
  const EdgeTemplate& edge_template = refiner.select_template(candidate.state, level);
  const EdgeTemplate& other_template = context.make_refiner(other.lesson_index).select_template(other.state, level);
  EdgeMeasurements measurements;
  refiner.measure_edges(candidate.state, edge_template, level, EdgeTemplate::kMaxBlockCount, measurements);
  const Similarity to_other_samples =
      (other.state.pose * Similarity::from_scale(other_template.sample_spacing)).inverse() * candidate.state.pose;
  float vote_sum = 0;
  for (int i = 0; i < edge_template.point_count; ++i) {
    if (!edge_template.is_strong(i)) continue;
    const Point position = to_other_samples(edge_template.get_position(i));
    const Point normal =
        (1 / to_other_samples.get_scale()) * to_other_samples.transform_vector(edge_template.get_normal(i));
    if (!contains_edge_point(other_template, position, normal, parameters))
      vote_sum += 2 * measurements.get_inlier_weight(i) - 1;
  }
  return vote_sum;
}

}  // namespace

float compare_fine_edges(const SearchContext& context, const SelectionParameters& parameters, const Candidate& first,
                         const Candidate& second) {
  const auto select_fine_level = [&](const Candidate& candidate) {
    return context.make_refiner(candidate.lesson_index).select_level(candidate.state, parameters.fine_edge_radius);
  };
  const int level = std::max(select_fine_level(first), select_fine_level(second));
  if (level >= std::min(first.level, second.level)) return 0;
  return sum_distinctive_edge_votes(context, parameters, first, second, level) -
         sum_distinctive_edge_votes(context, parameters, second, first, level);
}

}  // namespace foveate
