#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "foveate/checks.hpp"
#include "foveate/drawing.hpp"
#include "foveate/explanation.hpp"
#include "foveate/image.hpp"
#include "foveate/inspection.hpp"
#include "foveate/match.hpp"
#include "foveate/options.hpp"

namespace foveate {

/// The result of teaching one view.
struct TeachReport {
  int view = 0;                                     ///< index of the new view among those of its label
  std::vector<std::string> indistinguishable_from;  ///< other labels with the same shape, color and size
  bool is_replacement = false;                      ///< the view replaced another; see TeachOptions::view_name
};

/// Describes one taught view, in the coordinates of its lesson image.
struct LessonInfo {
  std::string label;
  int view = 0;
  int width = 0;
  int height = 0;
  Point origin;
  std::array<Point, 4> corners{};
  int symmetry = 1;
  Limits limits;
  double reference_angle = 0;
  std::optional<Box> orientation_roi = std::nullopt;
  double object_height = 0;  ///< TeachOptions::height
  std::string view_name = {};
};

/// The settings of one view that can be changed after teaching, as in TeachOptions. Coordinates are those of
/// LessonInfo.
struct LessonSettings {
  std::optional<Point> origin;  ///< unset for the centroid of the object's area
  double reference_angle = 0;
  std::optional<int> symmetry;
  std::optional<Box> orientation_roi;
  double height = 0;
};

struct LoadOptions {
  int threads = 0;                  ///< as in the constructor of Recognizer
  std::function<void()> heartbeat;  ///< as in FindOptions; called while another version's lessons are retrained
};

/// Trains on one image per object and finds the objects in other images.
///
/// Every method is thread-safe; a search uses a snapshot of the lessons taken when it starts.
/// Invalid input throws std::invalid_argument and leaves the recognizer unchanged. Copies are cheap and independent.
class Recognizer {
 public:
  /// `threads` is the maximum thread count of one call; 0 means all cores. Results do not depend on it.
  explicit Recognizer(int threads = 0);
  Recognizer(const Recognizer& other);
  Recognizer& operator=(const Recognizer& other);
  ~Recognizer();

  /// Adds a lesson. Teaching an existing `label` adds a view to it. If an earlier view matches the new one, its origin,
  /// reference angle and height are the defaults of the new one.
  TeachReport teach(const std::string& label, const ImageView& image, const TeachOptions& options = {});
  /// Adds a lesson from `drawing`. It matches the silhouette in either polarity and ignores the surface texture.
  TeachReport teach_outline(const std::string& label, const Drawing& drawing, const Limits& limits = {});
  /// The same with the options of `teach` that apply to a drawing: all except `mask`, `roi`, `origin`, `plane` and
  /// `orientation_roi`.
  TeachReport teach(const std::string& label, const Drawing& drawing, const TeachOptions& options);
  /// Removes every view of `label`.
  void forget(const std::string& label);
  /// Removes one view. The later views of `label` move down by one index, and removing the last removes the label.
  void forget(const std::string& label, int view);
  /// Removes each view that is identical to an earlier view of its label. Returns the number removed.
  int forget_repeats();

  Limits label_limits(const std::string& label) const;
  /// Replaces all limits of `label`; those that are unset in `limits` are cleared.
  void update_label(const std::string& label, const Limits& limits);
  /// Throws std::invalid_argument if another label is already called `new_label`.
  void rename_label(const std::string& label, const std::string& new_label);
  LessonSettings lesson_settings(const std::string& label, int view) const;
  /// Replaces all settings of one view. The other views of `label` keep theirs.
  void update_lesson(const std::string& label, int view, const LessonSettings& settings);

  /// Writes a model file. An existing file at `path` is replaced atomically, or left intact on failure. `save` and
  /// `load` throw std::filesystem::filesystem_error for I/O errors.
  void save(const std::filesystem::path& path) const;
  /// Throws std::invalid_argument if the file is corrupt, has a newer format version or is not a model file.
  static Recognizer load(const std::filesystem::path& path, const LoadOptions& options = {});
  /// Returns the bytes that `save` would write, for storage in a database or transfer over a network.
  std::string to_bytes() const;
  static Recognizer from_bytes(std::string_view bytes, const LoadOptions& options = {});

