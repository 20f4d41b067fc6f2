// Where bdprof's results go. They appear whole or not at all.
#pragma once

#include <filesystem>
#include <functional>
#include <string>

#include "support/new_file.hpp"

namespace bdprof {

// A file, or "-" for stdout. It replaces an earlier one when it is committed.
class Output {
 public:
  explicit Output(const std::string& path) : file_(path, IfPresent::kReplace) {}

  Output& operator<<(std::string_view text);
  void commit();

 private:
  void flush();

  NewFile file_;
  std::string buffer_;
};

// For a library that wants a path. `make` gets one beside `path`, and what it makes there is then renamed.
// That replaces a file or an empty folder, and nothing else.
void make_by_name(const std::string& path, const std::function<void(const std::string&)>& make);

}  // namespace bdprof
