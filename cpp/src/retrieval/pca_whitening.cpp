#include "retrieval/pca_whitening.hpp"

#include <Eigen/QR>
#include <algorithm>
#include <cmath>
#include <random>

#include "geometry/svd.hpp"
#include "kernels/matrix_multiply.hpp"

namespace foveate {
namespace {

using kernels::kEmbeddingSize;
using kernels::kInvariantFeatureCount;

constexpr float kWhiteningRidge = 4.0F;          // in multiples of the mean eigenvalue of the retained components
constexpr float kFeatureQuantizationGain = 700;  // few features differ from their mean by more than 127 / 700
constexpr int kPcaSubspaceSize = kEmbeddingSize + kLaneCount;  // oversampling speeds up the power iteration
constexpr int kPowerIterationCount = 3;
constexpr int kScatterBatchSize = 128;  // feature vectors per matrix product

using RowMajorMatrix = Eigen::Matrix<float, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;

Eigen::Map<RowMajorMatrix, 0, Eigen::OuterStride<>> as_matrix(const ImageSpan& span) {
  return {span.data, span.height, span.width, Eigen::OuterStride<>(span.stride)};
}

InvariantFeatures extract_invariant_features(const LogPolarDescriptor& descriptor) {
  InvariantFeatures features;
  kernels::compute_invariant_features(descriptor, features);
  return features;
}

}  // namespace

bool FeatureMoments::add_next_batch(const std::vector<const QuantizedDescriptor*>& descriptors) {
  const int batch_size =
      static_cast<int>(std::min<std::size_t>(kScatterBatchSize, descriptors.size() - descriptor_count));
  if (batch_size == 0) return false;
  const FloatImage batch(kInvariantFeatureCount, batch_size);
  const FloatImage transposed_batch(batch_size, kInvariantFeatureCount);
  const FloatImage batch_scatter(kInvariantFeatureCount, kInvariantFeatureCount);
  for (int i = 0; i < batch_size; ++i) {
    std::copy_n(extract_invariant_features(dequantize_descriptor(*descriptors[descriptor_count + i])).data(),
                kInvariantFeatureCount, batch.get_row(i));
  }
  as_matrix(transposed_batch) = as_matrix(batch).transpose();
  kernels::multiply_matrices(transposed_batch, batch, batch_scatter);
  as_matrix(scatter) += as_matrix(batch_scatter);
  Eigen::Map<Eigen::RowVectorXf>(sum.data(), kInvariantFeatureCount) += as_matrix(batch).colwise().sum();
  descriptor_count += batch_size;
  return true;
}

PcaWhitening::PcaWhitening(const FeatureMoments& training_moments) : mean_(training_moments.sum) {
  // One extra zero sample shrinks the mean: a few descriptors estimate the population mean poorly, and a single one
  // must not be centered to zero.
  const auto sample_count = static_cast<float>(training_moments.descriptor_count + 1);
  Eigen::Map<Eigen::RowVectorXf> mean_row(mean_.data(), kInvariantFeatureCount);
  mean_row /= sample_count;
  const FloatImage scatter = copy_image(training_moments.scatter);
  as_matrix(scatter) -= sample_count * mean_row.transpose() * mean_row;
  // Only the leading kEmbeddingSize components are needed, so the SVD runs in a subspace found by power iteration.
  const FloatImage basis(kPcaSubspaceSize, kInvariantFeatureCount);
  const FloatImage scatter_times_basis(kPcaSubspaceSize, kInvariantFeatureCount);
  std::minstd_rand generator;  // NOLINT(cert-msc32-c,cert-msc51-cpp): the default seed makes training deterministic
  for (float& value : as_matrix(basis).reshaped()) value = static_cast<float>(generator() % 1024) - 511.5F;
  for (int iteration = 0; iteration < kPowerIterationCount; ++iteration) {
    kernels::multiply_matrices(scatter, basis, scatter_times_basis);
    const Eigen::HouseholderQR<Eigen::MatrixXf> qr(as_matrix(scatter_times_basis));
    as_matrix(basis) = qr.householderQ() * Eigen::MatrixXf::Identity(kInvariantFeatureCount, kPcaSubspaceSize);
  }
  kernels::multiply_matrices(scatter, basis, scatter_times_basis);
  const Svd svd = compute_svd((as_matrix(basis).transpose() * as_matrix(scatter_times_basis)).cast<double>());
  const Eigen::ArrayXd eigenvalues = svd.singular_values.head(kEmbeddingSize);
  const Eigen::VectorXd component_gains = (eigenvalues + kWhiteningRidge * eigenvalues.mean() + 1e-12).rsqrt();
  Eigen::MatrixXf weights = Eigen::MatrixXf::Zero(Eigen::Index{kChunkCount} * kEmbeddingSize, kEmbeddingSize);
  weights.topRows(kInvariantFeatureCount) =
      as_matrix(basis) * (svd.u.leftCols(kEmbeddingSize) * component_gains.asDiagonal()).cast<float>();
  const float quantization_gain = 127 / weights.cwiseAbs().maxCoeff();
  for (int component = 0; component < kEmbeddingSize; ++component) {
    for (int chunk = 0; chunk < kChunkCount; ++chunk) {
      QuantizedEmbedding quantized_weights;
      kernels::quantize_values(&weights(Eigen::Index{chunk} * kEmbeddingSize, component), kEmbeddingSize,
                               quantization_gain, quantized_weights.data());
      weights_[component / kLaneCount * kChunkCount + chunk].set_lane(component % kLaneCount, quantized_weights,
                                                                      component);
    }
  }
}

QuantizedEmbedding PcaWhitening::compute_embedding(const LogPolarDescriptor& descriptor) const {
  InvariantFeatures features = extract_invariant_features(descriptor);
  for (int i = 0; i < kInvariantFeatureCount; ++i) features[i] -= mean_[i];
  std::array<float, kEmbeddingSize> whitened;
  std::array<QuantizedEmbedding, kChunkCount> quantized_features{};
  for (int chunk = 0; chunk < kChunkCount; ++chunk) {
    kernels::quantize_values(&features[std::size_t{kEmbeddingSize} * chunk],
                             std::min(kEmbeddingSize, kInvariantFeatureCount - chunk * kEmbeddingSize),
                             kFeatureQuantizationGain, quantized_features[chunk].data());
  }
  kernels::project_vector(quantized_features.data(), kChunkCount, weights_.data(), whitened);
  kernels::normalize_vector(whitened.data(), kEmbeddingSize, 1);
  QuantizedEmbedding embedding;
  kernels::quantize_values(whitened.data(), kEmbeddingSize, kEmbeddingNorm, embedding.data());
  return embedding;
}

}  // namespace foveate
