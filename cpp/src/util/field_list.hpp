#pragma once

namespace foveate {

/// Enumerates the data members of `T` for serialization. A class with private members declares it a friend.
template <class T>
struct FieldList;

}  // namespace foveate

/// Specializes FieldList. It uses a structured binding, so a member of `Type` that is not listed is a compile error.
#define FOVEATE_FIELDS(Type, ...)                                  \
  template <>                                                      \
  struct FieldList<Type> {                                         \
    template <class Self, class Visitor>                           \
    static void visit_fields(Self& self, const Visitor& visitor) { \
      auto& [__VA_ARGS__] = self;                                  \
      visitor(__VA_ARGS__);                                        \
    }                                                              \
  }
