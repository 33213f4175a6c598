#include "serialization/model_file.hpp"

#include <utility>

#include "serialization/model_cache.hpp"
#include "serialization/model_records.hpp"
#include "serialization/version1_migration.hpp"

namespace foveate {
namespace {

constexpr ModelFormat kFormat{ModelKind::Recognizer, 2};

void write_payload(const RecognizerSnapshot& snapshot, ArchiveWriter& writer) {
  write_stored_model(snapshot.settings, *snapshot.lessons, writer);
  write_cache(*snapshot.lessons, writer);
}

struct ModelPayload {
  StoredModel stored;  ///< its lessons are moved into `models`
  std::vector<std::shared_ptr<LessonModel>> models;
  std::optional<DatabasesByPolarity> databases;  ///< if unset, only the `source` of each model is valid
};

ModelPayload read_payload(ByteSource& source, std::uint32_t version) {
  ModelPayload payload{version == 1 ? read_version1_model(source) : read_stored_model(source), {}, {}};
  for (LessonSource& lesson : payload.stored.lessons) {
    lesson.checksum = compute_lesson_checksum(lesson);
    payload.models.push_back(std::make_shared<LessonModel>(std::move(lesson), LessonModel::UntrainedTag{}));
  }
  if (version == kFormat.version) payload.databases = read_cache(source, payload.models);
  return payload;
}

void retrain_models(std::vector<std::shared_ptr<LessonModel>>& models, ThreadPool& thread_pool) {
  thread_pool.parallel_for(static_cast<int>(models.size()), [&](int i) {
    LessonSource& lesson = models[i]->source;
    const std::string label = lesson.label;
    try {
      if (!lesson.origin) lesson.origin = compute_version1_origin(lesson);
      models[i] = std::make_shared<LessonModel>(std::move(lesson));
    } catch (const std::invalid_argument& error) {
      throw_invalid_argument("training its lesson '", label, "' failed: ", error.what());
    }
  });
}

}  // namespace

ModelWriter make_model_writer(const RecognizerSnapshot& snapshot) {
  return {kFormat, [snapshot](ArchiveWriter& writer) { write_payload(snapshot, writer); }};
}

LoadedModel read_model(ByteSource& source, ThreadPool& thread_pool) {
  ModelPayload payload;
  read_container(kFormat, source, [&](std::uint32_t version) { payload = read_payload(source, version); });

  if (!payload.databases) retrain_models(payload.models, thread_pool);
  std::vector<LessonEntry> entries;
  entries.reserve(payload.models.size());
  for (const auto& model : payload.models)
    entries.push_back({model, 0, 0, payload.stored.settings_by_label.at(model->source.label), {}});
  LoadedModel loaded{{}, payload.databases.has_value()};
  loaded.registry.settings = payload.stored.settings;
  loaded.registry.set_entries(std::move(entries));
  if (payload.databases) {
    for (auto& [polarity, database] : *payload.databases)
      loaded.registry.get_snapshot()->set_database(polarity, std::move(database));
  }
  return loaded;
}

bool are_lessons_equal(const LessonSource& a, const LessonSource& b) {
  const auto serialize_lesson = [](const LessonSource& lesson) {
    std::string serialized;
    ArchiveWriter writer([&serialized](const void* bytes, std::size_t size) {
      serialized.append(static_cast<const char*>(bytes), size);
    });
    write_lesson(lesson, writer);
    return serialized;
  };
  return a.checksum == b.checksum && serialize_lesson(a) == serialize_lesson(b);
}

}  // namespace foveate
