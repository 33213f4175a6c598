// Converts between LogPolarFeatures and the stimulus and response vectors of Wechsler and Zimmerman's memory.
// `reconstruction_phase` is ClassicOptions::picture_phase.
#pragma once

#include <vector>

#include "classic/log_polar_features.hpp"
#include "foveate/memory.hpp"

namespace foveate {

/// Returns the paper's magnitude 1, normalized to unit length.
std::vector<double> encode_stimulus(const LogPolarFeatures& features);

/// Returns phase 2, followed by phase 1 if `reconstruction_phase` is 1, as (cos, sin) pairs.
std::vector<double> encode_response(const LogPolarFeatures& features, int reconstruction_phase);

/// Returns the multiplicities of the elements of both vectors. They omit the redundant half of each transform, which
/// the paper's memory matrix includes.
Repeats compute_vector_multiplicities(const LogPolarFeatures& features, int reconstruction_phase);

struct RecalledPhases {
  HalfSpectrum laplacian;       ///< phase 2
  HalfSpectrum reconstruction;  ///< phase 1 if the response contains it, and otherwise phase 2
};

/// The inverse of encode_response.
RecalledPhases decode_response(const std::vector<double>& response, const LogPolarOptions& map);

}  // namespace foveate
