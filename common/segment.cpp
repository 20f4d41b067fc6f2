#include "common/segment.hpp"

#include <sys/eventfd.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <stdexcept>
#include <string>

#include "common/linux.hpp"
#include "common/store/envelope.hpp"
#include "common/store/store.hpp"

namespace bdmpi {
namespace {

// Raise the first number when the segment's meaning changes but its sizes do not.
constexpr uint64_t kVersion = uint64_t{2} << 48 | sizeof(NodeRecord) << 24 | sizeof(RankRecord);

Segment::Files create_files(const NodeConfig& config) {
  const auto slaves = static_cast<uint64_t>(config.slaves());
  const uint64_t words_at = round_up(sizeof(NodeRecord), kCacheLine);
  const uint64_t ranks_at = round_up(words_at + slaves * sizeof(Slots::Word), kCacheLine);
  const uint64_t rings_at = round_up(ranks_at + slaves * sizeof(RankRecord), kPageBytes);
  const uint64_t arenas_at =
      rings_at + (config.trace_began ? slaves * (trace::kRingBytes + trace::kLogbookBytes) : 0);

  Segment::Files files;
  files.memory.reset(sys::memfd_create("bdmpi", MFD_CLOEXEC));
  if (!files.memory || fchmod(files.memory.get(), 0600) != 0 ||
      ftruncate(files.memory.get(), static_cast<off_t>(arenas_at + MessageStore::arena_bytes(config))) != 0) {
    sys::throw_errno(errno == EFBIG ? "cannot create the shared segment (see ulimit -f)"
                                    : "cannot create the shared segment");
  }
  files.master_bell.reset(eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK));
  if (!files.master_bell) sys::throw_errno("cannot create an eventfd");
  files.spill = sys::open_nameless(config.scratch.data());
  if (!files.spill)
    sys::throw_errno(std::string("cannot create a file in scratch folder ") + config.scratch.data());

  const sys::Mapping head(files.memory.get(), 0, arenas_at);
  auto& node = *reinterpret_cast<NodeRecord*>(head.data());
  node.version = kVersion;
  node.config = config;
  node.slot_words = reinterpret_cast<Slots::Word*>(head.data() + words_at);
  node.ranks = reinterpret_cast<RankRecord*>(head.data() + ranks_at);
  node.trace_rings = reinterpret_cast<char*>(head.data() + rings_at);
  node.arenas = head.data() + arenas_at;
  node.store.spill_cache_limit = UINT64_MAX;
  return files;
}

sys::Mapping map_segment(const sys::Fd& memory) {
  struct stat info {};
  if (fstat(memory.get(), &info) != 0) sys::throw_errno("cannot inspect the shared segment");
  sys::Mapping mapping(memory.get(), 0, static_cast<size_t>(info.st_size));
  if (reinterpret_cast<NodeRecord*>(mapping.data())->version != kVersion) {
    throw std::runtime_error(
        "libbdmpi and bdmprun are from different releases; use one installation for both");
  }
  return mapping;
}

}  // namespace

Segment::Segment(const NodeConfig& config) : Segment(create_files(config)) {
  slots_.initialize(config.slots);
}

Segment::Segment(Files files)
    : files_(std::move(files)),
      mapping_(map_segment(files_.memory)),
      ranks_(node().ranks.get()),
      slots_(node().slot_counts, {node().slot_words.get(), static_cast<size_t>(config().slaves())}, *this) {}

std::span<std::byte> Segment::arenas() const {
  return {node().arenas.get(), mapping_.data() + mapping_.size()};
}

void Segment::post(MessageStore& store, Ref message) {
  const MessageHeader header = store.at<Envelope>(message).header;
  const int local = header.destination - config().first_rank();
  if (local >= 0 && local < config().slaves()) {
    rank(local).inbox.push(store, message);
    notify(local, header.urgent);
  } else {
    if (header.bytes > config().inline_limit) node().outbound_bytes += header.bytes;
    node().outbox.push(store, message);
    wake_master();
  }
}

void Segment::sent(const MessageHeader& header) {
  if (header.bytes <= config().inline_limit) return;
  node().outbound_bytes -= header.bytes;
  ++node().outbound_bell;
  if (node().outbound_sleepers.load() != 0) sys::futex_wake_all(node().outbound_bell);
}

// The waiter stores `wake_at` and then reads `arrivals`; we do the reverse, so one of us sees the other.
void Segment::notify(int local, bool urgent) {
  RankRecord& record = rank(local);
  const uint64_t arrivals = ++record.arrivals;
  if (urgent) return wake_rank(local);
  uint64_t wake_at = record.wake_at.load();
  if (wake_at == 0 || arrivals < wake_at || !record.wake_at.compare_exchange_strong(wake_at, 0)) return;

  // A turn costs an admitted rank nothing, so it checks its wait when its turn comes and is woken only once.
  // Any other checks first, lest its memory be read in for a message that does not match.
  if (slots_.flags(local) == Slots::kAdmitted) {
    make_ready(local);
  } else {
    wake_rank(local);
  }
}

void Segment::make_ready(int local) {
  if (traced()) rank(local).trace.note_ready();
  slots_.make_ready(local);
}

void Segment::announce_abort(int local, int code, std::string_view reason) {
  RankRecord& record = rank(local);
  record.abort_code = code;
  record.abort_reason[reason.copy(record.abort_reason.data(), record.abort_reason.size() - 1)] = '\0';
  record.stage = Stage::kAborted;
  wake_master();
}

void Segment::wake_rank(int local) {
  RankRecord& record = rank(local);
  ++record.bell;
  if (record.sleepers.load() != 0) sys::futex_wake_all(record.bell);
}

void Segment::wake_master() {
  if (!node().master_rung.load() && !node().master_rung.exchange(true))
    eventfd_write(files_.master_bell.get(), 1);
}

void Segment::clear_master_bell() {
  eventfd_t count = 0;
  eventfd_read(files_.master_bell.get(), &count);
  node().master_rung = false;
}

}  // namespace bdmpi
