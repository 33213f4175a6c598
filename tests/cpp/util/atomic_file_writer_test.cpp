#include "util/atomic_file_writer.hpp"

#include <doctest.h>

#include <filesystem>
#include <fstream>
#include <iterator>
#include <random>
#include <string>
#include <system_error>

#ifndef _WIN32
#include <sys/stat.h>
#endif

namespace foveate {
namespace {

namespace fs = std::filesystem;

/// An empty temporary directory, and the path of a file in it.
struct WriterFixture {
  const fs::path directory = fs::temp_directory_path() / ("foveate-writer-" + std::to_string(std::random_device()()));
  const fs::path path = directory / "model.fov";

  WriterFixture() { REQUIRE(fs::create_directory(directory)); }
  WriterFixture(const WriterFixture&) = delete;
  WriterFixture& operator=(const WriterFixture&) = delete;
  ~WriterFixture() {
    std::error_code ignored_error;
    fs::remove_all(directory, ignored_error);
  }

  std::ptrdiff_t count_entries() const { return std::distance(fs::directory_iterator(directory), {}); }

  std::string read_file() const {
    std::ifstream stream(path, std::ios::binary);
    return {std::istreambuf_iterator<char>(stream), {}};
  }

  static void write_file(const fs::path& destination, const std::string& content) {
    AtomicFileWriter writer(destination);
    writer.write(content.data(), content.size());
    writer.commit();
  }

  /// Returns the error of writing to `destination`, and checks that the exception names that path.
  static std::error_code get_write_error(const fs::path& destination) {
    try {
      write_file(destination, "new");
    } catch (const fs::filesystem_error& error) {
      CHECK(error.path1() == destination);
      return error.code();
    }
    return {};
  }
};

TEST_CASE_FIXTURE(WriterFixture, "AtomicFileWriter replaces the file in commit and not before") {
  write_file(path, "old content");
  AtomicFileWriter writer(path);
  writer.write("ne", 2);
  writer.write("w\n", 2);
  CHECK(read_file() == "old content");
  writer.commit();
  CHECK(read_file() == "new\n");
  CHECK(count_entries() == 1);
}

TEST_CASE_FIXTURE(WriterFixture, "AtomicFileWriter leaves the directory unchanged without commit") {
  AtomicFileWriter(path).write("new", 3);
  CHECK(count_entries() == 0);
  write_file(path, "old");
  AtomicFileWriter(path).write("new", 3);
  CHECK(read_file() == "old");
  CHECK(count_entries() == 1);
}

TEST_CASE_FIXTURE(WriterFixture, "AtomicFileWriter rejects a directory, a missing parent and a read-only file") {
  CHECK((get_write_error(directory) == std::errc::is_a_directory));
  CHECK((get_write_error(directory / "missing" / "model.fov") == std::errc::no_such_file_or_directory));
  write_file(path, "old");
  fs::permissions(path, fs::perms::owner_read);
  CHECK((get_write_error(path) == std::errc::permission_denied));
  CHECK(read_file() == "old");
  CHECK(count_entries() == 1);
  fs::permissions(path, fs::perms::owner_all);  // Windows cannot remove a read-only file
}

TEST_CASE_FIXTURE(WriterFixture, "AtomicFileWriter removes the temporary file if the rename fails") {
  {
    AtomicFileWriter writer(path);
    fs::create_directories(path / "child");
    CHECK_THROWS_AS(writer.commit(), fs::filesystem_error);
  }
  CHECK(fs::is_directory(path / "child"));
  CHECK(count_entries() == 1);
}

#ifndef _WIN32
TEST_CASE_FIXTURE(WriterFixture, "AtomicFileWriter keeps a symbolic link and the permissions of its target") {
  constexpr fs::perms kPermissions = fs::perms::owner_read | fs::perms::owner_write | fs::perms::group_read;
  write_file(path, "old");
  fs::permissions(path, kPermissions);
  const fs::path link = directory / "link.fov";
  fs::create_symlink(path, link);
  write_file(link, "new");
  CHECK(fs::is_symlink(link));
  CHECK(read_file() == "new");
  CHECK(fs::status(path).permissions() == kPermissions);
}

TEST_CASE_FIXTURE(WriterFixture, "AtomicFileWriter does not replace a special file") {
  REQUIRE(mkfifo(path.c_str(), 0600) == 0);
  CHECK((get_write_error(path) == std::errc::not_supported));
  CHECK(fs::is_fifo(path));
}
#endif

}  // namespace
}  // namespace foveate
