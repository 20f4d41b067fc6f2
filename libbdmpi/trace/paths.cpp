#include "libbdmpi/trace/paths.hpp"

#include <algorithm>

namespace bdmpi::trace {
namespace {

// These bound a rank's memory, whatever names the program makes up.
constexpr size_t kMostPaths = 4096;
constexpr size_t kMostTallies = 4096;
constexpr size_t kLongestName = 256;
constexpr size_t kDeepestKept = 256;

uint64_t mix(uint64_t seed, uint64_t value) {
  const uint64_t product = (seed ^ (seed >> 29U) ^ value) * 0x9e3779b97f4a7c15U;
  return product ^ (product >> 32U);
}

uint64_t hash_of(const PathName& name) {
  const std::hash<std::string> hash;
  return mix(mix(hash(name.region), hash(name.module)), name.offset);
}

}  // namespace

std::optional<Ancestry> Paths::extend(const Ancestry& parent, PathName name) {
  const uint64_t hash = hash_of(name);
  const auto short_hash = static_cast<uint16_t>(hash % UINT16_MAX + 1);
  Ancestry child = parent;
  auto* const place =
      std::ranges::find_if(child.names, [&](uint16_t n) { return n == 0 || n == short_hash; });
  if (place == child.names.end() || *place != 0) return std::nullopt;
  *place = short_hash;
  child.path = mix(mix(parent.path, 1), hash) | 1U;
  const uint64_t key = child.path - (name.serves ? 1 : 0);
  if (named_.contains(key)) return child;
  if (named_.size() == kMostPaths) return std::nullopt;
  named_.insert(key);
  name.path = child.path;
  name.parent = parent.path;
  outlet_.write(name);
  return child;
}

void Paths::begin_region(std::string_view name) {
  Thread& thread = threads_[pthread_self()];
  PathName link;
  link.region = name.substr(0, kLongestName);
  const std::optional<Stamp> request = std::exchange(thread.received, std::nullopt);
  link.serves = true;
  const std::optional<Ancestry> continued = request ? extend(request->ancestry, link) : std::nullopt;
  // A program that never ends its regions forgets the oldest.
  if (thread.regions.size() == kDeepestKept) thread.regions.erase(thread.regions.begin());
  if (continued) return thread.regions.push_back({*continued, request});
  link.serves = false;
  const Ancestry outer = thread.regions.empty() ? Ancestry{} : thread.regions.back().ancestry;
  thread.regions.push_back({extend(outer, link).value_or(outer), std::nullopt});
}

void Paths::end_region() {
  Thread& thread = threads_[pthread_self()];
  thread.received.reset();
  if (!thread.regions.empty()) thread.regions.pop_back();
}

void Paths::forget_received() { threads_[pthread_self()].received.reset(); }

Ancestry Paths::ancestry_of_site() {
  const auto [entry, is_new] = by_site_.try_emplace(sites_.current());
  if (is_new) entry->second = extend({}, sites_.caller()).value_or(Ancestry{});
  return entry->second;
}

Stamp Paths::stamp(int target, uint64_t now) {
  std::vector<Region>& regions = threads_[pthread_self()].regions;
  for (auto region = regions.rbegin(); region != regions.rend(); ++region) {
    if (!region->request || region->request->sender != target) continue;
    Stamp reply = *region->request;
    region->request.reset();
    reply.sender = rank_;
    return reply;
  }
  return {regions.empty() ? ancestry_of_site() : regions.back().ancestry, now, 0, rank_};
}

void Paths::sent(const Stamp& stamp, int target, const Sample& sample) {
  if (stamp.served != 0) return tally(stamp, Point::kReply, target, stamp.served, sample);
  tally(stamp, Point::kSend, target, stamp.sent, sample);
}

void Paths::received(const Stamp& stamp, const Sample& sample) {
  const bool is_reply = stamp.served != 0;
  tally(stamp, is_reply ? Point::kAnswer : Point::kReceive, stamp.sender, stamp.sent, sample);
  std::optional<Stamp>& received = threads_[pthread_self()].received;
  if (is_reply) return received.reset();
  received.emplace(stamp).served = std::max<uint64_t>(sample.now, 1);
}

void Paths::tally(const Stamp& stamp, Point point, int64_t peer, uint64_t since, const Sample& sample) {
  const uint64_t time = excess(sample.now, since);
  tallies_[{stamp.ancestry.path, point, peer}].add(
      {1, time, time, sample.pending, sample.pending, sample.run_queue, sample.memory});
  if (tallies_.size() >= kMostTallies) write_tallies();
}

void Paths::write_tallies() {
  for (const auto& [key, sums] : tallies_) {
    const auto [path, point, peer] = key;
    outlet_.write(PathTally{path, point, static_cast<uint64_t>(peer), sums});
  }
  tallies_.clear();
  std::erase_if(threads_,
                [](const auto& entry) { return entry.second.regions.empty() && !entry.second.received; });
}

}  // namespace bdmpi::trace
