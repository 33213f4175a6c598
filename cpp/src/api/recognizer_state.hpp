#pragma once

#include <atomic>
#include <mutex>
#include <utility>

#include "foveate/recognizer.hpp"
#include "model/lesson_registry.hpp"
#include "search/channel_order_check.hpp"

namespace foveate {

/// `mutex` guards `registry`. It is held to read or edit the lessons, never while a new one is trained or during a
/// search.
struct Recognizer::State {
  /// Returns `function(registry)`, called with `mutex` held.
  template <class Function>
  auto call_locked(const Function& function) {
    const std::scoped_lock lock(mutex);
    return function(registry);
  }

  /// Trains `source` and adds it to `registry`.
  TeachReport teach_lesson(LessonSource source, const TeachOptions& options);

  std::shared_ptr<const LessonSnapshot> get_snapshot() {
    return call_locked([](LessonRegistry& lessons) { return lessons.get_snapshot(); });
  }
  RecognizerSettings get_settings() {
    return call_locked([](const LessonRegistry& lessons) { return lessons.settings; });
  }
  /// Returns `options` with the recognizer's plane, unless `options.plane` is already set.
  FindOptions apply_default_plane(FindOptions options) {
    if (!options.plane) options.plane = get_settings().plane;
    return options;
  }
  /// Returns `image` with the recognizer's channel order, unless it has its own. Call it on every image argument.
  ImageView apply_channel_order(ImageView image) {
    if (!image.channel_order) image.channel_order = get_settings().channel_order;
    return image;
  }
  /// The same for an image to search. Throws std::invalid_argument if its order is undeclared and decides a label.
  ImageView prepare_searched_image(const ImageView& image);
  /// Throws std::invalid_argument if `label` is unknown or `view_index` is out of range.
  LessonModelPointer get_model(const std::string& label, int view_index) {
    return call_locked([&](const LessonRegistry& lessons) { return lessons.get_entry(label, view_index).model; });
  }
  /// Returns the lesson of `match`. Throws std::invalid_argument if it has been removed or replaced.
  LessonModelPointer get_model(const Match& match);

  std::atomic<int> requested_thread_count{0};  ///< 0 means all cores
  std::mutex mutex;
  LessonRegistry registry;
  ChannelOrderCheck channel_order_check;
};

}  // namespace foveate
