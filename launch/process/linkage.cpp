#include "launch/process/linkage.hpp"

#include <fcntl.h>
#include <gelf.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <memory>
#include <string_view>

#include "common/sys.hpp"

namespace bdmpi {
namespace {

bool is_program(const std::string& path) {
  struct stat status {};
  return stat(path.c_str(), &status) == 0 && S_ISREG(status.st_mode) && access(path.c_str(), X_OK) == 0;
}

// It goes by segments, since a program needs no sections. A file that is not ELF has none.
class ElfFile {
 public:
  explicit ElfFile(const std::string& path) : fd_(open(path.c_str(), O_RDONLY | O_CLOEXEC)) {
    elf_version(EV_CURRENT);
    elf_.reset(elf_begin(fd_.get(), ELF_C_READ_MMAP, nullptr));
    size_t count = 0;
    if (gelf_getclass(elf_.get()) != ELFCLASS64 || elf_getphdrnum(elf_.get(), &count) != 0) return;
    for (GElf_Phdr segment;
         segments_.size() < count &&
         gelf_getphdr(elf_.get(), static_cast<int>(segments_.size()), &segment) != nullptr;)
      segments_.push_back(segment);
  }

  std::vector<std::string> needed() const {
    std::vector<uint64_t> offsets;
    uint64_t strings = 0;
    for (const GElf_Phdr& segment : segments_) {
      if (segment.p_type != PT_DYNAMIC) continue;
      Elf_Data* entries = chunk(segment, ELF_T_DYN);
      GElf_Dyn entry;
      for (int index = 0; gelf_getdyn(entries, index, &entry) != nullptr && entry.d_tag != DT_NULL; ++index) {
        if (entry.d_tag == DT_NEEDED) offsets.push_back(entry.d_un.d_val);
        if (entry.d_tag == DT_STRTAB) strings = entry.d_un.d_ptr;
      }
    }
    std::vector<std::string> names;
    for (const GElf_Phdr& segment : segments_) {
      if (segment.p_type != PT_LOAD || strings - segment.p_vaddr >= segment.p_filesz) continue;
      const std::string_view bytes = bytes_of(segment);
      for (const uint64_t offset : offsets) {
        const std::string_view rest =
            bytes.substr(std::min(strings - segment.p_vaddr + offset, bytes.size()));
        names.emplace_back(rest.substr(0, rest.find('\0')));
      }
    }
    return names;
  }

  bool is_static() const {
    return !segments_.empty() && std::ranges::count(segments_, uint32_t{PT_INTERP}, &GElf_Phdr::p_type) == 0;
  }

  bool holds_any(std::span<const std::string_view> texts) const {
    return std::ranges::any_of(segments_, [&](const GElf_Phdr& segment) {
      if (segment.p_type != PT_LOAD || (segment.p_flags & PF_W) != 0) return false;
      const std::string_view bytes = bytes_of(segment);
      return !bytes.empty() && std::ranges::any_of(texts, [&](std::string_view text) {
        return memmem(bytes.data(), bytes.size(), text.data(), text.size()) != nullptr;
      });
    });
  }

 private:
  // Null if it lies beyond the file.
  Elf_Data* chunk(const GElf_Phdr& segment, Elf_Type type) const {
    return elf_getdata_rawchunk(elf_.get(), static_cast<int64_t>(segment.p_offset), segment.p_filesz, type);
  }

  std::string_view bytes_of(const GElf_Phdr& segment) const {
    const Elf_Data* data = chunk(segment, ELF_T_BYTE);
    return data == nullptr ? "" : std::string_view(static_cast<const char*>(data->d_buf), data->d_size);
  }

  sys::Fd fd_;
  std::unique_ptr<Elf, int (*)(Elf*)> elf_{nullptr, elf_end};
  std::vector<GElf_Phdr> segments_;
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
