#include "libbdgraph/import/spilled_ids.hpp"

#include <malloc.h>
#include <tsl/robin_map.h>

#include "libbdgraph/base/threads.hpp"
#include "support/error.hpp"

namespace bdgraph {
namespace {

constexpr size_t kFirstPartitions = 256;
constexpr size_t kMostPartitions = 65536;

// An id is a `Key` in a table, and a `View` on its way there.
struct NumberIds {
  using Key = uint64_t;
  using View = uint64_t;
  static View view(Id id) { return id.number; }
  static Id id(View view) { return {view}; }
  static uint64_t hash(View view) { return mix(view); }
  static View order(View view, IdKind kind) { return view ^ order_bias(kind); }
  static size_t heap_bytes(View) { return 0; }
};

struct NameIds {
  using Key = std::string;
  using View = std::string_view;
  static View view(Id id) { return id.name; }
  static Id id(View view) { return {0, view}; }
  static uint64_t hash(View view) { return checksum(contents_of(view)); }
  static View order(View view, IdKind) { return view; }
  static size_t heap_bytes(View view) { return view.size() + 16; }
};

class Sequence {
 public:
  Sequence(const Workspace& workspace, size_t partitions)
      : spools_(workspace, 1, workspace.budget / 64), narrow_(partitions <= 256) {}

  void put(size_t partition) {
    narrow_ ? spools_.all[0].put_raw<uint8_t>(partition) : spools_.all[0].put_raw<uint16_t>(partition);
  }
  void seal() { spools_.seal(); }
  bool more() const { return reader_.more(); }
  size_t get() { return narrow_ ? reader_.get_raw<uint8_t>() : reader_.get_raw<uint16_t>(); }

 private:
  Spools spools_;
  bool narrow_;
  Spool::Reader reader_{spools_.all[0]};
};

template <class Ids>
class PartitionedIds : public SpilledIds {
 public:
  explicit PartitionedIds(const Workspace& workspace)
      : workspace_(workspace),
        threads_(std::clamp<int>(workspace.budget / (64 * kMiB), 1, workspace.threads)) {
    begin_partitions(kFirstPartitions);
  }

  void add(Id id, Mention mention) override {
    mention == Mention::kEnd ? add_end(Ids::view(id))
                             : add_vertex(Ids::view(id), mention == Mention::kListed);
  }

  DegreeCensus count(IdKind kind, const std::function<void(Id)>& on_unlisted, Progress& progress) override {
    kind_ = kind;
    for (;; split_partitions()) {
      mentions_->seal();
      sequence_->seal();
      dictionaries_ = std::make_unique<Spools>(workspace_, partitions_, workspace_.budget / 8);
      progress.begin("counting vertices", partitions_);
      census_ = {};
      const auto count_one = [&](size_t partition) {
        progress.advance(1);
        return count_partition(partition, static_cast<bool>(on_unlisted));
      };
      const bool fits = in_parallel(partitions_, threads_, count_one);
      malloc_trim(0);
      if (fits) break;
    }
    if (unlisted_) on_unlisted(Ids::id(*unlisted_));
    dictionaries_->seal();
    return census_;
  }

  void add_lists(SortedLists& lists) override {
    indices_ = std::make_unique<Spools>(workspace_, partitions_, workspace_.budget / 8);
    for (size_t partition = 0; partition < partitions_; ++partition)
      lists.push_back(std::make_unique<SpooledIds>(dictionaries_->all[partition], kind_ == IdKind::kName,
                                                   indices_->all[partition]));
  }

  void translate(Progress& progress) override {
    indices_->seal();
    progress.begin("translating edges", partitions_);
    ends_ = std::make_unique<Spools>(workspace_, partitions_, workspace_.budget / 8);
    in_parallel(partitions_, threads_, [&](size_t partition) {
      translate_partition(partition);
      progress.advance(1);
      return true;
    });
    malloc_trim(0);
    ends_->seal();
    end_readers_ = ends_->readers();
    mentions_.reset();
    dictionaries_.reset();
    indices_.reset();
  }

  Index next_end() override { return end_readers_[sequence_->get()].get_raw<Index>(); }

 private:
  using Key = typename Ids::Key;
  using View = typename Ids::View;
  struct Hash {
    size_t operator()(View view) const { return Ids::hash(view); }
  };
  template <class Value>
  using Table = tsl::robin_map<Key, Value, Hash, std::equal_to<>>;
  static constexpr float kFullestTable = 0.85F;

  void begin_partitions(size_t count) {
    partitions_ = count;
    shift_ = 64 - std::countr_zero(count);
    mentions_ = std::make_unique<Spools>(workspace_, count, workspace_.budget / 8);
    sequence_ = std::make_unique<Sequence>(workspace_, count);
  }

