#include "search/projective_refit.hpp"

#include <algorithm>
#include <cmath>
#include <optional>

#include "refine/projective_refiner.hpp"
#include "score/score_function.hpp"
#include "search/hypothesis_verifier.hpp"
#include "search/match_filters.hpp"
#include "search/match_transform.hpp"
#include "search/pipeline_parameters.hpp"
#include "search/refit_suppression.hpp"

namespace foveate {
namespace {

std::vector<ContrastPolarity> list_contrast_polarities(Polarity polarity) {
  if (polarity == Polarity::Ignore) return {ContrastPolarity::Invariant};
  if (polarity == Polarity::Either) return {ContrastPolarity::Normal, ContrastPolarity::Inverted};
  return {ContrastPolarity::Normal};
}

/// Returns whether the ratio r of the singular values of `affine` is below `max_anisotropy`. The squared Frobenius norm
/// over the determinant is r + 1 / r.
bool is_anisotropy_plausible(const Affine& affine, double max_anisotropy) {
  const double squared_norm = square(affine[0]) + square(affine[1]) + square(affine[3]) + square(affine[4]);
  return squared_norm < (max_anisotropy + 1 / max_anisotropy) * std::abs(determinant(affine));
}

/// Refits the matches of one image with the motion model `options.fit`.
class MatchRefitter {
 public:
  MatchRefitter(const LessonSnapshot& snapshot, const ImageView& image, const FindOptions& options)
      : snapshot_(snapshot),
        image_(image, options.mask, resolve_roi(options.roi, image)),
        byte_mask_(image_.make_byte_mask()),
        options_(options),
        parameters_(get_pipeline_parameters()) {}

  /// Refits the most promising `matches`, and removes the rest.
  void refit_best_matches(std::vector<Match>& matches, ThreadPool& thread_pool) const {
    std::stable_sort(matches.begin(), matches.end(),
                     [](const Match& a, const Match& b) { return a.score + a.coverage > b.score + b.coverage; });
    auto end = matches.begin();
    for (bool has_confident_match = true; has_confident_match && end != matches.end();) {
      const auto begin = end;
      end += std::min<std::ptrdiff_t>(parameters_.search.refit_batch_size, matches.end() - begin);
      thread_pool.parallel_for(static_cast<int>(end - begin), [&](int i) { begin[i] = refit_match(begin[i]); });
      has_confident_match = std::any_of(begin, end, [](const Match& match) { return match.score >= kDefaultMinScore; });
    }
    matches.erase(end, matches.end());
  }

 private:
  /// Returns the best plausible refit that scores within `refit_score_margin` of `similarity_match`, or else that
  /// match.
  Match refit_match(const Match& similarity_match) const {
    const int lesson_index = find_lesson_index(similarity_match, snapshot_);
    const LessonModel& model = snapshot_.get_model(lesson_index);
    const ShapeModel& shape = model.shape;
    Match best = similarity_match;
    double score_threshold = similarity_match.score - parameters_.search.refit_score_margin;
    for (const ContrastPolarity polarity :
         list_contrast_polarities(snapshot_.resolve_limits(lesson_index, options_.limits).polarity)) {
      ProjectiveRefiner refiner(
          image_.get_view(), image_.get_normalization(), image_.get_roi(), shape,
          get_match_transform(similarity_match) * ProjectiveTransform::from_translation(shape.center),
          parameters_.refinement);
      std::optional<Candidate> candidate = refine_and_score(refiner, lesson_index, polarity);
      if (candidate && has_changed_rotation(*candidate, refiner.get_pose(), shape)) {
        refiner.adopt_pose(candidate->state.pose);
        candidate = refine_and_score(refiner, lesson_index, polarity);
      }
      if (!candidate || candidate->evaluation.score <= score_threshold) continue;
      const Affine affine = refiner.get_transform().linearize_at({});
      if (!is_anisotropy_plausible(affine, parameters_.search.max_anisotropy)) continue;
      const Similarity nearest_similarity = compute_nearest_similarity(affine);
      set_match_transform(best, model,
                          refiner.get_transform() * ProjectiveTransform::from_translation(-1 * shape.center));
      best.angle = model.symmetry.order == 0 ? similarity_match.angle
                                             : std::remainder(model.source.to_reported_angle(nearest_similarity), 360);
      best.scale = nearest_similarity.get_scale();
      best.score = score_threshold = candidate->evaluation.score;
      best.coverage = candidate->evaluation.coverage;
      best.correlation =
          measure_correlation(model.pixel_samples, image_,
                              refiner.get_transform() * ProjectiveTransform::from_translation(-1 * shape.center));
      best.clutter = candidate->evaluation.clutter;
      best.residual = candidate->evaluation.residual * nearest_similarity.get_scale() / refiner.get_pose().get_scale();
    }
    if (options_.fit == Fit::Homography) best.homography = get_match_transform(best).matrix;
    return best;
  }

