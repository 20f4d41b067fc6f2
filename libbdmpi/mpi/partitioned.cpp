#include "libbdmpi/mpi/partitioned.hpp"

#include <optional>

#include "libbdmpi/mpi/founding.hpp"
#include "libbdmpi/mpi/receive.hpp"

namespace bdmpi::mpi {

class PartitionSource {
 public:
  PartitionSource(Runtime& runtime, const Pattern& pattern) : store_(runtime.store()) {
    posted_.pattern = pattern;
    if (pattern.source == MPI_PROC_NULL) {
      plan_.emplace();
    } else {
      runtime.matcher.post(posted_);
    }
  }

  const Pattern& pattern() const { return posted_.pattern; }

  // Null until the introduction has come. Needs no slot.
  const PartitionPlan* plan() {
    if (posted_.message != Ref{}) {
      read_message(store_, posted_.message, 0, &plan_.emplace(), sizeof(PartitionPlan));
      release_message(store_, std::exchange(posted_.message, Ref{}));
    }
    return plan_ ? &*plan_ : nullptr;
  }

 private:
  MessageStore& store_;
  PostedReceive posted_;
  std::optional<PartitionPlan> plan_;
};

namespace {

constexpr uint64_t kStagedBytes = 64 * kKiB;

// Keeps a source posted until it is matched.
class Introduction final : public Request {
 public:
  explicit Introduction(std::shared_ptr<PartitionSource> source) : source_(std::move(source)) {}

  uint64_t needed() override { return source_->plan() == nullptr ? 1 : 0; }
  void finish(MPI_Status* /*status*/) override {}

 private:
  std::shared_ptr<PartitionSource> source_;
};

MessageHeader header_to(const Comm& comm, int peer, uint64_t context) {
  MessageHeader header{};
  header.context = context;
  header.destination = comm.peers().world_rank(peer);
  header.source = comm.group->rank();
  header.kind = kPointToPoint;
  return header;
}

void check_partition(int64_t partition, const Partitions& partitions) {
  if (partition < 0 || partition >= partitions.number) {
    fail(MPI_ERR_ARG, "partition is ", partition, ", but the request has ", partitions.number, " partitions");
  }
}

uint64_t bytes_of_all(const PartitionPlan& plan) { return plan.bytes_each * plan.number; }

}  // namespace

PartitionPlan introduce_partitions(Runtime& runtime, const Comm& comm, const Partitions& partitions) {
  const PartitionPlan plan{runtime.communicators.offer_context(),
                           partitions.data.bytes() / std::max(partitions.number, 1), partitions.number};
  if (partitions.peer != MPI_PROC_NULL) {
    MessageHeader header = header_to(comm, partitions.peer, comm.context | kPartitionChannel);
    header.tag = partitions.tag;
    runtime.post(header, {}, std::as_bytes(std::span(&plan, 1)));
  }
  return plan;
}

PartitionedSend::PartitionedSend(const Comm& comm, const Partitions& partitions, const PartitionPlan& plan)
    : partitions_(partitions), is_ready_(partitions.number), unready_(partitions.number) {
  if (has_peer()) header_ = header_to(comm, partitions.peer, plan.context);
}

PartitionedSend::Message PartitionedSend::take(int64_t partition) {
  check_partition(partition, partitions_);
  if (is_ready_[partition]) fail(MPI_ERR_ARG, "partition ", partition, " is ready already");
  is_ready_[partition] = true;
  --unready_;
  Message message{header_, partitions_.data};
  message.header.tag = static_cast<int>(partition);
  message.data.count /= partitions_.number;
  message.data.base += partition * static_cast<int64_t>(message.data.count) * message.data.type->extent;
  return message;
}

std::shared_ptr<PartitionSource> await_introduction(Runtime& runtime, const Comm& comm,
                                                    const Partitions& partitions) {
  auto source = std::make_shared<PartitionSource>(
      runtime, Pattern{comm.context | kPartitionChannel, partitions.peer, partitions.tag});
  runtime.adopt(std::make_unique<Introduction>(source));
  return source;
}

PartitionedReceive::PartitionedReceive(Runtime& runtime, const Partitions& partitions,
                                       std::shared_ptr<PartitionSource> source)
    : runtime_(runtime), partitions_(partitions), source_(std::move(source)) {}

PartitionedReceive::~PartitionedReceive() {
  MessageStore& store = runtime_.store();
  while (undelivered_.front() != Ref{}) release_message(store, undelivered_.pop(store));
}

// Messages between two ranks keep their order, so those of the sender's later rounds stay queued.
uint64_t PartitionedReceive::needed() {
  const PartitionPlan* plan = source_->plan();
  if (plan == nullptr) return 1;
  for (; taken_ < plan->number; ++taken_) {
    const Ref message = runtime_.matcher.take({plan->context, partitions_.peer, MPI_ANY_TAG});
    if (message == Ref{}) break;
    undelivered_.push(runtime_.store(), message);
  }
  return plan->number - taken_;
}

Awaited PartitionedReceive::awaited() { return awaited_message(source_->pattern()); }

void PartitionedReceive::deliver(const PartitionPlan& plan) {
  MessageStore& store = runtime_.store();
  const Buffer& all = partitions_.data;
  is_delivered_.resize(plan.number);
  for (Ref message = undelivered_.pop(store); message != Ref{}; message = undelivered_.pop(store)) {
    const int partition = store.at<Envelope>(message).header.tag;
    const uint64_t offset = plan.bytes_each * partition;
    const uint64_t bytes = std::min(plan.bytes_each, excess(all.bytes(), offset));
    is_delivered_[partition] = true;
    if (bytes != 0 && all.type->contiguous()) {
      runtime_.deliver(message, {all.base + offset, bytes, find_datatype(MPI_BYTE)});
      continue;
    }
    // The sender's partition may begin and end inside an element of the receiver's.
    std::vector<std::byte> staged(std::min(bytes, kStagedBytes));
    for (uint64_t done = 0; done < bytes; done += staged.size()) {
      const uint64_t piece = std::min<uint64_t>(staged.size(), bytes - done);
      read_message(store, message, done, staged.data(), piece);
      all.type->unpack(all.base, offset + done, staged.data(), piece);
    }
    runtime_.deliver(message, {});
  }
}

bool PartitionedReceive::has_arrived(int64_t partition) {
  check_partition(partition, partitions_);
  const bool is_complete = needed() == 0;
  const PartitionPlan* plan = source_->plan();
  if (plan == nullptr) return false;
  deliver(*plan);
  if (is_complete || bytes_of_all(*plan) != partitions_.data.bytes()) return is_complete;
  const int64_t ours = partitions_.number;
  return std::all_of(is_delivered_.begin() + partition * plan->number / ours,
                     is_delivered_.begin() + ((partition + 1) * plan->number + ours - 1) / ours,
                     std::identity());
}

void PartitionedReceive::finish(MPI_Status* status) {
  const PartitionPlan& plan = *source_->plan();
  deliver(plan);
  const uint64_t room = partitions_.data.bytes();
  set_status(status, partitions_.peer, partitions_.peer == MPI_PROC_NULL ? MPI_ANY_TAG : partitions_.tag,
             std::min(bytes_of_all(plan), room));
  if (bytes_of_all(plan) > room) {
    fail(MPI_ERR_TRUNCATE, "the partitions from rank ", partitions_.peer, " with tag ", partitions_.tag,
         " have ", bytes_of_all(plan), " bytes, but the buffer holds ", room);
  }
}

}  // namespace bdmpi::mpi
