// Maximum inner product search and matrix-vector products on 8-bit vectors.
#pragma once

#include <array>
#include <cstdint>

#include "kernels/array_view.hpp"

namespace foveate::kernels {

inline constexpr int kEmbeddingSize = 64;
using QuantizedEmbedding = std::array<std::int8_t, kEmbeddingSize>;

/// Up to kLaneCount embeddings, interleaved in groups of 4 bytes and biased by 128 for the dot-product instructions.
struct alignas(64) EmbeddingBlock {
  std::array<std::uint8_t, std::size_t{kLaneCount} * kEmbeddingSize> bytes;
  std::array<std::int32_t, kLaneCount> ids;  ///< -1 for an unused lane

  EmbeddingBlock() {
    bytes.fill(128);
    ids.fill(-1);
  }

  void set_lane(int lane, const QuantizedEmbedding& embedding, int id) {
    for (int i = 0; i < kEmbeddingSize; ++i)
      bytes[(i / 4 * kLaneCount + lane) * 4 + i % 4] = static_cast<std::uint8_t>(embedding[i] + 128);
    ids[lane] = id;
  }
};

struct Neighbor {
  std::int32_t id;  ///< -1 for an empty entry
  std::int32_t dot_product;
};
using Neighbors = std::array<Neighbor, std::size_t{2} * kLaneCount>;

inline constexpr int kMaxBlockCount = 1 << 13;

/// Finds, for each lane, the two embeddings with the largest dot product with `query`. This approximates the overall
/// top 2 * kLaneCount, unsorted, at no cost beyond the dot products. `block_count` is at most kMaxBlockCount, and the
/// L2 norm of each vector is at most 350.
void find_nearest_embeddings(const QuantizedEmbedding& query, const EmbeddingBlock* const* blocks, int block_count,
                             Neighbors& output);

/// Sorts by descending dot_product, with empty entries last.
void sort_neighbors(Neighbors& neighbors);

/// Multiplies a matrix of kEmbeddingSize rows by `vector`, which consists of `chunk_count` chunks. `matrix` holds
/// `chunk_count` consecutive blocks for each group of kLaneCount rows.
void project_vector(const QuantizedEmbedding* vector, int chunk_count, const EmbeddingBlock* matrix,
                    std::array<float, kEmbeddingSize>& output);

}  // namespace foveate::kernels
