// The connection between masters: ordered frames from one to another, and nothing else.
#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <vector>

namespace bdmpi {

struct Frame {
  int node;  // The other end.
  std::vector<std::byte> bytes;
};

// Use from one thread. No call but `close` blocks. Failures throw std::exception.
class Link {
 public:
  virtual ~Link() = default;

  virtual int node() const = 0;
  virtual int nodes() const = 0;

  virtual void send(Frame frame) = 0;
  virtual std::optional<Frame> receive() = 0;

  // Advances the sends, and tells whether any is unfinished.
  virtual bool sending() = 0;

  // Leaves the job, once the masters have agreed on its outcome. If the network does not let go within a
  // few seconds, the process exits with `status`.
  virtual void close(int status) = 0;
};

// Whether a process manager started this master as one of several.
bool launched_with_peers();

// Joins the other masters through MPICH.
std::unique_ptr<Link> open_mpich_link();

}  // namespace bdmpi
