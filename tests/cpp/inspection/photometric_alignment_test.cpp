#include "inspection/photometric_alignment.hpp"

#include <doctest.h>

#include <cmath>

#include "image/float_image.hpp"

namespace foveate {
namespace {

TEST_CASE("fit_illumination recovers an offset and a gain that vary linearly, despite outliers") {
  constexpr int kSide = 60;
  const auto compute_offset = [](int x) { return 30 + 0.3F * static_cast<float>(x); };
  const auto compute_gain = [](int y) { return 120 + 0.5F * static_cast<float>(y); };
  const FloatImage lesson(kSide, kSide), observed(kSide, kSide);
  std::vector<Pixel> samples;
  for (int y = 0; y < kSide; ++y) {
    for (int x = 0; x < kSide; ++x) {
      const bool is_foreground = x >= 15 && x < 45 && y >= 15 && y < 45;
      const bool is_defect = x >= 20 && x < 28 && y >= 20 && y < 28;
      lesson.at(x, y) = is_foreground ? 1 : 0;
      observed.at(x, y) = compute_offset(x) + (is_foreground && !is_defect ? compute_gain(y) : 0);
      if (y < 50) samples.push_back({x, y});
    }
  }
  const kernels::IlluminationModel model = fit_illumination({{lesson, {}}}, {observed}, samples).at(0);
  float max_error = 0;
  for (int y = 0; y < kSide; ++y) {
    for (int x = 0; x < kSide; ++x) {
      const float value = lesson.at(x, y), expected = compute_offset(x) + value * compute_gain(y);
      max_error = std::max({max_error, std::abs(model.predict_intensity({x, y}, value, value) - expected),
                            std::abs(model.predict_intensity({x, y}, 0, 0) - compute_offset(x))});
    }
  }
  CHECK(max_error < 0.5);
}

}  // namespace
}  // namespace foveate
