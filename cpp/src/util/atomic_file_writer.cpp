#include "util/atomic_file_writer.hpp"

#include <cerrno>
#include <fstream>
#include <random>
#include <string>
#include <utility>
#include <vector>

#include "util/file_access.hpp"

namespace foveate {
namespace {

namespace fs = std::filesystem;

std::error_code get_errno_code() { return {errno, std::generic_category()}; }

/// Unlike std::filesystem::weakly_canonical alone, it also follows a link whose target does not exist yet.
fs::path resolve_symbolic_links(const fs::path& path, std::error_code& error) {
  constexpr int kMaxLinkCount = 40;
  fs::path resolved = fs::weakly_canonical(path, error);
  std::error_code status_error;
  for (int link_count = 0; !error && fs::is_symlink(resolved, status_error); ++link_count) {
    if (link_count == kMaxLinkCount) {
      error = std::make_error_code(std::errc::too_many_symbolic_link_levels);
      break;
    }
    const fs::path target = fs::read_symlink(resolved, error);
    if (!error) resolved = fs::weakly_canonical(resolved.parent_path() / target, error);
  }
  return resolved;
}

}  // namespace

AtomicFileWriter::AtomicFileWriter(fs::path path) : path_(std::move(path)) {
  std::error_code error;
  resolved_path_ = resolve_symbolic_links(path_, error);
  if (error) throw_write_error(error);
  // rename() would also replace a device or a write-protected file, so reject those explicitly.
  const fs::file_status status = fs::status(resolved_path_, error);
  const bool exists = fs::exists(status);
  if (fs::is_directory(status)) throw_write_error(std::make_error_code(std::errc::is_a_directory));
  if (exists && !fs::is_regular_file(status)) throw_write_error(std::make_error_code(std::errc::not_supported));
  if (exists && !is_file_writable(resolved_path_))
    throw_write_error(std::make_error_code(std::errc::permission_denied));

  temporary_path_ = resolved_path_.parent_path() / (".foveate-" + std::to_string(std::random_device()()) + ".tmp");
  file_ = create_exclusive_file(temporary_path_, /*is_private=*/exists);
  if (file_ == nullptr) throw_write_error(get_errno_code());
  is_renamable_ = !exists || copy_access_control(resolved_path_, file_);
}

AtomicFileWriter::~AtomicFileWriter() {
  if (file_ != nullptr) std::fclose(file_);
  std::error_code ignored_error;
  if (!temporary_path_.empty()) fs::remove(temporary_path_, ignored_error);
}

void AtomicFileWriter::write(const void* bytes, std::size_t size) {
  if (std::fwrite(bytes, 1, size, file_) != size) throw_write_error(get_errno_code());
}

void AtomicFileWriter::commit() {
  if (!flush_and_close_file(std::exchange(file_, nullptr))) throw_write_error(get_errno_code());
  if (!is_renamable_) return overwrite_in_place();
  std::error_code error;
  fs::rename(temporary_path_, resolved_path_, error);
  if (error) throw_write_error(error);
  temporary_path_.clear();
}

void AtomicFileWriter::overwrite_in_place() {
  std::ifstream source(temporary_path_, std::ios::binary);
  file_ = source ? open_existing_file(resolved_path_) : nullptr;
  if (file_ == nullptr) throw_write_error(get_errno_code());
  // If the copy fails, the temporary file is the only complete version, so the destructor must not remove it.
  const fs::path complete_path = std::exchange(temporary_path_, {});
  std::vector<char> buffer(1 << 16);
  while (source.read(buffer.data(), static_cast<std::streamsize>(buffer.size())).gcount() > 0)
    write(buffer.data(), source.gcount());
  if (source.bad() || !flush_and_close_file(std::exchange(file_, nullptr))) throw_write_error(get_errno_code());
  fs::resize_file(resolved_path_, fs::file_size(complete_path));
  temporary_path_ = complete_path;
}

void AtomicFileWriter::throw_write_error(std::error_code cause) const {
  throw fs::filesystem_error("cannot write", path_, cause);
}

}  // namespace foveate
