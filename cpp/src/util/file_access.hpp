// The operating system's calls for creating a file with the access control of another.
#pragma once

#include <cstdio>
#include <filesystem>

namespace foveate {

/// Returns whether this process may write the existing file `path`. A file without any write permission bit counts as
/// write-protected even for the superuser.
bool is_file_writable(const std::filesystem::path& path);

/// Creates `path`, which must not exist. If `is_private`, only its owner can open it. Returns null and sets errno on
/// failure.
std::FILE* create_exclusive_file(const std::filesystem::path& path, bool is_private);

/// Opens the existing file `path` for writing, without truncating it. Returns null and sets errno on failure.
std::FILE* open_existing_file(const std::filesystem::path& path);

/// Gives `file` the owner, group and mode of `original`, and on Linux its access control list. Returns false if this
/// process may not, as when `original` belongs to another user.
bool copy_access_control(const std::filesystem::path& original, std::FILE* file);

/// Flushes `file` to the disk and closes it, even on failure. Returns false and sets errno on failure.
bool flush_and_close_file(std::FILE* file);

}  // namespace foveate
