#pragma once

#include "retrieval/descriptor_database.hpp"
#include "shape/shape_model.hpp"
#include "shape/symmetry.hpp"

namespace foveate {

/// Renders `patch` at several scales and rotations, runs the search's keypoint detector on each rendering, and returns
/// the descriptors of the strongest keypoints without duplicates.
TrainingDescriptors extract_training_descriptors(const ObjectPatch& patch, const ShapeModel& shape,
                                                 const Symmetry& symmetry, DescriptorPolarity polarity);

/// Returns the partition of the DescriptorDatabase for a keypoint of `kind`. Inverted swaps BrightBlob and DarkBlob.
/// Invariant descriptors cannot distinguish the two, so both use the BrightBlob partition.
inline KeypointKind get_index_partition(KeypointKind kind, DescriptorPolarity polarity) {
  if (kind == KeypointKind::EdgeEnergyBlob || polarity == DescriptorPolarity::Normal) return kind;
  return polarity == DescriptorPolarity::Invariant || kind == KeypointKind::DarkBlob ? KeypointKind::BrightBlob
                                                                                     : KeypointKind::DarkBlob;
}

}  // namespace foveate
