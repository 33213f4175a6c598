#include "classic/memory_vectors.hpp"

#include <cmath>

namespace foveate {

std::vector<double> encode_stimulus(const LogPolarFeatures& features) {
  const HalfSpectrum& spectrum = features.image_spectrum;
  std::vector<double> stimulus(spectrum.values.size());
  const float scale = 1 / static_cast<float>(spectrum.width * spectrum.height);
  for (int row = 0, index = 0; row < spectrum.height; ++row) {
    for (int column = 0; column < spectrum.get_column_count(); ++column, ++index) {
      // The square root of the multiplicity makes dot products of stimuli equal to those of the full transforms.
      stimulus[index] =
          std::sqrt(spectrum.get_multiplicity(column)) * scale * compute_magnitude(spectrum.values[index]);
    }
  }
  return stimulus;
}

std::vector<double> encode_response(const LogPolarFeatures& features, int reconstruction_phase) {
  std::vector<double> response;
  const auto append_phases = [&](const HalfSpectrum& spectrum) {
    for (const Complex phase : extract_phases(spectrum).values)
      response.insert(response.end(), {phase.real(), phase.imag()});
  };
  append_phases(features.laplacian_spectrum);
  if (reconstruction_phase == 1) append_phases(features.image_spectrum);
  return response;
}

Repeats compute_vector_multiplicities(const LogPolarFeatures& features, int reconstruction_phase) {
  const HalfSpectrum& layout = features.image_spectrum;
  Repeats repeats;
  for (int i = 0; i < layout.get_column_count() * layout.height; ++i) {
    repeats.stimulus.push_back(static_cast<int>(layout.get_multiplicity(i % layout.get_column_count())));
  }
  for (int phase = reconstruction_phase; phase <= 2; ++phase) {
    for (const int multiplicity : repeats.stimulus) repeats.response.insert(repeats.response.end(), 2, multiplicity);
  }
  return repeats;
}

RecalledPhases decode_response(const std::vector<double>& response, const LogPolarOptions& map) {
  RecalledPhases phases{{map.angles, map.rings}, {map.angles, map.rings}};
  const auto read_phases = [](const double* pair, HalfSpectrum& spectrum) {
    for (Complex& value : spectrum.values) {
      value = {static_cast<float>(pair[0]), static_cast<float>(pair[1])};
      pair += 2;
    }
  };
  read_phases(response.data(), phases.laplacian);
  read_phases(response.data() + response.size() - 2 * phases.reconstruction.values.size(), phases.reconstruction);
  return phases;
}

}  // namespace foveate
