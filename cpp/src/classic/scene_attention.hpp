// The attention loop for scenes: figure-ground segmentation, and a gaze that visits each object once.
#pragma once

#include <vector>

#include "classic/attention_loop.hpp"

namespace foveate {

/// Implements attend_objects.
std::vector<AttentionResult> run_scene_attention(const GrayscaleInput& input);

}  // namespace foveate
