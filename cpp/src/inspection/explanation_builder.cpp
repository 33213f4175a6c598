#include "inspection/explanation_builder.hpp"

#include <algorithm>
#include <optional>
#include <utility>

#include "inspection/keypoint_diagnostics.hpp"
#include "inspection/position_diagnostics.hpp"
#include "inspection/rejection_reasons.hpp"
#include "search/channel_search.hpp"
#include "search/image_search.hpp"
#include "search/match_builder.hpp"
#include "search/occlusion.hpp"
#include "search/pipeline_parameters.hpp"
#include "search/plane_rectification.hpp"
#include "util/argument_checks.hpp"
#include "util/deadline.hpp"

namespace foveate {
namespace {

// Below this score any lesson fits anywhere by chance, so a candidate is no near miss.
constexpr double kMinNearMissScore = 0.15;
// The scale limits of the widest search.
constexpr Range kWideSearchScaleRange{0.2, 10};
// The factor by which the search around one position extends the scale limits at each end.
constexpr double kLocalScaleFactor = 2;
// Values of compute_relative_distance below which two matches lie at one position, and are two fits of one object.
constexpr double kPositionTolerance = 0.6;
constexpr double kObjectIdentityTolerance = 0.1;
// Two fits of one pose differ in score by less than this.
constexpr double kMinScoreImprovement = 0.05;
// The same for a polarity-invariant fit, which is penalized less for any mismatch.
constexpr double kMinInvariantScoreImprovement = 0.25;
// A loser to another label is a near miss from this fraction of that one's score and of its matched edge length.
constexpr double kMinNearMissRatio = 0.8;

/// A candidate of one search, with the outcome of its selection.
struct CandidateRecord {
  ExplainedCandidate explained;
  int lesson_index;
  PoseState scored_state;  ///< as the selection tested it, before the final refinement
  RejectionReason reason;
  std::optional<RunnerUp> suppressor;  ///< the label and the score of the candidate that took its edges

  bool is_selected() const { return reason == RejectionReason::None; }
};

/// The result of one traced search, in the pixels of the caller's image.
struct TracedSearch {
  std::vector<Match> matches;
  std::vector<CandidateRecord> records;
  std::vector<ExplainedFixation> keypoints;
  SearchStatistics statistics;
};

/// Returns the distance between the centers of two matches, in half diagonals of the larger.
double compute_relative_distance(const Match& a, const Match& b) {
  const auto compute_center = [](const Match& match) { return 0.5 * (match.corners[0] + match.corners[2]); };
  const double diagonal = std::max(length(a.corners[0] - a.corners[2]), length(b.corners[0] - b.corners[2]));
  return 2 * length(compute_center(a) - compute_center(b)) / diagonal;
}

void accumulate_statistics(const SearchStatistics& addend, SearchStatistics& sum) {
  for (const auto step : {&SearchStatistics::propose, &SearchStatistics::refine, &SearchStatistics::score,
                          &SearchStatistics::reidentify, &SearchStatistics::select}) {
    (sum.*step).input_count += (addend.*step).input_count;
    (sum.*step).output_count += (addend.*step).output_count;
    (sum.*step).seconds += (addend.*step).seconds;
  }
}

/// Returns the record of `candidates[index]`, with its match in the pixels of the rectified or uncropped image.
CandidateRecord make_candidate_record(const SearchContext& context, const std::vector<Candidate>& candidates,
                                      const SearchTrace& trace, std::size_t index) {
  const Candidate& candidate = candidates[index];
  const SelectionRecord& outcome = trace.selection_records[index];
  const Candidate* runner_up = outcome.runner_up_index ? &candidates[*outcome.runner_up_index] : nullptr;
  CandidateRecord record{{}, candidate.lesson_index, candidate.state, outcome.reason, std::nullopt};
  record.explained.match = build_match(context, {&candidate, runner_up});
  record.explained.explained = candidate.evaluation.matched_edge_length;
  record.explained.evidence = candidate.evaluation.evidence;
  if (outcome.suppressor_index) {
    // If the suppressor then lost its tie-break, name the candidate that won it.
    const int suppressor_index = *outcome.suppressor_index;
    const Candidate& suppressor =
        candidates[trace.selection_records[suppressor_index].suppressor_index.value_or(suppressor_index)];
    record.suppressor = {context.get_model(suppressor.lesson_index).source.label, suppressor.evaluation.score};
  }
  return record;
}

/// Appends a `record` of the chroma channel, unless it duplicates a selected one.
void append_chroma_record(CandidateRecord record, std::vector<CandidateRecord>& records) {
  const auto is_duplicate = [&](const CandidateRecord& other) {
    return other.is_selected() &&
           compute_relative_distance(other.explained.match, record.explained.match) < kObjectIdentityTolerance;
  };
  if (std::any_of(records.begin(), records.end(), is_duplicate)) return;
  // The sign of a chroma channel is arbitrary, so an inverted fit there violates no polarity limit.
  ContrastPolarity& polarity = record.scored_state.polarity;
  if (polarity == ContrastPolarity::Inverted) polarity = ContrastPolarity::Normal;
  records.push_back(std::move(record));
}

class ExplanationBuilder {
 public:
  ExplanationBuilder(const LessonSnapshot& snapshot, const ImageView& image, const FindOptions& options,
                     int default_thread_count)
      : snapshot_(snapshot), image_(image), options_(options), default_thread_count_(default_thread_count) {}

