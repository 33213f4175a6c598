#pragma once

#include <cstddef>
#include <cstdio>
#include <filesystem>
#include <system_error>

namespace foveate {

/// Writes a temporary file and renames it to `path` in commit(), so a crash or a full disk leaves `path` unchanged.
/// An existing file keeps its access control. If the temporary file cannot be given that, as when `path` belongs to
/// another user, commit() instead copies the complete temporary file into `path`, which is not atomic.
/// Failures throw std::filesystem::filesystem_error, which names `path`.
class AtomicFileWriter {
 public:
  explicit AtomicFileWriter(std::filesystem::path path);
  AtomicFileWriter(const AtomicFileWriter&) = delete;
  AtomicFileWriter& operator=(const AtomicFileWriter&) = delete;
  /// Removes the temporary file unless commit() succeeded.
  ~AtomicFileWriter();

  void write(const void* bytes, std::size_t size);
  void commit();

 private:
  void overwrite_in_place();
  [[noreturn]] void throw_write_error(std::error_code cause) const;

  std::filesystem::path path_;
  std::filesystem::path resolved_path_;  // path_ with symbolic links resolved
  std::filesystem::path temporary_path_;
  std::FILE* file_ = nullptr;
  bool is_renamable_ = true;
};

}  // namespace foveate
