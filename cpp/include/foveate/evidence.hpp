#pragma once

namespace foveate {

/// The measurements behind a score. Their names may change. Edge lengths are fractions of the lesson's total, and
/// distances are in template samples, which are about one pixel of the pyramid level on which the match was scored.
///
/// The occluder is the straight band that best accounts for the missing edges. What lies outside it is visible.
struct Evidence {
  // The lesson's edges that the image lacks.
  float missing = 0;                   ///< with no edge within two samples; strong edges count more
  float missing_weak = 0;              ///< weak edges, outside the occluder
  float missing_segments = 0;          ///< the fraction of the distinct straight segments that are missing or displaced
  float visible_missing_segments = 0;  ///< the same among the visible segments
  float out_of_frame = 0;              ///< outside the image or its mask
  float occluded = 0;                  ///< missing or displaced, in the occluder
  float occluded_by_foreground = 0;    ///< in the occluder, with the object's own intensity on both sides
  float occluded_by_other = 0;         ///< under a uniform intensity that is neither the object's nor the background's
  float occluded_by_background = 0;    ///< the rest of those missing in the occluder
  float two_sided_occluder = 0;        ///< 1 if the object is visible on both sides of the occluder, else 0
  float aperture_ambiguity = 0;        ///< 1 if the matched edges are all parallel although the lesson's are not

  // The matched edges.
  float mean_squared_offset = 0;  ///< of their position
  float edge_bias = 0;            ///< the offset toward one side that they share, as in a thicker or thinner object
  float strength_deviation = 0;   ///< of their strengths from the lesson's proportions, from 0 to 1

  // The image's edges that the lesson lacks.
  float clutter = 0;                  ///< Match::clutter
  float extra_on_foreground = 0;      ///< visible, on the object's surface
  float extra_nearby = 0;             ///< visible, in its holes or beside it
  float extra_foreground_inside = 0;  ///< those nearby that bound the object's own intensity, within its convex hull
  float extra_in_occluder = 0;        ///< on the occluded surface
  float occluder_edge = 0;            ///< along the boundary of the occluder

  // The pixels, from 0 for an exact copy to about 1.
  float local_mismatch = 0;           ///< the highest density of missing and extra edges in the visible interior
  float median_residual = 0;          ///< of the gradients, relative to a typical edge
  float visible_dissimilarity = 0;    ///< the mean local dissimilarity of the gradients in the visible interior
  float gradient_dissimilarity = 0;   ///< 1 minus the correlation of the gradients
  float intensity_dissimilarity = 0;  ///< 1 minus the correlation of the intensities
  float color_distance = 0;           ///< of the visible surface; 0 unless both lesson and image have color

  // How hard the match is to get by chance.
  float segment_count = 0;   ///< of distinct straight segments that matched
  float matched_length = 0;  ///< of the matched edges, in samples
  float size = 0;            ///< the square root of the area, in pixels of the image or of the lesson if fewer
  float log_scale = 0;       ///< |ln(scale)|
  float texture = 0;         ///< the variation of the lesson's intensity along its edges, relative to a typical edge
  float weak_edge_fraction = 0;  ///< of the lesson's edges

  /// The fraction of the mismatched area that lies on other found objects. Only the selection sets it.
  float mismatch_on_neighbors = 0;

  /// Calls `visit(name, value)` for every field.
  template <class Visit>
  void for_each_field(Visit&& visit) const {
    visit("missing", missing);
    visit("missing_weak", missing_weak);
    visit("missing_segments", missing_segments);
    visit("visible_missing_segments", visible_missing_segments);
    visit("out_of_frame", out_of_frame);
    visit("occluded", occluded);
    visit("occluded_by_foreground", occluded_by_foreground);
    visit("occluded_by_other", occluded_by_other);
    visit("occluded_by_background", occluded_by_background);
    visit("two_sided_occluder", two_sided_occluder);
    visit("aperture_ambiguity", aperture_ambiguity);
    visit("mean_squared_offset", mean_squared_offset);
    visit("edge_bias", edge_bias);
    visit("strength_deviation", strength_deviation);
    visit("clutter", clutter);
    visit("extra_on_foreground", extra_on_foreground);
    visit("extra_nearby", extra_nearby);
    visit("extra_foreground_inside", extra_foreground_inside);
    visit("extra_in_occluder", extra_in_occluder);
    visit("occluder_edge", occluder_edge);
    visit("local_mismatch", local_mismatch);
    visit("median_residual", median_residual);
    visit("visible_dissimilarity", visible_dissimilarity);
    visit("gradient_dissimilarity", gradient_dissimilarity);
    visit("intensity_dissimilarity", intensity_dissimilarity);
    visit("color_distance", color_distance);
    visit("segment_count", segment_count);
    visit("matched_length", matched_length);
    visit("size", size);
    visit("log_scale", log_scale);
    visit("texture", texture);
    visit("weak_edge_fraction", weak_edge_fraction);
    visit("mismatch_on_neighbors", mismatch_on_neighbors);
  }
};

}  // namespace foveate