  /// Runs `refiner`, and scores the lesson in the image warped by the result. The candidate's pose is in that image.
  std::optional<Candidate> refine_and_score(ProjectiveRefiner& refiner, int lesson_index,
                                            ContrastPolarity polarity) const {
    refiner.refine(polarity, options_.fit == Fit::Homography);
    ThreadPool thread_pool;
    const Pyramid warped_pyramid =
        refiner.build_warped_pyramid(thread_pool, byte_mask_ ? std::optional(byte_mask_->get_view()) : std::nullopt);
    const SearchContext context = make_search_context(snapshot_, warped_pyramid, options_.limits, parameters_);
    Hypothesis hypothesis{lesson_index, {refiner.get_pose(), polarity}};
    refine_hypothesis(context, parameters_.search, hypothesis);
    std::optional<Candidate> candidate = verify_hypothesis(context, parameters_.search, hypothesis);
    if (candidate) rescore_at_image_scale(*candidate, refiner);
    return candidate;
  }

  /// The warp reduces a large object, but the score refers to its scale in the source image.
  void rescore_at_image_scale(Candidate& candidate, const ProjectiveRefiner& refiner) const {
    const double scale = compute_nearest_similarity(refiner.get_transform().linearize_at({})).get_scale();
    Evidence& evidence = candidate.evaluation.evidence;
    set_scale_evidence(snapshot_.get_model(candidate.lesson_index).shape, scale, evidence);
    candidate.evaluation.score = compute_score(evidence, parameters_.score);
  }

  bool has_changed_rotation(const Candidate& candidate, const Similarity& initial_pose, const ShapeModel& shape) const {
    return compute_pose_distance(candidate.state.pose, initial_pose, shape.radius) >
           parameters_.search.rotation_change_threshold * shape.radius * initial_pose.get_scale();
  }

  const LessonSnapshot& snapshot_;
  SanitizedImage image_;
  std::optional<OwnedImage> byte_mask_;
  const FindOptions& options_;
  const PipelineParameters& parameters_;
};

}  // namespace

std::vector<Match> find_and_refit_matches(const LessonSnapshot& snapshot, const ImageView& image,
                                          const FindOptions& options, SearchMode mode, int default_thread_count) {
  check_limits(options.limits);
  // find_matches rejects a negative thread count.
  ThreadPool thread_pool(resolve_thread_count(std::max(options.threads.value_or(default_thread_count), 0)));
  FindOptions relaxed_options = options;
  relaxed_options.limits.min_score = get_pipeline_parameters().search.similarity_score_fraction *
                                     snapshot.compute_search_requirements(options.limits).min_score;
  const ResolvedLimits no_limits;
  relaxed_options.limits.min_coverage = no_limits.min_coverage;
  relaxed_options.limits.max_clutter = no_limits.max_clutter;
  relaxed_options.limits.min_correlation = no_limits.min_correlation;
  relaxed_options.max_matches.reset();
  std::vector<Match> matches = find_matches(snapshot, image, relaxed_options, mode, default_thread_count);
  if (matches.empty()) return matches;
  const MatchRefitter refitter(snapshot, image, relaxed_options);
  refitter.refit_best_matches(matches, thread_pool);
  const auto violates_limits = [&](const Match& match) {
    const ResolvedLimits limits = snapshot.resolve_limits(find_lesson_index(match, snapshot), options.limits);
    return match.score < limits.min_score || !passes_match_filters(match, limits);
  };
  std::stable_sort(matches.begin(), matches.end(), [](const Match& a, const Match& b) { return a.score > b.score; });
  remove_duplicate_refits(matches, get_pipeline_parameters().search);
  matches.erase(std::remove_if(matches.begin(), matches.end(), violates_limits), matches.end());
  matches.resize(std::min(matches.size(), options.max_matches.value_or(matches.size())));
  return matches;
}

}  // namespace foveate
