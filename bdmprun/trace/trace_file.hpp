// Writes a node's trace file: a version, then compressed blocks of its streams' bytes.
#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "common/sys.hpp"

struct ZSTD_CCtx_s;

namespace bdmpi::trace {

class TraceFile {
 public:
  // Makes the folder if need be, and replaces an earlier job's file. Node 0 also removes those of nodes that
  // this job lacks. Throws std::exception.
  TraceFile(const std::string& folder, int node, int nodes);

  const std::string& path() const { return path_; }

  // Stream 0 is the master's, and stream 1 + i that of local rank i.
  void add(uint64_t stream, std::string_view bytes);

  // Writes what was added. A failure ends the trace with a warning, and the job goes on.
  void write_block();
  // The same, and closes the file once the disk has it.
  void finish();

 private:
  std::string path_;
  sys::Fd file_;
  std::unique_ptr<ZSTD_CCtx_s, size_t (*)(ZSTD_CCtx_s*)> compressor_;
  std::string block_;
  size_t cached_ = 0;
};

}  // namespace bdmpi::trace
