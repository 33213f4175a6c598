// Difference-of-Gaussians (DoG) keypoints: the positions and scales at which descriptors are computed.
#pragma once

#include <cstdint>
#include <functional>
#include <vector>

#include "features/log_polar_descriptor.hpp"
#include "image/pyramid.hpp"
#include "util/thread_pool.hpp"

namespace foveate {

enum class KeypointKind : std::uint8_t {
  BrightBlob,      ///< a DoG maximum over position and scale, such as a hole, a line end or a corner
  DarkBlob,        ///< a DoG minimum
  EdgeEnergyBlob,  ///< a blob of rectified DoG response: edges of either polarity in a uniform neighborhood
};
inline constexpr int kKeypointKindCount = 3;

struct Keypoint {
  float x, y;      ///< in image pixels
  float scale;     ///< in image pixels
  float contrast;  ///< approximately the intensity step of the edges that produce the response
  KeypointKind kind;
  int level;  ///< the pyramid level on which the descriptor is computed
};

/// Returns the range of Keypoint::scale that pyramid level `level` covers.
Range get_keypoint_scale_range(int level);

/// Returns true for a keypoint that is to be discarded. Called concurrently from the pool's threads.
using KeypointFilter = std::function<bool(const Keypoint&)>;

/// Returns the BrightBlob and DarkBlob keypoints of `level`, grouped in regions of about one megapixel of that level
/// and sorted by descending contrast within each region.
std::vector<Keypoint> detect_dog_keypoints(const Pyramid& pyramid, int level, ThreadPool& thread_pool,
                                           const KeypointFilter& is_suppressed = {});

/// Returns the EdgeEnergyBlob keypoints of `level`, in the order of detect_dog_keypoints.
std::vector<Keypoint> detect_edge_energy_keypoints(const Pyramid& pyramid, int level, ThreadPool& thread_pool,
                                                   const KeypointFilter& is_suppressed = {});

/// Runs detect_dog_keypoints only in the small tiles of `level` that contain one of `seeds`. Returns no keypoints if
/// those tiles exceed `max_tile_fraction` of all tiles.
std::vector<Keypoint> detect_dog_keypoints_near(const std::vector<Keypoint>& seeds, double max_tile_fraction,
                                                const Pyramid& pyramid, int level, ThreadPool& thread_pool,
                                                const KeypointFilter& is_suppressed);

/// Returns the descriptor of `keypoint`, sampled on `keypoint.level`.
LogPolarDescriptor compute_descriptor(const Pyramid& pyramid, const Keypoint& keypoint, DescriptorPolarity polarity,
                                      bool mirrored);

}  // namespace foveate
