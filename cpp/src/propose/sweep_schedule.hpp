// Which lessons are swept, and where. It depends on the amount of work and never on the clock.
#pragma once

#include <optional>
#include <vector>

#include "propose/proposal_source.hpp"
#include "propose/structure_map.hpp"
#include "propose/sweep_plan.hpp"

namespace foveate {

class SweepSchedule {
 public:
  /// SearchStrategy::Exhaustive schedules every lesson wherever the image has structure. SearchStrategy::Auto also
  /// leaves out what the candidates explain, and keeps to the budgets of SweepParameters.
  explicit SweepSchedule(const ProposalInputs& inputs);

  const std::vector<SweepPlan>& get_plans() const { return plans_; }

  /// Returns the tiles of `block` (relative to it, in level pixels) with enough structure around them for `plan`.
  std::vector<Pixel> find_active_tiles(const SweepPlan& plan, const Box& block) const;

 private:
  /// Schedules a lesson and subtracts its work from `budget`. Returns false and changes neither if it does not fit.
  bool add_lesson(int lesson_index, double& budget);
  bool add_all_lessons(double budget);
  void add_plausible_lessons(double budget);
  int estimate_plan_count(const ResolvedLimits& limits) const;
  void prepare_structure_map(const SweepPlan& plan);
  int get_structure_level(const SweepPlan& plan) const;

  const ProposalInputs& inputs_;
  const SweepParameters& parameters_;
  std::vector<SweepPlan> plans_;
  std::vector<std::optional<StructureMap>> structure_maps_;  // by pyramid level
};

/// Returns the gradient on pyramid level `level` that `noise_factor` standard deviations of the noise cause.
float compute_min_gradient(const Pyramid& pyramid, int level, float noise_factor);

}  // namespace foveate
