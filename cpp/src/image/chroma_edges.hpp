// Detects edges that are visible in color but not in luma.
#pragma once

#include <array>
#include <optional>

#include "image/pixel_conversion.hpp"

namespace foveate {

/// Red-green and yellow-blue opponent channels. A gain or an offset common to R, G and B does not change the direction
/// of the chroma vector that they form.
inline constexpr std::array<ChannelWeights, 2> kOpponentChannels{{{0.707F, -0.707F, 0}, {0.408F, 0.408F, -0.816F}}};

/// Summarizes the edges of an image that are much stronger in chroma than in luma.
struct ChromaEdges {
  ChannelWeights weights;  ///< the chroma axis along which these edges have the most contrast
  float edge_fraction;     ///< of all edge pixels
  /// Of the longest connected run of such edges that is not surrounded mostly by other color edges, in pixels.
  float contour_length;
};

/// Returns nullopt for a grayscale image, and if there are too few such edge pixels to form an object's contour.
std::optional<ChromaEdges> find_chroma_edges(const ImageView& image, const IntensityNormalization& normalization);

}  // namespace foveate
