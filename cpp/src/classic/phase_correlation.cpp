#include "classic/phase_correlation.hpp"

#include <algorithm>
#include <cmath>
#include <vector>

#include "util/math.hpp"

namespace foveate {
namespace {

/// Returns the fractional index of the peak at `peak_bin` of a circular histogram, in [-bin_count / 2, bin_count / 2].
template <class VoteGetter>
double interpolate_circular_peak(int peak_bin, int bin_count, const VoteGetter& get_votes) {
  const double offset = interpolate_parabolic_peak(get_votes((peak_bin + bin_count - 1) % bin_count),
                                                   get_votes(peak_bin), get_votes((peak_bin + 1) % bin_count));
  return std::remainder(peak_bin + offset, bin_count);
}

/// Vote::Plane. For each translation, the inverse transform sums the frequencies that agree with its phase plane.
Point estimate_translation_by_correlation(const HalfSpectrum& cross_spectrum) {
  const FloatImage correlation = invert_fourier_transform(cross_spectrum);
  int peak_x = 0;
  int peak_y = 0;
  for (int y = 0; y < correlation.height; ++y) {
    const float* row_max = std::max_element(correlation.get_row(y), correlation.get_row(y) + correlation.width);
    if (*row_max <= correlation.at(peak_x, peak_y)) continue;
    peak_x = static_cast<int>(row_max - correlation.get_row(y));
    peak_y = y;
  }
  return {interpolate_circular_peak(peak_x, correlation.width, [&](int x) { return correlation.at(x, peak_y); }),
          interpolate_circular_peak(peak_y, correlation.height, [&](int y) { return correlation.at(peak_x, y); })};
}

/// Vote::Neighbours, along the axis with the unit vector (dx, dy). Each first-order phase difference votes, with a
/// triangular kernel, for the translation that its slope implies.
double estimate_translation_by_slopes(const HalfSpectrum& cross_spectrum, int dx, int dy) {
  constexpr int kKernelRadius = 4;  // in bins; of 64 bins, a slope error of 0.2 radians halves a vote
  const int bin_count = dx != 0 ? cross_spectrum.width : cross_spectrum.height;
  std::vector<float> votes(bin_count);
  for (int y = 0; y < cross_spectrum.height; ++y) {
    for (int x = 0; x + dx < cross_spectrum.get_column_count(); ++x) {
      const Complex phase_step =
          cross_spectrum.at(x, y) * std::conj(cross_spectrum.at(x + dx, (y + dy) % cross_spectrum.height));
      const double translation = std::arg(phase_step) / (2 * kPi) * bin_count;
      // The fourth root keeps the few lowest frequencies, which the map's radial boundaries distort, from dominating.
      const float weight = std::sqrt(std::sqrt(compute_magnitude(phase_step)));
      const int lower_bin = static_cast<int>(std::floor(translation));
      for (int bin = lower_bin + 1 - kKernelRadius; bin <= lower_bin + kKernelRadius; ++bin) {
        votes[(bin + kKernelRadius * bin_count) % bin_count] +=
            weight * static_cast<float>(kKernelRadius - std::abs(bin - translation));
      }
    }
  }
  const auto peak_bin = static_cast<int>(std::max_element(votes.begin(), votes.end()) - votes.begin());
  return interpolate_circular_peak(peak_bin, bin_count, [&](int bin) { return votes[bin]; });
}

}  // namespace

TurnAndZoom estimate_rotation_and_scale(const HalfSpectrum& query, const HalfSpectrum& reference_phases,
                                        const LogPolarOptions& map, Vote vote) {
  HalfSpectrum cross_spectrum = query;
  for (std::size_t i = 0; i < cross_spectrum.values.size(); ++i)
    cross_spectrum.values[i] *= std::conj(reference_phases.values[i]);
  const Point translation = vote == Vote::Plane ? estimate_translation_by_correlation(cross_spectrum)
                                                : Point{estimate_translation_by_slopes(cross_spectrum, 1, 0),
                                                        estimate_translation_by_slopes(cross_spectrum, 0, 1)};
  const double angle = translation.x * 360 / map.angles;
  return {angle <= -180 ? 180 : angle, std::pow(map.growth, translation.y)};
}

}  // namespace foveate
