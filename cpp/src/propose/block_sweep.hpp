// The sweep of one block of one level. A block's response maps stay in the cache while every lesson is swept over them.
#pragma once

#include <cstdint>
#include <vector>

#include "image/pyramid.hpp"
#include "kernels/orientation_sweep.hpp"
#include "propose/sweep_plan.hpp"
#include "util/aligned_buffer.hpp"

namespace foveate {

inline constexpr int kSweepBlockWidth = 8 * kernels::kSweepTileWidth;
inline constexpr int kSweepBlockHeight = 24 * kernels::kSweepTileHeight;

/// Returns the pixels of `level`.
Box get_sweep_level_box(const Pyramid& pyramid, SweepLevel level);

/// Returns the bytes between the rows of the response maps of a block with `margin` pixels on every side.
int get_response_stride(int margin);

/// The offsets of a plan's points at each rotation of each sector.
using SweepTemplates = std::vector<std::vector<kernels::SweepOffsets>>;

struct SweepPeak {
  Point position;  ///< in image pixels
  int score = 0;   ///< the sum of the responses
  int sector_index = 0;
  int rotation_index = 0;  ///< within the sector
};

class BlockSweep {
 public:
  /// Computes the response maps of `block` and `margin` pixels around it; both are in pixels of `level`. A gradient of
  /// magnitude `epsilon` has half of the full response.
  BlockSweep(const Pyramid& pyramid, SweepLevel level, const Box& block, int margin, float epsilon);

  /// Returns peaks in `tiles`, which are relative to the block, in descending order of score: at least the best
  /// `peak_count` of those above `min_score`, and all with a mean response above one half.
  std::vector<SweepPeak> find_peaks(const SweepTemplates& templates, const std::vector<Pixel>& tiles, int min_score,
                                    int peak_count);

 private:
  void compute_maps(const Pyramid& pyramid, int margin, float epsilon);

  SweepLevel level_;
  Box block_;
  AlignedBuffer storage_;
  kernels::ResponseMaps maps_;  // these three views have their origin at the block's top left pixel
  ArrayView2D<std::uint8_t> scores_;
  ArrayView2D<std::uint8_t> rotation_indices_;
};

}  // namespace foveate
