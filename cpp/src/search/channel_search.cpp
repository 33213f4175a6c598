#include "search/channel_search.hpp"

#include <algorithm>
#include <optional>
#include <string>
#include <utility>

#include "candidates/selection_score.hpp"
#include "image/alpha_compositing.hpp"
#include "image/chroma_edges.hpp"
#include "image/pixel_conversion.hpp"
#include "image/valid_mask.hpp"
#include "search/match_builder.hpp"
#include "search/match_filters.hpp"
#include "search/pipeline.hpp"
#include "select/acceptance.hpp"
#include "util/argument_checks.hpp"

namespace foveate {
namespace {

// No object fits into a roi whose shorter side has fewer pixels than this.
constexpr int kMinSearchedRoiSide = 4;
// The chroma channel is searched if one of its contours is this many times as long as the smallest radius sought. The
// contour of a needle has 2 radii, and that of a disk 6.
constexpr double kMinChromaContourRadii = 2;
// SearchStrategy::Auto sweeps that channel only if this fraction of all edges exists only there. An ordinary color
// photograph has far fewer.
constexpr float kMinSweptChromaEdgeFraction = 0.1F;

void check_find_options(const LessonSnapshot& snapshot, const FindOptions& options) {
  require(!snapshot.get_entries().empty(), "nothing has been taught; call teach before searching an image");
  check_limits(options.limits);
  require(!options.threads || *options.threads >= 0, "threads is ", options.threads.value_or(0),
          "; pass a positive thread count, or 0 for all cores");
  if (!options.labels) return;
  for (const std::string& label : *options.labels) {
    require(snapshot.contains_label(label), "labels contains '", label,
            "', which has not been taught; check its spelling");
  }
}

int choose_thread_count(const Box& roi, int requested_thread_count, const SearchParameters& parameters) {
  const std::int64_t max_useful_count = std::int64_t{roi.width} * roi.height / parameters.min_pixels_per_thread;
  if (max_useful_count < 2) return 1;
  return static_cast<int>(std::min<std::int64_t>(resolve_thread_count(requested_thread_count), max_useful_count));
}

Pyramid build_gray_pyramid(const SanitizedImage& image, ThreadPool& thread_pool) {
  const ImageView pixels = image.get_roi_view();
  const FloatImage alpha = read_alpha(pixels, "image");
  if (alpha.data == nullptr) return {pixels, image.get_normalization(), thread_pool, image.get_valid_mask()};
  return {composite_on_background(read_intensity(pixels, image.get_normalization()), alpha, -1), thread_pool,
          image.get_valid_mask()};
}

/// What the searches of the gray and the chroma channel have in common.
struct ChannelSearchRequest {
  const LessonSnapshot& snapshot;
  const PipelineParameters& parameters;
  const SanitizedImage& source_image;
  const ImageView* color_image;
  const std::vector<std::string>* requested_labels;
  bool is_byte_image;
  SearchStrategy strategy;
  SearchMode mode;
  const SearchObserver& observer;
  ThreadPool& thread_pool;

  SearchContext make_context(const Pyramid& pyramid, const Limits& limits, bool is_chroma_channel) const {
    SearchContext context = make_search_context(snapshot, pyramid, limits, parameters);
    context.source_image = &source_image;
    context.color_image = color_image;
    context.requested_labels = requested_labels;
    context.strategy = strategy;
    context.has_byte_intensities = is_byte_image && !is_chroma_channel;
    return context;
  }
};

/// The finished search of one channel. It owns the candidates that `selections` points to.
struct ChannelSearch {
  ChannelSearch(const ChannelSearchRequest& request, const Pyramid& pyramid, const Limits& limits,
                bool is_chroma_channel)
      : context(request.make_context(pyramid, limits, is_chroma_channel)),
        pipeline(context, request.parameters, request.mode, request.thread_pool, request.observer ? &trace : nullptr),
        selections(pipeline.run()) {
    if (request.observer) request.observer(context, pipeline.get_candidates(), trace, is_chroma_channel);
  }