  /// Adds the matches, the statistics and every candidate of the search with the caller's options.
  void add_own_search(bool includes_keypoints) {
    TracedSearch search = run_traced_search(options_, includes_keypoints);
    explanation_.matches =
        options_.fit == Fit::Similarity
            ? std::move(search.matches)
            : run_pipeline(snapshot_, image_, options_, SearchMode::AllMatches, default_thread_count_);
    explanation_.fixations = std::move(search.keypoints);
    explanation_.statistics = search.statistics;
    for (CandidateRecord& record : search.records) classify_candidate(record);
  }

  /// Searches with `wider_limits` in place of the caller's, and adds each selected candidate that is clearly better
  /// than all known candidates at its position.
  void add_wider_search(const Limits& wider_limits, bool ignores_roi) {
    FindOptions wider_options = widen_options(wider_limits);
    if (ignores_roi) wider_options.roi.reset();
    for (CandidateRecord& record : run_traced_search(wider_options, /*includes_keypoints=*/false).records) {
      if (record.is_selected() && is_improvement(record, /*compares_all_labels=*/true) && !add_wider_candidate(record))
        explanation_.candidates.back().admitting = wider_limits;
    }
  }

  /// Searches exhaustively around `position`, and adds each candidate there that is clearly the best of its label.
  void add_local_search(const Limits& wider_limits, Point position) {
    FindOptions local_options = widen_options(wider_limits);
    local_options.search = SearchStrategy::Exhaustive;
    local_options.roi = compute_position_roi(snapshot_, local_options, position);
    std::vector<CandidateRecord> records = run_traced_search(local_options, /*includes_keypoints=*/false).records;
    std::stable_sort(records.begin(), records.end(),
                     [](const auto& a, const auto& b) { return a.explained.match.score > b.explained.match.score; });
    for (CandidateRecord& record : records) {
      const Match& match = record.explained.match;
      if (contains_position(match, position) && match.score >= wider_limits.min_score.value_or(0) &&
          is_improvement(record, /*compares_all_labels=*/false) && !add_wider_candidate(record))
        explanation_.candidates.back().needs_exhaustive_search = options_.search != SearchStrategy::Exhaustive;
    }
  }

  /// Keeps only the candidates at `position`, sorts them, marks the near misses, and moves the result out.
  Explanation build_position_explanation(Point position) {
    std::vector<ExplainedCandidate>& candidates = explanation_.candidates;
    const auto is_elsewhere = [&](const auto& candidate) { return !contains_position(candidate.match, position); };
    candidates.erase(std::remove_if(candidates.begin(), candidates.end(), is_elsewhere), candidates.end());
    sort_candidates();
    mark_near_misses_by_label(candidates, options_, kMinNearMissScore);
    explanation_.position_summary = summarize_position(explanation_, options_, position);
    return std::move(explanation_);
  }

  /// Sorts the candidates, marks the near misses, and moves the result out.
  Explanation build_explanation() {
    std::vector<ExplainedCandidate>& candidates = explanation_.candidates;
    sort_candidates();
    for (ExplainedCandidate& candidate : candidates) {
      const Match& match = candidate.match;
      const auto is_dominant = [&](const ExplainedCandidate& other) {
        if (!(other.accepted || other.near_miss) || compute_relative_distance(match, other.match) >= kPositionTolerance)
          return false;
        if (other.near_miss) return true;
        if (match.label == other.match.label) return match.score < other.match.score + kMinScoreImprovement;
        return match.score < kMinNearMissRatio * other.match.score ||
               candidate.explained < kMinNearMissRatio * other.explained;
      };
      candidate.near_miss = !candidate.accepted && match.score >= kMinNearMissScore &&
                            std::none_of(candidates.begin(), candidates.end(), is_dominant);
    }
    return std::move(explanation_);
  }

