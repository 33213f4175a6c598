#include "serialization/model_cache.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <numeric>
#include <utility>

namespace foveate {

// Add a new data member to its type's list, and to CacheValidator if the search relies on its range.
FOVEATE_FIELDS(Similarity, a, b, translation, mirrored);
FOVEATE_FIELDS(EdgeTemplate, sample_spacing, edge_length, point_count, blocks);
FOVEATE_FIELDS(SurfaceMap, top_left, cell_size, width, height, edge_length, hull_area, intensity_gain, intensity_step,
               intensity_offset, is_polarity_invariant, is_foreground_bright, blocks);
FOVEATE_FIELDS(ShapeModel, templates_by_scale, surface_map, center, bounds_min, bounds_max, radius, rms_radius,
               effective_size, stroke_width, is_thin_structure);
FOVEATE_FIELDS(Symmetry, order, rotation_center, has_orientation_roi, is_achiral, near_symmetry_rotations,
               discriminative_points, near_symmetry_reflections);
FOVEATE_FIELDS(ColorSample, x, y, chroma);
FOVEATE_FIELDS(PixelSamples, top_left, pixel_step, has_color, is_silhouette, samples);
FOVEATE_FIELDS(PcaWhitening, mean_, weights_);
FOVEATE_FIELDS(OrientationDescriptor, spectrum);
FOVEATE_FIELDS(LessonModel::PolarityInvariantData, descriptors, orientation_descriptor);
FOVEATE_FIELDS(InvertedFileIndex::InvertedList, blocks, embedding_count);
FOVEATE_FIELDS(InvertedFileIndex, centroids_, lists_);
// The members of LessonModel that its constructor trains.
#define FOVEATE_TRAINED_FIELDS                                                                         \
  shape, symmetry, descriptors, keypoint_scale_range, is_polarity_known, color_samples, pixel_samples, \
      has_truncated_edges

template <>
struct FieldList<LessonModel> {
  template <class Self, class Visitor>
  static void visit_fields(Self& self, const Visitor& visitor) {
    auto& [source, FOVEATE_TRAINED_FIELDS, polarity_invariant_data_once, polarity_invariant_data,
           intensity_template_once, intensity_template, silhouette_data] = self;
    visitor(FOVEATE_TRAINED_FIELDS);
  }

  static void set_polarity_invariant_data(LessonModel& model, LessonModel::PolarityInvariantData data) {
    std::call_once(model.polarity_invariant_data_once_, [&] {
      model.polarity_invariant_data_ = std::make_unique<LessonModel::PolarityInvariantData>(std::move(data));
    });
  }
};

template <>
inline constexpr bool kIsRawSerializable<kernels::EdgeBlock> = true;
template <>
inline constexpr bool kIsRawSerializable<kernels::SurfaceBlock> = true;
template <>
inline constexpr bool kIsRawSerializable<kernels::EmbeddingBlock> = true;
template <>
inline constexpr bool kIsRawSerializable<PixelSample> = true;
template <>
inline constexpr bool kIsRawSerializable<TrainingDescriptor> = true;

namespace {

/// Checks the invariants that the search relies on. A correct checksum does not imply them, because anyone can
/// recompute it.
struct CacheValidator {
  static constexpr double kMaxLength = 1e7;  // in pixels
  static constexpr double kMinLength = 1e-3;

  static void require_valid(bool condition) { require(condition, "the cache contains an invalid value"); }
  static bool is_in_range(double value, double low, double high) { return value >= low && value <= high; }
  static bool is_in_range(const kernels::LaneArray& values, float low, float high) {
    return std::count_if(values.begin(), values.end(), [=](float value) { return value >= low && value <= high; }) ==
           kLaneCount;
  }

  template <class T>
  static void validate(const T& /*value*/) {}
  static void validate(float value) { validate(double{value}); }
  static void validate(double value) { require_valid(is_in_range(value, -kMaxLength, kMaxLength)); }
  static void validate(const Range& scale_range) {
    require_valid(is_in_range(scale_range.low, kMinLength, scale_range.high));
  }
  static void validate(const Similarity& rotation) { require_valid(is_in_range(rotation.get_scale(), 0.1, 10)); }

