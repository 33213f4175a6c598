#include "kernels/surface_comparison.hpp"

#include <algorithm>
#include <cmath>

#include "util/math.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/surface_comparison.cpp"
#include <hwy/foreach_target.h>

#include "kernels/simd-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace foveate::kernels::HWY_NAMESPACE {
namespace {

// Gradients are in units of a typical edge's, and distances in cells.
constexpr float kSurfaceEpsilon = 1e-9F;
constexpr float kMaxLocalGain = 2.5F;        // a lesson edge may be this much stronger than the others
constexpr float kBlurResidualRatio = 0.25F;  // of a nearby lesson gradient, which blur and a slight shift leave over
constexpr float kMinExtraGradient = 0.2F;
constexpr float kExtraGradientRange = 0.4F;  // above the minimum, over which an extra edge reaches its full weight
constexpr float kMinExtraGradientToNoise = 3;
constexpr float kCrestRise = 1.2F;  // the intensity from the middle of an edge to its top, per unit of gradient
constexpr float kOccluderBoundaryWidth = 2.5F;    // to each side
constexpr float kIntensityVarianceFloor = 0.01F;  // two uniform regions correlate

/// One vector of cells.
struct SurfaceCells {
  int x, y;
  FloatVec support, foreground;
  FloatVec lesson_intensity, image_intensity;
  FloatVec image_dx, image_dy;
  FloatVec product;  // of the two gradients, positive where the polarity allows them to be one edge
  FloatVec lesson_energy, image_energy;
};

/// Calls `visitor(cells, block, first_lane)` for the cells that have all four neighbors, with the image times `gain`.
template <class Visitor>
HWY_INLINE void for_each_cell_vector(const SurfaceInputs& inputs, float gain, const Visitor& visitor) {
  const int width = inputs.lesson.width;
  for (int y = 1; y + 1 < inputs.lesson.height; ++y) {
    for (int x = 0; x < width - 1; x += kVectorWidth) {
      const SurfaceBlock& block = inputs.blocks.at(x / kLaneCount, y);
      const int lane = x % kLaneCount;
      const FloatVec columns = hn::Iota(kFloat, x);
      const auto is_inside = hn::And(columns > splat(0), columns < splat(static_cast<float>(width - 1)));
      const auto subtract = [&](const float* center, std::ptrdiff_t step, float factor) HWY_ATTR {
        return hn::IfThenElseZero(is_inside, (load(center + step) - load(center - step)) * splat(factor / 2));
      };
      const float* const lesson = inputs.lesson.get_row(y) + x;
      const float* const image = inputs.image.get_row(y) + x;
      SurfaceCells cells;
      cells.x = x;
      cells.y = y;
      cells.support = load(&block.support_mask[lane]) * splat(1 / SurfaceBlock::kMaskScale);
      if (inputs.valid_mask.data != nullptr) cells.support *= load(inputs.valid_mask.get_row(y) + x);
      cells.support = hn::IfThenElseZero(is_inside, cells.support);
      cells.foreground = load(&block.foreground_mask[lane]) * splat(1 / SurfaceBlock::kMaskScale);
      cells.lesson_intensity = hn::IfThenElseZero(is_inside, load(lesson));
      // An offset near the mean avoids cancellation in the variance.
      cells.image_intensity = hn::IfThenElseZero(is_inside, (load(image) - splat(inputs.image.at(0, 0))) * splat(gain));
      const FloatVec lesson_dx = subtract(lesson, 1, 1), lesson_dy = subtract(lesson, inputs.lesson.stride, 1);
      cells.image_dx = subtract(image, 1, gain);
      cells.image_dy = subtract(image, inputs.image.stride, gain);
      cells.product = hn::MulAdd(lesson_dx, cells.image_dx, lesson_dy * cells.image_dy);
      if (inputs.polarity == 0) {
        cells.product = hn::Abs(cells.product);
      } else if (inputs.has_unknown_background) {
        cells.product = hn::IfThenElse(cells.foreground < splat(0.9F), hn::Abs(cells.product), cells.product);
      }
      cells.lesson_energy = hn::MulAdd(lesson_dx, lesson_dx, lesson_dy * lesson_dy);
      cells.image_energy = hn::MulAdd(cells.image_dx, cells.image_dx, cells.image_dy * cells.image_dy);
      visitor(cells, block, lane);
    }
  }
}

HWY_INLINE FloatVec find_nearby_maximum(const ImageSpan& values, int x, int y) {
  FloatVec maximum = splat(0);
  for (int row = y - 1; row <= y + 1; ++row) {
    const float* center = values.get_row(row) + x;
    maximum = hn::Max(hn::Max(maximum, load(center)), hn::Max(load(center - 1), load(center + 1)));
  }
  return maximum;
}

struct Photometry {
  float gain;                  // that maps the image's gradients onto the lesson's; negative for a negative
  float foreground_intensity;  // at the top of the matched edges, after that gain
};

/// Estimates both from the cells whose gradients agree, and stores the gradient magnitudes.
Photometry estimate_photometry(const SurfaceInputs& inputs, const SurfaceResiduals& residuals) {
  constexpr float kMinSquaredCosine = 0.8F;
  const float sign = inputs.polarity < 0 ? -1 : 1;
  const FloatVec crest_rise = splat(inputs.is_foreground_bright ? kCrestRise : -kCrestRise);
  FloatVec products = splat(0), energies = splat(0), crests = splat(0), crest_weights = splat(0);
  for_each_cell_vector(inputs, sign, [&](const SurfaceCells& cells, const SurfaceBlock&, int) HWY_ATTR {
    const FloatVec image_magnitude = hn::Sqrt(cells.image_energy);
    store(hn::Sqrt(cells.lesson_energy), residuals.lesson_magnitude.get_row(cells.y) + cells.x);
    store(image_magnitude, residuals.image_magnitude.get_row(cells.y) + cells.x);
    // Weighting by the image's gradient keeps noise that agrees by chance from lowering the estimate.
    const auto agrees =
        cells.product * hn::Abs(cells.product) > splat(kMinSquaredCosine) * cells.lesson_energy * cells.image_energy;
    const FloatVec weight = hn::IfThenElseZero(agrees, cells.support * hn::Sqrt(image_magnitude));
    products = hn::MulAdd(weight, cells.product, products);
    energies = hn::MulAdd(weight, cells.lesson_energy, energies);
    const FloatVec crest_weight = weight * cells.lesson_energy * cells.lesson_energy;
    crests = hn::MulAdd(crest_weight, hn::MulAdd(crest_rise, image_magnitude, cells.image_intensity), crests);
    crest_weights += crest_weight;
  });
  constexpr float kMinTypicalGradient = 1e-4F;
  const float gain = 1 / std::max(sum_lanes(products) / (sum_lanes(energies) + kSurfaceEpsilon), kMinTypicalGradient);
  return {sign * gain, gain * sum_lanes(crests) / (sum_lanes(crest_weights) + kSurfaceEpsilon)};
}

/// Weighted sums for the correlations of the intensities and of the gradients.
class SurfaceCorrelations {
 public:
  HWY_INLINE SurfaceCorrelations() {
    for (FloatVec& sum : sums_) sum = splat(0);
  }

