#include "libbdgraph/vertex/mail.hpp"

#include "libbdgraph/base/sort.hpp"
#include "support/error.hpp"

namespace bdgraph {
namespace {

constexpr Index kNoTarget = UINT32_MAX;

void append(std::vector<std::byte>& to, const void* bytes, size_t size) {
  to.insert(to.end(), static_cast<const std::byte*>(bytes), static_cast<const std::byte*>(bytes) + size);
}

}  // namespace

Outbox::Outbox(const World& world, const Partition& partition, const UntypedProgram& program, uint64_t memory)
    : partition_(partition),
      program_(program),
      batch_bytes_(std::clamp(memory / 4 / world.size, 4 * kKiB, kMiB)),
      batches_(world.size),
      batch_counts_(world.size) {
  if (program.combine == nullptr) return;
  const uint64_t slots = std::min(memory / 2, 16 * kMiB) / (2 * sizeof(Index) + program.message_bytes);
  slot_targets_.assign(std::bit_floor(slots + 1), kNoTarget);
  slot_messages_.resize(slot_targets_.size() * program.message_bytes);
}

void Outbox::send(Index to, const void* message) {
  if (slot_targets_.empty()) return post(to, message);
  const uint32_t slot = to & (slot_targets_.size() - 1);
  Index& target = slot_targets_[slot];
  std::byte* held = &slot_messages_[slot * program_.message_bytes];
  if (target == to) return program_.combine(held, message);
  // A lower index has a higher degree, and so more messages to come.
  if (target < to) return post(to, message);
  target == kNoTarget ? used_slots_.push_back(slot) : post(target, held);
  target = to;
  std::memcpy(held, message, program_.message_bytes);
}

void Outbox::post(Index to, const void* message) {
  const int rank = partition_.owner(to);
  const uint32_t place = partition_.places_below(rank, to);
  append(batches_[rank], &place, sizeof place);
  append(batches_[rank], message, program_.message_bytes);
  if (batches_[rank].size() >= batch_bytes_) dispatch(rank);
}

void Outbox::dispatch(int rank) {
  Sending& sending = sending_.emplace_back(Sending{std::exchange(batches_[rank], {}), MPI_REQUEST_NULL});
  const size_t bytes = sending.batch.size();
  marks::messages(rank, bytes / (sizeof(uint32_t) + program_.message_bytes), bytes);
  MPI_Isend_c(sending.batch.data(), std::ssize(sending.batch), MPI_BYTE, rank, kBatchTag, MPI_COMM_WORLD,
              &sending.request);
  ++batch_counts_[rank];
  for (int done = 1; done != 0 && !sending_.empty();) {
    MPI_Test(&sending_.front().request, &done, MPI_STATUS_IGNORE);
    if (done != 0) sending_.pop_front();
  }
}

std::vector<uint64_t> Outbox::close() {
  for (const uint32_t slot : std::exchange(used_slots_, {})) {
    post(std::exchange(slot_targets_[slot], kNoTarget), &slot_messages_[slot * program_.message_bytes]);
  }
  for (size_t rank = 0; rank < batches_.size(); ++rank) {
    if (!batches_[rank].empty()) dispatch(static_cast<int>(rank));
  }
  std::vector<uint64_t> incoming(batch_counts_.size());
  MPI_Alltoall(batch_counts_.data(), 1, MPI_UINT64_T, incoming.data(), 1, MPI_UINT64_T, MPI_COMM_WORLD);
  std::ranges::fill(batch_counts_, 0);
  return incoming;
}

void Outbox::settle() {
  for (; !sending_.empty(); sending_.pop_front()) MPI_Wait(&sending_.front().request, MPI_STATUS_IGNORE);
}

Inbox::Inbox(const UntypedProgram& program, uint32_t place_count)
    : program_(program), entry_of_(program.combine != nullptr ? place_count : 0) {}

void Inbox::receive(const std::vector<uint64_t>& batch_counts) {
  places.clear();
  messages.clear();
  for (size_t rank = 0; rank < batch_counts.size(); ++rank) {
    for (uint64_t i = 0; i < batch_counts[rank]; ++i) take(World::receive(static_cast<int>(rank), kBatchTag));
  }
  put_in_order();
}

void Inbox::take(Bytes batch) {
  const size_t size = program_.message_bytes;
  for (; !batch.empty(); batch = batch.subspan(sizeof(uint32_t) + size)) {
    const auto place = load<uint32_t>(batch.data());
    const std::byte* message = batch.data() + sizeof place;
    if (!entry_of_.empty() && entry_of_[place] != 0) {
      program_.combine(&messages[(entry_of_[place] - 1) * size], message);
      continue;
    }
    places.push_back(place);
    append(messages, message, size);
    if (!entry_of_.empty()) entry_of_[place] = places.size();
  }
}

void Inbox::put_in_order() {
  if (places.size() > UINT32_MAX)
    throw Error("a rank has over 2^32 messages in a superstep; use more ranks or a combiner");
  std::vector<uint64_t> order(places.size());
  for (size_t i = 0; i < order.size(); ++i) order[i] = uint64_t{places[i]} << 32 | i;
  sort(order);
  const size_t size = program_.message_bytes;
  std::vector<std::byte> ordered(messages.size());
  for (size_t i = 0; i < order.size(); ++i) {
    places[i] = order[i] >> 32;
    std::memcpy(&ordered[i * size], &messages[static_cast<uint32_t>(order[i]) * size], size);
    if (!entry_of_.empty()) entry_of_[places[i]] = 0;
  }
  messages = std::move(ordered);
}

}  // namespace bdgraph
