#include "bdmprun/process/linkage.hpp"

#include <elf.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <optional>
#include <string_view>

#include "common/sys.hpp"

namespace bdmpi {
namespace {

constexpr size_t kLongestName = 1024;
constexpr size_t kBlockBytes = 64 * kKiB;

bool is_program(const std::string& path) {
  struct stat status {};
  return stat(path.c_str(), &status) == 0 && S_ISREG(status.st_mode) && access(path.c_str(), X_OK) == 0;
}

class ElfFile {
 public:
  explicit ElfFile(const std::string& path) : fd_(open(path.c_str(), O_RDONLY | O_CLOEXEC)) {
    const auto header = read<Elf64_Ehdr>(0);
    if (!header || std::memcmp(header->e_ident, ELFMAG, SELFMAG) != 0 ||
        header->e_ident[EI_CLASS] != ELFCLASS64) {
      return;
    }
    for (size_t index = 0; index < header->e_phnum; ++index) {
      if (const auto each = read<Elf64_Phdr>(header->e_phoff + index * sizeof(Elf64_Phdr))) {
        segments_.push_back(*each);
      }
    }
  }

  std::vector<std::string> needed() const {
    std::vector<uint64_t> offsets;
    uint64_t strings = 0;
    for (const Elf64_Phdr& segment : segments_) {
      for (uint64_t at = 0; segment.p_type == PT_DYNAMIC && at < segment.p_filesz; at += sizeof(Elf64_Dyn)) {
        const auto entry = read<Elf64_Dyn>(segment.p_offset + at);
        if (!entry || entry->d_tag == DT_NULL) break;
        if (entry->d_tag == DT_NEEDED) offsets.push_back(entry->d_un.d_val);
        if (entry->d_tag == DT_STRTAB) strings = entry->d_un.d_ptr;
      }
    }
    std::vector<std::string> names;
    for (const Elf64_Phdr& segment : segments_) {
      if (segment.p_type != PT_LOAD || strings - segment.p_vaddr >= segment.p_filesz) continue;
      for (const uint64_t offset : offsets) {
        const std::string name = text(segment.p_offset + strings - segment.p_vaddr + offset, kLongestName);
        names.push_back(name.substr(0, name.find('\0')));
      }
    }
    return names;
  }

  bool is_static() const {
    return !segments_.empty() && std::ranges::count(segments_, uint32_t{PT_INTERP}, &Elf64_Phdr::p_type) == 0;
  }

  bool holds_any(std::span<const std::string_view> texts) const {
    for (const Elf64_Phdr& segment : segments_) {
      if (segment.p_type != PT_LOAD || (segment.p_flags & PF_W) != 0) continue;
      for (uint64_t at = 0; at < segment.p_filesz; at += kBlockBytes) {
        const std::string block = text(segment.p_offset + at, kBlockBytes + kLongestName);
        if (block.empty()) break;
        const auto is_in_block = [&](std::string_view wanted) {
          return memmem(block.data(), block.size(), wanted.data(), wanted.size()) != nullptr;
        };
        if (std::ranges::any_of(texts, is_in_block)) return true;
      }
    }
    return false;
  }

 private:
  template <class T>
  std::optional<T> read(uint64_t offset) const {
    T value{};
    if (pread(fd_.get(), &value, sizeof value, static_cast<off_t>(offset)) != sizeof value) return {};
    return value;
  }

  std::string text(uint64_t offset, size_t bytes) const {
    std::string result(bytes, '\0');
    result.resize(std::max<ssize_t>(pread(fd_.get(), result.data(), bytes, static_cast<off_t>(offset)), 0));
    return result;
  }

  sys::Fd fd_;
  std::vector<Elf64_Phdr> segments_;
};

}  // namespace

std::string find_program(const std::string& program) {
  if (program.find('/') != std::string::npos) return is_program(program) ? program : "";
  const char* variable = std::getenv("PATH");
  const std::string folders = variable != nullptr ? variable : "/bin:/usr/bin";
  for (size_t start = 0, end = 0; start <= folders.size(); start = end + 1) {
    end = std::min(folders.find(':', start), folders.size());
    std::string path = (end == start ? "." : folders.substr(start, end - start)) + '/' + program;
    if (is_program(path)) return path;
  }
  return "";
}

std::vector<std::string> libraries_of(const std::string& path) { return ElfFile(path).needed(); }

bool is_static(const std::string& path) { return ElfFile(path).is_static(); }

bool holds_any(const std::string& path, std::span<const std::string_view> texts) {
  return ElfFile(path).holds_any(texts);
}

}  // namespace bdmpi
