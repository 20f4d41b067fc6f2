// A job's state in one file, which is replaced whole. docs/graph-store.md describes it.
#pragma once

#include <chrono>
#include <optional>

#include "libbdgraph/runtime/local_graph.hpp"
#include "support/file.hpp"

namespace bdgraph {

// Where a job stands, besides its vertices' values.
struct Milestone {
  uint64_t superstep = 0;
  uint64_t extra = 0;
};

// Throws if there is a checkpoint, and nobody asked to resume.
void check_resumable(const CheckpointOptions& options);

// Such a job has the definitions of release 0.1, and keeps them to its end. It reads only the file's first
// bytes.
bool resumes_version_one(const CheckpointOptions& options);

// The file that a job would resume from, open for reading.
class Checkpoint {
 public:
  // Throws if there is one that must not be used: it is another job's, or nobody asked to resume.
  static std::optional<Checkpoint> find(const CheckpointOptions& options, const std::string& job);

  Milestone milestone() const { return milestone_; }
  std::vector<std::byte> record(uint64_t key) const;

 private:
  friend class Checkpoints;

  struct Entry {
    uint64_t key;
    uint64_t offset;
    uint64_t bytes;
    uint64_t checksum;
  };

  explicit Checkpoint(const std::string& path);
  std::vector<std::byte> read(const Entry& entry) const;
  [[noreturn]] void fail() const;

  File file_;
  uint64_t version_ = 0;
  std::vector<Entry> entries_;  // By key.
  Milestone milestone_;
};

// All calls are collective.
class Checkpoints {
 public:
  struct Record {
    uint64_t key;
    Bytes bytes;
  };

  // `job` says all that the state depends on, in words.
  Checkpoints(const World& world, CheckpointOptions options, std::string job);

  const std::optional<Checkpoint>& resumed() const { return resumed_; }
  bool is_due() const;
  void save(Milestone milestone, const std::vector<Record>& records);
  // Once the job's output is safe.
  void remove() const;

  // With a value for each own vertex. These records suit any number of ranks.
  template <class Values>
  void save(Milestone milestone, const LocalGraph& graph, Values& values) {
    std::vector<Record> records;
    for (const OwnBlock& own : graph.own())
      records.push_back({own.index, contents_of(values_of(own, values))});
    save(milestone, records);
  }

  template <class Values>
  void save_if_due(Milestone milestone, const LocalGraph& graph, Values& values) {
    if (is_due()) save(milestone, graph, values);
  }

  template <class Values>
  std::optional<Milestone> restore(const LocalGraph& graph, Values& values) const {
    if (!resumed_) return std::nullopt;
    for (const OwnBlock& own : graph.own()) {
      const std::span into = values_of(own, values);
      std::memcpy(into.data(), resumed_->record(own.index).data(), into.size_bytes());
    }
    world_.sync();
    return resumed_->milestone();
  }

 private:
  const World& world_;
  CheckpointOptions options_;
  std::string job_;
  File lock_;
  std::optional<Checkpoint> resumed_;
  std::chrono::steady_clock::time_point saved_ = std::chrono::steady_clock::now();
};

}  // namespace bdgraph
