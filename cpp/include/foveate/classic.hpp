// Wechsler and Zimmerman, "Invariant Object Recognition Using a Distributed Associative Memory".
#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "foveate/geometry.hpp"
#include "foveate/image.hpp"
#include "foveate/log_polar.hpp"

namespace foveate {

/// Locates the object and routes it to a normalized size: see `attend`. This is the default.
struct AutoCenter {};
/// Centers the log-polar map on the center of the image, as in the paper.
struct FrameMiddle {};
using Center = std::variant<AutoCenter, FrameMiddle, Point>;

struct ClassicOptions {
  /// Defaults to the paper's map, with its radius scaled up if the first lesson has a side of more than 256 pixels.
  std::optional<LogPolarMap> map;
  double ridge = 0;  ///< regularization of the AssociativeMemory, whose stimuli have unit length
  Vote vote = Vote::Plane;
  /// The phase used for the reconstruction: 1 for the log-polar image's, or 2 for its Laplacian's, as in the paper.
  int picture_phase = 1;
};

/// The memory's response, as a log-polar image in the frame of the lesson that was recalled.
struct RecalledLesson {
  /// Maps `samples` back to an image with the size and the intensity range of the lesson's.
  Image reconstruct_image() const;

  int index = 0;  ///< in `ClassicRecognizer::lessons()`
  int width = 0;  ///< of the lesson's image
  int height = 0;
  Point center;     ///< of `map` in the lesson's image
  double size = 0;  ///< root-mean-square radius of the object's contours in the lesson's image
  LogPolarOptions map;
  Image samples;
};

struct Recall {
  std::string label;            ///< the label whose lessons have the largest sum of `weights`
  int view = 0;                 ///< index, in teaching order, of that label's lesson with the largest weight
  std::vector<double> weights;  ///< the classification vector: one weight for each of `lessons()`
  double angle = 0;
  double scale = 1;
  Point center;          ///< center of the log-polar map in the query image
  Image reconstruction;  ///< the result of `lesson.reconstruct_image()`, or empty if it was not requested
  double snr_db = 0;     ///< signal-to-noise ratio of the recalled log-polar image, relative to the lesson's
  /// The fraction of the stimulus, 0 to 1, that lies outside the span of the lessons. It is high for an unknown object.
  double residual = 0;
  double size = 0;  ///< root-mean-square radius of the object's contours in the query image
  RecalledLesson lesson;
};

/// Recognizes objects on a plain background, each from a single log-polar image. Copies are cheap and independent, and
/// the const methods are thread-safe.
class ClassicRecognizer {
 public:
  explicit ClassicRecognizer(const ClassicOptions& options = {});

  /// Stores a copy of `image`. Teaching an existing `label` adds a characteristic view.
  void teach(const std::string& label, const ImageView& image, const Center& center = {});
  /// Returns the label of each lesson, in teaching order.
  std::vector<std::string> lessons() const;
  /// Returns the image of lesson `index`. It is valid as long as this recognizer or a copy of it holds that lesson.
  ImageView get_lesson_image(int index) const;

  /// Recalls the one object in `image`. `settle` selects nonlinear recall: see AssociativeMemory::settle. Without
  /// `reconstruct`, Recall::reconstruction is empty. The first call after `teach` builds the memory.
  Recall recall(const ImageView& image, const Center& center = {}, bool settle = false, bool reconstruct = true) const;
  /// Recalls each object that `attend_objects` visits, in that order. Recall::reconstruction is empty.
  std::vector<Recall> recall_objects(const ImageView& image, bool settle = false) const;

  /// Returns a copy in which the fraction `share` (0 to 1) of the memory matrix is set to zero.
  ClassicRecognizer damaged(double share, std::uint64_t seed = 0) const;

  /// Writes the options, the lessons and any damage to a model file. An existing file is replaced atomically.
  void save(const std::filesystem::path& path) const;
  /// Throws std::invalid_argument unless the file is a valid model file of this class, and
  /// std::filesystem::filesystem_error if it cannot be read.
  static ClassicRecognizer load(const std::filesystem::path& path);
  /// Like `save` and `load`, with the content of the file in memory.
  std::string to_bytes() const;
  static ClassicRecognizer from_bytes(std::string_view bytes);

 private:
  struct State;
  std::shared_ptr<const State> state_;
};

}  // namespace foveate
