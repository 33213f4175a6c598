#include "util/file_access.hpp"

#include <cerrno>
#include <vector>

#ifdef _WIN32
#include <io.h>
#else
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>
#endif
#ifdef __linux__
#include <linux/limits.h>
#include <sys/xattr.h>
#endif

namespace foveate {
namespace {

#ifdef _WIN32
int flush_to_disk(std::FILE* file) { return _commit(_fileno(file)); }
#else
int flush_to_disk(std::FILE* file) { return fsync(fileno(file)); }
#endif

#ifdef __linux__
bool copy_access_control_list(const std::filesystem::path& original, int descriptor) {
  constexpr const char* kAttributeName = "system.posix_acl_access";
  std::vector<char> list(XATTR_SIZE_MAX);
  const ssize_t size = getxattr(original.c_str(), kAttributeName, list.data(), list.size());
  if (size >= 0) return fsetxattr(descriptor, kAttributeName, list.data(), size, 0) == 0;
  // The new file may have inherited the default list of its directory.
  return errno == ENOTSUP || (errno == ENODATA && (fremovexattr(descriptor, kAttributeName) == 0 || errno == ENODATA));
}
#endif

}  // namespace

#ifdef _WIN32

bool is_file_writable(const std::filesystem::path& path) {
  constexpr int kWriteAccess = 2;
  return _waccess(path.c_str(), kWriteAccess) == 0;
}

std::FILE* create_exclusive_file(const std::filesystem::path& path, bool /*is_private*/) {
  return _wfopen(path.c_str(), L"wbx");
}

std::FILE* open_existing_file(const std::filesystem::path& path) { return _wfopen(path.c_str(), L"r+b"); }

bool copy_access_control(const std::filesystem::path& /*original*/, std::FILE* /*file*/) { return true; }

#else

bool is_file_writable(const std::filesystem::path& path) {
  struct stat status{};
  return stat(path.c_str(), &status) == 0 && (status.st_mode & (S_IWUSR | S_IWGRP | S_IWOTH)) != 0 &&
         faccessat(AT_FDCWD, path.c_str(), W_OK, AT_EACCESS) == 0;
}

std::FILE* create_exclusive_file(const std::filesystem::path& path, bool is_private) {
  const int descriptor = open(path.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, is_private ? 0600 : 0666);
  if (descriptor < 0) return nullptr;
  std::FILE* file = fdopen(descriptor, "wb");
  if (file == nullptr) close(descriptor);
  return file;
}

std::FILE* open_existing_file(const std::filesystem::path& path) { return std::fopen(path.c_str(), "r+b"); }

bool copy_access_control(const std::filesystem::path& original, std::FILE* file) {
  const int descriptor = fileno(file);
  struct stat expected{}, actual{};
  if (stat(original.c_str(), &expected) != 0 || fstat(descriptor, &actual) != 0) return false;
  // Some file systems reject these calls, but give all files the same owner and mode.
  const bool has_owner = (actual.st_uid == expected.st_uid && actual.st_gid == expected.st_gid) ||
                         fchown(descriptor, expected.st_uid, expected.st_gid) == 0;
  if (!has_owner) return false;
#ifdef __linux__
  if (!copy_access_control_list(original, descriptor)) return false;
#endif
  return fchmod(descriptor, expected.st_mode & 07777) == 0 || actual.st_mode == expected.st_mode;
}

#endif

bool flush_and_close_file(std::FILE* file) {
  const bool is_flushed = std::fflush(file) == 0 && flush_to_disk(file) == 0;
  const int flush_errno = errno;
  const bool is_closed = std::fclose(file) == 0;
  if (!is_flushed) errno = flush_errno;
  return is_flushed && is_closed;
}

}  // namespace foveate
