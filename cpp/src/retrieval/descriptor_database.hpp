#pragma once

#include <array>
#include <memory>
#include <optional>
#include <vector>

#include "features/keypoint_detector.hpp"
#include "features/log_polar_descriptor.hpp"
#include "retrieval/inverted_file_index.hpp"
#include "retrieval/pca_whitening.hpp"

namespace foveate {

/// A descriptor extracted from a lesson, with its keypoint.
struct TrainingDescriptor {
  QuantizedDescriptor descriptor;
  float x, y, scale;              ///< in object coordinates
  KeypointKind kind;              ///< selects the index partition
  std::array<char, 3> padding{};  // explicit and zeroed, because model files store the struct's raw bytes
};

using TrainingDescriptors = std::vector<TrainingDescriptor>;

struct DescriptorMatch {
  const TrainingDescriptor* training_descriptor;
  int lesson_index;
  float scale;              ///< a copy of `training_descriptor->scale`, which saves a cache miss
  float cosine_similarity;  ///< of the two embeddings, from -1 to 1
};

/// Approximate nearest-neighbor search over the training descriptors of all lessons, with one index per KeypointKind.
class DescriptorDatabase {
 public:
  static constexpr int kMaxMatchCount = std::tuple_size_v<Neighbors>;

  /// Fills `matches` with the training descriptors of `kind` that are most similar to `query`, by descending
  /// cosine_similarity, and returns their count.
  int find_nearest(const LogPolarDescriptor& query, KeypointKind kind,
                   std::array<DescriptorMatch, kMaxMatchCount>& matches) const;

 private:
  friend struct FieldList<DescriptorDatabase>;
  friend class DescriptorDatabaseBuilder;
  DescriptorDatabase() = default;

  void append_entries(std::size_t first_lesson_index);

  std::vector<const TrainingDescriptors*> lessons_;
  std::shared_ptr<const PcaWhitening> whitening_;
  std::array<InvertedFileIndex, kKeypointKindCount> indexes_;
  std::vector<DescriptorMatch> entries_;  // indexed by the ids in indexes_
};

/// Builds a DescriptorDatabase in short steps, so that the build can be canceled and resumed.
class DescriptorDatabaseBuilder {
 public:
  /// The vectors in `lessons` must outlive the database. If `previous` (which may be null) indexes a prefix of
  /// `lessons`, only the remaining lessons are indexed; the result does not depend on `previous`.
  DescriptorDatabaseBuilder(std::vector<const TrainingDescriptors*> lessons, const DescriptorDatabase* previous);

  /// Calls check_cancellation() after each step. If that throws, the next call continues with the next step, so that
  /// searches whose timeout is shorter than the build complete it together. Call it no more after it has returned.
  DescriptorDatabase build_database();

 private:
  /// Returns the descriptors on which the whitening and the centroids are trained, of all kinds or of one.
  std::vector<const QuantizedDescriptor*> collect_training_descriptors(std::optional<KeypointKind> kind) const;
  void train_index(KeypointKind kind);

  DescriptorDatabase database_;
  FeatureMoments feature_moments_;
  int trained_index_count_ = 0;
  std::vector<QuantizedEmbedding> training_sample_;  // of the index that is being trained
  int k_means_iteration_count_ = 0;                  // of that index
  std::size_t indexed_entry_count_ = 0;
};

}  // namespace foveate
