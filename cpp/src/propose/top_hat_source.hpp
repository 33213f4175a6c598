#pragma once

#include <cstdint>
#include <optional>

#include "propose/keypoint_source.hpp"

namespace foveate {

enum class StrokeIntensity : std::uint8_t { Bright, Dark };

/// Proposes poses from keypoints in the image's top-hat transform, which keeps thin strokes and removes the background
/// clutter that would dominate their descriptors. It proposes nothing unless some lesson is a thin structure with such
/// strokes, and the earlier sources met clutter or overlapping objects.
class TopHatSource final : public ProposalSource {
 public:
  TopHatSource(const ProposalInputs& inputs, StrokeIntensity stroke_intensity)
      : ProposalSource("top_hat"), inputs_(inputs), stroke_intensity_(stroke_intensity) {}

  void report_result(const HypothesisResult& result) override { keypoint_source_->report_result(result); }

 private:
  std::optional<ProposalBatch> create_batch() override;
  /// Computes the top-hat pyramid and creates its keypoint source. Returns false if no scan is needed.
  bool start_scan();

  ProposalInputs inputs_;
  StrokeIntensity stroke_intensity_;
  std::optional<Pyramid> pyramid_;
  std::optional<SearchContext> proposal_context_;
  std::optional<KeypointSource> keypoint_source_;
};

}  // namespace foveate
