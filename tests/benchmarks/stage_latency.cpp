// Times each stage of a search, for resource_usage.py. The arguments are a file of square lessons, their side length, a
// file of one image and its width; both files are raw 8-bit grayscale. Prints one line for each stage: name, seconds,
// estimated operation count, estimated byte count.
#include <algorithm>
#include <iostream>
#include <string>

#include "kernels/matrix_multiply.hpp"
#include "model/lesson_registry.hpp"
#include "search/pipeline.hpp"
#include "timing.hpp"

namespace {

using namespace foveate;

constexpr double kOperationsPerSample = 24;  // of one bilinear sample, including its position
constexpr double kBytesPerSample = 16;

void print_stage(const char* name, double seconds, double operation_count, double byte_count) {
  std::cout << name << '\t' << seconds << '\t' << operation_count << '\t' << byte_count << '\n';
}

/// Returns the mean time of `function` for one item. Each run visits all `items`, so that the caches are no warmer than
/// in a search.
template <class Items, class Function>
double measure_seconds_per_item(const Items& items, const Function& function) {
  return measure_min_seconds([&] { std::for_each(items.begin(), items.end(), function); }) /
         static_cast<double>(items.size());
}

void measure_peak_rates() {
  const FloatImage left(96, 96, 1), right(96, 96, 1), product(96, 96), source(1280, 960, 1), destination(1280, 960);
  print_stage("arithmetic", measure_min_seconds([&] { kernels::multiply_matrices(left, right, product); }),
              2.0 * 96 * 96 * 96, 0);
  print_stage("memory", measure_min_seconds([&] { std::copy_n(source.data, source.stride * 960, destination.data); }),
              0, 8.0 * 1280 * 960);
}

/// Returns the operations per output pixel of a separable filter: 3 for each pair of taps, in both passes.
constexpr double count_filter_operations(int radius, int decimation) { return (3 * radius + 1) * (decimation + 1); }

void measure_image_stages(const ImageView& image, const Pyramid& pyramid, ThreadPool& thread_pool) {
  const auto pixel_count = static_cast<double>(pyramid.get_pixel_count(0));
  const double level_1_pixel_count = pixel_count / 4, coarser_pixel_count = level_1_pixel_count / 3;
  print_stage("pyramid", measure_min_seconds([&] { Pyramid(image, {}, thread_pool); }),
              level_1_pixel_count * count_filter_operations(5, 2) + coarser_pixel_count * count_filter_operations(4, 2),
              pixel_count + 12 * level_1_pixel_count + 8 * coarser_pixel_count);
  const auto measure_detector = [&](auto detect_keypoints, int finest_level) {
    return measure_min_seconds([&] {
      for (int level = finest_level; level < pyramid.get_level_count(); ++level)
        detect_keypoints(pyramid, level, thread_pool, {});
    });
  };
  // Per pixel: five filters, their differences, and 20 comparisons in each of three bands.
  constexpr double kDogOperations = count_filter_operations(2, 1) + 2 * count_filter_operations(3, 1) +
                                    count_filter_operations(4, 1) + count_filter_operations(5, 1) + 5 + 3 * 20;
  constexpr double kEdgeEnergyOperations =
      count_filter_operations(2, 1) + 2 + count_filter_operations(4, 2) * 5 / 16 + kDogOperations / 16;
  const double searched_pixel_count = level_1_pixel_count + coarser_pixel_count;
  print_stage("edge-energy blobs", measure_detector(detect_edge_energy_keypoints, 2),
              searched_pixel_count * kEdgeEnergyOperations, 4 * searched_pixel_count);
  print_stage("bright and dark blobs", measure_detector(detect_dog_keypoints, 1), searched_pixel_count * kDogOperations,
              4 * searched_pixel_count);
}

void measure_keypoint_stages(const SearchContext& context, ThreadPool& thread_pool) {
  const std::vector<Keypoint> keypoints = detect_dog_keypoints(context.pyramid, 1, thread_pool);
  const auto describe_keypoint = [&](const Keypoint& keypoint) {
    return compute_descriptor(context.pyramid, keypoint, DescriptorPolarity::Normal, false);
  };
  std::vector<LogPolarDescriptor> descriptors(keypoints.size());
  std::transform(keypoints.begin(), keypoints.end(), descriptors.begin(), describe_keypoint);
  constexpr int kSampleCount = (kernels::kRingCount + 1) * kernels::kAngularBinCount;
  print_stage("descriptor", measure_seconds_per_item(keypoints, describe_keypoint),
              kSampleCount * kOperationsPerSample + 2.0 * kernels::kDescriptorSize * kernels::kAngularBinCount,
              kSampleCount * kBytesPerSample);

  double indexed_count = 0;
  for (const LessonEntry& entry : context.snapshot.get_entries()) {
    for (const TrainingDescriptor& descriptor : entry.model->descriptors)
      indexed_count += descriptor.kind == KeypointKind::DarkBlob ? 1 : 0;
  }
  // The rows that one query reads: the centroids, six inverted lists and the whitening matrix.
  const double row_count = 5.5 * std::sqrt(indexed_count) + kernels::kInvariantFeatureCount;
  std::array<DescriptorMatch, DescriptorDatabase::kMaxMatchCount> neighbors;
  const DescriptorDatabase& database = context.snapshot.get_database(DescriptorPolarity::Normal);
  const auto query_database = [&](const LogPolarDescriptor& descriptor) {
    database.find_nearest(descriptor, KeypointKind::DarkBlob, neighbors);
  };
  // One float lane computes four 8-bit products, so a multiply-add counts as half an operation.
  print_stage("nearest-neighbor query", measure_seconds_per_item(descriptors, query_database),
              row_count * kernels::kEmbeddingSize / 2, row_count * kernels::kEmbeddingSize);
}

void measure_candidate_stages(const SearchContext& context, const PipelineParameters& parameters,
                              ThreadPool& thread_pool) {
  Pipeline pipeline(context, parameters, SearchMode::AllMatches, thread_pool);
  std::vector<Candidate> candidates;
  for (const Selection& selection : pipeline.run()) candidates.push_back(*selection.candidate);
  const auto compare_gradients = [&](const Candidate& candidate) {
    const SimilarityRefiner refiner = context.make_refiner(candidate.lesson_index);
    refiner.compute_gradient_similarity(candidate.state, refiner.select_template(candidate.state, 2), 2, 2,
                                        candidate.contrast);
  };
  print_stage("gradient similarity", measure_seconds_per_item(candidates, compare_gradients),
              2 * kLaneCount * (kOperationsPerSample + 20), 2 * kLaneCount * (kBytesPerSample + 24));

  const auto candidate_count = static_cast<double>(candidates.size());
  double mean_point_count = 0, mean_cell_count = 0;
  for (const Candidate& candidate : candidates) {
    const SimilarityRefiner refiner = context.make_refiner(candidate.lesson_index);
    const SurfaceMap& surface_map = refiner.get_shape().surface_map;
    mean_point_count += refiner.select_template(candidate.state, candidate.level).point_count / candidate_count;
    mean_cell_count += surface_map.width * surface_map.height / candidate_count;
  }
  EdgeMeasurements measurements;
  const auto refine_candidate = [&](const Candidate& candidate) {
    const SimilarityRefiner refiner = context.make_refiner(candidate.lesson_index);
    PoseState state = candidate.state;
    refiner.refine_subpixel(state, refiner.select_template(state, candidate.level), candidate.level, 1, measurements);
  };
  const double refinement_seconds = measure_seconds_per_item(candidates, refine_candidate);
  print_stage("refinement iteration", refinement_seconds, mean_point_count * (7 * kOperationsPerSample + 150 + 3 * 90),
              mean_point_count * (7 * kBytesPerSample + 80));

  const auto refine_and_score = [&](const Candidate& candidate) {
    refine_candidate(candidate);
    evaluate_match(context.make_refiner(candidate.lesson_index), candidate.state, measurements,
                   context.score_parameters);
  };
  print_stage("score", measure_seconds_per_item(candidates, refine_and_score) - refinement_seconds,
              mean_cell_count * (kOperationsPerSample + 100) + mean_point_count * 50,
              mean_cell_count * (kBytesPerSample + 9));
}

}  // namespace

