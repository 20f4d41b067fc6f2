// The one option of these examples.
#pragma once

#include "../common/world.hpp"

// Whether the example is to run without its fault.
inline bool wants_healthy(Arguments& arguments) {
  bool healthy = false;
  while (arguments.next()) {
    if (arguments.word() != "--healthy") arguments.reject();
    healthy = true;
  }
  return healthy;
}
