#include "score/score_function.hpp"

#include <doctest.h>

#include "foveate/options.hpp"
#include "support/parameter_checks.hpp"

namespace foveate {
namespace {

/// Returns the evidence of an exact match of a shape with 30 distinct segments.
Evidence make_exact_evidence() {
  Evidence evidence;
  evidence.segment_count = 30;
  evidence.matched_length = 200;
  evidence.size = 50;
  return evidence;
}

/// Returns the evidence of that shape with a quarter of its edges under a straight occluder.
Evidence make_occluded_evidence() {
  Evidence evidence = make_exact_evidence();
  evidence.missing = evidence.missing_segments = evidence.occluded = evidence.occluded_by_other = 0.25F;
  evidence.gradient_dissimilarity = evidence.intensity_dissimilarity = 0.15F;
  evidence.occluder_edge = 0.1F;
  return evidence;
}

float compute_default_score(const Evidence& evidence) { return compute_score(evidence, kDefaultScoreParameters); }

TEST_CASE("an exact copy scores 1") { CHECK(compute_default_score(make_exact_evidence()) > 0.999); }

TEST_CASE("convert_score_to_cost maps the default min_score to 1") {
  CHECK(convert_score_to_cost(static_cast<float>(kDefaultMinScore)) == doctest::Approx(1));
  CHECK(convert_score_to_cost(1) == 0);
}

TEST_CASE("the score never rises with a missing edge, an extra edge or a dissimilarity") {
  for (const auto field : {&Evidence::missing,
                           &Evidence::missing_weak,
                           &Evidence::missing_segments,
                           &Evidence::visible_missing_segments,
                           &Evidence::out_of_frame,
                           &Evidence::occluded,
                           &Evidence::occluded_by_foreground,
                           &Evidence::occluded_by_background,
                           &Evidence::two_sided_occluder,
                           &Evidence::aperture_ambiguity,
                           &Evidence::edge_bias,
                           &Evidence::extra_foreground_inside,
                           &Evidence::extra_in_occluder,
                           &Evidence::local_mismatch,
                           &Evidence::visible_dissimilarity,
                           &Evidence::gradient_dissimilarity,
                           &Evidence::intensity_dissimilarity,
                           &Evidence::color_distance,
                           &Evidence::clutter,
                           &Evidence::extra_on_foreground}) {
    for (Evidence evidence : {make_exact_evidence(), make_occluded_evidence()}) {
      for (int step = 0; step < 20; ++step) {
        const float previous_score = compute_default_score(evidence);
        evidence.*field += 0.04F;
        CHECK(compute_default_score(evidence) <= previous_score);
      }
    }
  }
}

TEST_CASE("missing edges are accepted only if an occluder accounts for them") {
  Evidence evidence = make_occluded_evidence();
  CHECK(compute_default_score(evidence) > 0.8);
  SUBCASE("they are scattered") {
    evidence.occluded = evidence.occluded_by_other = 0;
    evidence.visible_missing_segments = evidence.visible_dissimilarity = 0.3F;
  }
  SUBCASE("the occluded surface has edges of its own") { evidence.extra_in_occluder = 0.1F; }
  SUBCASE("the matched edges are all parallel") { evidence.aperture_ambiguity = 1; }
  SUBCASE("the color differs") { evidence.color_distance = 0.6F; }
  CHECK(compute_default_score(evidence) < kDefaultMinScore);
}

TEST_CASE("the same mismatch costs a small object more, and less where it lies on a neighbor") {
  Evidence evidence = make_occluded_evidence();
  evidence.visible_missing_segments = 0.2F;
  const float score = compute_default_score(evidence);
  Evidence small = evidence, overlapped = evidence;
  small.size = 15;
  overlapped.mismatch_on_neighbors = 1;
  CHECK(compute_default_score(small) < score - 0.05);
  CHECK(compute_default_score(overlapped) > score + 0.05);
}

TEST_CASE("ScoreParameters::for_each_field visits every field") { check_field_visitor<ScoreParameters>(); }

}  // namespace
}  // namespace foveate
