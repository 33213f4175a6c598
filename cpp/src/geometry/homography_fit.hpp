#pragma once

#include <cstddef>
#include <optional>
#include <vector>

#include "geometry/projective_transform.hpp"

namespace foveate {

/// Returns the mean distance of `points` from their centroid.
double compute_mean_radius(const std::vector<Point>& points);

/// Fits an affine transform to 3 correspondences, or a homography to more by linear least squares. The result has a
/// homogeneous w of 1 at the centroid of `source`. It is empty if the points do not determine an invertible transform.
std::optional<ProjectiveTransform> fit_homography(const std::vector<Point>& source, const std::vector<Point>& target);

/// The correspondence whose removal reduces the sum of squared residuals most. The sums are in squared target units.
struct WorstCorrespondence {
  std::size_t index = 0;
  double sum_of_squares = 0;            ///< of the fit to all correspondences
  double remaining_sum_of_squares = 0;  ///< of the fit to the others
};

/// Needs 5 or more correspondences. Its time is linear in their count.
WorstCorrespondence find_worst_correspondence(const std::vector<Point>& source, const std::vector<Point>& target);

}  // namespace foveate
