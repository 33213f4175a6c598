#include "candidates/candidate_grid.hpp"

#include <algorithm>

namespace foveate {

CandidateGrid::CandidateGrid(const SearchContext& context, float conflict_threshold)
    : context_(context),
      conflict_threshold_(conflict_threshold),
      grid_(context.pyramid.get_width(), context.pyramid.get_height(), context.requirements.radius_range.low) {}

double CandidateGrid::compute_support_radius(const Candidate& candidate) const {
  return context_.compute_support_radius(candidate.lesson_index, candidate.state.pose);
}

void CandidateGrid::insert_candidate(const Candidate& candidate, const CandidateState& state) {
  const Similarity& pose = candidate.state.pose;
  const double radius = compute_support_radius(candidate);
  const SurfaceMap& surface_map = context_.get_model(candidate.lesson_index).shape.surface_map;
  grid_.insert_item(get_candidate_count(), pose.translation, radius);
  entries_.push_back({state, grid_.find_cell(pose.translation - Point{radius, radius}),
                      (pose * surface_map.get_cell_to_object()).inverse()});
  candidates_.push_back(candidate);
}

const std::vector<int>& CandidateGrid::find_candidates_at(Point position) const {
  return grid_.get_items(grid_.find_cell(position));
}

std::vector<int> CandidateGrid::find_neighbors(int index) const {
  const Candidate& candidate = candidates_[index];
  const Pixel first_cell = entries_[index].first_cell;
  std::vector<int> neighbor_indices;
  grid_.for_each_cell_near(candidate.state.pose.translation, compute_support_radius(candidate), [&](Pixel cell) {
    for (const int other_index : grid_.get_items(cell)) {
      // Two candidates may share several cells. Only the top left of those reports the pair.
      const Pixel other_first_cell = entries_[other_index].first_cell;
      if (other_index != index && cell.x == std::max(other_first_cell.x, first_cell.x) &&
          cell.y == std::max(other_first_cell.y, first_cell.y))
        neighbor_indices.push_back(other_index);
    }
  });
  return neighbor_indices;
}

float CandidateGrid::compute_shared_edge_fraction(int lesson_index, const PoseState& state, int owner_index) const {
  const Candidate& owner = candidates_[owner_index];
  const SurfaceMap& owner_map = context_.get_model(owner.lesson_index).shape.surface_map;
  const ShapeModel& shape = context_.get_model(lesson_index).shape;
  const Similarity object_to_cell = entries_[owner_index].image_to_cell * state.pose;
  const EdgeTemplate& edge_template = shape.find_nearest_template(1 / object_to_cell.get_scale());
  const float relative_polarity = owner_map.is_polarity_invariant || shape.surface_map.is_polarity_invariant
                                      ? 0
                                      : to_sign(state.polarity) * to_sign(owner.state.polarity);
  return owner_map.compute_shared_edge_fraction(edge_template, object_to_cell, relative_polarity);
}

bool CandidateGrid::are_conflicting(int first_index, int second_index) const {
  const Candidate& first = candidates_[first_index];
  const Candidate& second = candidates_[second_index];
  const double center_distance = length(first.state.pose.translation - second.state.pose.translation);
  return center_distance < compute_support_radius(first) + compute_support_radius(second) &&
         (compute_shared_edge_fraction(first.lesson_index, first.state, second_index) > conflict_threshold_ ||
          compute_shared_edge_fraction(second.lesson_index, second.state, first_index) > conflict_threshold_);
}

bool CandidateGrid::is_candidate_dominated(int index) const {
  const std::vector<int>& nearby_indices = find_candidates_at(candidates_[index].state.pose.translation);
  return std::any_of(nearby_indices.begin(), nearby_indices.end(), [&](int other_index) {
    const CandidateState& other_state = get_state(other_index);
    return other_state.is_confident && other_state.selection_score > get_state(index).selection_score &&
           are_conflicting(index, other_index);
  });
}

void CandidateGrid::sort_by_selection_score(std::vector<int>& indices) const {
  std::stable_sort(indices.begin(), indices.end(),
                   [this](int a, int b) { return get_state(a).selection_score > get_state(b).selection_score; });
}

}  // namespace foveate
