#include "common/linux.hpp"

#include <clocale>
#include <cstring>

#include "common/sys.hpp"

extern "C"
    __attribute__((weak,
                   visibility("default"))) char libc_is_single_threaded __asm__("__libc_single_threaded");
extern "C" __attribute__((weak, visibility("default"))) int libc_default_attributes(pthread_attr_t*) __asm__(
    "pthread_getattr_default_np");

namespace bdmpi::sys {

pid_t gettid() { return static_cast<pid_t>(raw_call(SYS_gettid)); }

int memfd_create(const char* name, unsigned flags) {
  return static_cast<int>(raw_call(SYS_memfd_create, reinterpret_cast<long>(name), flags));
}

int close_range(unsigned first, unsigned last, unsigned flags) {
  return static_cast<int>(raw_call(SYS_close_range, first, last, flags));
}

ssize_t getdents64(int folder, void* buffer, size_t bytes) {
  return raw_call(SYS_getdents64, folder, reinterpret_cast<long>(buffer), static_cast<long>(bytes));
}

ssize_t getrandom(void* buffer, size_t bytes, unsigned flags) {
  return raw_call(SYS_getrandom, reinterpret_cast<long>(buffer), static_cast<long>(bytes), flags);
}

// A program can change them only from glibc 2.18 on.
int default_thread_attributes(pthread_attr_t& attributes) {
  return (libc_default_attributes != nullptr ? libc_default_attributes : pthread_attr_init)(&attributes);
}

bool is_single_threaded() { return &libc_is_single_threaded != nullptr && libc_is_single_threaded != 0; }

// glibc has the C locale ready, and so allocates none.
const char* error_text(int error) { return strerror_l(error, newlocale(LC_ALL_MASK, "C", nullptr)); }

}  // namespace bdmpi::sys
