// The connection between masters: ordered frames and bodies from one to another, and nothing else.
#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <span>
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

  // Bodies go from the sender's memory to the receiver's with no copy in between. They keep their order among
  // themselves, and the receiver must know each one's length. The memory is in use until it is reported done.
  virtual void send_body(int node, std::span<const std::byte> body) = 0;
  virtual void receive_body(int node, std::span<std::byte> body) = 0;

  // Whether the oldest body to or from the node is done. Each body gives true once.
  virtual bool body_sent(int node) = 0;
  virtual bool body_received(int node) = 0;

  // Advances the frames being sent, and tells whether any is unfinished.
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