  SearchContext context;
  SearchTrace trace;
  Pipeline pipeline;
  std::vector<Selection> selections;
};

/// A selection with the context of its channel.
struct ChannelSelection {
  const SearchContext* context;
  Selection selection;
};

bool has_confident_requested_selection(const ChannelSearch& search) {
  return std::any_of(search.selections.begin(), search.selections.end(), [&](const Selection& selection) {
    return AcceptanceCriteria(search.context).is_confident(*selection.candidate) &&
           search.context.is_label_requested(selection.candidate->lesson_index);
  });
}

/// Returns the gain of the edges of `candidate` in `context`, of either polarity, times their coverage.
float measure_edge_gain(const SearchContext& context, const Candidate& candidate) {
  const SimilarityRefiner refiner = context.make_refiner(candidate.lesson_index);
  PoseState state = candidate.state;
  state.polarity = ContrastPolarity::Invariant;
  EdgeMeasurements measurements;
  refiner.measure_edges(state, refiner.select_template(state, candidate.level), candidate.level,
                        EdgeTemplate::kFarthestPointBlockCount, measurements);
  return measurements.summary.gain * measurements.summary.coverage;
}

/// Returns whether a `candidate` of the chroma channel is an object that the gray search could not have found. For an
/// object that is visible in gray, that search decides, because only it can test the polarity.
bool is_chroma_only(const Candidate& candidate, const ChannelSearch& chroma_search, const ChannelSearch& gray_search,
                    const SearchParameters& parameters) {
  const double max_distance = parameters.chroma_duplicate_tolerance * chroma_search.context.compute_radius(candidate);
  const auto is_duplicate = [&](const Selection& other) {
    return length(other.candidate->state.pose.translation - candidate.state.pose.translation) < max_distance;
  };
  return measure_edge_gain(chroma_search.context, candidate) >
             parameters.min_chroma_gain_ratio * measure_edge_gain(gray_search.context, candidate) &&
         std::none_of(gray_search.selections.begin(), gray_search.selections.end(), is_duplicate);
}

/// Drops the labels that were not requested, and converts the best of the rest to at most `max_match_count` matches
/// that pass the match filters.
std::vector<Match> build_best_matches(const ChannelSearchRequest& request, std::vector<ChannelSelection> results,
                                      std::optional<std::size_t> max_match_count) {
  const auto is_unrequested = [](const ChannelSelection& result) {
    return !result.context->is_label_requested(result.selection.candidate->lesson_index);
  };
  results.erase(std::remove_if(results.begin(), results.end(), is_unrequested), results.end());
  const bool is_best_match_mode = request.mode == SearchMode::BestMatch;
  const auto compute_sort_key = [&](const ChannelSelection& result) {
    const Candidate& candidate = *result.selection.candidate;
    return is_best_match_mode ? compute_selection_score(candidate, request.parameters.selection.weights)
                              : candidate.evaluation.score;
  };
  std::stable_sort(results.begin(), results.end(), [&](const ChannelSelection& a, const ChannelSelection& b) {
    return compute_sort_key(a) > compute_sort_key(b);
  });
  const std::size_t max_count =
      std::min(max_match_count.value_or(results.size()), is_best_match_mode ? 1 : results.size());
  std::vector<Match> matches;
  // Each iteration builds only as many matches as are still missing.
  for (std::size_t first = 0; matches.size() < max_count && first < results.size();) {
    std::vector<Match> batch(std::min(max_count - matches.size(), results.size() - first));
    request.thread_pool.parallel_for(static_cast<int>(batch.size()), [&](int i) {
      batch[i] = build_match(*results[first + i].context, results[first + i].selection);
    });
    for (Match& match : batch) {
      const auto& [context, selection] = results[first++];
      if (passes_match_filters(match, context->get_limits(selection.candidate->lesson_index)))
        matches.push_back(std::move(match));
    }
  }
  return matches;
}

}  // namespace

std::vector<Match> find_matches(const LessonSnapshot& snapshot, const ImageView& image, const FindOptions& options,
                                SearchMode mode, int default_thread_count, const SearchObserver& observer) {
  const PipelineParameters& parameters =
      options.fit == Fit::Similarity ? get_pipeline_parameters() : get_distortion_parameters();
  check_image(image, "image");
  if (options.mask) check_mask(*options.mask, image);
  check_find_options(snapshot, options);
  const Box roi = resolve_roi(options.roi, image);
  if (std::min(roi.width, roi.height) < kMinSearchedRoiSide) return {};
  ThreadPool thread_pool(choose_thread_count(roi, options.threads.value_or(default_thread_count), parameters.search));

  const SanitizedImage source_image(image, options.mask, roi);
  const ImageView roi_image = source_image.get_roi_view();
  const IntensityNormalization& normalization = source_image.get_normalization();
  std::vector<std::string> labels = options.labels.value_or(std::vector<std::string>{});
  std::sort(labels.begin(), labels.end());
  const ImageView* color_image = has_color(roi_image) ? &roi_image : nullptr;
  const std::vector<std::string>* requested_labels = options.labels ? &labels : nullptr;
  const ChannelSearchRequest request{
      snapshot,       parameters, source_image, color_image, requested_labels, image.type == PixelType::UInt8,
      options.search, mode,       observer,     thread_pool};

  const Pyramid gray_pyramid = build_gray_pyramid(source_image, thread_pool);
  const ChannelSearch gray_search(request, gray_pyramid, options.limits, /*is_chroma_channel=*/false);
  std::vector<ChannelSelection> results;
  results.reserve(gray_search.selections.size());
  for (const Selection& selection : gray_search.selections) results.push_back({&gray_search.context, selection});
  const bool is_complete = mode == SearchMode::BestMatch && has_confident_requested_selection(gray_search);
  const std::optional<ChromaEdges> chroma_edges =
      is_complete ? std::nullopt : find_chroma_edges(roi_image, normalization);
  if (!chroma_edges ||
      chroma_edges->contour_length < kMinChromaContourRadii * gray_search.context.requirements.radius_range.low)
    return build_best_matches(request, std::move(results), options.max_matches);

  // Some edges exist only in color, so search the channel that shows them best. Its sign is arbitrary.
  Limits chroma_limits = options.limits;
  if (chroma_limits.polarity != Polarity::Ignore) chroma_limits.polarity = Polarity::Either;
  const Pyramid chroma_pyramid(read_intensity(roi_image, normalization, chroma_edges->weights), thread_pool,
                               source_image.get_valid_mask());
  ChannelSearchRequest chroma_request = request;
  if (options.search == SearchStrategy::Auto && chroma_edges->edge_fraction < kMinSweptChromaEdgeFraction)
    chroma_request.strategy = SearchStrategy::Fast;
  const ChannelSearch chroma_search(chroma_request, chroma_pyramid, chroma_limits, /*is_chroma_channel=*/true);
  for (const Selection& selection : chroma_search.selections) {
    if (is_chroma_only(*selection.candidate, chroma_search, gray_search, parameters.search))
      results.push_back({&chroma_search.context, selection});
  }
  return build_best_matches(request, std::move(results), options.max_matches);
}

}  // namespace foveate
