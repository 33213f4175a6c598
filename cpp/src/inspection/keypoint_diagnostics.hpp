#pragma once

#include <vector>

#include "candidates/search_context.hpp"
#include "foveate/explanation.hpp"
#include "geometry/camera_transform.hpp"
#include "propose/parameters.hpp"

namespace foveate {

/// Returns the descriptor and the nearest lessons of the strongest keypoints on each level that the lessons need.
/// `to_source_image` maps the pixels of `context.pyramid` to those of the caller's image.
std::vector<ExplainedFixation> explain_keypoints(const SearchContext& context, const ProposalParameters& parameters,
                                                 const CameraTransform& to_source_image);

}  // namespace foveate
