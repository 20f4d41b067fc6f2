// A job on one rank, from MPI_Init to its output file.
#pragma once

#include <functional>

#include "libbdgraph/engine/options.hpp"

namespace bdgraph {

class Job;

// What a job computes.
struct Task {
  std::string name;
  // Throws for a graph that it cannot take.
  std::function<void(const Store&)> check = {};
  // For a vertex program, whose saved state suits only the same ranks and partition: the sizes of its types.
  std::string layout = {};
  std::function<void(Job&)> run = {};
};

// Appends the value of a vertex.
using Formatter = std::function<void(Index, Ordinal, std::string&)>;

// Its calls are collective.
class Job {
 public:
  Job(const JobOptions& job_options, const Task& task);

  // Ends the trace's first superstep, which is all that comes before the first iteration.
  void end_setup();
  // For --stats: how long this rank took in this superstep to exchange values with other parts.
  void note_exchange(double seconds) { exchanging_ = seconds; }
  // Rank 0 prints these on stderr: at once, now and then, and in the end.
  void announce(const std::string& choice) const;
  void end_superstep(const std::string& label, const std::string& detail);
  void conclude(const std::string& summary) const;

  // Writes a line for each vertex. Only the ranks of part 0 format values.
  void write(const Formatter& format);
  // The same for a value of each own vertex, which it takes. Those with no edges have none, so `format` gets
  // null.
  template <class T, class Format>
  void write(std::vector<T> values, Format format) {
    const Shared<T> all(world, graph.linked());
    copy_own(graph, values, all);
    values = std::vector<T>();
    gather(all, sizeof(T));
    write([&](Index v, Ordinal ordinal, std::string& out) {
      format(v < graph.linked() ? &all[v] : nullptr, v, ordinal, out);
    });
  }
  void append_id(Ordinal ordinal, std::string& out) const;

  const JobOptions& options;
  const World world;

 private:
  using Clock = std::chrono::steady_clock;

  void print_iteration_times() const;
  void gather(const SharedBytes& values, size_t value_bytes) const;

  std::unique_ptr<NewFile> output_;

 public:
  const Store store;
  Graph graph;
  const std::optional<Index> source;
  Checkpoints checkpoints;

 private:
  std::string name_;
  Clock::time_point start_ = Clock::now();
  Clock::time_point last_step_ = start_;
  Clock::time_point last_report_ = start_;
  std::optional<Clock::time_point> computed_;
  int reports_ = 0;
  double in_supersteps_ = 0;
  std::optional<double> exchanging_;
  std::vector<uint64_t> nanoseconds_;  // Of the first iterations, and of the exchange in each, by turns.
};

// All that can be checked before ranks start, so that a mistake gets one clear message.
void check_job(const JobOptions& options, const Task& task, const Store& store);

// Calls `body` between MPI_Init and MPI_Finalize. A failure is printed after `program`, and ends the job.
int run_as_rank(const std::string& program, const std::function<void()>& body);

}  // namespace bdgraph
