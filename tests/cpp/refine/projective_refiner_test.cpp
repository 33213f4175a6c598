#include "refine/projective_refiner.hpp"

#include <doctest.h>

#include "support/refinement_fixtures.hpp"

namespace foveate {
namespace {

using namespace synthetic;

/// Renders kHook under `transform`, which has a scale of about 2.
Scene render_projected_hook(const ProjectiveTransform& transform) {
  const ProjectiveTransform image_to_shape = transform.inverse();
  return map_pixels(Scene{192, 192}, [&](Point position, double background) {
    return background + kSceneContrast * std::clamp(0.5 - 2 * kHook(image_to_shape(position)), 0.0, 1.0);
  });
}

/// Returns the largest error of `object_transform` at the corners of the hook's bounding box, in pixels.
double compute_max_corner_error(const TrainedShape& hook, const ProjectiveTransform& object_transform,
                                const ProjectiveTransform& expected_transform) {
  double max_error = 0;
  for (const Point corner : Bounds{{-24, -20}, {24, 20}}.get_corners())
    max_error =
        std::max(max_error, length(object_transform(hook.to_object_point(corner)) - expected_transform(corner)));
  return max_error;
}

TEST_CASE("ProjectiveRefiner recovers a known transform from the nearest similarity") {
  const TrainedShape hook(kHook);
  const Similarity pose = make_pose({96.3, 95.6}, 20, 2);
  ProjectiveTransform distortion{{1.05, 0.04, 0, 0, 0.95, 0, 0, 0, 1}};
  bool has_perspective = false;
  SUBCASE("affine") {}
  SUBCASE("homography") {
    has_perspective = true;
    distortion.matrix[6] = 0.002;
    distortion.matrix[7] = -0.001;
  }
  const ProjectiveTransform expected_transform = ProjectiveTransform::from_similarity(pose) * distortion;
  const Scene scene = render_projected_hook(expected_transform);
  const ImageView image = scene.get_view();
  ProjectiveRefiner refiner(image, {}, get_image_box(image), hook.get_shape(),
                            ProjectiveTransform::from_similarity(hook.to_object_pose(pose)),
                            kDefaultRefinementParameters);
  REQUIRE(compute_max_corner_error(hook, refiner.get_transform(), expected_transform) > 4);

  refiner.refine(ContrastPolarity::Normal, has_perspective);
  CHECK(compute_max_corner_error(hook, refiner.get_transform(), expected_transform) < 0.2);
  CHECK((refiner.get_transform().matrix[6] != 0) == has_perspective);
}

TEST_CASE("ProjectiveRefiner::adopt_pose composes the transform with a pose in the warped image") {
  const TrainedShape hook(kHook);
  const Scene scene{192, 192};
  const ImageView image = scene.get_view();
  ProjectiveRefiner refiner(image, {}, get_image_box(image), hook.get_shape(),
                            ProjectiveTransform::from_similarity(make_pose({96, 96}, 0, 2)),
                            kDefaultRefinementParameters);
  refiner.adopt_pose(refiner.get_pose() * make_pose({3, 0}, 180));
  CHECK(length(refiner.get_transform()({10, 5}) - Point{82, 86}) < 1e-9);
}

}  // namespace
}  // namespace foveate
