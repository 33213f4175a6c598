// The ClassicRecognizer methods that save and load it. docs/model-file.md specifies the format.
#include <utility>

#include "classic/classic_state.hpp"
#include "image/owned_image_fields.hpp"
#include "util/model_container.hpp"

namespace foveate {

// A change to the order or types in these lists needs a new format version and a reader for the old one.
FOVEATE_FIELDS(LogPolarOptions, rings, angles, growth, radius);
FOVEATE_FIELDS(DamageStep, fraction, seed);
FOVEATE_FIELDS(ClassicLessonSource, label, image, is_auto_center, center);

namespace {

constexpr ModelFormat kClassicFormat{ModelKind::ClassicRecognizer, 1};

/// Checks only what the constructor, `teach` and `damaged` cannot: the loader passes every value to one of them.
struct ClassicLessonValidator {
  template <class T>
  static void validate(const T& /*value*/) {}
  static void validate(const OwnedImage& image) { check_deserialized_image(image); }
  static void validate(const ClassicLessonSource& lesson) {
    require(!lesson.is_auto_center || !lesson.center, "the center of label '", lesson.label,
            "' is both automatic and explicit");
  }
};

/// `State` is the private ClassicRecognizer::State. The result refers to `state`.
template <class State>
ModelWriter make_classic_model_writer(const State& state) {
  return {kClassicFormat, [&state](ArchiveWriter& writer) {
            const ClassicOptions& options = state.options;
            writer(options.map ? std::optional(options.map->options()) : std::nullopt, options.ridge, options.vote,
                   options.picture_phase, state.damage_steps, std::uint64_t{state.lessons.size()});
            for (const auto& lesson : state.lessons) writer(lesson->source);
          }};
}

ClassicRecognizer read_classic_model(ByteSource& source) {
  ClassicRecognizer recognizer;
  std::vector<ClassicLessonSource> lessons;
  read_container(kClassicFormat, source, [&](std::uint32_t /*version*/) {
    ArchiveReader<ClassicLessonValidator> reader(source);
    ClassicOptions options;
    const auto map = reader.read_next<std::optional<LogPolarOptions>>();
    if (map) options.map.emplace(*map);
    reader(options.ridge, options.vote, options.picture_phase);
    recognizer = ClassicRecognizer(options);
    for (const DamageStep& step : reader.read_next<std::vector<DamageStep>>())
      recognizer = recognizer.damaged(step.fraction, step.seed);
    reader(lessons);
    check_classic_lesson_count(lessons.size(), map.value_or(LogPolarOptions{}));
  });
  for (ClassicLessonSource& stored_lesson : lessons) {
    const ClassicLessonSource lesson = std::move(stored_lesson);  // released once `teach` has copied its pixels
    Center center = lesson.is_auto_center ? Center(AutoCenter{}) : Center(FrameMiddle{});
    if (lesson.center) center = *lesson.center;
    try {
      recognizer.teach(lesson.label, lesson.image.get_view(), center);
    } catch (const std::invalid_argument& error) {
      throw_invalid_argument("training its lesson '", lesson.label, "' failed: ", error.what());
    }
  }
  return recognizer;
}

}  // namespace

void ClassicRecognizer::save(const std::filesystem::path& path) const {
  make_classic_model_writer(*state_).write_to_file(path);
}

std::string ClassicRecognizer::to_bytes() const { return make_classic_model_writer(*state_).write_to_string(); }

ClassicRecognizer ClassicRecognizer::load(const std::filesystem::path& path) {
  ClassicRecognizer recognizer;
  read_from_file(path, [&](ByteSource& source) { recognizer = read_classic_model(source); });
  return recognizer;
}

ClassicRecognizer ClassicRecognizer::from_bytes(std::string_view bytes) {
  ClassicRecognizer recognizer;
  read_from_string(bytes, [&](ByteSource& source) { recognizer = read_classic_model(source); });
  return recognizer;
}

}  // namespace foveate