  HWY_INLINE void add_cells(const SurfaceCells& cells, FloatVec intensity_weight, FloatVec gradient_weight) {
    const FloatVec lesson = intensity_weight * cells.lesson_intensity, image = intensity_weight * cells.image_intensity;
    sums_[0] += intensity_weight;
    sums_[1] += lesson;
    sums_[2] += image;
    sums_[3] = hn::MulAdd(lesson, cells.lesson_intensity, sums_[3]);
    sums_[4] = hn::MulAdd(image, cells.image_intensity, sums_[4]);
    sums_[5] = hn::MulAdd(lesson, cells.image_intensity, sums_[5]);
    sums_[6] = hn::MulAdd(gradient_weight, cells.lesson_energy, sums_[6]);
    sums_[7] = hn::MulAdd(gradient_weight, cells.image_energy, sums_[7]);
    sums_[8] = hn::MulAdd(gradient_weight, cells.product, sums_[8]);
    sums_[9] += gradient_weight;
  }

  HWY_INLINE void set_dissimilarities(float relative_noise, Evidence& evidence) const {
    const float variances = (get_mean(3) - square(get_mean(1))) * (get_mean(4) - square(get_mean(2)));
    evidence.intensity_dissimilarity =
        std::max(1 - (get_mean(5) - get_mean(1) * get_mean(2) + kIntensityVarianceFloor) /
                         (std::sqrt(std::max(variances, 0.0F)) + kIntensityVarianceFloor),
                 0.0F);
    const float image_energy =
        std::max(sum_lanes(sums_[7]) - 2 * square(relative_noise) * sum_lanes(sums_[9]), sum_lanes(sums_[7]) / 2);
    evidence.gradient_dissimilarity =
        std::max(1 - sum_lanes(sums_[8]) / (std::sqrt(sum_lanes(sums_[6]) * image_energy) + kSurfaceEpsilon), 0.0F);
  }

