#include "select/mutual_occlusion.hpp"

#include <algorithm>
#include <vector>

#include "score/score_function.hpp"

namespace foveate {
namespace {

/// Returns `evaluation` rescored as if `occluded_fraction` of its mismatches lay on other objects. The score never
/// falls.
MatchEvaluation rescore_with_occlusion(MatchEvaluation evaluation, float occluded_fraction,
                                       const ScoreParameters& score_parameters) {
  evaluation.evidence.mismatch_on_neighbors = occluded_fraction;
  evaluation.score = std::max(evaluation.score, compute_score(evaluation.evidence, score_parameters));
  return evaluation;
}

/// Returns the neighbors of candidate `index` that are plausible and distinct objects; none if it is dominated.
std::vector<int> find_occluders(const CandidateGrid& candidates, int index,
                                const std::vector<bool>& is_plausible_occluder) {
  std::vector<int> occluder_indices;
  if (candidates.is_candidate_dominated(index)) return occluder_indices;
  for (const int other_index : candidates.find_neighbors(index)) {
    if (is_plausible_occluder[other_index] && !candidates.are_conflicting(index, other_index))
      occluder_indices.push_back(other_index);
  }
  return occluder_indices;
}

/// Returns the fraction of the mismatch positions of `candidate` that lie on the foreground or an edge of an occluder.
float compute_occluded_fraction(const SearchContext& context, const SelectionParameters& parameters,
                                const CandidateGrid& candidates, const Candidate& candidate,
                                const std::vector<int>& occluder_indices) {
  const SurfaceMap& surface_map = context.get_model(candidate.lesson_index).shape.surface_map;
  const Similarity cell_to_image = candidate.state.pose * surface_map.get_cell_to_object();
  const auto is_occluded = [&](Point position) {
    return std::any_of(occluder_indices.begin(), occluder_indices.end(), [&](int index) {
      const SurfaceMap& occluder_map =
          context.get_model(candidates.get_candidate(index).lesson_index).shape.surface_map;
      const SurfaceMap::Cell cell =
          occluder_map.get_nearest_cell(candidates.get_image_to_cell(index)(cell_to_image(position)));
      return cell.foreground_mask > 0 || length(cell.gradient) > parameters.min_occluder_gradient;
    });
  };
  const std::vector<Point> positions = candidate.evaluation.mismatch_mask.get_mismatch_positions(surface_map);
  return static_cast<float>(std::count_if(positions.begin(), positions.end(), is_occluded)) /
         static_cast<float>(positions.size());
}

}  // namespace

void rescore_mutual_occlusions(const SearchContext& context, const SelectionParameters& parameters,
                               CandidateGrid& candidates, ThreadPool& thread_pool, SearchTrace* trace) {
  const StepRecorder recorder(trace, &SearchStatistics::select);
  std::vector<int> rescorable_indices;
  std::vector<bool> is_plausible_occluder;
  for (int index = 0; index < candidates.get_candidate_count(); ++index) {
    const MatchEvaluation& evaluation = candidates.get_candidate(index).evaluation;
    const bool is_rescorable =
        evaluation.mismatch_cost < parameters.max_rescorable_cost && !evaluation.mismatch_mask.is_empty();
    if (is_rescorable) rescorable_indices.push_back(index);
    const float max_score =
        is_rescorable ? rescore_with_occlusion(evaluation, 1, context.score_parameters).score : evaluation.score;
    is_plausible_occluder.push_back(max_score >= parameters.min_occluder_score);
  }
  std::vector<float> occluded_fractions(rescorable_indices.size());
  thread_pool.parallel_for(static_cast<int>(rescorable_indices.size()), [&](int i) {
    const std::vector<int> occluder_indices = find_occluders(candidates, rescorable_indices[i], is_plausible_occluder);
    if (occluder_indices.empty()) return;
    occluded_fractions[i] = compute_occluded_fraction(
        context, parameters, candidates, candidates.get_candidate(rescorable_indices[i]), occluder_indices);
  });
  for (std::size_t i = 0; i < rescorable_indices.size(); ++i) {
    const int index = rescorable_indices[i];
    if (occluded_fractions[i] > 0) {
      candidates.set_evaluation(index, rescore_with_occlusion(candidates.get_candidate(index).evaluation,
                                                              occluded_fractions[i], context.score_parameters));
    }
  }
}

}  // namespace foveate
