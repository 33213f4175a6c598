#pragma once

#include <optional>

#include "propose/proposal_source.hpp"

namespace foveate {

/// Rotates `hypothesis` about its center to the angle of the highest gradient similarity, and stores that similarity.
void search_best_rotation(const SearchContext& context, const ProposalParameters& parameters, Hypothesis& hypothesis);

/// Returns the lessons of other labels that resemble the lesson of `candidate`, each at the candidate's position and
/// size and at its own best rotation.
HypothesisGroup propose_similar_lessons(const SearchContext& context, const ProposalParameters& parameters,
                                        const Candidate& candidate);

/// Proposes the similar lessons of new candidates, since a descriptor query may not retrieve all of them. The first
/// batch covers the candidates from `first_candidate_index` on, and each later one those that its predecessor produced.
class SimilarLessonSource final : public ProposalSource {
 public:
  SimilarLessonSource(const ProposalInputs& inputs, int first_candidate_index)
      : ProposalSource("similar_lesson"), inputs_(inputs), next_candidate_index_(first_candidate_index) {}

 private:
  std::optional<ProposalBatch> create_batch() override;

  ProposalInputs inputs_;
  int next_candidate_index_;
  int iteration_count_ = 0;
};

}  // namespace foveate
