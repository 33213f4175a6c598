#include "search/refit_suppression.hpp"

#include <algorithm>
#include <utility>

#include "geometry/similarity.hpp"

namespace foveate {
namespace {

struct QuadrilateralExtent {
  explicit QuadrilateralExtent(const std::array<Point, 4>& corners)
      : center(0.25 * (corners[0] + corners[1] + corners[2] + corners[3])),
        width((length(corners[1] - corners[0]) + length(corners[2] - corners[3])) / 2),
        height((length(corners[3] - corners[0]) + length(corners[2] - corners[1])) / 2) {}

  Point center;
  double width, height;
};

bool is_same_object(const QuadrilateralExtent& a, const QuadrilateralExtent& b, const SearchParameters& parameters) {
  const double area_a = a.width * a.height, area_b = b.width * b.height;
  return length(a.center - b.center) <
             parameters.refit_duplicate_distance * std::min({a.width, a.height, b.width, b.height}) &&
         std::max(area_a, area_b) < parameters.refit_duplicate_area_ratio * std::min(area_a, area_b);
}

}  // namespace

void remove_duplicate_refits(std::vector<Match>& matches, const SearchParameters& parameters) {
  std::vector<Match> kept_matches;
  std::vector<QuadrilateralExtent> kept_extents;
  for (Match& match : matches) {
    const QuadrilateralExtent extent(match.corners);
    if (std::any_of(kept_extents.begin(), kept_extents.end(),
                    [&](const QuadrilateralExtent& other) { return is_same_object(extent, other, parameters); }))
      continue;
    kept_extents.push_back(extent);
    kept_matches.push_back(std::move(match));
  }
  matches = std::move(kept_matches);
}

}  // namespace foveate
