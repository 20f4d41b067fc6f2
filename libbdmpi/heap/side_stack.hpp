// A stack of the library's own, for work during which the thread's stack may be paged or is too small.
#pragma once

#include <cstddef>

namespace bdmpi::heap {

// One thread at a time. Its memory is mapped on first use and kept; all zeros is a valid object.
class SideStack {
 public:
  // False when there is no memory for it.
  bool prepare();

  // The stack must be prepared, and `work` must not throw.
  template <class Work>
  void run(Work work) {
    run([](void* argument) { (*static_cast<Work*>(argument))(); }, &work);
  }

 private:
  void run(void (*function)(void*), void* argument);

  std::byte* top_ = nullptr;
};

}  // namespace bdmpi::heap
