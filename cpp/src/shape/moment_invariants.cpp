#include "shape/moment_invariants.hpp"

#include <cmath>
#include <complex>

namespace foveate {

MomentInvariants compute_moment_invariants(const ShapeModel& shape) {
  constexpr float kSamplesPerRadius = 22;  // makes the relative blur independent of the lesson's size
  using Complex = std::complex<double>;
  const EdgeTemplate& edges = shape.find_nearest_template(shape.radius / kSamplesPerRadius);
  std::array<Complex, MomentInvariants::kMomentCount + 1> sums{};
  double total_weight = 0;
  for (int i = 0; i < edges.point_count; ++i) {
    const Complex z(edges.get_position(i).x, edges.get_position(i).y);
    const Complex n(edges.get_normal(i).x, edges.get_normal(i).y);
    const Complex z_in_normal_frame = z * std::conj(n);
    const decltype(sums) terms{std::norm(z),
                               square(std::norm(z)),
                               z * z,
                               z * z * z,
                               n * n,
                               square(n * n),
                               z_in_normal_frame.real(),
                               z_in_normal_frame * z_in_normal_frame};
    for (std::size_t k = 0; k < sums.size(); ++k) sums[k] += static_cast<double>(edges.get_weight(i)) * terms[k];
    total_weight += edges.get_weight(i);
  }
  MomentInvariants invariants;
  const double rms_radius = std::sqrt(sums[0].real() / total_weight);
  invariants.rms_radius = static_cast<float>(rms_radius);
  // The power of rms_radius makes each moment scale-invariant. The factor equalizes the moments' variation between
  // images of one shape.
  const std::array<double, MomentInvariants::kMomentCount> divisors{
      5 * std::pow(rms_radius, 4), 2 * square(rms_radius), 3 * std::pow(rms_radius, 3), 1.5, 4, 1.5 * rms_radius,
      2 * square(rms_radius)};
  for (std::size_t k = 0; k < divisors.size(); ++k)
    invariants.moments[k] = static_cast<float>(std::abs(sums[k + 1]) / (total_weight * divisors[k]));
  return invariants;
}

}  // namespace foveate
