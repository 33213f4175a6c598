// Lists of tagged records, the extensible part of a model file. docs/model-file.md specifies the encoding.
//
// A `schema` is a callable that calls its argument as `visit(tag, member)` for each record of a list. One schema serves
// both reading and writing.
#pragma once

#include <algorithm>
#include <memory>
#include <set>
#include <string>

#include "util/model_container.hpp"

namespace foveate {

/// Calls `function` with the payload of `member`, unless `member` is unset, empty or zero and so has no record.
template <class Member, class Function>
void visit_record_payload(const Member& member, const Function& function) {
  if constexpr (std::is_arithmetic_v<Member>) {
    if (member != Member{}) function(member);
  } else {
    if (!member.empty()) function(member);
  }
}
template <class T, class Function>
void visit_record_payload(const std::optional<T>& member, const Function& function) {
  if (member) function(*member);
}
template <class T, class Function>
void visit_record_payload(const std::shared_ptr<const T>& member, const Function& function) {
  if (member) function(*member);
}

template <class Reader, class Member>
void read_record_payload(Reader& reader, Member& member) {
  reader(member);
}
template <class Reader, class T>
void read_record_payload(Reader& reader, std::optional<T>& member) {
  member = reader.template read_next<T>();
}
template <class Reader, class T>
void read_record_payload(Reader& reader, std::shared_ptr<const T>& member) {
  member = std::make_shared<const T>(reader.template read_next<T>());
}

template <class Schema>
void write_records(ArchiveWriter& writer, const Schema& schema) {
  std::uint64_t record_count = 0;
  schema([&](const char* /*tag*/, const auto& member) {
    visit_record_payload(member, [&](const auto& /*payload*/) { ++record_count; });
  });
  writer(record_count);
  schema([&](const char* tag, const auto& member) {
    visit_record_payload(member, [&](const auto& payload) {
      ArchiveWriter counter;
      counter(payload);
      writer(std::string(tag), counter.get_byte_count(), payload);
    });
  });
}

/// Assigns the members that have a record, and leaves the others unchanged.
template <class Validator, class Schema>
void read_records(ByteSource& source, const Schema& schema) {
  constexpr std::size_t kMaxTagLength = 64;
  const auto is_tag_character = [](char c) { return (c >= 'a' && c <= 'z') || (c >= '0' && c <= '9') || c == '_'; };
  ArchiveReader<Validator> reader(source);
  std::set<std::string> tags;
  for (auto record_count = reader.template read_next<std::uint64_t>(); record_count > 0; --record_count) {
    const auto tag = reader.template read_next<std::string>();
    require(!tag.empty() && tag.size() <= kMaxTagLength && std::all_of(tag.begin(), tag.end(), is_tag_character),
            "a record has a malformed tag");
    require(tags.insert(tag).second, "the record '", tag, "' occurs twice in one list");
    const auto declared_size = reader.template read_next<std::uint64_t>();
    const std::uint64_t initial_size = source.get_remaining_size();
    bool is_known = false;
    schema([&](const char* member_tag, auto& member) {
      if (tag != member_tag) return;
      is_known = true;
      read_record_payload(reader, member);
    });
    if (!is_known) throw NewerReleaseError("it has the record '" + tag + "', from a newer foveate; upgrade foveate");
    const std::uint64_t size = initial_size - source.get_remaining_size();
    require(size == declared_size, "the record '", tag, "' has ", size, " bytes, but declares ", declared_size);
  }
}

}  // namespace foveate
