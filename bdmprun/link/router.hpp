// Moves ranks' messages between a node's store and the link, and carries the masters' own notes.
#pragma once

#include <cstdint>
#include <functional>
#include <list>
#include <string>
#include <string_view>
#include <vector>

#include "bdmprun/link/credit.hpp"
#include "bdmprun/link/frame.hpp"
#include "bdmprun/link/link.hpp"
#include "common/segment.hpp"
#include "common/store/store.hpp"

namespace bdmpi {

// Messages from one rank to another keep their order. Use from one thread. Failures throw std::exception.
class Router {
 public:
  using NoteHandler = std::function<void(int node, std::string_view note)>;

  // `chunk_bytes` (-mm) bounds a frame; it is the same on all nodes, and is brought within 1 KiB to
  // 64 MiB. `on_note` is called from `step`, and may send notes.
  Router(Link& link, Segment& segment, MessageStore& store, uint64_t chunk_bytes, NoteHandler on_note);

  // Sends a note of any length to another master. Notes keep their order and never wait for credit.
  void send_note(int node, std::string_view note);

  // Does a bounded amount of work. Returns how soon to call again if the master's bell does not ring: zero
  // while a transfer is active, then longer and longer.
  Duration step();

  // True when the outbox is empty and all that was taken from it, and every note, has left this node, and
  // no body is on its way in.
  bool flushed();

  // So far. Frames are those with ranks' data.
  struct Traffic {
    uint64_t messages_sent = 0;
    uint64_t messages_received = 0;
    uint64_t frames_received = 0;
    std::vector<uint64_t> bytes_to;  // Each node: all frames and bodies.
  };
  const Traffic& traffic() const { return traffic_; }

  // The job has failed: drops ranks' messages from now on, in both directions. Notes still pass.
  void abandon();

 private:
  // A body on its way in, or a whole message that must wait behind one.
  struct Landing {
    Ref message{};  // Ref{} once the job has failed. The last landing of a message owns it.
    bool is_last = false;
    uint64_t offset = 0;
    uint64_t body_bytes = 0;
    std::vector<std::byte> staging;  // For a message that is not in memory.
  };

  // A body on its way out. It has a reference to its payload.
  struct Departure {
    Payload payload;
    std::optional<MessageHeader> ends;
  };

  struct Peer {
    // Messages to send, chained through Envelope::next_unmatched, and how far the first has got.
    Ref first{};
    Ref last{};
    uint64_t sent_bytes = 0;

    Ref arriving{};
    uint64_t arrived_bytes = 0;
    std::string note;

    std::list<Landing> landings;
    std::list<Departure> departures;
  };

  // Each tells whether it did anything.
  bool receive_frames();
  bool drain_outbox();
  bool send_data();
  bool finish_bodies();

  void accept(const Frame& frame);
  void accept(int node, const Piece& piece);
  void open_message(Peer& peer, const MessageHeader& header);
  void await_body(int node, Landing landing);
  void land(int node, const Landing& landing);
  void report_credit(int node);
  void deliver(Ref message);
  void retire(Ref message);
  uint64_t send_bulk(int node, uint64_t limit);
  uint64_t send_packed(int node, uint64_t limit);
  std::byte* bytes_for_body(const Peer& peer);
  void enqueue(Ref message);
  Ref dequeue(Peer& peer);
  bool pack(Peer& peer, FrameWriter& writer, uint64_t limit);
  void send(int node, FrameKind kind, bool more, FrameWriter writer);
  Duration pause(bool worked);

  Link& link_;
  Segment& segment_;
  MessageStore& store_;
  uint64_t chunk_bytes_;
  NoteHandler on_note_;
  Credit credit_;
  std::vector<Peer> peers_;
  std::vector<int> backlog_;      // The nodes that have messages waiting, the longest unserved first.
  std::vector<int> with_bodies_;  // The nodes that have landings or departures.
  int arriving_ = 0;              // Messages that have arrived in part.
  Traffic traffic_;
  bool abandoned_ = false;
  Instant last_work_ = Clock::now();
};

}  // namespace bdmpi
