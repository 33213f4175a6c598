#pragma once

#include <vector>

#include "kernels/int8_search.hpp"
#include "util/field_list.hpp"

namespace foveate {

using kernels::Neighbors;
using kernels::QuantizedEmbedding;

/// The L2 norm to which embeddings are scaled, so that their components span the int8 range.
inline constexpr float kEmbeddingNorm = 280;

/// Approximate maximum-inner-product search. A large index is partitioned by k-means and a query scans only the lists
/// of the nearest centroids, so its cost grows with the square root of the embedding count.
class InvertedFileIndex {
 public:
  static constexpr int kKMeansIterationCount = 4;

  InvertedFileIndex() = default;
  /// Creates an empty index with centroids for about `expected_count` embeddings that are distributed like
  /// `training_sample`, and calls refine_centroids `iteration_count` times.
  InvertedFileIndex(const std::vector<QuantizedEmbedding>& training_sample, int expected_count,
                    int iteration_count = kKMeansIterationCount);

  /// Runs one iteration of spherical k-means. The index must be empty.
  void refine_centroids(const std::vector<QuantizedEmbedding>& training_sample);
  void add_embedding(const QuantizedEmbedding& embedding, int id);
  /// Returns the neighbors of `query` by descending dot product. Unused slots come last and have id -1.
  Neighbors find_nearest(const QuantizedEmbedding& query) const;
  /// Returns whether a deserialized index is safe to query: its sizes are consistent and each id is below `id_count`.
  bool is_valid(int id_count) const;

  struct InvertedList {
    std::vector<kernels::EmbeddingBlock> blocks;
    int embedding_count = 0;

    void add_embedding(const QuantizedEmbedding& embedding, int id);
  };

 private:
  friend struct FieldList<InvertedFileIndex>;

  static Neighbors scan_lists(const InvertedList* const* lists, int list_count, const QuantizedEmbedding& query);
  int find_nearest_centroid(const QuantizedEmbedding& embedding) const;

  InvertedList centroids_;  // empty if one list contains all embeddings
  std::vector<InvertedList> lists_{1};
};

}  // namespace foveate
