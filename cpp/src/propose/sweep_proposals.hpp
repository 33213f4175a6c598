#pragma once

#include <vector>

#include "candidates/hypothesis.hpp"
#include "propose/proposal_source.hpp"

namespace foveate {

/// Sweeps the scheduled lessons over the image, and returns the peaks that survive the coarse refinement, in an order
/// that does not depend on the thread count.
std::vector<Hypothesis> propose_by_sweep(const ProposalInputs& inputs);

}  // namespace foveate
