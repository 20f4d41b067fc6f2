// What /proc says about a process. Never allocates, so the paged heap can ask too.
#pragma once

#include <dirent.h>
#include <sys/types.h>

#include <array>
#include <cstdint>
#include <cstdlib>

#include "common/linux.hpp"
#include "common/sys.hpp"

namespace bdmpi::proc {

// The start of a small text file; empty when it cannot be read.
class Text {
 public:
  __attribute__((format(printf, 2, 3))) explicit Text(const char* path_format, ...);

  const char* data() const { return text_.data(); }

  // What follows the first `label` and its blanks, or null.
  const char* after(const char* label) const;
  uint64_t number(const char* label, int base = 10) const;  // Zero when there is none.

 private:
  std::array<char, 4096> text_;
};

struct Memory {
  uint64_t resident = 0;
  uint64_t anonymous = 0;
};
Memory memory_of(pid_t process);

// 'R', 'S', 'D' and so on; zero when the thread is gone.
char state_of(pid_t process, pid_t thread);

sys::Fd open_threads(pid_t process);

// Calls `visit(number)` for each entry of a folder of /proc whose names are numbers. False when it cannot be
// listed.
template <class Visit>
bool for_each_number(const sys::Fd& folder, Visit visit) {
  alignas(dirent64) std::array<char, 2048> entries;
  ssize_t size = 0;
  while ((size = sys::getdents64(folder.get(), entries.data(), entries.size())) > 0) {
    for (const char* at = entries.data(); at < entries.data() + size;) {
      const auto* entry = reinterpret_cast<const dirent64*>(at);
      if (entry->d_name[0] != '.') visit(static_cast<int>(std::strtol(entry->d_name, nullptr, 10)));
      at += entry->d_reclen;
    }
  }
  return size == 0;
}

template <class Visit>
bool for_each_thread(pid_t process, Visit visit) {
  return for_each_number(open_threads(process), visit);
}

}  // namespace bdmpi::proc
