#include "propose/sweep_proposals.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include "propose/block_sweep.hpp"
#include "propose/sweep_schedule.hpp"
#include "refine/coarse_to_fine.hpp"
#include "util/deadline.hpp"

namespace foveate {
namespace {

// The templates of so many plans are in memory at a time.
constexpr std::size_t kMaxPlansPerPass = 256;

/// Some plans of one level.
struct SweepPass {
  std::vector<const SweepPlan*> plans;
  int margin = 0;
  std::vector<SweepTemplates> templates;  // parallel to `plans`
};

SweepTemplates make_templates(const ProposalInputs& inputs, const SweepPlan& plan, int margin) {
  const SweepPoints points =
      select_sweep_points(inputs.context.get_model(plan.lesson_index).shape, plan, inputs.parameters.sweep);
  SweepTemplates templates(plan.sectors.size());
  for (std::size_t sector = 0; sector < templates.size(); ++sector) {
    templates[sector].reserve(plan.sectors[sector].size());
    for (const Similarity& rotation : plan.sectors[sector]) {
      templates[sector].push_back(compute_sweep_offsets(points, rotation, get_response_stride(margin)));
    }
  }
  return templates;
}

/// The responses have no sign, so this decides the polarity first. Returns nothing if the peak fails.
std::optional<Hypothesis> refine_peak(const ProposalInputs& inputs, const SweepPlan& plan, const SweepPeak& peak,
                                      float min_gradient) {
  const ResolvedLimits& limits = inputs.context.get_limits(plan.lesson_index);
  const SimilarityRefiner refiner = inputs.context.make_refiner(plan.lesson_index);
  Hypothesis hypothesis{plan.lesson_index, {}};
  PoseState& state = hypothesis.state;
  state.pose = Similarity::from_scale(plan.scale, peak.position) * plan.sectors[peak.sector_index][peak.rotation_index];
  state.is_scale_fixed = limits.is_scale_fixed();
  state.is_angle_fixed = limits.is_angle_fixed();
  if (limits.polarity == Polarity::Ignore) state.polarity = ContrastPolarity::Invariant;

  const int level = plan.level.get_pyramid_level();
  const auto compute_similarity = [&] {
    constexpr float kContrastPerMinGradient = 16;
    return refiner.compute_gradient_similarity(state, refiner.select_template(state, level), level, 2,
                                               kContrastPerMinGradient * min_gradient);
  };
  hypothesis.gradient_similarity = compute_similarity();
  if (limits.polarity == Polarity::Either) {
    state.polarity = ContrastPolarity::Inverted;
    const float inverted_similarity = compute_similarity();
    if (inverted_similarity <= hypothesis.gradient_similarity) state.polarity = ContrastPolarity::Normal;
    hypothesis.gradient_similarity = std::max(hypothesis.gradient_similarity, inverted_similarity);
  }
  if (hypothesis.gradient_similarity < inputs.parameters.sweep.min_peak_similarity) return std::nullopt;

  const std::optional<CoarseFit> fit = fit_from_level(refiner, state, level);
  if (!fit) return std::nullopt;
  hypothesis.coarse_coverage = fit->coverage;
  hypothesis.contrast = fit->contrast;
  hypothesis.significance = fit->significance;
  return hypothesis;
}

std::vector<Hypothesis> sweep_block(const ProposalInputs& inputs, const SweepSchedule& schedule, const SweepPass& pass,
                                    const Box& block) {
  const SweepParameters& parameters = inputs.parameters.sweep;
  const SweepLevel level = pass.plans.front()->level;
  const float epsilon =
      compute_min_gradient(inputs.context.pyramid, level.get_pyramid_level(), parameters.noise_factor);
  const int min_score = static_cast<int>(kernels::kNeutralSweepScore * (1 + parameters.min_peak_score));
  std::optional<BlockSweep> sweep;
  std::vector<Hypothesis> hypotheses;
  for (std::size_t i = 0; i < pass.plans.size(); ++i) {
    const SweepPlan& plan = *pass.plans[i];
    const std::vector<Pixel> tiles = schedule.find_active_tiles(plan, block);
    if (tiles.empty()) continue;
    check_cancellation();
    if (!sweep) sweep.emplace(inputs.context.pyramid, level, block, pass.margin, epsilon);
    const double megapixels = 1e-6 * static_cast<double>(tiles.size()) * kernels::kSweepTileWidth *
                              kernels::kSweepTileHeight * square(level.get_pixel_size());
    int remaining_failure_count = static_cast<int>(
        std::clamp<double>(parameters.failed_peaks_per_megapixel * megapixels / std::sqrt(plan.scale_count),
                           parameters.min_failed_peak_count, parameters.max_failed_peak_count));
    for (const SweepPeak& peak : sweep->find_peaks(pass.templates[i], tiles, min_score, remaining_failure_count)) {
      const std::optional<Hypothesis> hypothesis = refine_peak(inputs, plan, peak, epsilon);
      if (hypothesis) hypotheses.push_back(*hypothesis);
      const bool is_success = hypothesis && hypothesis->coarse_coverage >= parameters.min_successful_coverage;
      if (!is_success && --remaining_failure_count == 0) break;
    }
  }
  return hypotheses;
}

std::vector<SweepPass> group_plans(const std::vector<SweepPlan>& plans) {
  std::vector<SweepPass> passes;
  std::map<int, std::size_t> open_pass_by_level;
  for (const SweepPlan& plan : plans) {
    const auto [entry, is_new] = open_pass_by_level.try_emplace(plan.level.index, passes.size());
    if (is_new || passes[entry->second].plans.size() == kMaxPlansPerPass) {
      entry->second = passes.size();
      passes.emplace_back();
    }
    SweepPass& pass = passes[entry->second];
    pass.plans.push_back(&plan);
    pass.margin = std::max(pass.margin, plan.extent);
  }
  return passes;
}

}  // namespace

std::vector<Hypothesis> propose_by_sweep(const ProposalInputs& inputs) {
  const SweepSchedule schedule(inputs);
  std::vector<SweepPass> passes = group_plans(schedule.get_plans());
  std::vector<Hypothesis> hypotheses;
  // Coarse levels have few blocks, so the passes of several levels share the threads.
  for (auto next_pass = passes.begin(); next_pass != passes.end();) {
    const auto first_pass = next_pass;
    std::vector<std::pair<const SweepPass*, Box>> tasks;
    for (std::size_t plan_count = 0; next_pass != passes.end() && plan_count < kMaxPlansPerPass; ++next_pass) {
      SweepPass& pass = *next_pass;
      plan_count += pass.plans.size();
      for (const SweepPlan* plan : pass.plans) pass.templates.push_back(make_templates(inputs, *plan, pass.margin));
      const Box box = get_sweep_level_box(inputs.context.pyramid, pass.plans.front()->level);
      for (int y = 0; y < box.height; y += kSweepBlockHeight) {
        for (int x = 0; x < box.width; x += kSweepBlockWidth) {
          tasks.emplace_back(
              &pass, Box{x, y, std::min(kSweepBlockWidth, box.width - x), std::min(kSweepBlockHeight, box.height - y)});
        }
      }
    }
    std::vector<std::vector<Hypothesis>> results(tasks.size());
    inputs.thread_pool.parallel_for(static_cast<int>(tasks.size()), [&](int i) {
      results[i] = sweep_block(inputs, schedule, *tasks[i].first, tasks[i].second);
    });
    for (const auto& result : results) hypotheses.insert(hypotheses.end(), result.begin(), result.end());
    std::for_each(first_pass, next_pass, [](SweepPass& pass) { pass.templates = {}; });
  }
  return hypotheses;
}

}  // namespace foveate
