// Trained shapes and images for the tests of refinement and scoring, which run without a search.
#pragma once

#include <cstdint>
#include <utility>

#include "model/lesson_model.hpp"
#include "refine/similarity_refiner.hpp"
#include "support/synthetic_shapes.hpp"

namespace foveate::synthetic {

/// The intensity difference between a Scene's shapes and its background.
inline constexpr float kSceneContrast = 165;

/// A shape trained from a rendering at its own scale, centered in a square of `side` pixels.
class TrainedShape {
 public:
  explicit TrainedShape(SignedDistanceFunction shape, int side = 80)
      : origin_{(side - 1) / 2.0, (side - 1) / 2.0},
        model_(make_lesson_source("shape", Scene{side, side}.add_shape(shape, make_pose(origin_)).get_view(), {})) {}

  const LessonModel& get_model() const { return model_; }
  const ShapeModel& get_shape() const { return model_.shape; }

  /// Converts the pose that was passed to Scene::add_shape into a pose of the model's object coordinates.
  Similarity to_object_pose(const Similarity& scene_pose) const {
    return scene_pose * Similarity::from_scale(1, model_.shape.center - origin_);
  }

  /// Converts a point of the signed distance function into object coordinates.
  Point to_object_point(Point point) const { return to_object_pose({}).inverse()(point); }

  /// Returns the approximate maximum displacement of a point of the object between `object_pose` and `scene_pose`.
  double compute_pose_error(const Similarity& object_pose, const Similarity& scene_pose) const {
    return compute_pose_distance(object_pose, to_object_pose(scene_pose), model_.shape.radius);
  }

 private:
  Point origin_;
  LessonModel model_;
};

/// A scene with its pyramid and a refiner for one shape. Changes to `parameters` take effect in `refiner`.
struct RefinementFixture {
  RefinementFixture(const TrainedShape& trained, Scene source_scene)
      : scene(std::move(source_scene)),
        pyramid(scene.get_view(), {}, thread_pool),
        refiner(pyramid, trained.get_shape(), parameters) {}

  Scene scene;
  ThreadPool thread_pool;
  RefinementParameters parameters;
  Pyramid pyramid;
  SimilarityRefiner refiner;
};

/// Returns `scene` with each pixel replaced by `function(position, intensity)`.
template <class Function>
Scene map_pixels(Scene scene, const Function& function) {
  for (int y = 0; y < scene.height; ++y) {
    for (int x = 0; x < scene.width; ++x) {
      std::uint8_t& pixel = scene.pixels[y * scene.width + x];
      pixel = static_cast<std::uint8_t>(std::lround(function(Point{1.0 * x, 1.0 * y}, 1.0 * pixel)));
    }
  }
  return scene;
}

/// Returns the negative of `scene`.
inline Scene invert_scene(Scene scene) {
  return map_pixels(std::move(scene), [](Point /*position*/, double intensity) { return 255 - intensity; });
}

}  // namespace foveate::synthetic
