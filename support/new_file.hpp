// A file that appears whole or not at all, and takes nothing of the user's with it.
#pragma once

#include "support/file.hpp"

namespace support {

enum class IfPresent {
  kRefuse,
  kAcceptEqual,  // For a job that may have been killed just after it wrote the file.
  kReplace,
};

// An empty file counts as absent. A device, a pipe, a file that has no name or "-" for stdout is written as
// it is.
class NewFile {
 public:
  // Fails at once if it can tell that commit() would.
  NewFile(const std::string& path, IfPresent if_present);
  NewFile(const NewFile&) = delete;
  NewFile& operator=(const NewFile&) = delete;
  ~NewFile();

  const File& file() const { return file_; }
  void commit();

 private:
  std::string path_;       // With links resolved. Empty for a stream.
  std::string temporary_;  // The file's name for now, if it has one.
  IfPresent if_present_;
  File file_;
};

// Returns once the disk has a file or a folder.
void sync_by_name(const std::string& path);

// For the end of a command: throws if anything that it printed with stdio was lost.
void flush_standard_output();

// Throws if `output` is the very file `input`.
void check_distinct(const std::string& input, const std::string& output);

}  // namespace support
