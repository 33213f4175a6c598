#include "propose/descriptor_proposals.hpp"

#include <hwy/cache_control.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "model/descriptor_training.hpp"

namespace foveate {
namespace {

template <class T>
void prefetch_elements(const T* first, std::size_t element_count) {
  constexpr std::size_t kCacheLineSize = 64;
  for (std::size_t offset = 0; offset < element_count * sizeof(T); offset += kCacheLineSize)
    hwy::Prefetch(reinterpret_cast<const char*>(first) + offset);
}

/// A retrieved training descriptor, correlated with the keypoint's descriptor at every rotation.
struct AlignedMatch {
  const TrainingDescriptor* training_descriptor;
  int lesson_index;
  float max_correlation;
  AngularCorrelation correlations;
};

/// Proposes hypotheses from one keypoint's descriptor, for one polarity and one mirroring.
class DescriptorMatcher {
 public:
  DescriptorMatcher(const SearchContext& context, const ProposalParameters& parameters, const Keypoint& keypoint,
                    DescriptorPolarity polarity, bool is_mirrored)
      : context_(context),
        parameters_(parameters),
        keypoint_(keypoint),
        polarity_(polarity),
        is_mirrored_(is_mirrored) {}

  /// With many lessons, the data of each stage are not in the cache. So each stage runs for all matches before the
  /// next one starts, and prefetches what that one reads.
  void append_hypotheses(HypothesisGroup& hypotheses) const {
    const LogPolarDescriptor descriptor = compute_descriptor(context_.pyramid, keypoint_, polarity_, is_mirrored_);
    DescriptorMatches matches;
    const int match_count = find_allowed_matches(descriptor, matches);
    const auto first_new_index = static_cast<std::ptrdiff_t>(hypotheses.size());
    for (int i = 0; i < match_count; ++i) {
      AlignedMatch match{matches[i].training_descriptor, matches[i].lesson_index, 0, {}};
      match.max_correlation =
          correlate_rotations(descriptor, match.training_descriptor->descriptor, match.correlations);
      if (match.max_correlation >= parameters_.min_descriptor_correlation) append_rotations(match, hypotheses);
    }
    const auto first_new = hypotheses.begin() + first_new_index;
    std::for_each(first_new, hypotheses.end(), [this](const Hypothesis& hypothesis) { prefetch_template(hypothesis); });
    std::for_each(first_new, hypotheses.end(), [this](Hypothesis& hypothesis) { measure_similarity(hypothesis); });
    const auto is_below_threshold = [this](const Hypothesis& hypothesis) {
      return hypothesis.gradient_similarity < parameters_.min_gradient_similarity;
    };
    hypotheses.erase(std::remove_if(first_new, hypotheses.end(), is_below_threshold), hypotheses.end());
  }

 private:
  using DescriptorMatches = std::array<DescriptorMatch, DescriptorDatabase::kMaxMatchCount>;

  /// Writes the nearest matches that the limits allow to the front of `matches`, and returns their count.
  int find_allowed_matches(const LogPolarDescriptor& descriptor, DescriptorMatches& matches) const {
    const int retrieved_count = context_.snapshot.get_database(polarity_).find_nearest(
        descriptor, get_index_partition(keypoint_.kind, polarity_), matches);
    const float max_count = context_.requirements.max_neighbor_count;
    int allowed_count = 0;
    for (int i = 0; i < retrieved_count; ++i) {
      const bool is_within_budget = static_cast<float>(allowed_count) < max_count ||
                                    (keypoint_.kind == KeypointKind::EdgeEnergyBlob &&
                                     matches[i].cosine_similarity >= parameters_.min_unbudgeted_similarity);
      if (!is_within_budget) break;
      if (!is_match_allowed(matches[i])) continue;
      const LessonModel& model = context_.get_model(matches[i].lesson_index);
      prefetch_elements(matches[i].training_descriptor, 1);
      prefetch_elements(&model.shape, 1);
      prefetch_elements(&model.symmetry.order, 1);
      matches[allowed_count++] = matches[i];
    }
    return allowed_count;
  }

  bool is_match_allowed(const DescriptorMatch& match) const {
    const ResolvedLimits& limits = context_.get_limits(match.lesson_index);
    if (!limits.contains_scale(keypoint_.scale / match.scale, parameters_.keypoint_scale_tolerance)) return false;
    if (is_mirrored_ && (!limits.mirror || context_.get_model(match.lesson_index).symmetry.is_achiral)) return false;
    if (polarity_ == DescriptorPolarity::Inverted) return limits.polarity == Polarity::Either;
    return (polarity_ == DescriptorPolarity::Invariant) == (limits.polarity == Polarity::Ignore);
  }

  /// Appends a hypothesis for each high peak of the angular correlation, and at regular angles if it is flat.
  void append_rotations(const AlignedMatch& match, HypothesisGroup& hypotheses) const {
    constexpr int kBinCount = kernels::kAngularBinCount;
    const AngularCorrelation& correlations = match.correlations;
    const bool is_isotropic = *std::min_element(correlations.begin(), correlations.end()) >
                              parameters_.min_isotropic_ratio * match.max_correlation;
    const float min_peak_correlation = parameters_.min_rotation_peak_ratio * match.max_correlation;
    for (int bin = 0; bin < kBinCount; ++bin) {
      const bool is_peak = correlations[bin] >= min_peak_correlation &&
                           correlations[bin] > correlations[(bin + kBinCount - 1) % kBinCount] &&
                           correlations[bin] >= correlations[(bin + 1) % kBinCount];
      if (is_peak || (is_isotropic && bin % parameters_.isotropic_bin_stride == 0))
        append_pose(match, interpolate_peak_rotation(correlations, bin), hypotheses);
    }
  }

