#define DOCTEST_CONFIG_IMPLEMENT_WITH_MAIN
#include <doctest.h>

#include <foveate/opencv.hpp>
#include <foveate/recognizer.hpp>

namespace {

const cv::Scalar kBgrRed{30, 30, 110, 120}, kBgrBlue{110, 30, 30, 120};

/// Returns a 160 x 120 image of an L whose corner is at (x, y). It is a region of a larger matrix, so its rows are
/// padded.
cv::Mat draw_bracket(int type, const cv::Scalar& color, int x, int y) {
  const double gain = CV_MAT_DEPTH(type) <= CV_8S ? 1 : 250;
  cv::Mat image = cv::Mat(131, 177, type, gain * cv::Scalar{5, 5, 5, 120})(cv::Rect(9, 5, 160, 120));
  image(cv::Rect(x, y, 50, 14)) = gain * color;
  image(cv::Rect(x, y, 14, 36)) = gain * color;
  return image;
}

foveate::TeachOptions make_teach_options() {
  foveate::TeachOptions options;
  options.origin = foveate::Point{40, 40};
  return options;
}

TEST_CASE("to_image_view reads every depth and channel count, with padded rows") {
  foveate::Recognizer recognizer(1);
  recognizer.teach("bracket", foveate::to_image_view(draw_bracket(CV_8UC1, kBgrBlue, 40, 40)), make_teach_options());
  for (const int depth : {CV_8U, CV_8S, CV_16U, CV_16S, CV_32S, CV_32F, CV_64F}) {
    for (const int channel_count : {1, 3, 4}) {
      CAPTURE(cv::typeToString(CV_MAKETYPE(depth, channel_count)));
      const cv::Mat image = draw_bracket(CV_MAKETYPE(depth, channel_count), kBgrBlue, 83, 57);
      const auto match = recognizer.recognize(foveate::to_image_view(image));
      REQUIRE(match);
      CHECK(std::hypot(match->x - 83, match->y - 57) < 0.1);
    }
  }
}

TEST_CASE("to_image_view declares OpenCV's channel order, unless it is given another") {
  foveate::Recognizer recognizer(1);
  for (const auto& [label, rgb_color] : {std::pair{"red", kBgrBlue}, std::pair{"blue", kBgrRed}}) {
    const cv::Mat rgb_image = draw_bracket(CV_8UC3, rgb_color, 40, 40).clone();
    recognizer.teach(label, foveate::ImageView::of(rgb_image.data, rgb_image.cols, rgb_image.rows, 3));
  }
  for (const int type : {CV_8UC3, CV_16UC4}) {
    const cv::Mat image = draw_bracket(type, kBgrRed, 83, 57);
    CHECK(recognizer.recognize(foveate::to_image_view(image)).value().label == "red");
    CHECK(recognizer.recognize(foveate::to_image_view(image, foveate::ChannelOrder::Rgb)).value().label == "blue");
  }
}

TEST_CASE("to_image_view rejects a matrix that is not an image") {
  CHECK_THROWS_WITH(foveate::to_image_view(cv::Mat()), doctest::Contains("empty"));
  CHECK_THROWS_WITH(foveate::to_image_view(cv::Mat(4, 4, CV_16F)), doctest::Contains("CV_16F"));
  CHECK_THROWS_WITH(foveate::to_image_view(cv::Mat(std::vector{4, 4, 4}, CV_8U)), doctest::Contains("3 dimensions"));
}

TEST_CASE("to_lens takes the coefficients as a row or a column, in single or double precision") {
  const cv::Mat camera_matrix = (cv::Mat_<double>(3, 3) << 700, 0, 320, 0, 705, 240, 0, 0, 1);
  const cv::Mat column = (cv::Mat_<float>(5, 1) << -0.25F, 0.125F, 0, 0, 0.5F);
  for (const cv::Mat& distortion : {column, cv::Mat(column.t())}) {
    const foveate::Lens lens = foveate::to_lens(camera_matrix, distortion);
    CHECK(lens.camera_matrix() == foveate::Homography{700, 0, 320, 0, 705, 240, 0, 0, 1});
    CHECK(lens.distortion() == std::vector<double>{-0.25, 0.125, 0, 0, 0.5});
  }
  CHECK_FALSE(foveate::to_lens(camera_matrix, cv::noArray()).has_distortion());
}

}  // namespace
