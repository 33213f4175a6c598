// Binary serialization of values for model files. docs/model-file.md specifies the encoding.
#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <optional>
#include <streambuf>
#include <string>
#include <type_traits>
#include <vector>

#include "foveate/geometry.hpp"
#include "util/argument_checks.hpp"
#include "util/crc32.hpp"
#include "util/field_list.hpp"

namespace foveate {

FOVEATE_FIELDS(Point, x, y);
FOVEATE_FIELDS(Range, low, high);

/// Whether T is serialized as its raw bytes. Every bit pattern must be a value of T.
template <class T>
inline constexpr bool kIsRawSerializable = (std::is_arithmetic_v<T> && !std::is_same_v<T, bool>) || std::is_enum_v<T>;

using ByteSink = std::function<void(const void* bytes, std::size_t size)>;

class ArchiveWriter {
 public:
  /// With an empty `sink`, the writer only counts bytes.
  explicit ArchiveWriter(ByteSink sink = {}) : sink_(std::move(sink)) {}

  template <class... Values>
  void operator()(const Values&... values) {
    (write_value(values), ...);
  }

  void write_bytes(const void* data, std::size_t size) {
    byte_count_ += size;
    if (!sink_ || size == 0) return;
    checksum_ = update_crc32(checksum_, data, size);
    sink_(data, size);
  }
  std::uint64_t get_byte_count() const { return byte_count_; }
  std::uint32_t get_checksum() const { return checksum_; }

 private:
  template <class T>
  void write_value(const T& value) {
    if constexpr (kIsRawSerializable<T>) {
      write_bytes(&value, sizeof value);
    } else {
      FieldList<T>::visit_fields(value, std::ref(*this));
    }
  }
  void write_value(bool value) { write_value(static_cast<std::uint8_t>(value)); }
  template <class T>
  void write_value(const std::optional<T>& value) {
    write_value(value.has_value());
    if (value) write_value(*value);
  }
  template <class T, std::size_t Count>
  void write_value(const std::array<T, Count>& values) {
    for (const T& value : values) write_value(value);
  }
  template <class T>
  void write_value(const std::vector<T>& values) {
    write_value(std::uint64_t{values.size()});
    if constexpr (kIsRawSerializable<T>) {
      write_bytes(values.data(), values.size() * sizeof(T));
    } else {
      for (const T& value : values) write_value(value);
    }
  }
  void write_value(const std::string& text) { write_value(std::vector<char>(text.begin(), text.end())); }

  ByteSink sink_;
  std::uint64_t byte_count_ = 0;
  std::uint32_t checksum_ = 0;
};

/// Reads at most `size` bytes of `stream` and accumulates their CRC-32.
class ByteSource {
 public:
  ByteSource(std::streambuf& stream, std::uint64_t size) : stream_(stream), remaining_size_(size) {}

  /// Throws unless `item_count` items of `item_size` bytes remain. Call it before allocating memory for them.
  void require_remaining(std::uint64_t item_count, std::size_t item_size) const {
    require(item_count <= remaining_size_ / item_size, "it declares more than it holds: item count ", item_count,
            " with item size ", item_size, " exceeds the remaining ", remaining_size_, " bytes");
  }
  void read_bytes(void* data, std::size_t size) {
    require_remaining(size, 1);
    const auto expected_size = static_cast<std::streamsize>(size);
    require(size == 0 || stream_.sgetn(static_cast<char*>(data), expected_size) == expected_size, "reading ", size,
            " bytes failed with ", remaining_size_, " bytes remaining");
    remaining_size_ -= size;
    checksum_ = update_crc32(checksum_, data, size);
  }
  std::uint64_t get_remaining_size() const { return remaining_size_; }
  std::uint32_t get_checksum() const { return checksum_; }

 private:
  std::streambuf& stream_;
  std::uint64_t remaining_size_;
  std::uint32_t checksum_ = 0;
};

/// Passes each value to `Validator::validate` after it and its members are read. The validator throws to reject it.
template <class Validator>
class ArchiveReader {
 public:
  explicit ArchiveReader(ByteSource& source) : source_(source) {}

  template <class... Values>
  void operator()(Values&... values) {
    (read_value(values), ...);
  }

  template <class T>
  T read_next() {
    T value{};
    read_value(value);
    return value;
  }

 private:
  template <class T>
  void read_value(T& value) {
    if constexpr (kIsRawSerializable<T>) {
      source_.read_bytes(&value, sizeof value);
    } else {
      FieldList<T>::visit_fields(value, std::ref(*this));
    }
    Validator::validate(value);
  }
  void read_value(bool& value) {
    const auto byte = read_next<std::uint8_t>();
    require(byte <= 1, "a flag has the value ", int{byte}, ", expected 0 or 1");
    value = byte == 1;
  }
  template <class T>
  void read_value(std::optional<T>& value) {
    if (read_next<bool>()) value = read_next<T>();
  }
  template <class T, std::size_t Count>
  void read_value(std::array<T, Count>& values) {
    for (T& value : values) read_value(value);
  }
  template <class T>
  void read_value(std::vector<T>& values) {
    const auto item_count = read_next<std::uint64_t>();
    source_.require_remaining(item_count, kIsRawSerializable<T> ? sizeof(T) : 1);
    values.clear();
    if constexpr (kIsRawSerializable<T>) {
      values.resize(item_count);
      source_.read_bytes(values.data(), item_count * sizeof(T));
      for (const T& value : values) Validator::validate(value);
    } else {
      while (values.size() < item_count) read_value(values.emplace_back());
    }
  }
  void read_value(std::string& text) {
    const auto characters = read_next<std::vector<char>>();
    text.assign(characters.begin(), characters.end());
  }

  ByteSource& source_;
};

}  // namespace foveate