  /// Appends the pose that maps the training descriptor onto the keypoint, unless it is out of range or a duplicate.
  void append_pose(const AlignedMatch& match, float radians, HypothesisGroup& hypotheses) const {
    const ResolvedLimits& limits = context_.get_limits(match.lesson_index);
    const LessonModel& model = context_.get_model(match.lesson_index);
    const TrainingDescriptor& training_descriptor = *match.training_descriptor;
    const double scale =
        std::clamp<double>(keypoint_.scale / training_descriptor.scale, limits.scale.low, limits.scale.high);
    PoseState state{{scale * std::cos(radians), scale * std::sin(is_mirrored_ ? -radians : radians), {}, is_mirrored_}};
    if (!limits.contains_all_angles() && match.max_correlation < parameters_.min_out_of_range_correlation &&
        model.symmetry.near_symmetry_rotations.empty() &&
        !limits.contains_angle(model.source.to_reported_angle(state.pose), model.symmetry.order,
                               parameters_.keypoint_angle_tolerance))
      return;
    state.pose.translation =
        Point{keypoint_.x, keypoint_.y} - state.pose.transform_vector({training_descriptor.x, training_descriptor.y});
    state.polarity = polarity_ == DescriptorPolarity::Normal     ? ContrastPolarity::Normal
                     : polarity_ == DescriptorPolarity::Inverted ? ContrastPolarity::Inverted
                                                                 : ContrastPolarity::Invariant;
    state.is_scale_fixed = limits.is_scale_fixed();
    const auto is_duplicate = [&](const Hypothesis& other) {
      return other.lesson_index == match.lesson_index &&
             are_poses_equivalent(model, other.state, state, parameters_.duplicate_pose_tolerance);
    };
    if (std::any_of(hypotheses.begin(), hypotheses.end(), is_duplicate)) return;
    prefetch_elements(model.shape.templates_by_scale.data(), model.shape.templates_by_scale.size());
    hypotheses.push_back({match.lesson_index, state, keypoint_.contrast});
  }

  void prefetch_template(const Hypothesis& hypothesis) const {
    const SimilarityRefiner refiner = context_.make_refiner(hypothesis.lesson_index);
    const int level = refiner.select_level(hypothesis.state, parameters_.similarity_radius);
    const EdgeTemplate& edge_template = refiner.select_template(hypothesis.state, level);
    const int block_count =
        std::min(parameters_.similarity_block_count, ceil_div(edge_template.point_count, kLaneCount));
    for (int block = 0; block < block_count; ++block)
      prefetch_elements(&edge_template.blocks[block].x, kernels::kGradientSimilarityFieldCount);
  }

  void measure_similarity(Hypothesis& hypothesis) const {
    const SimilarityRefiner refiner = context_.make_refiner(hypothesis.lesson_index);
    const int level = refiner.select_level(hypothesis.state, parameters_.similarity_radius);
    hypothesis.gradient_similarity =
        refiner.compute_gradient_similarity(hypothesis.state, refiner.select_template(hypothesis.state, level), level,
                                            parameters_.similarity_block_count, hypothesis.contrast);
  }

  const SearchContext& context_;
  const ProposalParameters& parameters_;
  const Keypoint& keypoint_;
  DescriptorPolarity polarity_;
  bool is_mirrored_;
};

}  // namespace

HypothesisGroup propose_at_keypoint(const SearchContext& context, const ProposalParameters& parameters,
                                    const Keypoint& keypoint) {
  HypothesisGroup hypotheses;
  const SearchRequirements& requirements = context.requirements;
  for (const bool is_mirrored : {false, true}) {
    if (is_mirrored && !requirements.needs_mirror) continue;
    const auto match_descriptor = [&](DescriptorPolarity polarity) {
      DescriptorMatcher(context, parameters, keypoint, polarity, is_mirrored).append_hypotheses(hypotheses);
    };
    if (requirements.needs_normal_polarity) match_descriptor(DescriptorPolarity::Normal);
    if (requirements.needs_inverted_polarity) match_descriptor(DescriptorPolarity::Inverted);
    if (requirements.needs_invariant_polarity) match_descriptor(DescriptorPolarity::Invariant);
  }
  sort_hypotheses(hypotheses, &Hypothesis::gradient_similarity);
  return hypotheses;
}

void remove_trailing_hypotheses(HypothesisGroup& group, const ProposalParameters& parameters) {
  for (int rank = 0; rank < static_cast<int>(group.size()); ++rank) {
    const float margin = rank < parameters.leading_hypothesis_count ? parameters.leading_similarity_margin
                                                                    : parameters.tied_similarity_margin;
    if (group[rank].gradient_similarity < group[0].gradient_similarity - margin) {
      group.erase(group.begin() + rank, group.end());
      return;
    }
  }
}

}  // namespace foveate
