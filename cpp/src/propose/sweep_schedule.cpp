#include "propose/sweep_schedule.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "propose/block_sweep.hpp"

namespace foveate {

using kernels::kSweepTileHeight;
using kernels::kSweepTileWidth;

float compute_min_gradient(const Pyramid& pyramid, int level, float noise_factor) {
  // Compression and quantization leave steps on every level that the noise estimate, a median, does not see.
  constexpr float kMinFloor = 1e-4F, kMaxFloor = 1.5e-3F;  // fractions of the image's contrast
  constexpr float kFloorPerNoise = 3;
  const float floor = std::clamp(kFloorPerNoise * pyramid.get_noise(0), kMinFloor * pyramid.get_contrast(),
                                 kMaxFloor * pyramid.get_contrast());
  return std::max({noise_factor * pyramid.get_gradient_noise(level), floor, Pyramid::kIntensityEpsilon});
}

SweepSchedule::SweepSchedule(const ProposalInputs& inputs)
    : inputs_(inputs), parameters_(inputs.parameters.sweep), structure_maps_(inputs.context.pyramid.get_level_count()) {
  const auto pixel_count = static_cast<double>(inputs.context.pyramid.get_pixel_count(0));
  if (inputs.context.strategy == SearchStrategy::Exhaustive) {
    add_all_lessons(HUGE_VAL);
  } else if (!add_all_lessons(parameters_.base_budget + parameters_.budget_per_pixel * pixel_count)) {
    plans_.clear();
    add_plausible_lessons(parameters_.plausible_budget_per_pixel * pixel_count);
  }
}

int SweepSchedule::estimate_plan_count(const ResolvedLimits& limits) const {
  return 1 + static_cast<int>(std::log(limits.scale.high / limits.scale.low) / parameters_.max_log_scale_step);
}

bool SweepSchedule::add_all_lessons(double budget) {
  const auto lesson_count = static_cast<int>(inputs_.context.snapshot.get_entries().size());
  if (std::isfinite(budget)) {
    int plan_count = 0;
    for (int index = 0; index < lesson_count; ++index) {
      plan_count += estimate_plan_count(inputs_.context.get_limits(index));
      if (plan_count > parameters_.max_plan_count || plan_count * parameters_.plan_cost > budget) return false;
    }
  }
  for (int index = 0; index < lesson_count; ++index) {
    if (!add_lesson(index, budget)) return false;
  }
  return true;
}

void SweepSchedule::add_plausible_lessons(double budget) {
  // The descriptors have found these lessons, or something similar to them, so other instances may have been missed.
  const std::vector<Candidate>& candidates = inputs_.candidates.get_candidates();
  std::vector<int> order(candidates.size());
  std::iota(order.begin(), order.end(), 0);
  std::stable_sort(order.begin(), order.end(), [&candidates](int first, int second) {
    return candidates[first].evaluation.score > candidates[second].evaluation.score;
  });
  std::vector<int> visited_lessons;
  for (const int index : order) {
    const int lesson_index = candidates[index].lesson_index;
    if (estimate_plan_count(inputs_.context.get_limits(lesson_index)) * parameters_.plan_cost > budget) return;
    if (std::find(visited_lessons.begin(), visited_lessons.end(), lesson_index) != visited_lessons.end()) continue;
    visited_lessons.push_back(lesson_index);
    if (!add_lesson(lesson_index, budget)) return;
  }
}

bool SweepSchedule::add_lesson(int lesson_index, double& budget) {
  const SearchContext& context = inputs_.context;
  std::vector<SweepPlan> plans =
      make_sweep_plans(context.get_model(lesson_index), lesson_index, context.get_limits(lesson_index),
                       context.pyramid.get_level_count(), parameters_);
  double work = 0;
  for (const SweepPlan& plan : plans) {
    prepare_structure_map(plan);
    if (!std::isfinite(budget)) continue;
    const std::size_t tile_count = find_active_tiles(plan, get_sweep_level_box(context.pyramid, plan.level)).size();
    work += parameters_.plan_cost +
            static_cast<double>(tile_count) * kSweepTileWidth * kSweepTileHeight * plan.get_rotation_count();
    if (work > budget) return false;
  }
  budget -= work;
  std::move(plans.begin(), plans.end(), std::back_inserter(plans_));
  return true;
}

int SweepSchedule::get_structure_level(const SweepPlan& plan) const {
  // Level 0 is filtered on demand, so it is examined only where level 1 shows something.
  return std::min(std::max(plan.level.get_pyramid_level(), 1), static_cast<int>(structure_maps_.size()) - 1);
}

void SweepSchedule::prepare_structure_map(const SweepPlan& plan) {
  const int level = get_structure_level(plan);
  if (structure_maps_[level]) return;
  StructureMap::ExplanationTest is_explained;
  if (inputs_.context.strategy == SearchStrategy::Auto) {
    is_explained = [this](Point center, double side) { return inputs_.suppression.is_region_explained(center, side); };
  }
  const Pyramid& pyramid = inputs_.context.pyramid;
  structure_maps_[level].emplace(pyramid, level,
                                 compute_min_gradient(pyramid, level, parameters_.structure_noise_factor), is_explained,
                                 inputs_.thread_pool);
}

std::vector<Pixel> SweepSchedule::find_active_tiles(const SweepPlan& plan, const Box& block) const {
  const StructureMap& structure = *structure_maps_[get_structure_level(plan)];
  const double pixel_size = plan.level.get_pixel_size();
  const double radius = plan.rms_radius * pixel_size;
  // Even a straight bar crosses 2 * radius / cell_size cells within that radius.
  const int min_cell_count = std::max(static_cast<int>(radius / structure.get_cell_size()), 1);
  const auto has_structure = [&](int x, int y, int width, int height) {
    const Point corner = pixel_size * Point{static_cast<double>(block.x + x), static_cast<double>(block.y + y)};
    return structure.count_cells({corner - Point{radius, radius},
                                  corner + Point{width * pixel_size + radius, height * pixel_size + radius}}) >=
           min_cell_count;
  };
  std::vector<Pixel> tiles;
  for (int y = 0; y < block.height; y += kSweepTileHeight) {
    if (!has_structure(0, y, block.width, kSweepTileHeight)) continue;
    for (int x = 0; x < block.width; x += kSweepTileWidth) {
      if (has_structure(x, y, kSweepTileWidth, kSweepTileHeight)) tiles.push_back({x, y});
    }
  }
  return tiles;
}

}  // namespace foveate