  HWY_INLINE float get_mean(int index) const {
    return sum_lanes(sums_[index]) / (sum_lanes(sums_[0]) + kSurfaceEpsilon);
  }
  HWY_INLINE float get_lesson_mean() const { return get_mean(1); }
  HWY_INLINE float get_image_mean() const { return get_mean(2); }

 private:
  FloatVec
      sums_[10];  // weight, lesson, image, their squares and product; of the gradients: squares, product and weight
};

}  // namespace

SurfaceSummary compare_surfaces(const SurfaceInputs& inputs, const SurfaceResiduals& residuals, Evidence& evidence,
                                std::vector<Pixel>& mismatched_cells) {
  const Photometry photometry = estimate_photometry(inputs, residuals);
  const FloatVec zero = splat(0), one = splat(1), magnitude_gain = splat(std::abs(photometry.gain));
  const FloatVec crest_rise = splat(inputs.is_foreground_bright ? kCrestRise : -kCrestRise);
  const float relative_noise = inputs.noise * std::abs(photometry.gain);
  const float min_extra_gradient = std::max(kMinExtraGradient, kMinExtraGradientToNoise * relative_noise);
  FloatVec lesson_edges = zero, on_object = zero, on_foreground = zero, nearby = zero, foreground_inside = zero,
           in_occluder = zero, occluder_edge = zero;
  SurfaceCorrelations correlations;
  for_each_cell_vector(
      inputs, photometry.gain, [&](const SurfaceCells& cells, const SurfaceBlock& block, int lane) HWY_ATTR {
        if (hn::AllTrue(kFloat, cells.support == zero)) return;
        const auto get_address = [&cells](const ImageSpan& span) { return span.get_row(cells.y) + cells.x; };
        const FloatVec lesson_magnitude = load(get_address(residuals.lesson_magnitude));
        const FloatVec image_magnitude = load(get_address(residuals.image_magnitude)) * magnitude_gain;
        const FloatVec nearby_lesson_magnitude = find_nearby_maximum(residuals.lesson_magnitude, cells.x, cells.y);
        const FloatVec nearby_image_magnitude =
            find_nearby_maximum(residuals.image_magnitude, cells.x, cells.y) * magnitude_gain;
        const FloatVec hull_distance = load(&block.hull_distance[lane]) * splat(1 / SurfaceBlock::kDistanceScale);
        const FloatVec depth =
            compute_band_depth(inputs.occluder, hn::Iota(kFloat, cells.x), splat(static_cast<float>(cells.y)));
        const FloatVec visible = hn::IfThenElseZero(depth < splat(-kOccluderBoundaryWidth), cells.support);
        // The background belongs to the image, so it counts only next to an edge of the object.
        FloatVec object_weight = hn::Max(cells.foreground, linear_step(nearby_lesson_magnitude, 0.125F, 0.5F));

        lesson_edges = hn::MulAdd(cells.support, linear_step(lesson_magnitude, 0.2F, 0.5F), lesson_edges);

        const FloatVec local_gain =
            hn::Clamp(cells.product / (cells.lesson_energy + splat(1e-3F)), zero, splat(kMaxLocalGain));
        const FloatVec unexplained_energy = hn::MulAdd(
            local_gain, hn::MulSub(local_gain, cells.lesson_energy, cells.product + cells.product), cells.image_energy);
        const FloatVec extra = linear_step(hn::NegMulAdd(nearby_lesson_magnitude, splat(kBlurResidualRatio),
                                                         hn::Sqrt(hn::Max(unexplained_energy, zero))),
                                           min_extra_gradient, min_extra_gradient + kExtraGradientRange);
        FloatVec mismatch =
            linear_step(hn::MulSub(lesson_magnitude, splat(0.6F), nearby_image_magnitude), 0.05F, 0.35F);
        if (!hn::AllTrue(kFloat, extra == zero)) {
          const FloatVec supported_extra = extra * cells.support,
                         extra_nearby = extra * visible * (one - cells.foreground);
          const FloatVec crest = hn::MulAdd(crest_rise, image_magnitude, cells.image_intensity);
          const FloatVec like_foreground =
              inputs.has_unknown_background
                  ? zero
                  : linear_step(hn::Abs(crest - splat(photometry.foreground_intensity)), 0.55F, 0.25F) *
                        linear_step(image_magnitude, 0.4F, 0.7F);
          const auto is_in_hull = hull_distance < splat(-1);
          const FloatVec crossing = hn::MulAdd(cells.image_dx, splat(inputs.occluder.normal_x),
                                               cells.image_dy * splat(inputs.occluder.normal_y));
          on_object =
              hn::MulAdd(supported_extra, hn::MulAdd(one - cells.foreground, extra, cells.foreground), on_object);
          on_foreground = hn::MulAdd(extra * visible, cells.foreground, on_foreground);
          nearby += extra_nearby;
          foreground_inside += hn::IfThenElseZero(is_in_hull, extra_nearby * like_foreground);
          in_occluder += hn::IfThenElseZero(depth > splat(kOccluderBoundaryWidth), supported_extra * cells.foreground);
          occluder_edge += hn::IfThenElseZero(
              hn::Abs(depth) <= splat(kOccluderBoundaryWidth),
              supported_extra *
                  linear_step(crossing * crossing / (cells.image_energy + splat(kSurfaceEpsilon)), 0.7F, 0.9F));
          // Other extra edges belong to the background.
          const FloatVec object_extra = extra * hn::Max(cells.foreground, like_foreground);
          mismatch = hn::Max(mismatch, object_extra);
          object_weight *= one - (extra - object_extra);
          append_masked_pixels(supported_extra > splat(0.5F), cells.x, cells.y, mismatched_cells);
        }

        const FloatVec known_weight =
            inputs.has_unknown_background ? linear_step(cells.foreground, 0.8F, 1) : object_weight;
        correlations.add_cells(cells, inputs.polarity == 0 ? zero : known_weight * cells.support,
                               object_weight * cells.support);
        const FloatVec interior = visible * linear_step(hull_distance, -1, -2.5F);
        const FloatVec hull = visible * linear_step(hull_distance, 2, 1);
        const FloatVec energy = cells.lesson_energy + cells.image_energy;
        const FloatVec squared_difference = hn::Max(energy - cells.product - cells.product, zero);
        const FloatVec compared = inputs.has_unknown_background ? cells.foreground : one;
        store(mismatch * interior, get_address(residuals.mismatch));
        store(squared_difference * object_weight * interior * compared, get_address(residuals.squared_difference));
        store(energy * object_weight * interior * compared, get_address(residuals.energy));
        store(hn::Min(hn::Sqrt(squared_difference), one) * hull * compared, get_address(residuals.residual));
        store(hull, get_address(residuals.visible_hull));
      });
  correlations.set_dissimilarities(relative_noise, evidence);
  const float edge_area = sum_lanes(lesson_edges) + 1;
  evidence.extra_on_foreground = sum_lanes(on_foreground) / edge_area;
  evidence.extra_nearby = sum_lanes(nearby) / edge_area;
  evidence.extra_foreground_inside = sum_lanes(foreground_inside) / edge_area;
  evidence.extra_in_occluder = sum_lanes(in_occluder) / edge_area;
  evidence.occluder_edge = sum_lanes(occluder_edge) / edge_area;
  // An extra edge marks only its steep middle, about half of the width that `edge_area` counts.
  return {relative_noise, 2 * sum_lanes(on_object) / edge_area, correlations.get_lesson_mean(),
          inputs.image.at(0, 0) + correlations.get_image_mean() / photometry.gain};
}

void expand_surface_intensity(const ArrayView2D<const SurfaceBlock>& blocks, float gain, const ImageSpan& output) {
  for (int y = 0; y < output.height; ++y) {
    for (int x = 0; x < output.width; x += kVectorWidth) {
      store(load(&blocks.at(x / kLaneCount, y).intensity[x % kLaneCount]) * splat(gain), output.get_row(y) + x);
    }
  }
}

}  // namespace foveate::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace foveate::kernels {

HWY_EXPORT(compare_surfaces);
HWY_EXPORT(expand_surface_intensity);

SurfaceSummary compare_surfaces(const SurfaceInputs& inputs, const SurfaceResiduals& residuals, Evidence& evidence,
                                std::vector<Pixel>& mismatched_cells) {
  return HWY_DYNAMIC_DISPATCH(compare_surfaces)(inputs, residuals, evidence, mismatched_cells);
}
void expand_surface_intensity(const ArrayView2D<const SurfaceBlock>& blocks, float gain, const ImageSpan& output) {
  HWY_DYNAMIC_DISPATCH(expand_surface_intensity)(blocks, gain, output);
}

}  // namespace foveate::kernels
#endif
