// Lessons, an image and a CandidateGrid for the tests of the propose and select steps.
#pragma once

#include <doctest.h>

#include <memory>
#include <optional>
#include <utility>
#include <vector>

#include "candidates/candidate_grid.hpp"
#include "model/lesson_registry.hpp"
#include "propose/proposal_source.hpp"
#include "search/hypothesis_verifier.hpp"
#include "search/pipeline_parameters.hpp"
#include "support/synthetic_shapes.hpp"

namespace foveate::synthetic {

/// A shape to teach at `scale`, centered in a square of 80 * `scale` pixels.
struct LessonSpecification {
  const char* label;
  SignedDistanceFunction shape;
  double scale = 1;
};

inline std::shared_ptr<const LessonSnapshot> train_snapshot(const std::vector<LessonSpecification>& lessons) {
  LessonRegistry registry;
  for (const LessonSpecification& lesson : lessons) {
    const int side = static_cast<int>(80 * lesson.scale);
    TeachOptions options;
    options.origin = Point{(side - 1) / 2.0, (side - 1) / 2.0};
    Scene scene{side, side};
    scene.add_shape(lesson.shape, make_pose(*options.origin, 0, lesson.scale));
    registry.add_lesson(std::make_shared<LessonModel>(make_lesson_source(lesson.label, scene.get_view(), options)), {});
  }
  return registry.get_snapshot();
}

inline Keypoint make_keypoint(float x, float y, float contrast = 165) {
  return {x, y, 2, contrast, KeypointKind::BrightBlob, 0};
}

/// The state of a search before its first proposal. A `scene_pose` is one for Scene::add_shape, with its scale relative
/// to the lesson's.
struct SearchFixture {
  SearchFixture(const std::vector<LessonSpecification>& lessons, Scene source_scene, const Limits& limits = {})
      : snapshot(train_snapshot(lessons)),
        scene(std::move(source_scene)),
        pyramid(scene.get_view(), {}, thread_pool),
        context(make_search_context(*snapshot, pyramid, limits, parameters)),
        candidates(context, parameters.selection.conflict_threshold),
        suppression(context, parameters.proposal, candidates),
        inputs{context, parameters.proposal, candidates, suppression, state, thread_pool} {}

  Hypothesis make_hypothesis(int lesson_index, const Similarity& scene_pose) const {
    const Similarity pose = scene_pose * Similarity::from_scale(1, -1 * context.get_model(lesson_index).get_origin());
    return {lesson_index, {pose}, 165};
  }

  /// Returns a candidate with `score`, a coarse coverage of 1 and no mismatch, whatever the image contains.
  Candidate make_candidate(int lesson_index, const Similarity& scene_pose, float score = 1) const {
    Candidate candidate{lesson_index, make_hypothesis(lesson_index, scene_pose).state, 0, {}, 1, 165};
    candidate.evaluation.score = score;
    return candidate;
  }

  /// Returns the candidate that refining and scoring the lesson in the image produces.
  Candidate measure_candidate(int lesson_index, const Similarity& scene_pose) const {
    Hypothesis hypothesis = make_hypothesis(lesson_index, scene_pose);
    REQUIRE(refine_hypothesis(context, parameters.search, hypothesis));
    const std::optional<Candidate> candidate = verify_hypothesis(context, parameters.search, hypothesis);
    REQUIRE(candidate);
    return *candidate;
  }

  /// Returns the index of the inserted candidate.
  int insert_candidate(const Candidate& candidate, float selection_score = 1, bool is_confident = true) {
    candidates.insert_candidate(candidate, {selection_score, is_confident});
    return candidates.get_candidate_count() - 1;
  }

  /// Returns the approximate maximum displacement, in pixels, between `hypothesis` and its lesson at `scene_pose`.
  double compute_pose_error(const Hypothesis& hypothesis, const Similarity& scene_pose) const {
    return compute_pose_distance(hypothesis.state.pose, make_hypothesis(hypothesis.lesson_index, scene_pose).state.pose,
                                 context.get_model(hypothesis.lesson_index).shape.radius);
  }

  std::shared_ptr<const LessonSnapshot> snapshot;
  Scene scene;
  ThreadPool thread_pool;
  PipelineParameters parameters;
  Pyramid pyramid;
  SearchContext context;
  CandidateGrid candidates;
  ProposalSuppression suppression;
  SearchState state;
  ProposalInputs inputs;
};

}  // namespace foveate::synthetic
