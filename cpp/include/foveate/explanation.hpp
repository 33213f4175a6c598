#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "foveate/evidence.hpp"
#include "foveate/image.hpp"
#include "foveate/match.hpp"
#include "foveate/options.hpp"

namespace foveate {

/// The similarity of one lesson to a keypoint's descriptor.
struct RecallWeight {
  std::string label;
  int view = 0;
  double weight = 0;  ///< the cosine similarity of the lesson's nearest descriptor, from -1 to 1
};

/// A keypoint, its log-polar descriptor, and the lessons that the descriptor retrieves.
struct ExplainedFixation {
  Point place;                         ///< the keypoint's position, in pixels
  double radius = 0;                   ///< of the descriptor, in pixels
  double contrast = 0;                 ///< on a scale of 0 to 255
  std::string kind;                    ///< "bright" or "dark" for a blob of intensity, "whole" for one of edge energy
  double promise = 0;                  ///< the gradient similarity of its best pose hypothesis; 0 if it has none
  std::vector<RecallWeight> recalled;  ///< by descending weight
  /// The descriptor's samples: a column for each angular bin, and a row for each ring of the radial gradients, then of
  /// the tangential gradients, then of the gradient magnitudes.
  Image glance;
  Image spectrum;  ///< the same rows, with the magnitude of each harmonic
};

/// One lesson at one pose, refined and scored.
struct ExplainedCandidate {
  Match match;
  double explained = 0;  ///< the length of the taught edges that matched, in pixels
  Evidence evidence;
  bool accepted = false;
  bool near_miss = false;            ///< it is the best of the rejected candidates at its position
  bool wider = false;                ///< only a search with wider limits than the query's found it
  std::string reason;                ///< why it was rejected; empty if it was accepted
  Limits admitting;                  ///< the limits to set so that it is reported
  std::vector<std::string> lifting;  ///< the options to unset so that it is reported: "labels", "roi", "max_matches"
  bool needs_exhaustive_search = false;  ///< it is within the limits, but only SearchStrategy::Exhaustive finds it
};

/// The work of one step of a search.
struct StepStatistics {
  std::size_t input_count = 0;
  std::size_t output_count = 0;
  double seconds = 0;  ///< elapsed wall-clock time
};

/// The work of the search with the query's own limits and Fit::Similarity, summed over the gray and chroma channels.
/// The times exclude reading the image and the final refinement of the matches.
struct SearchStatistics {
  StepStatistics propose;     ///< from queries (keypoints, and candidates tried for similar lessons) to hypotheses
  StepStatistics refine;      ///< from hypotheses to those that pass the coarse refinement
  StepStatistics score;       ///< from those, through the fine refinement, to scored candidates
  StepStatistics reidentify;  ///< from preliminary selections to further candidates; only with Polarity::Ignore
  StepStatistics select;      ///< from all candidates to the selected ones, before `labels` and `max_matches` apply
};

struct Explanation {
  std::vector<Match> matches;                  ///< as `find` reports them
  std::vector<ExplainedFixation> fixations;    ///< the strongest keypoints of each searched level, coarse to fine
  std::vector<ExplainedCandidate> candidates;  ///< by descending score
  SearchStatistics statistics;
  std::string position_summary;  ///< from Recognizer::explain_position: one line on what is at that position
};

enum class Inquiry : std::uint8_t {
  OwnSearch,  ///< the candidates of the query's own search, and no keypoints
  Thorough,   ///< also keypoints, and what a lower `min_score` and wider limits would find; runs several searches
};

}  // namespace foveate
