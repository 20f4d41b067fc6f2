// Formatted output. Unlike fmt::print these do not throw if the stream fails, so they can report other
// errors.
#pragma once

#include <fmt/format.h>

#include <cstdio>
#include <string>

#include "support/namespace.hpp"

namespace support {

template <class... Values>
void print_out(fmt::format_string<Values...> format, Values&&... values) {
  std::fputs(fmt::format(format, std::forward<Values>(values)...).c_str(), stdout);
}

template <class... Values>
void print_error(fmt::format_string<Values...> format, Values&&... values) {
  std::fputs(fmt::format(format, std::forward<Values>(values)...).c_str(), stderr);
}

}  // namespace support
