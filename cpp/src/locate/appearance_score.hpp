#pragma once

#include "locate/search_images.hpp"

namespace foveate::locate {

/// The fields of a Match that depend on the pixels.
struct AppearanceScore {
  double score = 0;
  /// For a textured template, whose background or animation may have changed: a score from `coverage`. Otherwise 0.
  double partial_score = 0;
  double correlation = 0;
  double coverage = 0;  ///< the fraction of the template's contrast that is in matching windows; the center counts most
  double clutter = 0;   ///< the fraction of the image's contrast that is in the other windows
  double residual = 0;  ///< the RMS displacement of the windows, weighted by contrast, in image pixels
};

/// Compares the template with the image at `pose`, in small overlapping windows that may each be displaced by about a
/// pixel, as text and layouts are at another display scale. The largest of the differences in shape, in the worst
/// window, in contrast, in brightness and in color sets the score, which is kDefaultMinScore at the limit of each.
AppearanceScore score_appearance(const SearchImages& images, const Similarity& pose);

}  // namespace foveate::locate
