// The Recognizer methods that save and load it.
#include "api/recognizer_state.hpp"
#include "serialization/model_file.hpp"

namespace foveate {
namespace {

RecognizerSnapshot take_recognizer_snapshot(LessonRegistry& registry) {
  return {registry.get_snapshot(), registry.settings};
}

LessonRegistry load_lesson_registry(ByteSource& source, const LoadOptions& options) {
  const Deadline deadline(std::nullopt, options.heartbeat);
  ThreadPool thread_pool(resolve_thread_count(options.threads));
  return read_model(source, thread_pool).registry;
}

}  // namespace

void Recognizer::save(const std::filesystem::path& path) const {
  make_model_writer(state_->call_locked(take_recognizer_snapshot)).write_to_file(path);
}

std::string Recognizer::to_bytes() const {
  return make_model_writer(state_->call_locked(take_recognizer_snapshot)).write_to_string();
}

Recognizer Recognizer::load(const std::filesystem::path& path, const LoadOptions& options) {
  Recognizer recognizer(options.threads);
  read_from_file(path,
                 [&](ByteSource& source) { recognizer.state_->registry = load_lesson_registry(source, options); });
  return recognizer;
}

Recognizer Recognizer::from_bytes(std::string_view bytes, const LoadOptions& options) {
  Recognizer recognizer(options.threads);
  read_from_string(bytes,
                   [&](ByteSource& source) { recognizer.state_->registry = load_lesson_registry(source, options); });
  return recognizer;
}

}  // namespace foveate
