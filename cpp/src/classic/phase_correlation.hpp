// Rotation and scale from the difference D between two phase spectra: Wechsler and Zimmerman, section 3.
#pragma once

#include "classic/fourier_transform.hpp"
#include "foveate/log_polar.hpp"

namespace foveate {

/// Returns the transform from the reference to the query. Both arguments are spectra of log-polar Laplacians, and
/// `reference_phases` holds phasors only. Each frequency is weighted by its magnitude in `query`, since the phase of a
/// weak coefficient is noise.
TurnAndZoom estimate_rotation_and_scale(const HalfSpectrum& query, const HalfSpectrum& reference_phases,
                                        const LogPolarOptions& map, Vote vote);

}  // namespace foveate
