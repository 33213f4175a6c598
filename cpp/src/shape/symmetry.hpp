#pragma once

#include <cmath>
#include <vector>

#include "geometry/similarity.hpp"
#include "shape/edge_template.hpp"

namespace foveate {

/// The rotations that map a shape onto itself, exactly or approximately, in object coordinates.
struct Symmetry {
  int order = 1;  ///< of the rotational symmetry; 0 for a continuous one, such as a disk's
  Point rotation_center;
  bool has_orientation_roi = false;  ///< `discriminative_points` alone decide between the near-symmetry rotations
  bool is_achiral = false;           ///< the mirror image equals some rotation of the shape
  std::vector<Similarity> near_symmetry_rotations;    ///< those that coarse refinement can confuse with the identity
  EdgeTemplate discriminative_points;                 ///< the edge points that distinguish those rotations
  std::vector<Similarity> near_symmetry_reflections;  ///< that map most edges of a chiral shape onto edges

  /// Returns the rotation by `degrees` about `rotation_center`.
  Similarity make_rotation(double degrees) const {
    return Similarity::from_scale(1, rotation_center) * Similarity::from_rotation(degrees) *
           Similarity::from_scale(1, -1 * rotation_center);
  }
  /// Returns the exact symmetry whose angle is nearest to `degrees`.
  Similarity find_nearest_rotation(double degrees) const {
    return make_rotation(order == 0 ? degrees : degrees - std::remainder(degrees, 360.0 / order));
  }
};

}  // namespace foveate
