// The file that takes a RowFormat's bytes: as they are, compressed, or as Parquet or Arrow.
#pragma once

#include <optional>

#include "libbdgraph/base/appender.hpp"
#include "libbdgraph/io/table_program.hpp"
#include "support/new_file.hpp"

struct archive;

namespace bdgraph {

struct Destination {
  // With its dot, and without that of any compression.
  std::string suffix() const;

  std::string path;
  IfPresent if_present = IfPresent::kRefuse;
  std::string format = {};  // As in OutputOptions.
};

class ResultFile {
 public:
  // Throws if this build cannot write such a file.
  static void check_name(const Destination& destination);

  ResultFile(const Destination& destination, size_t buffer_bytes);
  ResultFile(const ResultFile&) = delete;
  ResultFile& operator=(const ResultFile&) = delete;
  ~ResultFile();

  void append(Bytes bytes);
  void commit();

 private:
  void begin_compressing(const std::string& suffix);
  void check(bool is_fine) const;

  std::string path_;
  NewFile file_;
  Appender appender_;
  std::optional<TableProgram> tables_;
  std::exception_ptr failure_;  // Of the appender, which libarchive calls.
  archive* compressor_ = nullptr;
};

}  // namespace bdgraph
