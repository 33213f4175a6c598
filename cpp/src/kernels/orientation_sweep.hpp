// Dense matching of sparse templates against quantized maps of the gradient orientation.
#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "kernels/array_view.hpp"

namespace foveate::kernels {

/// Unsigned orientations, 22.5 degrees apart. Orientation k is the direction (cos, sin)(k * pi / 8) and its opposite.
inline constexpr int kOrientationCount = 8;
/// The response of a pixel without a gradient. A parallel gradient has twice this and a perpendicular one has 0.
inline constexpr int kNeutralResponse = 4;
/// The number of points in a template. The sum of their responses saturates a byte only if all are at the maximum.
inline constexpr int kSweepPointCount = 32;
inline constexpr int kNeutralSweepScore = kSweepPointCount * kNeutralResponse;
inline constexpr int kSweepTileWidth = 32;
inline constexpr int kSweepTileHeight = 4;

/// Responses are stored with one row for each image row and orientation: row `y * kOrientationCount + k`.
using ResponseMaps = ArrayView2D<std::uint8_t>;
/// The byte offset of each template point's response from the template's position in orientation 0.
using SweepOffsets = std::array<std::int32_t, kSweepPointCount>;

/// Writes the responses of each pixel of `image`. A gradient of magnitude `epsilon` has half of the full response.
/// Reads one pixel around `image`; reads and writes each row up to the next multiple of kSweepTileWidth.
void compute_response_maps(const ConstImageSpan& image, float epsilon, const ResponseMaps& maps);

/// For each position in each of `tiles` (top-left corners), writes the highest sum of responses among the `templates`
/// to `scores`, and the index of that template to `template_indices`. `template_count` is at most 256.
void sweep_tiles(const ResponseMaps& maps, const std::vector<Pixel>& tiles, const SweepOffsets* templates,
                 int template_count, const ArrayView2D<std::uint8_t>& scores,
                 const ArrayView2D<std::uint8_t>& template_indices);

/// Appends the 3 x 3 maxima of `scores` in `tile` that exceed `threshold`. Reads one pixel around the tile.
void find_sweep_peaks(const ArrayView2D<const std::uint8_t>& scores, Pixel tile, int threshold,
                      std::vector<Pixel>& peaks);

inline constexpr int kStructureCellSize = 4;

/// Appends the column of each cell in row `cell_row` of `image` in which a gradient exceeds `min_gradient`.
void find_structured_cells(const ConstImageSpan& image, int cell_row, float min_gradient, std::vector<int>& columns);

}  // namespace foveate::kernels
