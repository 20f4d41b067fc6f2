#include "libbdmpi/abi/pinning.hpp"

#include <dlfcn.h>
#include <pthread.h>
#include <sched.h>
#include <unistd.h>

#include <array>

#include "common/proc.hpp"

namespace bdmpi::abi {
namespace {

std::array<cpu_set_t, 8> original;  // As many CPUs as Linux can be built for.
pthread_once_t original_once = PTHREAD_ONCE_INIT;

template <class Function>
Function* next(const char* name) {
  return reinterpret_cast<Function*>(dlsym(RTLD_NEXT, name));
}

int set_cpus(pid_t thread, size_t bytes, const cpu_set_t* cpus) {
  return next<int(pid_t, size_t, const cpu_set_t*)>("sched_setaffinity")(thread, bytes, cpus);
}

void note_pin() {
  pthread_once(&original_once, [] { sched_getaffinity(0, sizeof original, original.data()); });
  is_pinned = true;
}

}  // namespace

void unpin() {
  is_pinned = false;
  proc::for_each_thread(getpid(), [](pid_t thread) { set_cpus(thread, sizeof original, original.data()); });
}

}  // namespace bdmpi::abi

using bdmpi::abi::next;
using bdmpi::abi::note_pin;
using bdmpi::abi::set_cpus;

#pragma GCC visibility push(default)
extern "C" {

int sched_setaffinity(pid_t thread, size_t bytes, const cpu_set_t* cpus) noexcept {
  note_pin();
  return set_cpus(thread, bytes, cpus);
}

int pthread_setaffinity_np(pthread_t thread, size_t bytes, const cpu_set_t* cpus) noexcept {
  note_pin();
  return next<int(pthread_t, size_t, const cpu_set_t*)>("pthread_setaffinity_np")(thread, bytes, cpus);
}

int pthread_attr_setaffinity_np(pthread_attr_t* attributes, size_t bytes, const cpu_set_t* cpus) noexcept {
  note_pin();
  return next<int(pthread_attr_t*, size_t, const cpu_set_t*)>("pthread_attr_setaffinity_np")(attributes,
                                                                                             bytes, cpus);
}

}  // extern "C"
#pragma GCC visibility pop
