// Builds the least-squares system of a pose fit from edge measurements.
#include "kernels/edge_measurement.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/normal_equations.cpp"
#include <hwy/foreach_target.h>

#include "kernels/simd-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace foveate::kernels::HWY_NAMESPACE {
namespace {

// A template point with a larger subpixel_offset has another edge so near that its offset is not linear in the pose.
constexpr float kMaxTemplateSubpixelOffset = 0.6F;

template <int ParameterCount>
NormalEquations accumulate_normal_equations(const EdgeBlock* edges, const EdgeMeasurementBlock* measurements,
                                            int block_count, float radius, const ParameterUpdate& update,
                                            float robust_loss_scale) {
  FloatVec matrix[ParameterCount][ParameterCount];
  FloatVec rhs[ParameterCount];
  for (int a = 0; a < ParameterCount; ++a) {
    rhs[a] = splat(0);
    for (int b = 0; b <= a; ++b) matrix[a][b] = splat(0);
  }
  FloatVec total_weight = splat(0);
  FloatVec residual_sum = splat(0);
  for (int block = 0; block < block_count; ++block) {
    const EdgeBlock& edge = edges[block];
    const EdgeMeasurementBlock& measurement = measurements[block];
    for (int i = 0; i < kLaneCount; i += kVectorWidth) {
      const FloatVec nx = load(&edge.nx[i]), ny = load(&edge.ny[i]);
      const FloatVec x = load(&edge.x[i]) * splat(1 / radius), y = load(&edge.y[i]) * splat(1 / radius);
      FloatVec jacobian[kFitParameterCount] = {nx, ny, nx * x + ny * y, ny * x - nx * y, splat(1), splat(0)};
      FloatVec offset = load(&measurement.offset[i]);
      FloatVec weight = load(&edge.weight[i]) * load(&measurement.edge_confidence[i]);
      if constexpr (ParameterCount == kFitParameterCount) {
        jacobian[5] = load(&edge.offset_per_blur[i]);
        offset = load(&measurement.subpixel_offset[i]) - load(&edge.subpixel_offset[i]);
        const auto is_usable = hn::And(hn::Abs(load(&edge.subpixel_offset[i])) < splat(kMaxTemplateSubpixelOffset),
                                       load(&edge.weight[i]) > splat(0));
        weight = hn::IfThenElseZero(is_usable, load(&measurement.slope[i]) * load(&measurement.slope[i]));
        offset = hn::IfThenElseZero(hn::Abs(offset) < splat(kProfileRadius), offset);
      }
      FloatVec residual = offset;
      for (int a = 0; a < ParameterCount; ++a) residual = hn::NegMulAdd(jacobian[a], splat(update[a]), residual);
      // The weight function of the Geman-McClure loss.
      const FloatVec damping =
          hn::MulAdd(residual * splat(1 / (robust_loss_scale * robust_loss_scale)), residual, splat(1));
      weight = weight / (damping * damping);
      total_weight += weight;
      residual_sum = hn::MulAdd(weight, hn::Abs(residual), residual_sum);
      for (int a = 0; a < ParameterCount; ++a) {
        const FloatVec weighted = weight * jacobian[a];
        rhs[a] = hn::MulAdd(weighted, offset, rhs[a]);
        for (int b = 0; b <= a; ++b) matrix[a][b] = hn::MulAdd(weighted, jacobian[b], matrix[a][b]);
      }
    }
  }
  NormalEquations equations{{}, {}, sum_lanes(total_weight), sum_lanes(residual_sum)};
  for (int a = 0; a < ParameterCount; ++a) {
    equations.rhs[a] = sum_lanes(rhs[a]);
    for (int b = 0; b <= a; ++b)
      equations.matrix[a * kFitParameterCount + b] = equations.matrix[b * kFitParameterCount + a] =
          sum_lanes(matrix[a][b]);
  }
  return equations;
}

}  // namespace

NormalEquations build_normal_equations(const EdgeBlock* edges, const EdgeMeasurementBlock* measurements,
                                       int block_count, float radius, const ParameterUpdate& update,
                                       float robust_loss_scale, bool is_subpixel) {
  const auto accumulate =
      is_subpixel ? accumulate_normal_equations<kFitParameterCount> : accumulate_normal_equations<kPoseParameterCount>;
  return accumulate(edges, measurements, block_count, radius, update, robust_loss_scale);
}

}  // namespace foveate::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace foveate::kernels {

HWY_EXPORT(build_normal_equations);

NormalEquations build_normal_equations(const EdgeBlock* edges, const EdgeMeasurementBlock* measurements,
                                       int block_count, float radius, const ParameterUpdate& update,
                                       float robust_loss_scale, bool is_subpixel) {
  return HWY_DYNAMIC_DISPATCH(build_normal_equations)(edges, measurements, block_count, radius, update,
                                                      robust_loss_scale, is_subpixel);
}

}  // namespace foveate::kernels
#endif
