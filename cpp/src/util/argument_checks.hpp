#pragma once

#include <locale>
#include <sstream>
#include <stdexcept>
#include <string>

namespace foveate {

/// Streams `parts` into one string, independently of the global locale.
template <class... Parts>
std::string concatenate_message(const Parts&... parts) {
  std::ostringstream message;
  message.imbue(std::locale::classic());
  (message << ... << parts);
  return message.str();
}

template <class... Parts>
[[noreturn]] void throw_invalid_argument(const Parts&... message_parts) {
  throw std::invalid_argument(concatenate_message(message_parts...));
}

/// Throws std::invalid_argument if `condition` is false. The message names the parameter, its value and the remedy.
template <class... Parts>
void require(bool condition, const Parts&... message_parts) {
  if (!condition) throw_invalid_argument(message_parts...);
}

}  // namespace foveate
