#include "propose/sweep_plan.hpp"

#include <algorithm>
#include <cmath>

#include "util/math.hpp"

namespace foveate {
namespace {

constexpr double kSectorDegrees = 90;
constexpr double kBinsPerRadian = kernels::kOrientationCount / kPi;
// Rounds to the nearest integer by truncation, for values above -kRoundingBias.
constexpr int kRoundingBias = 1024;

int round_to_nearest(float value) { return static_cast<int>(value + (kRoundingBias + 0.5F)) - kRoundingBias; }

int get_orientation_bin(float orientation) { return round_to_nearest(orientation) & (kernels::kOrientationCount - 1); }

SweepLevel select_sweep_level(const ShapeModel& shape, double scale, int pyramid_level_count,
                              const SweepParameters& parameters) {
  constexpr double kTemplateSizeRatio = 0.2;
  const double size = shape.effective_size * scale;
  const double template_size =
      std::clamp<double>(kTemplateSizeRatio * size, parameters.min_template_size, parameters.max_template_size);
  const double pixel_size = std::clamp(
      std::max(size / template_size, shape.radius * scale / parameters.max_template_radius),
      shape.templates_by_scale.front().sample_spacing * scale, shape.templates_by_scale.back().sample_spacing * scale);
  SweepLevel level;
  while (level.index + 1 < 2 * pyramid_level_count &&
         level.get_pixel_size() * SweepLevel{level.index + 1}.get_pixel_size() < square(pixel_size)) {
    ++level.index;
  }
  return level;
}

/// Returns the angle ranges within `limits` that differ by more than a symmetry of order `symmetry_order`.
std::vector<Range> list_angle_ranges(const ResolvedLimits& limits, int symmetry_order) {
  if (symmetry_order == 0) return {{limits.angle.low, limits.angle.low}};
  const double symmetry_period = 360.0 / symmetry_order;
  const double width = limits.angle.high - limits.angle.low;
  if (width >= std::min(symmetry_period, limits.angle_period)) return {{0, symmetry_period}};
  std::vector<Range> ranges;
  for (int repetition = 0; repetition * limits.angle_period < 360; ++repetition) {
    const double offset = repetition * limits.angle_period;
    if (repetition > 0 && std::abs(std::remainder(offset, symmetry_period)) < 1e-6) break;
    ranges.push_back({limits.angle.low + offset, limits.angle.high + offset});
  }
  return ranges;
}

void append_sectors(const LessonSource& source, const Range& range, double step_degrees, bool is_mirrored,
                    SweepPlan& plan) {
  const double width = range.high - range.low;
  const int angle_count = std::max(static_cast<int>(std::ceil(width / step_degrees)), 1);
  const int sector_count = std::clamp(static_cast<int>(std::ceil(width / kSectorDegrees - 1e-6)), 1, angle_count);
  const std::size_t first_sector = plan.sectors.size();
  plan.sectors.resize(first_sector + sector_count);
  for (int i = 0; i < angle_count; ++i) {
    Similarity rotation =
        Similarity::from_rotation(source.to_pose_angle(range.low + (i + 0.5) * width / angle_count, is_mirrored));
    rotation.mirrored = is_mirrored;
    plan.sectors[first_sector + i * sector_count / angle_count].push_back(rotation);
  }
}

std::vector<SweepPlan> list_sweep_plans(const LessonModel& model, int lesson_index, const ResolvedLimits& limits,
                                        int pyramid_level_count, const SweepParameters& parameters) {
  const ShapeModel& shape = model.shape;
  const std::vector<Range> angle_ranges = list_angle_ranges(limits, model.symmetry.order);
  const double max_log_scale = std::log(limits.scale.high);
  double log_scale =
      std::log(std::clamp<double>(parameters.min_object_radius / shape.radius, limits.scale.low, limits.scale.high));
  std::vector<SweepPlan> plans;
  do {
    SweepPlan plan;
    plan.lesson_index = lesson_index;
    const auto set_scale = [&](double scale) {
      plan.scale = scale;
      plan.level = select_sweep_level(shape, scale, pyramid_level_count, parameters);
      plan.rms_radius = shape.rms_radius * scale / plan.level.get_pixel_size();
    };
    // The step depends on the level, which depends on the scale at the middle of the step.
    const double remaining = max_log_scale - log_scale;
    set_scale(std::exp(log_scale + std::min<double>(remaining, parameters.max_log_scale_step) / 2));
    const double max_step = std::min<double>(parameters.pose_step / plan.rms_radius, parameters.max_log_scale_step);
    const double step = remaining / std::max(std::ceil(remaining / max_step), 1.0);
    set_scale(std::exp(log_scale + step / 2));
    log_scale += step;

    const double radius = shape.radius * plan.scale / plan.level.get_pixel_size();
    if (radius > 4 * parameters.max_template_radius) break;  // the image is too small to have a coarser level
    plan.extent = static_cast<int>(radius) + 4;
    const double step_degrees =
        to_degrees(std::min<double>(parameters.pose_step / plan.rms_radius, parameters.max_angle_step));
    for (const Range& range : angle_ranges) {
      append_sectors(model.source, range, step_degrees, false, plan);
      if (limits.mirror && !model.symmetry.is_achiral) append_sectors(model.source, range, step_degrees, true, plan);
    }
    plans.push_back(std::move(plan));
  } while (log_scale < max_log_scale - 1e-9);
  for (SweepPlan& plan : plans) plan.scale_count = static_cast<int>(plans.size());
  return plans;
}

}  // namespace

int SweepPlan::get_rotation_count() const {
  std::size_t count = 0;
  for (const auto& sector : sectors) count += sector.size();
  return static_cast<int>(count);
}

std::vector<SweepPlan> make_sweep_plans(const LessonModel& model, int lesson_index, const ResolvedLimits& limits,
                                        int pyramid_level_count, const SweepParameters& parameters) {
  SweepParameters fine_parameters = parameters;
  fine_parameters.min_template_size =
      std::min(parameters.min_template_size * parameters.fine_sampling_factor, parameters.max_template_size);
  fine_parameters.pose_step /= parameters.fine_sampling_factor;
  std::vector<SweepPlan> plans = list_sweep_plans(model, lesson_index, limits, pyramid_level_count, fine_parameters);
  double work_per_pixel = 0;
  for (const SweepPlan& plan : plans) work_per_pixel += plan.get_rotation_count() / square(plan.level.get_pixel_size());
  if (work_per_pixel <= parameters.max_fine_work) return plans;
  return list_sweep_plans(model, lesson_index, limits, pyramid_level_count, parameters);
}

SweepPoints select_sweep_points(const ShapeModel& shape, const SweepPlan& plan, const SweepParameters& parameters) {
  constexpr float kMaxStrength = 1.5F;  // a highlight is no more repeatable than a typical edge
  constexpr float kMinBinFraction = 0.03F;
  const double spacing = plan.level.get_pixel_size() / plan.scale;
  const EdgeTemplate& edges = shape.find_nearest_template(spacing);
  std::vector<SweepPoint> candidates(edges.point_count);
  std::vector<float> priorities(edges.point_count);
  std::array<float, kernels::kOrientationCount> bin_weights{};
  float total_weight = 0;
  for (int i = 0; i < edges.point_count; ++i) {
    Point position = (1 / spacing) * edges.get_position(i);
    position = std::min(1.0, (plan.extent - 1) / (length(position) + 1e-9)) * position;
    const Point normal = edges.get_normal(i);
    candidates[i] = {static_cast<float>(position.x), static_cast<float>(position.y),
                     static_cast<float>(std::atan2(normal.y, normal.x) * kBinsPerRadian)};
    priorities[i] = std::pow(std::min(edges.get_strength(i), kMaxStrength), parameters.strength_exponent);
    bin_weights[get_orientation_bin(candidates[i].orientation)] += priorities[i];
    total_weight += priorities[i];
  }
  for (float& weight : bin_weights) {
    weight = std::pow(weight / total_weight + kMinBinFraction, -parameters.orientation_balance_exponent);
  }
  for (int i = 0; i < edges.point_count; ++i)
    priorities[i] *= bin_weights[get_orientation_bin(candidates[i].orientation)];

  // Farthest-point sampling. A chosen point keeps a small distance, so that a template with few points repeats them.
  constexpr float kRepeatedSquaredDistance = 0.25F;
  std::vector<float> gains(edges.point_count);
  std::transform(priorities.begin(), priorities.end(), gains.begin(), [](float priority) { return 1e6F * priority; });
  SweepPoints points;
  for (SweepPoint& point : points) {
    const auto best = std::max_element(gains.begin(), gains.end()) - gains.begin();
    point = candidates[best];
    const float repeated_gain = std::min(gains[best] / 2, kRepeatedSquaredDistance * priorities[best]);
    for (int i = 0; i < edges.point_count; ++i) {
      const float squared_distance = square(candidates[i].x - point.x) + square(candidates[i].y - point.y);
      gains[i] = std::min(gains[i], squared_distance * priorities[i]);
    }
    gains[best] = repeated_gain;
  }
  return points;
}

kernels::SweepOffsets compute_sweep_offsets(const SweepPoints& points, const Similarity& rotation, int row_stride) {
  const kernels::AffineTransform transform = rotation.to_kernel_transform();
  const Point x_axis = rotation.transform_vector({1, 0});
  const auto orientation_offset = static_cast<float>(std::atan2(x_axis.y, x_axis.x) * kBinsPerRadian);
  const float orientation_sign = rotation.mirrored ? -1.0F : 1.0F;
  kernels::SweepOffsets offsets;
  for (std::size_t i = 0; i < points.size(); ++i) {
    const auto [x, y, orientation] = points[i];
    const int row = round_to_nearest(transform.yx * x + transform.yy * y) * kernels::kOrientationCount +
                    get_orientation_bin(orientation_offset + orientation_sign * orientation);
    offsets[i] = row * row_stride + round_to_nearest(transform.xx * x + transform.xy * y);
  }
  return offsets;
}

}  // namespace foveate
