#include "candidates/selection_score.hpp"

#include <doctest.h>

#include <cmath>

namespace foveate {
namespace {

Candidate make_exact_candidate(float edge_length) {
  Candidate candidate;
  candidate.evaluation.score = 1;
  candidate.evaluation.matched_edge_length = candidate.evaluation.evidence.matched_length = edge_length;
  candidate.evaluation.evidence.segment_count = edge_length / 10;
  return candidate;
}

TEST_CASE("the selection score prefers a slightly occluded whole to an exact part") {
  Candidate whole = make_exact_candidate(300);
  whole.evaluation.score = 0.9F;
  whole.evaluation.evidence.missing = 0.1F;
  CHECK(compute_selection_score(whole, {}) > compute_selection_score(make_exact_candidate(100), {}));
}

TEST_CASE("each mismatch lowers the selection score by its weight") {
  const SelectionScoreWeights weights;
  const auto compute_penalty = [&](float Evidence::* field) {
    Candidate candidate = make_exact_candidate(100);
    const float exact_score = compute_selection_score(candidate, weights);
    candidate.evaluation.evidence.*field = 1;
    return doctest::Approx(exact_score - compute_selection_score(candidate, weights));
  };
  CHECK(weights.missing_weight == compute_penalty(&Evidence::missing));
  CHECK(weights.missing_weight == compute_penalty(&Evidence::occluded_by_background));
  CHECK(weights.intensity_weight == compute_penalty(&Evidence::intensity_dissimilarity));
  CHECK(weights.local_mismatch_weight == compute_penalty(&Evidence::local_mismatch));
}

TEST_CASE("the selection score falls with the logarithm of the cost behind the score") {
  const SelectionScoreWeights weights;
  Candidate candidate = make_exact_candidate(100);
  const float exact_score = compute_selection_score(candidate, weights);
  candidate.evaluation.score = 0.6F;  // a cost of 1
  CHECK(exact_score - compute_selection_score(candidate, weights) ==
        doctest::Approx(weights.cost_weight * std::log(1 + 1 / weights.cost_floor)));
}

}  // namespace
}  // namespace foveate
