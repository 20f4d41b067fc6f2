#include "bdmprun/trace/collector.hpp"

#include <algorithm>

#include "bdmprun/trace/naming.hpp"
#include "common/trace/coding.hpp"
#include "common/trace/logbook.hpp"

namespace bdmpi::trace {
namespace {

using namespace std::chrono_literals;

// A master that is killed loses at most this much of the trace.
constexpr Duration kBlockEvery = 200ms;

// Samples thin out as the job goes on, and never take more than a part in 200 of its time.
constexpr Duration kFirstSampleEvery = 25ms;
constexpr Duration kLastSampleEvery = 1s;
constexpr int kSamplesInTheJobSoFar = 500;
constexpr int kRestPerCost = 200;

}  // namespace

void Collector::write(const auto& record) {
  std::string bytes;
  Encoder(bytes).record(record);
  file_.add(0, bytes);
}

Collector::Collector(const std::string& folder, const NodeHead& head, Segment& segment, Scheduler& scheduler)
    : segment_(segment),
      scheduler_(scheduler),
      file_(folder, static_cast<int>(head.node), static_cast<int>(head.nodes)),
      sent_(head.nodes) {
  write(head);
  file_.write_block();
}

Duration Collector::since_start() const {
  return Clock::now() - segment_.config().trace_began.value_or(Instant{});
}

Duration Collector::step(std::span<const uint64_t> sent) {
  const Instant now = Clock::now();
  if (now >= next_sample_) {
    sample(sent);
    const Duration every =
        std::clamp(since_start() / kSamplesInTheJobSoFar, kFirstSampleEvery, kLastSampleEvery);
    next_sample_ = now + std::max(every, std::min(kRestPerCost * (Clock::now() - now), 4 * kLastSampleEvery));
  }
  if (segment_.node().trace_is_filling.exchange(false) || now >= next_block_) empty_rings();
  if (now >= next_block_) {
    file_.write_block();
    next_block_ = now + kBlockEvery;
  }
  return std::min(next_sample_, next_block_) - now;
}

void Collector::close_ranks() {
  if (std::exchange(are_ranks_closed_, true)) return;
  empty_rings();
  for (int local = 0; local < segment_.config().slaves(); ++local) write(Logbook(segment_, local).close());
}

void Collector::finish(std::span<const uint64_t> sent, NodeEnd end) {
  close_ranks();
  sample(sent);
  end.time = nanoseconds(since_start());
  write(end);
  file_.write_block();
  if (const std::string symbols = symbol_records(file_.path()); !symbols.empty()) file_.add(0, symbols);
  file_.finish();
}

void Collector::empty_rings() {
  for (int local = 0; local < segment_.config().slaves(); ++local) {
    Account& account = segment_.rank(local).trace;
    const uint32_t taken = account.taken.load();
    const uint32_t bytes = std::min(account.written.load() - taken, kRingBytes);
    if (bytes == 0) continue;
    const std::string_view ring(segment_.trace_ring(local), kRingBytes);
    const std::string_view first = ring.substr(taken % kRingBytes, bytes);
    const auto stream = static_cast<uint64_t>(local) + 1;
    file_.add(stream, first);
    if (first.size() < bytes) file_.add(stream, ring.substr(0, bytes - first.size()));
    account.taken = taken + bytes;
    if (account.written.load() - taken >= kRingBytes) sys::futex_wake_all(account.taken);
  }
}

void Collector::sample(std::span<const uint64_t> sent) {
  const Scheduler::Load load = scheduler_.load();
  NodeSample record{nanoseconds(since_start()),
                    load.disk.read,
                    load.disk.written,
                    load.memory,
                    static_cast<uint64_t>(std::max(segment_.slots().ready(), 0)),
                    {}};
  const uint64_t spilled = segment_.node().store.spilled_bytes;
  record.spilled = excess(spilled, std::exchange(spilled_, spilled));
  for (size_t node = 0; node < sent.size(); ++node) {
    if (sent[node] != sent_[node]) record.sent.push_back({node, sent[node] - sent_[node]});
    sent_[node] = sent[node];
  }
  write(record);
}

}  // namespace bdmpi::trace
