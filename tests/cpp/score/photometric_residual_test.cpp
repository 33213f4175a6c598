#include "score/photometric_residual.hpp"

#include <doctest.h>

#include "support/refinement_fixtures.hpp"

namespace foveate {
namespace {

using namespace synthetic;

TEST_CASE("compute_photometric_residuals distinguishes two stroke widths under any gain and offset") {
  constexpr SignedDistanceFunction kThinFrame = [](Point p) { return std::abs(kHook(p)) - 1; };
  constexpr SignedDistanceFunction kThickFrame = [](Point p) { return std::abs(kHook(p)) - 2; };
  const TrainedShape thin(kThinFrame), thick(kThickFrame);
  const Similarity pose = make_pose({64.3, 63.6}, 35);
  for (const bool is_thin : {true, false}) {
    CAPTURE(is_thin);
    const Scene scene = map_pixels(Scene{128, 128}.add_shape(is_thin ? kThinFrame : kThickFrame, pose),
                                   [](Point /*position*/, double intensity) { return 0.6 * intensity + 50; });
    const RefinementFixture fixture(thin, scene);
    const std::vector<float> residuals =
        compute_photometric_residuals(fixture.pyramid, 0, pose.translation, thick.get_shape().radius,
                                      {{&thin.get_model().get_intensity_template(), thin.to_object_pose(pose)},
                                       {&thick.get_model().get_intensity_template(), thick.to_object_pose(pose)}},
                                      kDefaultScoreParameters);
    REQUIRE(residuals.size() == 2);
    const float same_residual = residuals[is_thin ? 0 : 1], other_residual = residuals[is_thin ? 1 : 0];
    CHECK(same_residual < 0.01);
    CHECK(other_residual > 3 * same_residual);
  }
}

TEST_CASE("compute_photometric_residuals returns 1 for an object outside the image") {
  const TrainedShape hook(kHook);
  const RefinementFixture fixture(hook, Scene{128, 128}.add_shape(kHook, make_pose({64, 64})));
  const Similarity pose = make_pose({-200, 64});
  CHECK(compute_photometric_residuals(fixture.pyramid, 0, pose.translation, hook.get_shape().radius,
                                      {{&hook.get_model().get_intensity_template(), pose}},
                                      kDefaultScoreParameters) == std::vector<float>{1});
}

}  // namespace
}  // namespace foveate
