#pragma once

#include <vector>

#include "features/log_polar_descriptor.hpp"
#include "image/float_image.hpp"
#include "retrieval/inverted_file_index.hpp"
#include "util/math.hpp"

namespace foveate {

/// The uncentered moments of the rotation-invariant features of a list of descriptors, accumulated in batches.
struct FeatureMoments {
  /// Adds the next batch of `descriptors`, which must be the same list in every call. Returns false if none was left.
  bool add_next_batch(const std::vector<const QuantizedDescriptor*>& descriptors);

  std::size_t descriptor_count = 0;
  InvariantFeatures sum{};
  FloatImage scatter{kernels::kInvariantFeatureCount, kernels::kInvariantFeatureCount, 0};  ///< S S^T
};

/// Regularized PCA whitening of the descriptors' rotation-invariant features: their ridge pseudoinverse in factored
/// form.
///
/// Wechsler and Zimmerman's classification vector for the features s is S+ s, where the columns of S are the training
/// features. With S = U diag(d) V^T and a ridge r, its element for the column t is the dot product of W t and W s,
/// where W = diag(1 / sqrt(d^2 + r)) U^T. An embedding is W s restricted to the leading principal components and scaled
/// to kEmbeddingNorm, because an unregularized pseudoinverse amplifies noise as the column count grows.
class PcaWhitening {
 public:
  PcaWhitening() = default;  // for deserialization
  explicit PcaWhitening(const FeatureMoments& training_moments);

  QuantizedEmbedding compute_embedding(const LogPolarDescriptor& descriptor) const;

 private:
  friend struct FieldList<PcaWhitening>;
  /// The projection kernel takes the feature vector in chunks of the size of an embedding.
  static constexpr int kChunkCount = ceil_div(kernels::kInvariantFeatureCount, kernels::kEmbeddingSize);

  InvariantFeatures mean_{};
  std::array<kernels::EmbeddingBlock, std::size_t{kChunkCount} * kernels::kEmbeddingSize / kLaneCount> weights_;
};

}  // namespace foveate
