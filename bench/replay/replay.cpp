// usage: replay FOLDER MIB
// Replays recorded turns in a memory of MIB with no I/O, and prints how much three policies would read: the
// pager's rule, least recently used, and Belady's, which knows the future. An extent counts with the pages
// that were mapped when it was used, and its first use reads nothing.
#include <charconv>
#include <cstdio>
#include <cstring>
#include <set>
#include <utility>

#include "bench/replay/record.hpp"
#include "libbdmpi/heap/eviction_rule.hpp"

namespace bdmpi::replay {
namespace {

// An extent from its birth until it is freed is one block.
struct Use {
  size_t block;
  uint64_t bytes;
  bool is_last;  // The block is freed, or never used again.
  size_t next;   // The block's next use.
};

std::vector<Use> uses_in(const Record& record) {
  struct Life {
    size_t block;
    uint32_t births;
  };
  std::vector<std::optional<Life>> lives(record.ranks * record.extents);
  std::vector<std::optional<size_t>> last_uses;
  std::vector<Use> uses;
  for (const Look& look : record.looks) {
    for (const Look::Entry& entry : look.entries) {
      std::optional<Life>& life = lives[look.rank * record.extents + entry.extent];
      if (!life || life->births != entry.births) {
        life = {last_uses.size(), entry.births};
        last_uses.emplace_back();
      }
      if (entry.seen.referenced == 0) continue;
      if (const auto last = std::exchange(last_uses[life->block], uses.size()))
        uses[*last].is_last = false, uses[*last].next = uses.size();
      uses.push_back({life->block, entry.seen.mapped * kPageBytes, true, SIZE_MAX});
    }
  }
  return uses;
}

// Evicts the blocks for whose last use `priority(number)` is highest. Both policies are told when a block
// will not be used again.
template <class Priority>
uint64_t read_by(const std::vector<Use>& uses, uint64_t memory, Priority priority) {
  std::set<std::pair<size_t, size_t>> held;  // The priority and the number of each block's last use.
  std::vector<std::optional<size_t>> last_uses(uses.size());
  uint64_t held_bytes = 0;
  uint64_t read = 0;
  for (size_t number = 0; number < uses.size(); ++number) {
    const Use& use = uses[number];
    if (use.block >= last_uses.size()) last_uses.resize(use.block + 1);
    if (const auto last = std::exchange(last_uses[use.block], number)) {
      if (held.erase({priority(*last), *last}) != 0) {
        held_bytes -= uses[*last].bytes;
      } else {
        read += std::min(use.bytes, uses[*last].bytes);
      }
    }
    if (use.is_last) continue;
    held.emplace(priority(number), number);
    for (held_bytes += use.bytes; held_bytes > memory; held.erase(std::prev(held.end())))
      held_bytes -= uses[held.rbegin()->second].bytes;
  }
  return read;
}

// The rule acts between looks, on what they showed. Which rank runs next it is not told.
class RuleReplay {
 public:
  RuleReplay(const Record& record, uint64_t memory) : memory_(memory), ranks_(record.ranks) {
    for (Rank& rank : ranks_) {
      rank.extents.resize(record.extents);
      rank.written.resize(record.extents);
      rank.table = heap::ExtentTable(rank.extents);
      rank.table.mark_used({0, record.extents * heap::kExtentPages});
    }
    for (const Look& look : record.looks) {
      take_in(look);
      make_room(look);
    }
  }

  uint64_t read() const { return read_; }

 private:
  struct Rank {
    std::vector<heap::Extent> extents;
    std::vector<uint64_t> written;  // What each had in memory when it was evicted.
    heap::ExtentTable table;
    Duration clock{};
    Duration last_ran{};
  };

  void take_in(const Look& look) {
    Rank& rank = ranks_[look.rank];
    rank.clock = look.rank_clock;
    rank.last_ran = look.time;
    for (heap::Extent& extent : rank.extents) extent.traits.backing = heap::Backing::kNone;
    for (const Look::Entry& entry : look.entries) {
      heap::Extent& extent = rank.extents[entry.extent];
      extent.traits.backing = heap::Backing::kFile;
      if (std::exchange(extent.births, static_cast<uint8_t>(entry.births)) != entry.births) {
        extent.use.note_birth(rank.clock);
        rank.written[entry.extent] = 0;
      }
      extent.use.note_look(entry.seen, rank.clock);
      if (entry.seen.referenced == 0) continue;
      read_ += std::min(std::exchange(rank.written[entry.extent], 0), entry.seen.mapped * kPageBytes);
      extent.use.note_resident(entry.seen.mapped, rank.clock);
    }
  }

  heap::Standpoint standpoint(size_t rank, const Look& look) const {
    return {rank == look.rank, {}, ranks_[rank].clock};
  }

  void make_room(const Look& look) {
    std::vector<std::tuple<Duration, size_t, size_t, uint64_t>> offers;  // Score, rank, bin and bytes.
    uint64_t held = 0;
    for (size_t rank = 0; rank < ranks_.size(); ++rank) {
      const Holdings holdings = heap::holdings_of(ranks_[rank].table, standpoint(rank, look));
      const Duration wait = (look.time - ranks_[rank].last_ran) / ranks_.size();
      for (size_t bin = 0; bin < Bin::kCount; ++bin) {
        const uint64_t bytes = holdings.bytes(Bin(bin));
        if (bytes != 0) offers.emplace_back(Bin(bin).score(wait), rank, bin, bytes);
        held += bytes;
      }
    }
    std::ranges::sort(offers, std::greater());
    std::vector<Holdings> wanted(ranks_.size());
    for (const auto& [score, rank, bin, bytes] : offers) {
      wanted[rank].add(Bin(bin), std::min(bytes, excess(held, memory_)));
      held -= wanted[rank].bytes(Bin(bin));
    }
    for (size_t rank = 0; rank < ranks_.size(); ++rank)
      evict(ranks_[rank], standpoint(rank, look), wanted[rank]);
  }

  static void evict(Rank& rank, heap::Standpoint at, const Holdings& wanted) {
    heap::choose(rank.table, at, wanted);
    for (size_t index = 0; index < rank.extents.size(); ++index) {
      heap::Extent& extent = rank.extents[index];
      if (!std::exchange(extent.traits.chosen, false)) continue;
      rank.written[index] = extent.use.resident_bytes();
      extent.use.note_eviction();
    }
  }

  uint64_t memory_;
  std::vector<Rank> ranks_;
  uint64_t read_ = 0;
};

void report(const char* policy, uint64_t bytes) {
  std::printf("%s reads %.0f MiB\n", policy, static_cast<double>(bytes) / kMiB);
}

void replay(const Record& record, uint64_t memory) {
  const std::vector<Use> uses = uses_in(record);
  report("the rule", RuleReplay(record, memory).read());
  report("least recently used", read_by(uses, memory, [](size_t number) { return SIZE_MAX - number; }));
  report("Belady", read_by(uses, memory, [&](size_t number) { return uses[number].next; }));
}

}  // namespace
}  // namespace bdmpi::replay

int main(int count, char** words) try {
  uint32_t mebibytes = 0;
  const char* end = count == 3 ? words[2] + std::strlen(words[2]) : nullptr;
  if (count != 3 || std::from_chars(words[2], end, mebibytes).ptr != end || mebibytes == 0) {
    std::fputs("usage: replay FOLDER MIB\n", stderr);
    return 2;
  }
  bdmpi::replay::replay(bdmpi::replay::read_record(words[1]), mebibytes * bdmpi::kMiB);
} catch (const std::exception& error) {
  std::fprintf(stderr, "replay: %s\n", error.what());
  return 1;
}