  // An end is an id with no mark. A vertex is an id with a mark, and then whether it is listed.
  void add_end(View id) {
    const size_t partition = Ids::hash(id) >> shift_;
    mentions_->all[partition].put(id);
    sequence_->put(partition);
  }
  void add_vertex(View id, bool listed) {
    Spool& spool = mentions_->all[Ids::hash(id) >> shift_];
    spool.put(id, true);
    spool.put_raw(listed);
  }

  void split_partitions() {
    if (4 * partitions_ > std::min(kMostPartitions, workspace_.budget / 4 / Spool::kLeastChunk)) {
      throw Error("the graph has too many vertices for a budget of " +
                  std::to_string(workspace_.budget / kMiB) + " MiB; pass twice as much with --mem");
    }
    const std::unique_ptr<Spools> mentions = std::move(mentions_);
    const std::unique_ptr<Sequence> sequence = std::move(sequence_);
    begin_partitions(4 * partitions_);
    std::vector<Spool::Reader> readers = mentions->readers();
    const auto copy_up_to_end = [&](Spool::Reader& reader) {
      while (reader.more()) {
        const Marked<View> mention = reader.get<View>();
        if (!mention.mark) return add_end(mention.value);
        const Key id(mention.value);
        add_vertex(id, reader.get_raw<bool>());
      }
    };
    while (sequence->more()) copy_up_to_end(readers[sequence->get()]);
    for (Spool::Reader& reader : readers) copy_up_to_end(reader);
  }

  // False if the table would outgrow its share of the budget.
  bool count_partition(size_t partition, bool must_be_listed) {
    // Each value is twice the degree, plus one if the vertex is listed.
    Table<uint64_t> table;
    table.max_load_factor(kFullestTable);
    // While a table doubles, the old one is there too.
    constexpr auto kEntryBytes =
        static_cast<size_t>(3 * (sizeof(Key) + 2 * sizeof(uint64_t)) / kFullestTable);
    uint64_t bytes = 0;
    for (Spool::Reader reader(mentions_->all[partition]); reader.more();) {
      const Marked<View> mention = reader.get<View>();
      auto entry = table.find(mention.value);
      if (entry == table.end()) {
        bytes += kEntryBytes + Ids::heap_bytes(mention.value);
        if (bytes > table_bytes_ / threads_) return false;
        entry = table.emplace(Key(mention.value), 0).first;
      }
      entry.value() = mention.mark ? entry->second | (reader.get_raw<bool>() ? 1 : 0) : entry->second + 2;
    }

    std::vector<std::pair<View, uint64_t>> sorted;
    sorted.reserve(table.size());
    for (const auto& [key, value] : table) sorted.emplace_back(Ids::order(key, kind_), value);
    std::ranges::sort(sorted);
    Spool& dictionary = dictionaries_->all[partition];
    for (const auto& [ordered, value] : sorted)
      SpooledIds::put({Ids::id(Ids::order(ordered, kind_)), value / 2}, dictionary);
    dictionary.close();

    const std::lock_guard lock(mutex_);
    for (const auto& [key, value] : table) {
      census_.add(value / 2);
      if (must_be_listed && value % 2 == 0 && (!unlisted_ || key < *unlisted_)) unlisted_ = key;
    }
    return true;
  }

  void translate_partition(size_t partition) {
    Table<Index> table;
    table.max_load_factor(kFullestTable);
    Spool::Reader indices(indices_->all[partition]);
    for (Spool::Reader dictionary(dictionaries_->all[partition]); dictionary.more();) {
      const bool is_linked = dictionary.get<uint64_t>().value > 0;
      const View id = dictionary.get<View>().value;
      if (const auto index = indices.get_raw<Index>(); is_linked) table.emplace(Key(id), index);
    }
    Spool& ends = ends_->all[partition];
    for (Spool::Reader reader(mentions_->all[partition]); reader.more();) {
      const Marked<View> mention = reader.get<View>();
      mention.mark ? static_cast<void>(reader.get_raw<bool>()) : ends.put_raw(table.at(mention.value));
    }
    ends.close();
  }

  const Workspace& workspace_;
  const int threads_;
  const uint64_t table_bytes_ = workspace_.memory_for_ids() / 2;
  size_t partitions_ = 0;
  int shift_ = 0;
  IdKind kind_ = IdKind::kUnsigned;
  std::unique_ptr<Sequence> sequence_;
  std::unique_ptr<Spools> mentions_;      // Ids, as they came.
  std::unique_ptr<Spools> dictionaries_;  // Degree and id of each vertex, sorted by id.
  std::unique_ptr<Spools> indices_;       // In the same order.
  std::unique_ptr<Spools> ends_;          // The index for each mention of an end.
  std::vector<Spool::Reader> end_readers_;
  std::mutex mutex_;
  DegreeCensus census_;
  std::optional<Key> unlisted_;
};

}  // namespace

std::unique_ptr<SpilledIds> make_spilled_ids(bool names, const Workspace& workspace) {
  if (names) return std::make_unique<PartitionedIds<NameIds>>(workspace);
  return std::make_unique<PartitionedIds<NumberIds>>(workspace);
}

}  // namespace bdgraph
