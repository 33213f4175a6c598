#include "util/model_container.hpp"

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <fstream>

#include "util/atomic_file_writer.hpp"

namespace foveate {
namespace {

using MagicNumber = std::array<std::uint8_t, 8>;

struct ModelKindInfo {
  MagicNumber magic_number;  ///< like PNG's signature, it detects the newline conversion of a text-mode transfer
  const char* class_name;
  const char* writer_names;
  const char* reader_names;
};

/// Indexed by ModelKind.
constexpr std::array<ModelKindInfo, 2> kModelKinds{{
    {{0x89, 'F', 'O', 'V', '\r', '\n', 0x1A, '\n'},
     "Recognizer",
     "Recognizer.save or foveate teach",
     "Recognizer.load or foveate find"},
    {{0x89, 'F', 'O', 'V', 'C', '\r', '\n', 0x1A},
     "ClassicRecognizer",
     "ClassicRecognizer.save",
     "ClassicRecognizer.load or foveate recall"},
}};

constexpr std::size_t kChecksumSize = sizeof(std::uint32_t);
constexpr std::size_t kHeaderAndChecksumSize =
    sizeof(MagicNumber) + sizeof(ModelFormat::version) + sizeof(std::uint64_t) + kChecksumSize;
constexpr const char* kRecoveryHint = "; copy it again, restore it from a backup, or teach the objects again";

const ModelKindInfo& get_kind_info(ModelKind kind) { return kModelKinds.at(static_cast<std::size_t>(kind)); }

void require_little_endian() {
  constexpr std::uint32_t kOne = 1;
  std::uint8_t first_byte = 0;
  std::memcpy(&first_byte, &kOne, 1);
  require(first_byte != 0, "model files require a little-endian processor; teach from images on this one");
}

std::uint64_t compute_file_size(const ModelWriter& model) {
  ArchiveWriter counter;
  model.write_payload(counter);
  return counter.get_byte_count() + kHeaderAndChecksumSize;
}

void check_magic_number(ModelKind kind, ByteSource& source) {
  const ModelKindInfo& expected = get_kind_info(kind);
  const bool is_empty = source.get_remaining_size() == 0;
  MagicNumber magic_number{};
  if (source.get_remaining_size() >= sizeof magic_number) source.read_bytes(&magic_number, sizeof magic_number);
  if (magic_number == expected.magic_number) return;
  for (const ModelKindInfo& other : kModelKinds) {
    require(magic_number != other.magic_number, "it stores a ", other.class_name, ", not a ", expected.class_name,
            "; open it with ", other.reader_names);
  }
  throw_invalid_argument(is_empty ? "it is empty" : "it is not a model file (wrong magic number)",
                         "; pass a file written by ", expected.writer_names);
}

/// Returns the format version.
std::uint32_t read_header(const ModelFormat& format, ByteSource& source) {
  const std::uint64_t size = source.get_remaining_size();
  check_magic_number(format.kind, source);
  require(size >= kHeaderAndChecksumSize, "it is truncated to ", size, " bytes", kRecoveryHint);
  std::uint32_t version = 0;
  source.read_bytes(&version, sizeof version);
  require(version <= format.version, "it has format version ", version,
          ", from a newer foveate, and this release reads up to version ", format.version, "; upgrade foveate");
  require(version > 0, "it is damaged: its format version is 0", kRecoveryHint);
  std::uint64_t declared_size = 0;
  source.read_bytes(&declared_size, sizeof declared_size);
  require(size == declared_size, size < declared_size ? "it is truncated" : "it is damaged", ": it has ", size,
          " bytes, but its header declares ", declared_size, kRecoveryHint);
  return version;
}

/// Consumes the rest of `source`, and throws unless its last kChecksumSize bytes are the CRC-32 of the others.
void verify_checksum(ByteSource& source) {
  std::vector<char> buffer(std::min<std::uint64_t>(source.get_remaining_size(), 1 << 16));
  while (source.get_remaining_size() > kChecksumSize)
    source.read_bytes(buffer.data(),
                      std::min<std::uint64_t>(buffer.size(), source.get_remaining_size() - kChecksumSize));
  source.read_bytes(buffer.data(), source.get_remaining_size());
  constexpr std::uint32_t kResidue = 0x2144DF1C;  // the CRC-32 of any bytes followed by their CRC-32
  require(source.get_checksum() == kResidue, "it is damaged: its checksum does not match its content", kRecoveryHint);
}

/// A read-only stream buffer over the caller's bytes, which it does not copy.
class MemoryStreamBuffer : public std::streambuf {
 public:
  explicit MemoryStreamBuffer(std::string_view bytes) {
    char* begin = const_cast<char*>(bytes.data());  // std::streambuf never writes to its get area
    setg(begin, begin, begin + bytes.size());
  }
};

std::string format_path_as_utf8(const std::filesystem::path& path) {
  const auto utf8 = path.u8string();  // std::string in C++17, std::u8string from C++20
  return {utf8.begin(), utf8.end()};
}

/// `source_name` identifies `source` in error messages.
void read_named_source(ByteSource source, const std::string& source_name, const ModelReader& reader) {
  try {
    reader(source);
  } catch (const std::invalid_argument& error) {
    throw_invalid_argument("cannot load ", source_name, ": ", error.what());
  }
}

}  // namespace

void ModelWriter::write_to_sink(const ByteSink& sink) const {
  require_little_endian();
  ArchiveWriter writer(sink);
  writer(get_kind_info(format.kind).magic_number, format.version, compute_file_size(*this));
  write_payload(writer);
  writer(writer.get_checksum());
}

void ModelWriter::write_to_file(const std::filesystem::path& path) const {
  AtomicFileWriter file(path);
  write_to_sink([&file](const void* bytes, std::size_t size) { file.write(bytes, size); });
  file.commit();
}

std::string ModelWriter::write_to_string() const {
  std::string buffer;
  buffer.reserve(compute_file_size(*this));
  write_to_sink(
      [&buffer](const void* bytes, std::size_t size) { buffer.append(static_cast<const char*>(bytes), size); });
  return buffer;
}

void read_container(const ModelFormat& format, ByteSource& source,
                    const std::function<void(std::uint32_t version)>& read_payload) {
  require_little_endian();
  const std::uint32_t version = read_header(format, source);
  try {
    read_payload(version);
  } catch (const NewerReleaseError&) {
    verify_checksum(source);
    throw;
  } catch (const std::invalid_argument& error) {
    verify_checksum(source);  // report corruption first: it is the more likely cause, and its message is clearer
    throw_invalid_argument("it is invalid: ", error.what());
  }
  verify_checksum(source);
}

void read_from_file(const std::filesystem::path& path, const ModelReader& reader) {
  // Throws if `path` is a directory, or a named pipe, which would block open().
  static_cast<void>(std::filesystem::file_size(path));
  std::filebuf file;
  if (file.open(path, std::ios::in | std::ios::binary) == nullptr)
    throw std::filesystem::filesystem_error("cannot read", path, {errno, std::generic_category()});
  // Measure the open file: a concurrent save may have replaced `path` since the call to file_size.
  const auto size = static_cast<std::uint64_t>(std::max<std::streamoff>(file.pubseekoff(0, std::ios::end), 0));
  file.pubseekpos(0);
  read_named_source({file, size}, format_path_as_utf8(path), reader);
}

void read_from_string(std::string_view bytes, const ModelReader& reader) {
  MemoryStreamBuffer stream(bytes);
  read_named_source({stream, bytes.size()}, "the model", reader);
}

}  // namespace foveate
