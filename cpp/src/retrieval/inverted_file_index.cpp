#include "retrieval/inverted_file_index.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include "kernels/ring_spectrum.hpp"

namespace foveate {
namespace {

constexpr float kMinClusteredEmbeddingCount = 1500;  // below this count, an exhaustive scan is faster
// The list count is this factor times sqrt(expected_count), which balances scanning centroids against scanning lists.
constexpr float kListCountFactor = 1.5F;
constexpr int kProbedListCount = 6;          // more lists barely improve recall
constexpr int kMaxScannedBlockCount = 1024;  // reached only if thousands of embeddings are equal

}  // namespace

void InvertedFileIndex::InvertedList::add_embedding(const QuantizedEmbedding& embedding, int id) {
  if (embedding_count % kLaneCount == 0) blocks.emplace_back();
  blocks.back().set_lane(embedding_count++ % kLaneCount, embedding, id);
}

InvertedFileIndex::InvertedFileIndex(const std::vector<QuantizedEmbedding>& training_sample, int expected_count,
                                     int iteration_count) {
  if (static_cast<float>(expected_count) < kMinClusteredEmbeddingCount || training_sample.empty()) return;
  const std::size_t list_count =
      std::min(static_cast<std::size_t>(kListCountFactor * std::sqrt(expected_count)), training_sample.size());
  lists_.resize(list_count);
  for (std::size_t i = 0; i < list_count; ++i)
    centroids_.add_embedding(training_sample[i * training_sample.size() / list_count], centroids_.embedding_count);
  for (int iteration = 0; iteration < iteration_count; ++iteration) refine_centroids(training_sample);
}

void InvertedFileIndex::refine_centroids(const std::vector<QuantizedEmbedding>& training_sample) {
  if (centroids_.embedding_count == 0) return;
  std::vector<std::array<float, kernels::kEmbeddingSize>> sums(lists_.size());
  for (const QuantizedEmbedding& embedding : training_sample) {
    auto& sum = sums[find_nearest_centroid(embedding)];
    for (int i = 0; i < kernels::kEmbeddingSize; ++i) sum[i] += static_cast<float>(embedding[i]);
  }
  InvertedList centroids;
  for (auto& sum : sums) {
    QuantizedEmbedding centroid;
    kernels::normalize_vector(sum.data(), kernels::kEmbeddingSize, 1);
    kernels::quantize_values(sum.data(), kernels::kEmbeddingSize, kEmbeddingNorm, centroid.data());
    centroids.add_embedding(centroid, centroids.embedding_count);
  }
  centroids_ = std::move(centroids);
}

void InvertedFileIndex::add_embedding(const QuantizedEmbedding& embedding, int id) {
  lists_[find_nearest_centroid(embedding)].add_embedding(embedding, id);
}

Neighbors InvertedFileIndex::find_nearest(const QuantizedEmbedding& query) const {
  std::array<const InvertedList*, std::tuple_size_v<Neighbors>> probed_lists{lists_.data()};
  int list_count = 1;
  if (centroids_.embedding_count > 0) {
    const InvertedList* centroids = &centroids_;
    const Neighbors nearest_centroids = scan_lists(&centroids, 1, query);
    list_count = std::min(kProbedListCount, centroids_.embedding_count);
    for (int i = 0; i < list_count; ++i) probed_lists[i] = &lists_[std::max(nearest_centroids[i].id, 0)];
  }
  return scan_lists(probed_lists.data(), list_count, query);
}

bool InvertedFileIndex::is_valid(int id_count) const {
  const auto is_list_valid = [](const InvertedList& list, int id_limit) {
    bool is_consistent =
        list.embedding_count >= 0 &&
        list.blocks.size() == (static_cast<std::size_t>(list.embedding_count) + kLaneCount - 1) / kLaneCount;
    for (int i = 0; is_consistent && i < static_cast<int>(list.blocks.size()) * kLaneCount; ++i) {
      const int id = list.blocks[i / kLaneCount].ids[i % kLaneCount];
      is_consistent = i < list.embedding_count ? id >= 0 && id < id_limit : id == -1;
    }
    return is_consistent;
  };
  return lists_.size() == static_cast<std::size_t>(std::max(centroids_.embedding_count, 1)) &&
         is_list_valid(centroids_, centroids_.embedding_count) &&
         std::all_of(lists_.begin(), lists_.end(),
                     [&](const InvertedList& list) { return is_list_valid(list, id_count); });
}

Neighbors InvertedFileIndex::scan_lists(const InvertedList* const* lists, int list_count,
                                        const QuantizedEmbedding& query) {
  static_assert(kMaxScannedBlockCount <= kernels::kMaxBlockCount);
  std::array<const kernels::EmbeddingBlock*, kMaxScannedBlockCount> blocks;
  int block_count = 0;
  for (int i = 0; i < list_count; ++i) {
    const int list_block_count =
        std::min(static_cast<int>(lists[i]->blocks.size()), kMaxScannedBlockCount / list_count);
    for (int block_index = 0; block_index < list_block_count; ++block_index)
      blocks[block_count++] = &lists[i]->blocks[block_index];
  }
  Neighbors neighbors;
  kernels::find_nearest_embeddings(query, blocks.data(), block_count, neighbors);
  kernels::sort_neighbors(neighbors);
  return neighbors;
}

int InvertedFileIndex::find_nearest_centroid(const QuantizedEmbedding& embedding) const {
  if (centroids_.embedding_count == 0) return 0;
  const InvertedList* centroids = &centroids_;
  return std::max(scan_lists(&centroids, 1, embedding)[0].id, 0);
}

}  // namespace foveate
