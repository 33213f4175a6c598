// Times each public C++ call, for api_latency.py. The arguments are a directory that contains lesson.bytes and
// image.bytes, both square 8-bit grayscale images, and their side length. Prints one line for each call: name, seconds.
#include <algorithm>
#include <iostream>
#include <string>

#include "foveate/attention.hpp"
#include "foveate/classic.hpp"
#include "foveate/memory.hpp"
#include "foveate/recognizer.hpp"
#include "timing.hpp"

namespace {

using namespace foveate;

template <class Function>
void print_latency(const char* name, const Function& function) {
  std::cout << name << '\t' << measure_min_seconds(function) << '\n';
}

void measure_recognizer_calls(const ImageView& lesson, const ImageView& image,
                              const std::filesystem::path& model_path) {
  const double side = lesson.width;
  Recognizer recognizer(1);
  recognizer.teach("key", lesson);
  const std::vector<Match> matches = recognizer.find(image);
  const std::vector<Point> world_points{{0, 0}, {side, 0}, {side, side}, {0, side}};
  const std::vector<Point> image_points{{0.05 * side, 0}, {0.95 * side, 0}, world_points[2], world_points[3]};
  FindOptions plane_options;
  plane_options.plane = Plane::from_points(image_points, world_points);
  print_latency("teach", [&] { Recognizer(1).teach("key", lesson); });
  print_latency("teach_outline",
                [&] { Recognizer(1).teach_outline("wedge", {{{{0, 0}, {8, 0}, {0, 5}}}, side / 10, {}}); });
  print_latency("forget, from a copy", [&] { Recognizer(recognizer).forget("key"); });
  print_latency("find", [&] { recognizer.find(image); });
  print_latency("recognize", [&] { recognizer.recognize(image); });
  print_latency("Plane.from_points", [&] { Plane::from_points(image_points, world_points); });
  print_latency("find, with a plane", [&] { recognizer.find(image, plane_options); });
  print_latency("reconstruct", [&] { recognizer.reconstruct(matches.at(0)); });
  print_latency("compare", [&] { recognizer.compare(image, matches.at(0)); });
  print_latency("unexplained", [&] { recognizer.unexplained(image, matches); });
  print_latency("explain", [&] { recognizer.explain(image); });
  print_latency("save", [&] { recognizer.save(model_path); });
  print_latency("load", [&] { Recognizer::load(model_path); });
}

void measure_classic_calls(const ImageView& lesson, const ImageView& image) {
  const int side = lesson.width;
  LogPolarOptions options;
  options.radius = side / 2.0;
  const LogPolarMap log_polar_map(options);
  const Image log_polar_image = log_polar_map.forward(image);
  const Image log_polar_lesson = log_polar_map.forward(lesson);
  std::vector<double> evidence = scale_evidence(image).evidence;
  const double max_evidence = *std::max_element(evidence.begin(), evidence.end());
  for (double& value : evidence) value /= max_evidence;
  const auto* center_row = static_cast<const std::uint8_t*>(lesson.data) + side / 2 * lesson.row_stride;
  const Matrix vectors{side / 8, side, {center_row, center_row + side / 8 * lesson.row_stride}};
  const std::vector<double> first_vector(center_row, center_row + side);
  const AssociativeMemory memory(vectors, vectors, 1);
  ClassicRecognizer classic;
  classic.teach("key", lesson);
  print_latency("LogPolarMap.forward", [&] { log_polar_map.forward(image); });
  print_latency("LogPolarMap.inverse", [&] { log_polar_map.inverse(log_polar_image.view(), side, side); });
  print_latency("LogPolarMap.spectra", [&] { log_polar_map.spectra(log_polar_image.view()); });
  print_latency("LogPolarMap.pose", [&] { log_polar_map.pose(log_polar_image.view(), log_polar_lesson.view()); });
  print_latency("FilterBank.bands", [&] { FilterBank().bands(image); });
  print_latency("scale_evidence", [&] { scale_evidence(image); });
  print_latency("NeuralField.visits", [&] { NeuralField().visits(evidence); });
  print_latency("prominent_scales", [&] { prominent_scales(image); });
  print_latency("rescale", [&] { rescale(image, side / 3.0); });
  print_latency("attend", [&] { attend(image); });
  print_latency("AssociativeMemory", [&] { return AssociativeMemory(vectors, vectors, 1); });
  print_latency("AssociativeMemory.recall", [&] { memory.recall(first_vector); });
  print_latency("AssociativeMemory.settle", [&] { memory.settle(first_vector); });
  print_latency("ClassicRecognizer.teach", [&] { ClassicRecognizer().teach("key", lesson); });
  print_latency("ClassicRecognizer.recall", [&] { classic.recall(image); });
  print_latency("ClassicRecognizer.damaged", [&] { classic.damaged(0.5); });
}

}  // namespace

int main(int argc, char** argv) try {
  if (argc != 3) throw std::invalid_argument("expected 2 arguments: input_directory side");
  const std::filesystem::path input_directory = argv[1];
  const int side = std::stoi(argv[2]);
  const std::vector<std::uint8_t> lesson_pixels = read_file_bytes(input_directory / "lesson.bytes");
  const std::vector<std::uint8_t> image_pixels = read_file_bytes(input_directory / "image.bytes");
  const ImageView lesson = ImageView::of(lesson_pixels.data(), side, side);
  const ImageView image = ImageView::of(image_pixels.data(), side, side);
  measure_recognizer_calls(lesson, image, input_directory / "cpp.fov");
  measure_classic_calls(lesson, image);
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
