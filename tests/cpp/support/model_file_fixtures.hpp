// A sample model file and functions to corrupt and load it, for the unit tests and the fuzzer.
#pragma once

#include <cstring>
#include <sstream>
#include <string>

#include "serialization/model_file.hpp"
#include "support/synthetic_shapes.hpp"

namespace foveate::model_file_fixtures {

inline constexpr std::size_t kHeaderSize = 20;

/// Returns a small model file in which every optional field occurs.
inline std::string make_model_bytes() {
  Recognizer recognizer(1);
  const auto hook = synthetic::Scene{20, 20}.add_shape(synthetic::kHook, synthetic::make_pose({9.5, 9.5}, 0, 0.3));
  const std::vector<std::uint8_t> mask(hook.pixels.size(), 1);
  std::vector<std::uint8_t> rgb_pixels;
  for (const std::uint8_t gray : hook.pixels) rgb_pixels.insert(rgb_pixels.end(), {gray, std::uint8_t(gray / 2), 40});
  TeachOptions options;
  options.mask = ImageView::of(mask.data(), 20, 20);
  options.roi = Box{0, 0, 20, 19};
  options.origin = Point{3, 4};
  options.limits = {Range{0.5, 3}, Range{-170, 170}, 0.5, Polarity::Ignore, true, 360, 0.1, 0.9, -0.5};
  options.reference_angle = 5;
  options.symmetry = 1;
  options.orientation_roi = Box{2, 3, 10, 8};
  options.height = 1.5;
  options.view_name = "hook.png";
  ImageView image = ImageView::of(rgb_pixels.data(), 20, 20, 3);
  image.channel_order = ChannelOrder::Rgb;
  recognizer.teach("hook", image, options);
  recognizer.teach_outline("wedge", {{{{0, 0}, {6, 0}, {6, 5.5}, {0, 6}}}, 2, Point{0, 0}});
  recognizer.set_channel_order(ChannelOrder::Bgr);
  const LineGauge line{{7, 7}, {14, 7}, {0, 9}, 2};
  recognizer.add_check("hook", "surface", DefectCheck{Region{{2, 2, 9, 9}}, 5, 0.3, 1});
  recognizer.add_check("hook", "length", CaliperGauge{{0, 5}, {19, 5}, {1, 30}});
  recognizer.add_check("hook", "gap", DistanceGauge{line, line});
  VariationOptions variation;
  variation.search.limits = {Range{1, 1}, Range{-10, 10}, 0, std::nullopt, false, std::nullopt, 0, 1, -1};
  recognizer.teach_variation("hook", {image}, variation);
  const Lens lens({100, 0, 40, 0, 100, 30, 0, 0, 1}, {-0.01, 0, 0, 0, 0});
  recognizer.set_plane(Plane({1, 0, 0, 0, 1, 0, 0, 1e-4, 1}, {40, 30}, 1, lens, ImageSize{80, 60}, {{0, 0}}, {{0, 0}}));
  return recognizer.to_bytes();
}

/// Returns a scene with both objects of make_model_bytes.
inline synthetic::Scene render_scene() {
  return synthetic::Scene{80, 60}
      .add_shape(synthetic::kHook, synthetic::make_pose({22, 30}, 40, 0.5))
      .add_shape(synthetic::kPlate, synthetic::make_pose({60, 28}, 10, 0.45));
}

/// Rewrites the size and checksum fields of `file`, so that a corrupted value passes those checks and is parsed.
inline void update_size_and_checksum(void* file, std::uint64_t size) {
  auto* bytes = static_cast<char*>(file);
  std::memcpy(bytes + kHeaderSize - sizeof size, &size, sizeof size);
  const std::uint32_t checksum = update_crc32(0, bytes, size - sizeof checksum);
  std::memcpy(bytes + size - sizeof checksum, &checksum, sizeof checksum);
}

inline LoadedModel read_model_bytes(const std::string& file) {
  std::stringbuf stream(file);
  ByteSource source(stream, file.size());
  ThreadPool thread_pool;
  return read_model(source, thread_pool);
}

struct Field {
  std::size_t offset;
  std::size_t size;
};

/// Returns the byte range of each scalar and each raw array between the header and the checksum.
inline std::vector<Field> list_fields(const std::string& file) {
  LessonRegistry registry = read_model_bytes(file).registry;
  std::vector<Field> fields;
  std::size_t offset = 0;
  make_model_writer({registry.get_snapshot(), registry.settings})
      .write_to_sink([&](const void* /*bytes*/, std::size_t size) {
        if (offset >= kHeaderSize) fields.push_back({offset, size});
        offset += size;
      });
  fields.pop_back();
  return fields;
}

/// Loads `file` and, if its cache passes validation, searches with the cached data. Returns false if it is rejected.
inline bool load_and_search(const std::string& file) {
  static const synthetic::Scene scene = render_scene();
  try {
    if (!read_model_bytes(file).is_from_cache) return true;
    const Recognizer recognizer = Recognizer::from_bytes(file, {1, {}});
    for (const LessonInfo& lesson : recognizer.lessons()) recognizer.edge_points(lesson.label, lesson.view);
    FindOptions options;
    options.limits.min_score = 0.1;
    for (const Match& match : recognizer.find(scene.get_view(), options)) {
      if (!recognizer.list_checks(match.label).empty()) recognizer.inspect_match(scene.get_view(), match);
    }
    return true;
  } catch (const std::invalid_argument&) {
    return false;
  }
}

}  // namespace foveate::model_file_fixtures
