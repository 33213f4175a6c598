#include "propose/sweep_source.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <tuple>

#include "candidates/hypothesis_grid.hpp"
#include "propose/sweep_proposals.hpp"

namespace foveate {

bool SweepSource::needs_sweep() const {
  return inputs_.context.strategy == SearchStrategy::Exhaustive ||
         (inputs_.context.strategy == SearchStrategy::Auto && !inputs_.state.has_unbeatable_match);
}

void SweepSource::fill_queues() {
  const SweepParameters& parameters = inputs_.parameters.sweep;
  std::vector<Hypothesis> hypotheses = propose_by_sweep(inputs_);
  sort_hypotheses(hypotheses, &Hypothesis::significance);
  const double lesson_count = inputs_.context.strategy == SearchStrategy::Auto
                                  ? static_cast<double>(inputs_.context.snapshot.get_entries().size())
                                  : 1;
  const auto max_failure_count =
      static_cast<int>(std::ceil(parameters.failed_hypotheses_per_cell / std::sqrt(lesson_count)));
  HypothesisGrid distinct_hypotheses(inputs_.context);
  std::map<std::tuple<int, int, int>, std::size_t> queue_indices;
  for (const Hypothesis& hypothesis : hypotheses) {
    const Similarity& pose = hypothesis.state.pose;
    const ResolvedLimits& limits = inputs_.context.get_limits(hypothesis.lesson_index);
    const LessonModel& model = inputs_.context.get_model(hypothesis.lesson_index);
    if (!limits.contains_scale(pose.get_scale(), parameters.refined_scale_tolerance) ||
        !limits.contains_angle(model.source.to_reported_angle(pose), model.symmetry.order,
                               parameters.refined_angle_tolerance) ||
        !distinct_hypotheses.insert_hypothesis(hypothesis, parameters.refined_duplicate_tolerance)) {
      continue;
    }
    const Point cell = (1.0 / parameters.hypothesis_cell_size) * pose.translation;
    const auto [entry, is_new] = queue_indices.try_emplace(
        {static_cast<int>(cell.y), static_cast<int>(cell.x), hypothesis.lesson_index}, queues_.size());
    if (is_new) queues_.push_back({{}, 0, max_failure_count});
    queues_[entry->second].hypotheses.push_back(hypothesis);
  }
}

std::optional<ProposalBatch> SweepSource::create_batch() {
  if (!std::exchange(has_swept_, true) && needs_sweep()) fill_queues();
  const auto is_exhausted = [](const Queue& queue) {
    return queue.remaining_failure_count == 0 || queue.next_index == queue.hypotheses.size();
  };
  queues_.erase(std::remove_if(queues_.begin(), queues_.end(), is_exhausted), queues_.end());
  if (queues_.empty()) return std::nullopt;
  ProposalBatch batch{&inputs_.context, {}};
  batch.is_refined = true;
  for (Queue& queue : queues_) {
    const auto first = queue.hypotheses.begin() + static_cast<std::ptrdiff_t>(queue.next_index);
    const auto count = std::min<std::ptrdiff_t>(queue.hypotheses.end() - first, queue.remaining_failure_count);
    batch.groups.emplace_back(first, first + count);
    queue.next_index += count;
  }
  return batch;
}

void SweepSource::report_result(const HypothesisResult& result) {
  if (result.score < inputs_.parameters.sweep.min_successful_score)
    --queues_[result.group_index].remaining_failure_count;
}

}  // namespace foveate
