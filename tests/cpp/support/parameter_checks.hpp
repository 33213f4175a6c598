#pragma once

#include <doctest.h>

#include <cstddef>
#include <set>
#include <string>
#include <type_traits>

namespace foveate {

/// Checks that Parameters::for_each_field visits each field once, in declaration order and under a unique name. The
/// visited fields must cover the struct except for alignment padding.
template <class Parameters>
void check_field_visitor() {
  const auto align_offset = [](std::size_t offset, std::size_t alignment) {
    return (offset + alignment - 1) / alignment * alignment;
  };
  Parameters parameters;
  std::set<std::string> names;
  std::size_t end_offset = 0;
  parameters.for_each_field([&](const std::string& name, auto& field) {
    CAPTURE(name);
    CHECK(names.insert(name).second);
    const auto offset =
        static_cast<std::size_t>(reinterpret_cast<const char*>(&field) - reinterpret_cast<const char*>(&parameters));
    CHECK(offset == align_offset(end_offset, alignof(std::remove_reference_t<decltype(field)>)));
    end_offset = offset + sizeof field;
  });
  CHECK(align_offset(end_offset, alignof(Parameters)) == sizeof(Parameters));
}

}  // namespace foveate
