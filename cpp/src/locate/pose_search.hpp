// Finds the poses at which the template correlates with the image: a sweep on a coarse level, then alignment.
#pragma once

#include <functional>
#include <vector>

#include "locate/template_layers.hpp"
#include "util/thread_pool.hpp"

namespace foveate::locate {

/// Returns whether an instance centered at this position needs no search.
using PositionFilter = std::function<bool(Point)>;

/// Calls `visitor` with the pose of each exact copy of the template's intensities, in row-major order.
void visit_exact_copies(const SearchImages& images, const TemplateLayer& unblurred_layer,
                        const PositionFilter& is_skipped, const std::function<void(const Similarity&)>& visitor);

/// Returns aligned poses within `limits`, by descending correlation. One instance may have several.
std::vector<Similarity> search_poses(const SearchImages& images, const std::vector<TemplateLayer>& layers,
                                     const ResolvedLimits& limits, const PositionFilter& is_skipped, ThreadPool& pool);

}  // namespace foveate::locate
