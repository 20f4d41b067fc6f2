// Moves ranks' messages between a node's store and the link, and carries the masters' own notes.
#pragma once

#include <cstdint>
#include <functional>
#include <string_view>

#include "bdmprun/link/link.hpp"
#include "common/segment.hpp"
#include "common/store/store.hpp"

namespace bdmpi {

// Messages from one rank to another keep their order. Use from one thread. Failures throw std::exception.
class Router {
 public:
  using NoteHandler = std::function<void(int node, std::string_view note)>;

  // `chunk_bytes` (-mm) bounds a frame. `on_note` is called from `step`, and may send notes.
  Router(Link& link, Segment& segment, Store& store, uint64_t chunk_bytes, NoteHandler on_note);

  // Sends a note of any length to another master. Notes keep their order and never wait for credit.
  void send_note(int node, std::string_view note);

  // Does a bounded amount of work. Returns how soon to call again if the master's bell does not ring: zero
  // while a transfer is active, then longer and longer.
  Duration step();

  // True when the outbox is empty and all that was taken from it, and every note, has left this node.
  bool flushed();

  // The job has failed: drops ranks' messages from now on, in both directions. Notes still pass.
  void abandon();
};

}  // namespace bdmpi
