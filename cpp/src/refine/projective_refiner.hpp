// Gauss-Newton refinement of an affine transform or a homography. Each iteration warps the image by the current
// transform, so that the edges are measured as in a similarity fit.
#pragma once

#include <optional>

#include "image/perspective_warp.hpp"
#include "refine/similarity_refiner.hpp"

namespace foveate {

class ProjectiveRefiner {
 public:
  /// `transform` maps object coordinates to those of `image`, of which only `source_box` is read. `image`, `shape` and
  /// `parameters` must outlive the refiner.
  ProjectiveRefiner(const ImageView& image, const IntensityNormalization& normalization, const Box& source_box,
                    const ShapeModel& shape, const ProjectiveTransform& transform,
                    const RefinementParameters& parameters);

  const ProjectiveTransform& get_transform() const { return transform_; }

  /// Returns the shape's pose in the warped image, which is constant.
  const Similarity& get_pose() const { return pose_; }

  /// Warps the image around the object by the current transform. `mask` has the size of the image, and is 1 at its
  /// valid pixels and 0 elsewhere.
  Pyramid build_warped_pyramid(ThreadPool& thread_pool, const std::optional<ImageView>& mask = std::nullopt);

  /// Refines the transform from coarse to fine: six parameters, or eight if `has_perspective`.
  void refine(ContrastPolarity polarity, bool has_perspective);

  /// Composes the transform with `pose`, a pose of the shape that was found in the warped image.
  void adopt_pose(const Similarity& pose) {
    transform_ = transform_ * ProjectiveTransform::from_similarity(pose_.inverse() * pose);
  }

 private:
  const ImageView& image_;
  IntensityNormalization normalization_;
  Box source_box_;
  const ShapeModel& shape_;
  const RefinementParameters& parameters_;
  ProjectiveTransform transform_;
  Similarity pose_;
  int warped_size_;  // the width and height of the warped image
  PerspectiveWarp::SourceRegionCache source_cache_;
};

}  // namespace foveate
