#include "common/proc.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <cstdarg>
#include <cstdio>
#include <cstring>

namespace bdmpi::proc {

Text::Text(const char* path_format, ...) {
  va_list arguments;
  va_start(arguments, path_format);
  std::vsnprintf(text_.data(), text_.size(), path_format, arguments);
  va_end(arguments);
  const sys::Fd file(open(text_.data(), O_RDONLY | O_CLOEXEC));
  const ssize_t size = read(file.get(), text_.data(), text_.size() - 1);
  text_[static_cast<size_t>(std::max<ssize_t>(size, 0))] = '\0';
}

const char* Text::after(const char* label) const {
  const char* found = std::strstr(text_.data(), label);
  if (found == nullptr) return nullptr;
  found += std::strlen(label);
  return found + std::strspn(found, " \t");
}

uint64_t Text::number(const char* label, int base) const {
  const char* found = after(label);
  return found != nullptr ? std::strtoull(found, nullptr, base) : 0;
}

Memory memory_of(pid_t process) {
  const Text statm("/proc/%d/statm", process);
  char* rest = nullptr;
  std::strtoull(statm.data(), &rest, 10);
  const uint64_t resident = std::strtoull(rest, &rest, 10);
  const uint64_t shared = std::strtoull(rest, &rest, 10);
  return {resident * kPageBytes, excess(resident, shared) * kPageBytes};
}

char state_of(pid_t process, pid_t thread) {
  const Text stat("/proc/%d/task/%d/stat", process, thread);
  const char* name_end = std::strrchr(stat.data(), ')');
  return name_end != nullptr ? name_end[2] : '\0';
}

sys::Fd open_threads(pid_t process) {
  std::array<char, 32> path{};
  std::snprintf(path.data(), path.size(), "/proc/%d/task", process);
  return sys::Fd(open(path.data(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
}

}  // namespace bdmpi::proc
