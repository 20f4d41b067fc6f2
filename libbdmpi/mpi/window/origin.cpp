#include "libbdmpi/mpi/window/origin.hpp"

#include "libbdmpi/mpi/type_recipe.hpp"

namespace bdmpi::mpi::window {
namespace {

// A batch fits a message in shared memory. Batches lie in memory that is never paged, hence the second limit.
constexpr uint64_t kBatchBytes = 12 * kKiB;
constexpr uint64_t kLargestGathered = 3 * kKiB;
constexpr uint64_t kMostGathered = 256 * kKiB;
constexpr uint64_t kKeptCapacity = 256;

// So that a target's answer can travel while it prepares the next.
constexpr uint64_t kMostFetched = 1 * kMiB;

// A passive target takes an operand of this size at once, while it is still in the cache.
constexpr uint64_t kWorthWaking = 64 * kKiB;

// A message for each access would make a long run of them several times slower. A pause ends such a burst.
constexpr uint8_t kMostSentAtOnce = 8;
constexpr Duration kPause = std::chrono::microseconds(100);

// A derived type without gaps need not be described.
Buffer simplest_form(const Buffer& memory, MPI_Op op) {
  if (memory.type->is_predefined() || !memory.type->contiguous()) return memory;
  const Datatype* unit = op == MPI_REPLACE || op == MPI_NO_OP ? find_datatype(MPI_BYTE) : memory.type->basic;
  return unit->contiguous() ? Buffer{memory.base, memory.bytes() / unit->size, unit} : memory;
}

}  // namespace

Origin::Line& Origin::line(int target) {
  Line& found = lines_[target];
  found.target = target;
  return found;
}

void Origin::append(Line& line, const void* data, uint64_t bytes) {
  const auto* first = static_cast<const std::byte*>(data);
  line.batch_.insert(line.batch_.end(), first, first + bytes);
  gathered_bytes_ += bytes;
}

bool Origin::add(Line& line, const Access& access) {
  const Buffer memory = simplest_form(access.memory, access.effect.op);
  std::vector<int64_t> description;
  if (!memory.type->is_predefined() && line.last_derived_ != memory.type) {
    description = describe(*memory.type);
    line.last_derived_ = memory.type;
  }
  const AccessHeader header{access.effect, reinterpret_cast<intptr_t>(memory.base), memory.count,
                            memory.type->is_predefined() ? memory.type->handle : MPI_DATATYPE_NULL,
                            static_cast<uint32_t>(description.size())};
  append(line, &header, sizeof header);
  append(line, description.data(), description.size() * sizeof(int64_t));
  if (access.effect.fetches) {
    line.fetches_.push_back({access.result, access.effect.bytes});
    line.next.fetched_bytes += access.effect.bytes;
    ++pending_fetches_;
  }

  if (access.operand.bytes() > kLargestGathered) {
    post(line, access.operand);
    return true;
  }
  const auto gather = [&](uint64_t, const std::byte* from, uint64_t bytes) { append(line, from, bytes); };
  access.compare.pack(gather);
  access.operand.pack(gather);
  if (gathered_bytes_ > kMostGathered) {
    for (auto& [target, each] : lines_) {
      if (!each.batch_.empty()) post(each, {});
    }
    return true;
  }
  if (line.batch_.size() < kBatchBytes && line.next.fetched_bytes < kMostFetched) return false;
  post(line, {});
  return true;
}

bool Origin::add_watched(Line& line, const Access& access) {
  const Instant now = Clock::now();
  if (in_burst_.empty()) {
    runtime_.withholders.push_back(this);
  } else if (now - last_watched_ > kPause) {
    send_withheld();
  }
  if (line.sent_at_once_ == decltype(line.sent_at_once_){}) in_burst_.push_back(&line);
  // Counted apart, so that a flag that follows many puts is sent at once too.
  uint8_t& sent_at_once = line.sent_at_once_[access.is_atomic ? 1 : 0];
  const bool at_once = sent_at_once < kMostSentAtOnce;
  if (at_once) ++sent_at_once;
  const bool sent = add(line, access);
  if (at_once && !line.batch_.empty()) post(line, {});
  last_watched_ = sent || at_once ? Clock::now() : now;  // The time that sending takes is no pause.
  return sent || at_once;
}

void Origin::send_withheld() {
  for (Line* line : in_burst_) {
    line->sent_at_once_ = {};
    if (!line->batch_.empty() && !line->is_exclusive) post(*line, {});
  }
  in_burst_.clear();
}

void Origin::send(Line& line, bool confirm) {
  const bool has_news =
      !line.batch_.empty() || line.next.gate != Gate::kOpen || line.next.end != End::kNothing;
  if (!has_news && !(confirm && line.is_unconfirmed)) return;
  line.next.wants_answer = confirm;
  post(line, {});
}

void Origin::post(Line& line, const Buffer& tail) {
  BatchHeader header = line.next;
  header.wants_answer = header.wants_answer || header.fetched_bytes != 0;
  const bool urgent =
      header.wants_answer || (!header.is_active && (is_shared_ || tail.bytes() >= kWorthWaking));
  Writer writer(runtime_, header_for(comm_, line.target, false,
                                     sizeof header + line.batch_.size() + tail.bytes(), urgent));
  writer.write(&header, sizeof header);
  writer.write(line.batch_.data(), line.batch_.size());
  tail.pack([&](uint64_t, const std::byte* from, uint64_t bytes) { writer.write(from, bytes); });
  writer.post();

  line.asked += header.wants_answer ? 1 : 0;
  if (header.fetched_bytes != 0) line.last_with_data = line.asked;
  line.is_unconfirmed = !header.wants_answer && header.end != End::kComplete;
  line.next = {.is_active = header.is_active};
  line.last_derived_ = {};
  gathered_bytes_ -= line.batch_.size();
  line.batch_.clear();
  if (line.batch_.capacity() > kKeptCapacity) line.batch_ = std::vector<std::byte>();
}

void Origin::arrive(int target, Ref answer) {
  Line& from = line(target);
  ++from.answered;
  if (runtime_.store().at<Envelope>(answer).header.bytes == 0)
    return release_message(runtime_.store(), answer);
  from.answers_.push(runtime_.store(), answer);
}

void Origin::deliver(Line& line) {
  MessageStore& store = runtime_.store();
  for (Ref answer = line.answers_.pop(store); answer != Ref{}; answer = line.answers_.pop(store)) {
    for (Reader reader(store, answer); !reader.at_end(); --pending_fetches_) {
      const Line::Fetch& fetch = line.fetches_[line.fetches_done_++];
      fetch.into.unpack(fetch.bytes,
                        [&](uint64_t, std::byte* to, uint64_t bytes) { reader.read(to, bytes); });
    }
    release_message(store, answer);
  }
  if (2 * line.fetches_done_ < line.fetches_.size()) return;
  line.fetches_.erase(line.fetches_.begin(), line.fetches_.begin() + std::exchange(line.fetches_done_, 0));
  if (line.fetches_.capacity() * sizeof(Line::Fetch) > kKeptCapacity) line.fetches_.shrink_to_fit();
}

}  // namespace bdmpi::mpi::window
