#include "shape/bounding_polygon.hpp"

#include <doctest.h>

#include <initializer_list>

namespace foveate {
namespace {

BoundingPolygon enclose_points(std::initializer_list<Point> points) {
  BoundingPolygon polygon;
  for (const Point point : points) polygon.include_point(point);
  return polygon;
}

TEST_CASE("BoundingPolygon is exact for a triangle whose sides are multiples of 15 degrees") {
  const BoundingPolygon triangle = enclose_points({{10, 20}, {30, 20}, {10, 40}});
  CHECK(length(triangle.get_bounds(1).low - Point{9, 19}) < 1e-9);
  CHECK(length(triangle.get_bounds(1).high - Point{31, 41}) < 1e-9);

  // (21, 31) is sqrt(2) outside the hypotenuse.
  CHECK(triangle.contains(Point{19, 29}, 0));
  CHECK_FALSE(triangle.contains(Point{21, 31}, 1.4));
  CHECK(triangle.contains(Point{21, 31}, 1.42));

  CHECK(triangle.compute_row_span(25, 0).low == doctest::Approx(10));
  CHECK(triangle.compute_row_span(25, 0).high == doctest::Approx(25));
  for (const double y : {19.0, 41.0}) CHECK(triangle.compute_row_span(y, 0).low > triangle.compute_row_span(y, 0).high);
}

TEST_CASE("BoundingPolygon contains another polygon only if it contains all of it") {
  const BoundingPolygon outer = enclose_points({{0, 0}, {10, 0}, {10, 10}, {0, 10}});
  const BoundingPolygon protruding = enclose_points({{5, 5}, {12, 5}});
  CHECK_FALSE(outer.contains(protruding, 1.9));
  CHECK(outer.contains(protruding, 2.1));
  CHECK_FALSE(BoundingPolygon().contains(Point{0, 0}, 100));
}

}  // namespace
}  // namespace foveate
