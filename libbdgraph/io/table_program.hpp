// A run of bdgraph-tables: see cells.hpp.
#pragma once

#include <sys/types.h>

#include <memory>
#include <vector>

#include "support/file.hpp"

namespace bdgraph {

class TableProgram {
 public:
  // Throws an Error that begins with `subject` if this build has no such program.
  static std::string find(const std::string& subject);

  // It reads from `socket`, and writes to `output` or, without one, to `socket` too.
  TableProgram(const std::string& subject, std::vector<std::string> arguments, const File* output = nullptr);
  TableProgram(const TableProgram&) = delete;
  TableProgram& operator=(const TableProgram&) = delete;
  ~TableProgram();

  void send(Bytes bytes);
  std::FILE* replies() const { return socket_.get(); }

  // Throws unless it has done its work.
  void finish();

 private:
  std::string subject_;
  std::unique_ptr<std::FILE, int (*)(std::FILE*)> socket_{nullptr, std::fclose};
  pid_t process_ = 0;
};

}  // namespace bdgraph