  /// Returns the labels in the order in which they were first taught.
  std::vector<std::string> labels() const;
  /// Returns every view of every label, in teaching order.
  std::vector<LessonInfo> lessons() const;
  /// Returns the edge points of one view, in the coordinates of its lesson image and in unspecified order.
  std::vector<Point> edge_points(const std::string& label, int view) const;
  /// Returns the outer boundary of one view's object, clockwise on screen and in the coordinates of its lesson image.
  /// For an object of several separate parts, it is their convex hull.
  Polygon contour(const std::string& label, int view) const;
  /// Returns the same in the searched image.
  Polygon contour(const Match& match) const;
  /// Returns the maximum thread count of one call, with 0 resolved to the number of cores.
  int threads() const;
  /// Returns `threads` as it was passed to the constructor.
  int requested_threads() const;

  /// Returns the default of FindOptions::plane. It is saved with the lessons.
  std::optional<Plane> plane() const;
  void set_plane(const std::optional<Plane>& plane);

  /// Returns the order of the color images that have no ImageView::channel_order. It is saved with the lessons. While
  /// it is unset, searching such an image throws std::invalid_argument if swapping red and blue would change a label.
  std::optional<ChannelOrder> channel_order() const;
  /// Also applies to the lessons that were taught without a declared order.
  void set_channel_order(std::optional<ChannelOrder> order);

  /// Returns a match for every taught object in `image`, best first.
  std::vector<Match> find(const ImageView& image, const FindOptions& options = {}) const;
  /// Returns the single match that best explains `image`, if there is one.
  std::optional<Match> recognize(const ImageView& image, const FindOptions& options = {}) const;

  /// Returns the matches of `find`, the other candidates that it scored, and the reason for each rejection. It may run
  /// several searches; `options.timeout` applies to each separately.
  Explanation explain(const ImageView& image, const FindOptions& options = {},
                      Inquiry inquiry = Inquiry::Thorough) const;
  /// Explains why nothing, or something else, was reported at `position`. It tries every pose near that point, also
  /// with wider limits, and keeps only the candidates whose boxes contain it.
  Explanation explain_position(const ImageView& image, Point position, const FindOptions& options = {}) const;
  /// Returns the lesson image of `match`, which shows the whole object even if the match is occluded.
  TaughtPicture reconstruct(const Match& match) const;
  /// Aligns `image`, in which `match` was found, with the lesson image, compensates for the illumination, and returns
  /// the differences.
  Comparison compare(const ImageView& image, const Match& match, const CompareOptions& options = {}) const;
  /// The same without the images of a Comparison.
  DefectReport find_defects(const ImageView& image, const Match& match, const CompareOptions& options = {}) const;
  /// Finds `label` in each of `images`, which show good parts, and stores how they differ from the lesson. `compare`
  /// then accepts such differences at those positions. Calls accumulate. Returns the number of parts; an image without
  /// one throws std::invalid_argument.
  int teach_variation(const std::string& label, const std::vector<ImageView>& images,
                      const VariationOptions& options = {});
  int teach_variation(const std::string& label, const ImageSource& images, const VariationOptions& options = {});
  void forget_variation(const std::string& label);

  /// Stores `check`, whose geometry refers to `view`, with `label`. It replaces that view's check of the same `name`.
  /// Throws std::invalid_argument if it cannot be measured in the lesson image.
  void add_check(const std::string& label, const std::string& name, const Check& check, int view = 0);
  /// Removes the check from all views.
  void remove_check(const std::string& label, const std::string& name);
  std::vector<CheckInfo> list_checks(const std::string& label) const;
  /// Evaluates the checks of the label of `match`, of which there must be one. A check that was not added for the view
  /// of `match` fails, unless it is a DefectCheck without a region. `plane` defaults to the recognizer's.
  InspectionResult inspect_match(const ImageView& image, const Match& match,
                                 const std::optional<Plane>& plane = std::nullopt) const;
  /// Evaluates one check that is not stored. Its geometry refers to the view of `match`.
  CheckResult evaluate_check(const ImageView& image, const Match& match, const Check& check,
                             const std::optional<Plane>& plane = std::nullopt) const;

  /// Returns the fraction of the area of `polygons`, in the coordinates of the lesson image, at which `image` shows the
  /// background around `match`. Any other color, and the outside of the image, is an obstacle.
  double measure_clearance(const ImageView& image, const Match& match, const std::vector<Polygon>& polygons,
                           const ClearanceOptions& options = {}) const;
  /// Returns the bounding boxes of the objects in `image` that none of `matches` covers, largest first.
  std::vector<Box> unexplained(const ImageView& image, const std::vector<Match>& matches,
                               const UnexplainedOptions& options = {}) const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace foveate
