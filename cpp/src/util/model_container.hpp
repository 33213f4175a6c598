// The container that both kinds of model file share: magic number, format version, file size, payload and checksum.
// docs/model-file.md specifies it.
#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <stdexcept>
#include <string>
#include <string_view>

#include "util/binary_archive.hpp"

namespace foveate {

/// The class whose state a file stores. Each has its own magic number and its own format versions.
enum class ModelKind : std::uint8_t { Recognizer, ClassicRecognizer };

struct ModelFormat {
  ModelKind kind;
  std::uint32_t version;  ///< the version that is written, and the newest that is read
};

/// The payload is well-formed, but has content that only a newer release reads.
class NewerReleaseError : public std::invalid_argument {
 public:
  using std::invalid_argument::invalid_argument;
};

/// Writes a payload in the container. `write_payload` is called repeatedly, and must write the same bytes each time.
struct ModelWriter {
  void write_to_sink(const ByteSink& sink) const;
  /// Replaces `path` atomically.
  void write_to_file(const std::filesystem::path& path) const;
  std::string write_to_string() const;

  ModelFormat format;
  std::function<void(ArchiveWriter&)> write_payload;
};

/// Reads the header, calls `read_payload` with the file's format version, skips any bytes that it leaves, and verifies
/// the checksum. Throws std::invalid_argument, with the cause, unless `source` is exactly one valid file of `format`.
void read_container(const ModelFormat& format, ByteSource& source,
                    const std::function<void(std::uint32_t version)>& read_payload);

using ModelReader = std::function<void(ByteSource&)>;

/// Call `reader` on the content, and add the name of the source to the message of its std::invalid_argument.
void read_from_file(const std::filesystem::path& path, const ModelReader& reader);
void read_from_string(std::string_view bytes, const ModelReader& reader);

}  // namespace foveate
