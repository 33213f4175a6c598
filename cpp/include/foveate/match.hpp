#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>

#include "foveate/geometry.hpp"
#include "foveate/lens.hpp"

namespace foveate {

struct RunnerUp {
  std::string label;
  double score = 0;
};

/// The position of a match's origin and its rotation, in the world coordinates of a Plane.
struct WorldPose {
  double x = 0;
  double y = 0;
  double angle = 0;  ///< degrees from the world x axis toward the world y axis
};

/// Another rotation of the same label at the same position.
struct AlternativePose {
  double angle = 0;
  double score = 0;
};

/// One object found in an image.
struct Match {
  std::string label;
  int view = 0;  ///< zero-based index of the lesson among those of `label`, in teaching order
  double x = 0;  ///< position of the lesson's origin in the searched image
  double y = 0;
  double angle = 0;  ///< for a symmetric object, the smallest of the equivalent rotations
  double scale = 1;
  bool mirrored = false;           ///< the lesson is flipped left to right before it is rotated
  Affine matrix{};                 ///< maps pixels of the lesson image to pixels of the searched image
  std::array<Point, 4> corners{};  ///< of the lesson's bounding box: top left, top right, bottom right, bottom left
  /// 0 to 1: how well the lesson at this pose agrees with the image. It is not normalized over the labels, but it can
  /// depend on the other lessons: mismatches that lie on another taught object found in the image count as occlusion,
  /// which can raise the score and never lowers it. Other lessons also affect which poses the search tries.
  double score = 0;
  double coverage = 0;  ///< fraction of the lesson's edges that were matched
  double clutter = 0;   ///< fraction of the image's edges on the object that are not in the lesson
  double residual = 0;  ///< root-mean-square distance between the lesson's edges and the matched edges, in pixels
  int symmetry = 1;     ///< order of rotational symmetry: 1 for none, 4 for a square, 0 for a disk
  std::optional<RunnerUp> runner_up;  ///< the second-best label for the same object
  /// Set with a Plane or Fit::Homography: the exact transform, of which `matrix` is the linearization at the origin.
  /// With lens distortion it is the nearest homography, and `lens_projection` is exact.
  std::optional<Homography> homography;
  /// Set with a Plane. `angle`, `scale` and `residual` then refer to the rectified view.
  std::optional<WorldPose> world;
  double correlation = 0;  ///< -1 to 1: the normalized cross-correlation of the lesson's pixels with the image's
  double occlusion = 0;    ///< fraction of the object's area that is covered or lies outside the image
  std::optional<AlternativePose> alternative_pose;  ///< the best clearly different rotation
  /// Of the lesson's pixels. Methods that take a match reject it if `label` and `view` have since come to denote
  /// another lesson.
  std::optional<std::uint32_t> lesson_checksum;
  std::optional<LensProjection> lens_projection;  ///< set with a Plane whose lens has distortion

  /// Maps a pixel of the lesson image to the searched image, by the most exact of the transforms above.
  Point transform(Point lesson_point) const;
  /// Returns the pixels that the axis-aligned bounding box of `corners` overlaps. It may extend beyond the image.
  Box box() const;
};

}  // namespace foveate
