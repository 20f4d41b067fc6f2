// What a scratch folder must be able to do, and how the failures of its files are noticed and named.
#pragma once

#include <stdexcept>
#include <string>
#include <system_error>

namespace bdmpi {

// A std::system_error whose text is all our own.
class ScratchError : public std::system_error {
 public:
  ScratchError(int error, const std::string& text)
      : std::system_error(error, std::generic_category()), text_(text) {}
  const char* what() const noexcept override { return text_.what(); }

 private:
  std::runtime_error text_;
};

// Tries on a new, empty file what paging needs. Returns what its file system lacks, such as "hole punching",
// or nothing. A disk that is merely full lacks nothing.
std::string lacks_for_paging(int fd);

// The errno value of a write-back that the kernel began by itself and that failed, or 0. The pages are then
// lost without a sign as soon as they leave the cache. Linux tells each open file of such a failure once.
// This writes none of the file and is cheap, except on overlayfs, where it waits for the disk.
int take_write_back_error(int fd);

// Whether a scratch file is on a copy-on-write file system that is full. There, even where space was set
// aside, a store through a mapping takes milliseconds for each page, or raises SIGBUS.
bool is_starved_of_space(int fd);

// "scratch folder X is full ..." or "cannot <action> in scratch folder X: ...", with what to do.
std::string describe_scratch_error(int error, const std::string& action, const std::string& folder);

}  // namespace bdmpi
