#include "geometry/similarity.hpp"

#include <doctest.h>

#include <cmath>
#include <random>

namespace foveate {
namespace {

/// Calls `check(p, q, r, point)` for 200 random triples of similarities, half of them mirrored, and a random point.
template <class Check>
void for_each_random_triple(const Check& check) {
  std::mt19937 generator(7);
  const auto draw_value = [&generator] { return std::uniform_real_distribution<double>(-1, 1)(generator); };
  const auto draw_similarity = [&] {
    const double degrees = 180 * draw_value();
    Similarity pose = Similarity::from_rotation(degrees, std::exp(2 * draw_value()));
    pose.translation = {100 * draw_value(), 100 * draw_value()};
    pose.mirrored = draw_value() > 0;
    return pose;
  };
  for (int i = 0; i < 200; ++i) {
    const Similarity p = draw_similarity(), q = draw_similarity(), r = draw_similarity();
    check(p, q, r, Point{50 * draw_value(), 50 * draw_value()});
  }
}

TEST_CASE("Similarity rotates counterclockwise in image coordinates, after mirroring and before translating") {
  CHECK(length(Similarity::from_rotation(90)({1, 0}) - Point{0, -1}) < 1e-12);
  Similarity pose = Similarity::from_scale(2, {10, 20}) * Similarity::from_rotation(90);
  pose.mirrored = true;
  CHECK(length(pose({1, 3}) - Point{16, 22}) < 1e-12);
  CHECK(length(pose.transform_vector({1, 3}) - Point{6, 2}) < 1e-12);
}

TEST_CASE("Similarity::get_angle lies in (-180, 180] and is never negative zero") {
  CHECK(Similarity::from_rotation(-180).get_angle() == doctest::Approx(180));
  CHECK(Similarity::from_rotation(270, 3).get_angle() == doctest::Approx(-90));
  CHECK(!std::signbit(Similarity{}.get_angle()));
}

TEST_CASE("Similarity satisfies the group laws") {
  for_each_random_triple([](const Similarity& p, const Similarity& q, const Similarity& r, Point point) {
    const Similarity identity;
    CHECK(length((p * q)(point)-p(q(point))) < 1e-8);
    CHECK(compute_pose_distance((p * q) * r, p * (q * r), 50) < 1e-8);
    CHECK(compute_pose_distance(p * identity, p, 50) < 1e-8);
    CHECK(compute_pose_distance(identity * p, p, 50) < 1e-8);
    CHECK(compute_pose_distance(p * p.inverse(), identity, 50) < 1e-8);
    CHECK(compute_pose_distance(p.inverse() * p, identity, 50) < 1e-8);
    CHECK(compute_pose_distance((p * q).inverse(), q.inverse() * p.inverse(), 50) < 1e-8);
  });
}

TEST_CASE("Similarity composition multiplies the scales and adds the angles, negating the inner one if mirrored") {
  for_each_random_triple([](const Similarity& p, const Similarity& q, const Similarity&, Point) {
    CHECK((p * q).get_scale() == doctest::Approx(p.get_scale() * q.get_scale()));
    const double expected_angle = p.get_angle() + (p.mirrored ? -1 : 1) * q.get_angle();
    CHECK(std::abs(std::remainder((p * q).get_angle() - expected_angle, 360)) < 1e-8);
  });
}

TEST_CASE("Similarity::to_affine and to_kernel_transform represent the same mapping") {
  for_each_random_triple([](const Similarity& pose, const Similarity&, const Similarity&, Point p) {
    const Affine m = pose.to_affine();
    CHECK(length(pose(p) - Point{m[0] * p.x + m[1] * p.y + m[2], m[3] * p.x + m[4] * p.y + m[5]}) < 1e-9);
    const kernels::AffineTransform t = pose.to_kernel_transform();
    CHECK(length(pose(p) - Point{t.xx * p.x + t.xy * p.y + t.x0, t.yx * p.x + t.yy * p.y + t.y0}) < 1e-3);
  });
}

TEST_CASE("compute_pose_distance combines translation and scale, and bounds the displacement within radius") {
  CHECK(compute_pose_distance({}, Similarity::from_scale(1.5, {3, 4}), 24) == doctest::Approx(13));
  CHECK(std::isinf(compute_pose_distance({}, {1, 0, {}, true}, 1)));
  for_each_random_triple([](const Similarity& p, const Similarity& q, const Similarity&, Point point) {
    CHECK(length(p(point) - q(point)) <= std::sqrt(2.0) * compute_pose_distance(p, q, length(point)) + 1e-6);
  });
}

}  // namespace
}  // namespace foveate