 private:
  void sort_candidates() {
    std::stable_sort(explanation_.candidates.begin(), explanation_.candidates.end(),
                     [](const auto& a, const auto& b) { return a.match.score > b.match.score; });
  }

  /// Returns the caller's options with `wider_limits`, and without those that only filter the matches.
  FindOptions widen_options(const Limits& wider_limits) const {
    FindOptions options = options_;
    options.limits = merge_limits(wider_limits, options_.limits);
    options.limits.min_coverage = 0;
    options.limits.max_clutter = 1;
    options.limits.min_correlation = -1;
    options.labels.reset();
    return options;
  }

  /// Returns whether `record` is clearly better than every known candidate at its position.
  bool is_improvement(const CandidateRecord& record, bool compares_all_labels) const {
    const Match& match = record.explained.match;
    const double margin = record.scored_state.polarity == ContrastPolarity::Invariant ? kMinInvariantScoreImprovement
                                                                                      : kMinScoreImprovement;
    return std::none_of(explanation_.candidates.begin(), explanation_.candidates.end(), [&](const auto& other) {
      return (compares_all_labels || match.label == other.match.label) &&
             compute_relative_distance(match, other.match) < kPositionTolerance &&
             match.score < other.match.score + margin;
    });
  }

  /// Adds the candidate of a wider search. Returns false if nothing but the caller's search strategy has excluded it.
  bool add_wider_candidate(CandidateRecord& record) {
    record.explained.wider = true;
    classify_candidate(record);
    ExplainedCandidate& added = explanation_.candidates.back();
    if (added.accepted || !added.reason.empty()) return true;
    add_reason(added, "it is within the limits, but only a wider search came upon it");
    return false;
  }

  TracedSearch run_traced_search(const FindOptions& options, bool includes_keypoints) const {
    const Deadline deadline(options.timeout, options.heartbeat);
    const PlaneRectifier rectifier(snapshot_, image_, options, default_thread_count_);
    TracedSearch search;
    const auto observe_channel = [&](const SearchContext& context, const std::vector<Candidate>& candidates,
                                     const SearchTrace& trace, bool is_chroma_channel) {
      const Point roi_offset = get_top_left(context.source_image->get_roi());
      accumulate_statistics(trace.statistics, search.statistics);
      if (includes_keypoints && !is_chroma_channel) {
        search.keypoints =
            explain_keypoints(context, get_pipeline_parameters().proposal,
                              rectifier.get_transform_to_source() * ProjectiveTransform::from_translation(roi_offset));
      }
      for (std::size_t index = 0; index < candidates.size(); ++index) {
        CandidateRecord record = make_candidate_record(context, candidates, trace, index);
        Match& match = record.explained.match;
        match = rectifier.map_to_source_image(std::move(match));
        if (is_chroma_channel) {
          append_chroma_record(std::move(record), search.records);
        } else {
          search.records.push_back(std::move(record));
        }
      }
    };
    std::vector<Match> matches = find_matches(rectifier.get_snapshot(), rectifier.get_image(), rectifier.get_options(),
                                              SearchMode::AllMatches, default_thread_count_, observe_channel);
    search.matches = add_occlusions(snapshot_, image_, rectifier.map_to_source_image(std::move(matches)));
    return search;
  }

  /// Moves the candidate of `record` into the explanation, either accepted or with its reasons.
  void classify_candidate(CandidateRecord& record) {
    ExplainedCandidate& candidate = record.explained;
    const Match* reported_match = find_unassigned_match(candidate.match);
    // Refitted matches come from a separate search, so the trace of this one does not decide about them.
    const bool is_refitted = options_.fit != Fit::Similarity;
    candidate.accepted = reported_match != nullptr && (is_refitted || (record.is_selected() && !candidate.wider));
    if (candidate.accepted) {
      candidate.match = *reported_match;
    } else {
      const ResolvedLimits limits = snapshot_.resolve_limits(record.lesson_index, options_.limits);
      add_limit_violations(limits, record.scored_state.polarity, candidate);
      if (candidate.reason.empty()) add_traced_reason(limits, record);
      add_filter_violations(options_, candidate);
      if (candidate.reason.empty() && !candidate.wider) add_truncation_reason(candidate);
    }
    explanation_.candidates.push_back(std::move(candidate));
  }

