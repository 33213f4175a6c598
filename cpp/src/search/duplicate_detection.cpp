#include "search/duplicate_detection.hpp"

#include <optional>

#include "image/pixel_conversion.hpp"
#include "propose/similar_lesson_proposals.hpp"

#include "search/hypothesis_verifier.hpp"
#include "search/pipeline_parameters.hpp"
#include "select/fine_edge_comparison.hpp"
#include "shape/moment_invariants.hpp"

namespace foveate {
namespace {

// The lesson indices in the snapshot of two lessons that are compared.
constexpr int kExistingLessonIndex = 0;
constexpr int kNewLessonIndex = 1;

/// Fits the existing lesson to the new lesson's image, in which the new one has the pose `new_pose`. Returns the fitted
/// pose if neither the mismatch cost nor the fine edges distinguish the two.
std::optional<Similarity> fit_existing_lesson(const SearchContext& context, const PipelineParameters& parameters,
                                              const Similarity& new_pose) {
  Hypothesis hypothesis{kExistingLessonIndex, {new_pose}, context.pyramid.get_contrast()};
  search_best_rotation(context, parameters.proposal, hypothesis);
  if (!refine_hypothesis(context, parameters.search, hypothesis)) return std::nullopt;
  const std::optional<Candidate> candidate = verify_hypothesis(context, parameters.search, hypothesis);
  if (!candidate || candidate->evaluation.mismatch_cost > parameters.search.max_duplicate_cost ||
      !candidate->evaluation.mismatch_mask.is_empty())
    return std::nullopt;
  const Candidate new_candidate{kNewLessonIndex, {new_pose}, candidate->level, {}};
  if (compare_fine_edges(context, parameters.selection, new_candidate, *candidate) >
      parameters.selection.min_fine_edge_difference)
    return std::nullopt;
  return candidate->state.pose;
}

}  // namespace

std::vector<std::string> find_duplicate_labels(const std::vector<LessonModelPointer>& existing_models,
                                               const LessonModelPointer& new_model) {
  if (existing_models.empty()) return {};
  const PipelineParameters& parameters = get_pipeline_parameters();
  const ObjectPatch patch = extract_object_patch(new_model->source);
  const Similarity object_to_patch = patch.get_transform_to(patch.intensity);
  ThreadPool thread_pool;
  const Pyramid pyramid(copy_image(patch.intensity.image), thread_pool);
  Limits limits;
  limits.scale = {object_to_patch.get_scale() / kMaxDuplicateSizeRatio,
                  object_to_patch.get_scale() * kMaxDuplicateSizeRatio};
  std::vector<std::string> labels;
  for (const LessonModelPointer& existing_model : existing_models) {
    const LessonSnapshot snapshot({{existing_model, 0, 0, {}, {}}, {new_model, 1, 0, {}, {}}}, nullptr);
    const std::optional<Similarity> pose =
        fit_existing_lesson(make_search_context(snapshot, pyramid, limits, parameters), parameters, object_to_patch);
    if (!pose) continue;
    const Box& roi = new_model->source.roi;
    const Similarity pose_in_roi =
        Similarity::from_scale(1, patch.center - get_top_left(roi)) * object_to_patch.inverse() * *pose;
    if (existing_model->color_samples.empty() || new_model->color_samples.empty() ||
        compute_color_distance(existing_model->color_samples, new_model->source.get_pixels(roi), pose_in_roi).direct <
            parameters.search.max_duplicate_color_distance) {
      labels.push_back(existing_model->source.label);
    }
  }
  return labels;
}

}  // namespace foveate
