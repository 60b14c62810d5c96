#pragma once

#include <sstream>
#include <stdexcept>
#include <string>

namespace gromov {

template <class... Parts>
std::string concatenate(const Parts&... parts) {
  std::ostringstream text;
  text.precision(10);
  (text << ... << parts);
  return text.str();
}

/// Throws std::invalid_argument with the parts joined as its message.
template <class... Parts>
[[noreturn, gnu::cold, gnu::noinline]] void refuse(const Parts&... message) {
  throw std::invalid_argument(concatenate(message...));
}

template <class... Parts>
void require(bool condition, const Parts&... message) {
  if (!condition) refuse(message...);
}

}  // namespace gromov
