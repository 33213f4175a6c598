#pragma once

#include <algorithm>
#include <array>
#include <vector>

#include "kernels/array_view.hpp"

namespace foveate::kernels {

/// Predicts an intensity from two basis values as offset + first_gain * first + second_gain * second, where each of the
/// three factors is a quadratic polynomial in the position.
struct IlluminationModel {
  static constexpr int kFactorCount = 3;
  static constexpr int kMonomialCount = 6;
  /// For each factor, the coefficients of 1, u, v, u^2, uv and v^2, with u = x * x_scale - 1 and v = y * y_scale - 1.
  std::array<std::array<float, kMonomialCount>, kFactorCount> coefficients{};
  float x_scale = 0, y_scale = 0;

  std::array<float, kMonomialCount> compute_monomials(Pixel pixel) const {
    const float u = static_cast<float>(pixel.x) * x_scale - 1, v = static_cast<float>(pixel.y) * y_scale - 1;
    return {1, u, v, u * u, u * v, v * v};
  }
  float predict_intensity(Pixel pixel, float first, float second) const {
    const std::array<float, kMonomialCount> monomials = compute_monomials(pixel);
    float intensity = 0;
    for (int k = 0; k < kMonomialCount; ++k)
      intensity += monomials[k] * (coefficients[0][k] + coefficients[1][k] * first + coefficients[2][k] * second);
    return intensity;
  }
};

/// The basis values of an IlluminationModel at each pixel.
struct BasisImages {
  ConstImageSpan first;  ///< the first value is (pixel - first_offset) * first_gain
  /// If it is empty, the second value is the square of the first, clamped to [0, 1], which models a tone curve.
  ConstImageSpan second;
  float first_offset = 0, first_gain = 1;

  float get_first(Pixel pixel) const { return (first.at(pixel.x, pixel.y) - first_offset) * first_gain; }
  float get_second(Pixel pixel) const {
    return second.data != nullptr ? second.at(pixel.x, pixel.y) : compute_tone_term(get_first(pixel));
  }
  static float compute_tone_term(float first_value) {
    const float clamped = std::clamp(first_value, 0.0F, 1.0F);
    return clamped * clamped;
  }
};

/// output(x, y) = the prediction of `model` at the pixel `top_left` + (x, y) of `basis`.
void predict_intensities(const IlluminationModel& model, const BasisImages& basis, Pixel top_left,
                         const ImageSpan& output);

/// Appends, in raster order, the pixels at which `a[c]` and `b[c]` differ by more than `threshold` for some c.
void find_large_differences(const std::vector<ConstImageSpan>& a, const std::vector<ConstImageSpan>& b, float threshold,
                            std::vector<Pixel>& output);

}  // namespace foveate::kernels