  /// Returns the reported match of the same object as `match` that no accepted candidate has yet; null if there is
  /// none.
  const Match* find_unassigned_match(const Match& match) const {
    const std::vector<ExplainedCandidate>& candidates = explanation_.candidates;
    for (const Match& reported : explanation_.matches) {
      const auto is_assigned = [&](const ExplainedCandidate& other) {
        return other.accepted && other.match.matrix == reported.matrix;
      };
      if (reported.label == match.label && compute_relative_distance(reported, match) < kObjectIdentityTolerance &&
          std::none_of(candidates.begin(), candidates.end(), is_assigned))
        return &reported;
    }
    return nullptr;
  }

  /// Adds the selection's reason for a candidate whose match violates no limit. Its scored pose still may, since the
  /// final refinement moves the pose and applies a fixed angle.
  void add_traced_reason(const ResolvedLimits& limits, CandidateRecord& record) const {
    const Similarity& pose = record.scored_state.pose;
    if (record.reason == RejectionReason::ScaleOutOfRange || record.reason == RejectionReason::AngleOutOfRange) {
      add_scale_violation(limits, pose.get_scale(), record.explained);
      add_angle_violation(limits, snapshot_.get_model(record.lesson_index).source.to_reported_angle(pose),
                          record.explained);
    } else if (record.suppressor) {
      add_suppression_reason(record.suppressor->label, record.suppressor->score, record.explained);
    }
  }

  /// Adds the reason for a candidate that the caller's own search selected but did not report.
  void add_truncation_reason(ExplainedCandidate& candidate) const {
    if (options_.max_matches == explanation_.matches.size()) {
      add_reason(candidate, "max_matches is used up by better matches");
      candidate.lifting.emplace_back("max_matches");
    } else {
      add_reason(candidate, "a later step preferred another");
    }
  }

  const LessonSnapshot& snapshot_;
  const ImageView& image_;
  const FindOptions& options_;
  int default_thread_count_;
  Explanation explanation_;
};

}  // namespace

Explanation explain_search(const LessonSnapshot& snapshot, const ImageView& image, const FindOptions& options,
                           Inquiry inquiry, int default_thread_count) {
  ExplanationBuilder builder(snapshot, image, options, default_thread_count);
  builder.add_own_search(/*includes_keypoints=*/inquiry == Inquiry::Thorough);
  if (inquiry == Inquiry::Thorough) {
    // Far below the smallest requested scale, nearly every fit is a chance match.
    const double min_scale = options.limits.scale ? options.limits.scale->low / 2 : kWideSearchScaleRange.low;
    const Range scale{std::clamp(min_scale, kSupportedScaleRange.low, kWideSearchScaleRange.low),
                      kWideSearchScaleRange.high};
    const double min_score =
        std::min<double>(snapshot.compute_search_requirements(options.limits).min_score, kDefaultMinScore);
    // The smallest change of limits comes first, since a later search adds only clearly better candidates.
    builder.add_wider_search({{}, {}, std::min(min_score, kMinNearMissScore), {}, {}}, /*ignores_roi=*/false);
    builder.add_wider_search({scale, Range{-180, 180}, min_score, Polarity::Either, true}, /*ignores_roi=*/true);
    builder.add_wider_search({{}, {}, min_score, Polarity::Ignore, {}}, /*ignores_roi=*/false);
  }
  return builder.build_explanation();
}

Explanation explain_search_at(const LessonSnapshot& snapshot, const ImageView& image, Point position,
                              const FindOptions& options, int default_thread_count) {
  check_image(image, "image");
  require(position.x > -0.5 && position.y > -0.5 && position.x < image.width - 0.5 && position.y < image.height - 0.5,
          "at (", position.x, ", ", position.y, ") lies outside the image of ", image.width, " x ", image.height,
          " pixels; pass the (x, y) of a point on the object");
  ExplanationBuilder builder(snapshot, image, options, default_thread_count);
  builder.add_own_search(/*includes_keypoints=*/true);
  Range scale = kDefaultScale;
  for (const ResolvedLimits& limits : snapshot.compute_search_requirements(options.limits).limits_by_group) {
    scale = {std::clamp(limits.scale.low / kLocalScaleFactor, kSupportedScaleRange.low, scale.low),
             std::clamp(limits.scale.high * kLocalScaleFactor, scale.high, kSupportedScaleRange.high)};
  }
  // Among all poses of wider limits, one with a low score is a chance match.
  builder.add_local_search({{}, {}, kMinNearMissScore, {}, {}}, position);
  builder.add_local_search({scale, Range{-180, 180}, kDefaultMinScore, Polarity::Either, true}, position);
  builder.add_local_search({{}, {}, kDefaultMinScore, Polarity::Ignore, {}}, position);
  return builder.build_position_explanation(position);
}

}  // namespace foveate
