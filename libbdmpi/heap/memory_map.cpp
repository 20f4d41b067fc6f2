#include "libbdmpi/heap/memory_map.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <charconv>
#include <cstring>

namespace bdmpi::heap {
namespace {

std::string_view take_word(std::string_view& text) {
  const std::string_view word = text.substr(0, text.find(' '));
  text.remove_prefix(std::min(text.size(), text.find_first_not_of(' ', word.size())));
  return word;
}

uint64_t number(std::string_view text, int base) {
  uint64_t value = 0;
  std::from_chars(text.data(), text.data() + text.size(), value, base);
  return value;
}

}  // namespace

MemoryMap::MemoryMap(Detail detail)
    : detail_(detail),
      file_(open(detail == Detail::kNone ? "/proc/self/maps" : "/proc/self/smaps", O_RDONLY | O_CLOEXEC)) {}

std::optional<std::string_view> MemoryMap::next_line() {
  while (unread_.find('\n') == std::string_view::npos) {
    if (!unread_.empty()) std::memmove(buffer_.data(), unread_.data(), unread_.size());
    const ssize_t got = read(file_.get(), buffer_.data() + unread_.size(), buffer_.size() - unread_.size());
    if (got <= 0) return std::nullopt;
    unread_ = {buffer_.data(), unread_.size() + static_cast<size_t>(got)};
  }
  const std::string_view line = unread_.substr(0, unread_.find('\n'));
  unread_.remove_prefix(line.size() + 1);
  return line;
}

// "first-end rwxp offset device inode name", and in smaps then lines of "Label: value" up to "VmFlags:".
std::optional<Mapping> MemoryMap::next() {
  std::optional<std::string_view> line = next_line();
  if (!line) return std::nullopt;
  Mapping mapping;
  const std::string_view range = take_word(*line);
  mapping.range = {number(range, 16), number(range.substr(range.find('-') + 1), 16)};
  for (const char flag : take_word(*line)) {
    mapping.protection |= flag == 'r' ? PROT_READ : flag == 'w' ? PROT_WRITE : flag == 'x' ? PROT_EXEC : 0;
    mapping.is_private = flag == 'p';
  }
  take_word(*line);
  take_word(*line);
  mapping.has_file = take_word(*line) != "0";
  line->substr(excess(line->size(), mapping.name.size() - 1)).copy(mapping.name.data(), mapping.name.size());

  while (detail_ == Detail::kResidence && (line = next_line())) {
    if (line->starts_with("VmFlags:")) break;
    if (line->ends_with(" 0 kB")) continue;
    const std::string_view label = take_word(*line);
    const uint64_t bytes = number(*line, 10) * kKiB;
    if (label == "Rss:") mapping.resident_bytes = bytes;
    if (label == "Anonymous:") mapping.anonymous_bytes = bytes;
    if (label == "Referenced:") mapping.referenced_bytes = bytes;
    if (label == "Shared_Dirty:" || label == "Private_Dirty:") mapping.dirty_bytes += bytes;
    if (label == "AnonHugePages:" || label == "FilePmdMapped:") mapping.huge_bytes += bytes;
  }
  return mapping;
}

}  // namespace bdmpi::heap