int main(int argc, char** argv) try {
  if (argc != 5) throw std::invalid_argument("expected 4 arguments: lessons_path lesson_side image_path image_width");
  const std::vector<std::uint8_t> lesson_pixels = read_file_bytes(argv[1]), image_pixels = read_file_bytes(argv[3]);
  const int side = std::stoi(argv[2]), width = std::stoi(argv[4]);
  LessonRegistry registry;
  for (std::size_t offset = 0; offset < lesson_pixels.size(); offset += static_cast<std::size_t>(side) * side) {
    const ImageView lesson = ImageView::of(&lesson_pixels[offset], side, side);
    registry.add_lesson(std::make_shared<LessonModel>(make_lesson_source(std::to_string(offset), lesson, {})), {});
  }
  const ImageView image = ImageView::of(image_pixels.data(), width, static_cast<int>(image_pixels.size()) / width);
  ThreadPool thread_pool;
  const Pyramid pyramid(image, {}, thread_pool);
  const auto snapshot = registry.get_snapshot();
  const Limits limits;
  const PipelineParameters& parameters = get_pipeline_parameters();
  const SearchContext context = make_search_context(*snapshot, pyramid, limits, parameters);
  measure_peak_rates();
  measure_image_stages(image, pyramid, thread_pool);
  measure_keypoint_stages(context, thread_pool);
  measure_candidate_stages(context, parameters, thread_pool);
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
