#include "foveate/attention.hpp"

#include <doctest.h>

#include <cmath>
#include <functional>
#include <numeric>

#include "classic/flower_images.hpp"

namespace foveate {
namespace {

TEST_CASE("prominent_scales is proportional to the object's scale, and rescale normalizes it") {
  const Image large_flower = render_flower(5, 0, 3);
  const Image small_flower = render_flower(5, 0, 1.5);
  const ProminentScale large_scale = prominent_scales(large_flower.view()).at(0);
  const ProminentScale small_scale = prominent_scales(small_flower.view()).at(0);
  CHECK(large_scale.size / small_scale.size == doctest::Approx(2).epsilon(0.05));
  const Image routed_by_size = rescale(large_flower.view(), large_scale.size);
  const Image routed_by_activity = rescale(small_flower.view(), small_scale.activity);
  const double total_error =
      std::inner_product(routed_by_size.pixels.begin(), routed_by_size.pixels.end(), routed_by_activity.pixels.begin(),
                         0.0, std::plus<>(), [](float a, float b) { return std::abs(a - b); });
  CHECK(total_error / static_cast<double>(routed_by_size.pixels.size()) < 15);
}

TEST_CASE("NeuralField::visits returns the peaks above the threshold, by descending height") {
  std::vector<double> input(kFieldNodes);
  for (int i = 0; i < kFieldNodes; ++i) {
    const auto evaluate_gaussian = [i](double mean) { return std::exp(-square((i - mean) / 3) / 2); };
    input[i] = 0.7 * evaluate_gaussian(10) + 0.1 * evaluate_gaussian(30) + evaluate_gaussian(50.3);
  }
  const std::vector<Visit> visits = NeuralField().visits(input);
  REQUIRE(visits.size() == 2);
  CHECK(std::abs(visits[0].node - 50.3) < 0.05);
  CHECK(std::abs(visits[1].node - 10) < 0.05);
}

}  // namespace
}  // namespace foveate
