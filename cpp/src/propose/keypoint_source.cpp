#include "propose/keypoint_source.hpp"

#include <algorithm>
#include <utility>

#include "propose/descriptor_proposals.hpp"

namespace foveate {

KeypointSource::KeypointSource(const ProposalInputs& inputs, const SearchContext& proposal_context, bool is_top_hat)
    : ProposalSource("keypoint"),
      inputs_(inputs),
      proposal_context_(proposal_context),
      is_top_hat_(is_top_hat),
      is_explained_([this](const Keypoint& keypoint) { return inputs_.suppression.is_keypoint_explained(keypoint); }),
      level_(proposal_context.pyramid.get_level_count()) {}

std::optional<ProposalBatch> KeypointSource::create_batch() {
  while (inputs_.state.remaining_query_count > 0) {
    if (scheduler_) {
      const std::vector<const Keypoint*>& keypoints = scheduler_->schedule_batch();
      if (!keypoints.empty()) return process_keypoints(keypoints);
    }
    if (!start_next_pass()) break;
  }
  return std::nullopt;
}

ProposalBatch KeypointSource::process_keypoints(const std::vector<const Keypoint*>& keypoints) {
  const int query_count = static_cast<int>(keypoints.size());
  inputs_.state.query_count += query_count;
  inputs_.state.remaining_query_count -= query_count;
  // A worker thread cannot be canceled, so any outdated database is rebuilt on this one.
  const SearchRequirements& requirements = proposal_context_.requirements;
  if (requirements.needs_normal_polarity) proposal_context_.snapshot.get_database(DescriptorPolarity::Normal);
  if (requirements.needs_invariant_polarity) proposal_context_.snapshot.get_database(DescriptorPolarity::Invariant);
  ProposalBatch batch{&proposal_context_, std::vector<HypothesisGroup>(keypoints.size())};
  inputs_.thread_pool.parallel_for(query_count, [&](int i) {
    batch.groups[i] = propose_at_keypoint(proposal_context_, inputs_.parameters, *keypoints[i]);
    remove_trailing_hypotheses(batch.groups[i], inputs_.parameters);
  });
  return batch;
}

bool KeypointSource::start_next_pass() {
  const Pyramid& pyramid = proposal_context_.pyramid;
  if (pass_ == Pass::FinerLevel) return false;
  if (pass_ == Pass::Dog) {
    do {
      if (--level_ < pyramid.get_finest_level()) return false;
    } while (is_level_too_coarse());
    if (is_level_too_fine()) {
      pass_ = Pass::FinerLevel;
      if (!inputs_.state.has_occlusion || is_top_hat_) return false;
      search_finer_level();
      return true;
    }
    if (get_keypoint_scale_range(level_).high >
        inputs_.parameters.min_edge_energy_scale_ratio * proposal_context_.requirements.radius_range.low) {
      pass_ = Pass::EdgeEnergy;
      schedule_keypoints(detect_edge_energy_keypoints(pyramid, level_, inputs_.thread_pool, is_explained_));
      return true;
    }
  }
  pass_ = Pass::Dog;
  schedule_keypoints(detect_dog_keypoints(pyramid, level_, inputs_.thread_pool, is_explained_));
  return true;
}

bool KeypointSource::is_level_too_coarse() const {
  return get_keypoint_scale_range(level_).low >
         inputs_.parameters.level_scale_tolerance * proposal_context_.requirements.keypoint_scale_range.high;
}

/// The coarsest level is never too fine, so that every image has a level to search.
bool KeypointSource::is_level_too_fine() const {
  const float min_scale_ratio = inputs_.state.has_found_object ? inputs_.parameters.min_scale_ratio_after_match
                                                               : inputs_.parameters.min_scale_ratio_before_match;
  return get_keypoint_scale_range(level_).high < min_scale_ratio * proposal_context_.requirements.radius_range.low &&
         level_ + 1 < proposal_context_.pyramid.get_level_count();
}

/// Among overlapping objects, every coarse descriptor of a small object includes its neighbors. So one finer level is
/// searched around those DoG keypoints of the preceding level that no candidate covers.
void KeypointSource::search_finer_level() {
  const Pyramid& pyramid = proposal_context_.pyramid;
  const auto is_excluded = [&](const Keypoint& keypoint) {
    return keypoint.contrast < inputs_.parameters.min_finer_level_contrast_ratio * pyramid.get_contrast() ||
           inputs_.suppression.is_keypoint_covered(keypoint);
  };
  keypoints_.erase(std::remove_if(keypoints_.begin(), keypoints_.end(), is_excluded), keypoints_.end());
  schedule_keypoints(detect_dog_keypoints_near(keypoints_, inputs_.parameters.max_finer_level_fraction, pyramid, level_,
                                               inputs_.thread_pool, is_explained_));
}

void KeypointSource::schedule_keypoints(std::vector<Keypoint> keypoints) {
  keypoints_ = std::move(keypoints);
  scheduler_.emplace(proposal_context_, inputs_.parameters, keypoints_, level_,
                     is_top_hat_ ? inputs_.parameters.top_hat_budget_factor : 1, inputs_.suppression);
}

}  // namespace foveate
