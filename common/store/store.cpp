#include "common/store/store.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>
#include <stdexcept>

#include "common/segment.hpp"
#include "common/store/spill_payloads.hpp"
#include "common/store/spill_records.hpp"

namespace bdmpi {
namespace {

// A Payload is the Ref of this record.
struct PayloadRecord {
  enum Place : uint8_t { kInline, kTransit, kSpill };

  uint64_t bytes;
  uint64_t offset : 62;  // In the transit area or the spill file. Inline bytes follow the record.
  Place place : 2;

  std::byte* inline_data() { return reinterpret_cast<std::byte*>(this + 1); }
};

// A sender yields after half the cache limit, so that its data can be read before it reaches the disk.
constexpr uint64_t kLeastYieldBytes = 4 * kMiB;
constexpr uint64_t kMostYieldBytes = 64 * kMiB;

static_assert(sizeof(PayloadRecord) == 16);

Ref record_of(Payload payload) { return Ref{static_cast<uint64_t>(payload)}; }

void check_range(const PayloadRecord& record, uint64_t offset, uint64_t bytes) {
  if (offset > record.bytes || bytes > record.bytes - offset) {
    throw std::out_of_range("access past the end of a payload of " + format_bytes(record.bytes));
  }
}

}  // namespace

struct MessageStore::Spill {
  explicit Spill(Segment& segment) : file(segment) {}

  SpillFile file;
  DropBehind behind{file};
  SpillRecords records{file, behind};
  SpillPayloads payloads{file, behind};
};

uint64_t MessageStore::arena_bytes(const NodeConfig& config) { return StoreLayout(config).end; }

MessageStore::MessageStore(Segment& segment, int owner)
    : arena_(segment, owner),
      transit_(segment),
      spill_(std::make_unique<Spill>(segment)),
      inline_limit_(std::min<uint64_t>(segment.config().inline_limit, kMaxRecordBytes / 2)),
      spill_memory_(segment.config().spill_memory),
      process_(getpid()) {
  // The kernel's own read-ahead would cache pages that nobody counts.
  posix_fadvise(spill_->file.fd(), 0, 0, POSIX_FADV_RANDOM);
}

MessageStore::~MessageStore() {
  if (getpid() != process_) return;  // A forked child's copy owns nothing.
  arena_.close();
  spill_->records.close();
  spill_->payloads.close();
}

Ref MessageStore::allocate(size_t bytes) {
  if (bytes > kMaxRecordBytes) throw std::length_error("a record of " + format_bytes(bytes) + " is too long");
  if (const Ref record = arena_.allocate(bytes); record != Ref{}) return record;
  spilled_ += bytes;
  return spill_->records.allocate(bytes);
}

void MessageStore::retain(Ref record, uint32_t count) {
  sharers(record).fetch_add(count, std::memory_order_relaxed);
}

void MessageStore::release(Ref record) {
  if (drop_reference(record)) free(record);
}

Payload MessageStore::create(uint64_t bytes) {
  const bool fits = bytes <= inline_limit_;
  const Ref ref = allocate(sizeof(PayloadRecord) + (fits ? bytes : 0));
  PayloadRecord record{bytes, 0, PayloadRecord::kInline};
  if (const std::optional<uint64_t> offset = fits ? std::nullopt : transit_.allocate(bytes)) {
    record = {bytes, *offset, PayloadRecord::kTransit};
  } else if (!fits) {
    try {
      record = {bytes, spill_->payloads.allocate(bytes).offset, PayloadRecord::kSpill};
    } catch (...) {
      free(ref);
      throw;
    }
    spilled_ += bytes;
  }
  at<PayloadRecord>(ref) = record;
  return Payload{static_cast<uint64_t>(ref)};
}

uint64_t MessageStore::size(Payload payload) { return at<PayloadRecord>(record_of(payload)).bytes; }

std::byte* MessageStore::bytes_in_memory(Payload payload) {
  auto& record = at<PayloadRecord>(record_of(payload));
  if (record.place == PayloadRecord::kSpill) return nullptr;
  return record.place == PayloadRecord::kInline ? record.inline_data() : transit_.address(record.offset);
}

void MessageStore::write(Payload payload, uint64_t offset, const void* data, uint64_t bytes) {
  const auto& record = at<PayloadRecord>(record_of(payload));
  check_range(record, offset, bytes);
  if (record.place == PayloadRecord::kSpill) {
    const bool huge = record.bytes >= 2 * kSpillExtentBytes && !spill_is_crowded();
    spill_->payloads.write({record.offset + offset, bytes}, static_cast<const std::byte*>(data), huge);
  } else if (bytes != 0) {
    std::memcpy(bytes_in_memory(payload) + offset, data, bytes);
  }
}

void MessageStore::read(Payload payload, uint64_t offset, void* data, uint64_t bytes) {
  const auto& record = at<PayloadRecord>(record_of(payload));
  check_range(record, offset, bytes);
  if (record.place == PayloadRecord::kSpill) {
    spill_->payloads.read({record.offset + offset, bytes}, static_cast<std::byte*>(data));
  } else if (bytes != 0) {
    std::memcpy(data, bytes_in_memory(payload) + offset, bytes);
  }
}

void MessageStore::retain(Payload payload, uint32_t count) { retain(record_of(payload), count); }

void MessageStore::release(Payload payload) {
  const Ref ref = record_of(payload);
  if (!drop_reference(ref)) return;
  const PayloadRecord record = at<PayloadRecord>(ref);
  if (record.place == PayloadRecord::kTransit) transit_.free(record.offset, record.bytes);
  if (record.place == PayloadRecord::kSpill) spill_->payloads.free({record.offset, record.bytes});
  free(ref);
}

std::optional<MessageStore::Place> MessageStore::place_to_map(Payload payload) {
  const auto& record = at<PayloadRecord>(record_of(payload));
  if (record.place != PayloadRecord::kSpill || record.bytes < kSpillExtentBytes || spill_is_crowded())
    return std::nullopt;
  return Place{spill_->file.fd(), record.offset};
}

void MessageStore::retain_mapped(Payload payload) {
  const auto& record = at<PayloadRecord>(record_of(payload));
  spill_->file.count_cached({record.offset, record.bytes});
  retain(payload);
}

bool MessageStore::spill_is_crowded() const { return spill_->file.state().spill_live_bytes > spill_memory_; }

bool MessageStore::should_yield() {
  if (spilled_ - spilled_at_yield_ < kLeastYieldBytes) return false;
  const uint64_t limit = spill_->file.state().spill_cache_limit.load(std::memory_order_relaxed);
  if (spilled_ - spilled_at_yield_ < std::min(limit / 2, kMostYieldBytes)) return false;
  spilled_at_yield_ = spilled_;
  return true;
}

void MessageStore::rest() { spill_->records.rest(); }

void* MessageStore::spilled_address(Ref record) { return spill_->records.address(record); }

std::atomic<uint32_t>& MessageStore::sharers(Ref record) {
  return is_spilled(record) ? spill_->records.sharers(record) : arena_.sharers(record);
}

// True for the last reference, which writes nothing. Each of the others releases what its holder did, and
// the last acquires it all.
bool MessageStore::drop_reference(Ref record) {
  std::atomic<uint32_t>& count = sharers(record);
  uint32_t others = count.load(std::memory_order_acquire);
  while (others != 0 && !count.compare_exchange_weak(others, others - 1, std::memory_order_acq_rel)) {
  }
  return others == 0;
}

void MessageStore::free(Ref record) {
  if (is_spilled(record)) {
    spill_->records.free(record);
  } else {
    arena_.free(record);
  }
}

}  // namespace bdmpi