  static void validate(const kernels::EdgeBlock& block) {
    std::array<kernels::LaneArray, sizeof block / sizeof(kernels::LaneArray)> members;
    std::memcpy(members.data(), &block, sizeof members);
    for (const kernels::LaneArray& member : members) require_valid(is_in_range(member, -1e30F, 1e30F));
    require_valid(is_in_range(block.x, -1e4F, 1e4F) && is_in_range(block.y, -1e4F, 1e4F) &&
                  is_in_range(block.nx, -1.1F, 1.1F) && is_in_range(block.ny, -1.1F, 1.1F) &&
                  is_in_range(block.strength, -1e4F, 1e4F) && is_in_range(block.weight, 0, 1e4F) &&
                  is_in_range(block.intensity, -1e9F, 1e9F) && is_in_range(block.segment_weight, 0, 1e4F));
  }
  static void validate(const EdgeTemplate& edges) {
    require_valid(is_in_range(edges.sample_spacing, kMinLength, kMaxLength) &&
                  is_in_range(edges.edge_length, 0, kMaxLength) &&
                  is_in_range(edges.point_count, 0, EdgeTemplate::kMaxBlockCount * kLaneCount) &&
                  edges.blocks.size() == static_cast<std::size_t>(ceil_div(edges.point_count, kLaneCount)));
    double total_weight = 0;
    for (int i = 0; i < edges.point_count; ++i) total_weight += edges.get_weight(i);
    require_valid(edges.point_count == 0 || total_weight >= kMinLength);
  }
  static void validate(const SurfaceMap& map) {
    require_valid(is_in_range(map.cell_size, kMinLength, kMaxLength) &&
                  is_in_range(map.edge_length, kMinLength, kMaxLength) && map.intensity_gain > 0 &&
                  is_in_range(map.hull_area, kMinLength, kMaxLength) && is_in_range(map.width, 3, 4096) &&
                  is_in_range(map.height, 3, 4096) &&
                  map.blocks.size() == static_cast<std::size_t>(map.get_block_view().width) * map.height);
  }
  static void validate(const ShapeModel& shape) {
    require_valid(shape.bounds_min.x <= shape.bounds_max.x && shape.bounds_min.y <= shape.bounds_max.y &&
                  compute_sampling_circle(shape).radius >= kMinLength);
    require_valid(is_in_range(shape.radius, 1, kMaxLength) && is_in_range(shape.stroke_width, kMinLength, kMaxLength) &&
                  !shape.templates_by_scale.empty());
    require_valid(is_in_range(shape.rms_radius, 1, 4 * shape.radius + 8) &&
                  is_in_range(shape.effective_size, shape.rms_radius / 4, 2 * shape.rms_radius));
    for (const EdgeTemplate& edges : shape.templates_by_scale) require_valid(edges.point_count > 0);
  }
  // Correlations with the descriptor are reported as scores, so its norm must not exceed 1.
  static void validate(const OrientationDescriptor& descriptor) {
    require_valid(std::inner_product(descriptor.spectrum.begin(), descriptor.spectrum.end(),
                                     descriptor.spectrum.begin(), 0.0) <= 1 + kMinLength);
  }
  static void validate(const Symmetry& symmetry) { require_valid(is_in_range(symmetry.order, 0, 360)); }
  static void validate(const TrainingDescriptor& training) {
    require_valid(is_in_range(training.x, -kMaxLength, kMaxLength) &&
                  is_in_range(training.y, -kMaxLength, kMaxLength) &&
                  is_in_range(training.scale, kMinLength, kMaxLength) &&
                  is_in_range(static_cast<int>(training.kind), 0, kKeypointKindCount - 1));
  }
};

const TrainingDescriptors& get_training_descriptors(const LessonModel& model, DescriptorPolarity polarity) {
  return polarity == DescriptorPolarity::Invariant ? model.get_polarity_invariant_data().descriptors
                                                   : model.descriptors;
}

}  // namespace

template <>
struct FieldList<DescriptorDatabase> {
  static void write_database(const DescriptorDatabase& database, ArchiveWriter& writer) {
    const auto& [lessons, whitening, indexes, entries] = database;
    writer(*whitening, indexes);
  }

  static std::shared_ptr<const DescriptorDatabase> read_database(ArchiveReader<CacheValidator>& reader,
                                                                 std::vector<const TrainingDescriptors*> lessons) {
    DescriptorDatabase database;
    const auto whitening = std::make_shared<PcaWhitening>();
    reader(*whitening, database.indexes_);
    database.whitening_ = whitening;
    database.lessons_ = std::move(lessons);
    database.append_entries(0);
    for (const InvertedFileIndex& index : database.indexes_)
      CacheValidator::require_valid(index.is_valid(static_cast<int>(database.entries_.size())));
    return std::make_shared<DescriptorDatabase>(std::move(database));
  }
};

void write_cache(const LessonSnapshot& lessons, ArchiveWriter& writer) {
  writer(std::string(source_hash()));
  for (const LessonEntry& entry : lessons.get_entries()) writer(*entry.model);
  const SearchRequirements requirements = lessons.compute_search_requirements({});
  for (const DescriptorPolarity polarity : {DescriptorPolarity::Normal, DescriptorPolarity::Invariant}) {
    const bool is_needed = polarity == DescriptorPolarity::Normal ? requirements.needs_normal_polarity
                                                                  : requirements.needs_invariant_polarity;
    writer(is_needed);
    if (!is_needed) continue;
    if (polarity == DescriptorPolarity::Invariant) {
      for (const LessonEntry& entry : lessons.get_entries()) writer(entry.model->get_polarity_invariant_data());
    }
    FieldList<DescriptorDatabase>::write_database(lessons.get_database(polarity), writer);
  }
}

std::optional<DatabasesByPolarity> read_cache(ByteSource& source,
                                              const std::vector<std::shared_ptr<LessonModel>>& models) try {
  ArchiveReader<CacheValidator> reader(source);
  if (reader.read_next<std::string>() != source_hash()) return std::nullopt;
  for (const auto& model : models) reader(*model);
  DatabasesByPolarity databases;
  for (const DescriptorPolarity polarity : {DescriptorPolarity::Normal, DescriptorPolarity::Invariant}) {
    if (!reader.read_next<bool>()) continue;
    std::vector<const TrainingDescriptors*> lessons;
    for (const auto& model : models) {
      if (polarity == DescriptorPolarity::Invariant) {
        FieldList<LessonModel>::set_polarity_invariant_data(*model,
                                                            reader.read_next<LessonModel::PolarityInvariantData>());
      }
      lessons.push_back(&get_training_descriptors(*model, polarity));
    }
    databases[polarity] = FieldList<DescriptorDatabase>::read_database(reader, std::move(lessons));
  }
  return databases;
} catch (const std::invalid_argument&) {
  return std::nullopt;
}

}  // namespace foveate
