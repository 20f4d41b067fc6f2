#include "libbdgraph/engine/job.hpp"

#include <fcntl.h>

#include <cmath>
#include <cstdio>

#include "libbdgraph/base/stopwatch.hpp"
#include "libbdgraph/base/text.hpp"
#include "libbdgraph/engine/schemes.hpp"
#include "libbdgraph/import/import.hpp"
#include "libbdgraph/store/id_page.hpp"

namespace bdgraph {
namespace {

using Seconds = std::chrono::duration<double>;

constexpr size_t kMostTimesKept = 2048;

std::optional<Index> find_source(const JobOptions& options, const Store& store) {
  if (options.source.empty()) return std::nullopt;
  if (const std::optional vertex = store.find(options.source)) return vertex;
  throw Error("the source " + in_quotes(options.source) + " is not a vertex of " +
              store.text(store.summary().origin));
}

// All that a checkpoint's state depends on.
std::string identity(const JobOptions& options, const Task& task, const Store& store, int ranks) {
  if (options.checkpoint.folder.empty()) return "";
  std::string text = task.name + " on the graph " + std::to_string(store.fingerprint());
  if (!options.source.empty()) text += ", source " + options.source;
  if (options.iterations) text += ", iterations " + std::to_string(*options.iterations);
  if (options.damping != JobOptions().damping) append_number(options.damping, text += ", damping ");
  if (options.tolerance) append_number(*options.tolerance, text += ", tolerance ");
  if (!task.layout.empty())
    text += ", " + task.layout + ", " + counted(ranks, "rank") + ", partition " + options.partition;
  return text;
}

// Rank 0 opens the graph first, and imports it if it must.
Store open_on_all_ranks(const JobOptions& options, const Task& task, const World& world) {
  std::optional<Store> store;
  std::string path;
  if (world.rank == 0) {
    store.emplace(open_graph(options.graph, options.input, options.workspace, !options.quiet));
    check_job(options, task, *store);
    path = Store::is_store(options.graph) ? options.graph : store->file().process_path();
  }
  uint64_t facts[] = {path.size(), store ? store->fingerprint() : 0};
  MPI_Bcast(facts, 2, MPI_UINT64_T, 0, MPI_COMM_WORLD);
  path.resize(facts[0]);
  MPI_Bcast(path.data(), static_cast<int>(path.size()), MPI_CHAR, 0, MPI_COMM_WORLD);
  if (!store && Store::is_store(path)) store.emplace(File::open(path, O_RDONLY));
  if (!store || store->fingerprint() != facts[1]) {
    throw Error("rank " + std::to_string(world.rank) +
                " does not see the graph that rank 0 does; on several hosts, " +
                "import it first, to a path that all have");
  }
  return std::move(*store);
}

}  // namespace

void check_job(const JobOptions& options, const Task& task, const Store& store) {
  find_source(options, store);
  if (task.check) task.check(store);
  if (task.layout.empty()) Checkpoint::find(options.checkpoint, identity(options, task, store, 0));
}

Job::Job(const JobOptions& job_options, const Task& task)
    : options(job_options),
      output_(world.rank == 0 ? std::make_unique<NewFile>(options.output, options.if_present()) : nullptr),
      store(open_on_all_ranks(options, task, world)),
      // Ranks must agree on windows and slabs.
      graph(world, store, world.combined(options.workspace.budget, MPI_MIN)),
      source(find_source(options, store)),
      checkpoints(world, options.checkpoint, identity(options, task, store, world.size)),
      name_(task.name) {
  marks::vertices(graph.own_vertices());
  if (world.rank == 0 && !options.quiet && checkpoints.resumed()) {
    std::fprintf(stderr, "resuming after %s\n",
                 counted(checkpoints.resumed()->milestone().superstep, "superstep").c_str());
  }
}

void Job::end_setup() {
  marks::superstep("setup");
  last_step_ = Clock::now();
}

void Job::end_superstep(const std::string& label, const std::string& detail) {
  marks::superstep(label);
  const Clock::time_point now = Clock::now();
  const Seconds took = now - std::exchange(last_step_, now);
  in_supersteps_ += took.count();
  if (options.stats && exchanging_ && nanoseconds_.size() < kMostTimesKept) {
    for (const double seconds : {took.count(), *exchanging_})
      nanoseconds_.push_back(std::llround(seconds * 1e9));
  }
  if (world.rank != 0 || options.quiet || now - last_report_ < Seconds(reports_ < 30 ? 0.1 : 5)) return;
  std::fprintf(stderr, "%s, %s; %.3f s\n", label.c_str(), detail.c_str(), took.count());
  last_report_ = now;
  ++reports_;
}

void Job::announce(const std::string& choice) const {
  if (world.rank == 0 && !options.quiet) std::fprintf(stderr, "%s\n", choice.c_str());
}

void Job::print_iteration_times() const {
  std::vector<uint64_t> slowest = nanoseconds_;
  world.combine(slowest, MPI_MAX);
  std::vector<double> seconds[2];
  for (size_t i = 0; i < slowest.size(); ++i) seconds[i % 2].push_back(static_cast<double>(slowest[i]) / 1e9);
  if (world.rank != 0) return;
  std::fprintf(stderr, "an iteration took %.6f s, of which %.6f s exchanging values (medians)\n",
               median(seconds[0]), median(seconds[1]));
}

void Job::conclude(const std::string& summary) const {
  marks::superstep("output");
  if (!nanoseconds_.empty()) print_iteration_times();
  if (options.stats && world.rank == 0 && in_supersteps_ > 0)
    std::fprintf(stderr, "the supersteps took %.6f s\n", in_supersteps_);
  if (world.rank != 0 || options.quiet) return;
  std::fprintf(stderr, "%s: %s\ncomputed in %.3f s on %s; wrote %s in %.3f s\n", name_.c_str(),
               summary.c_str(), Seconds(computed_.value_or(start_) - start_).count(),
               counted(world.size, "rank").c_str(), counted(store.summary().vertices, "line").c_str(),
               Seconds(Clock::now() - computed_.value_or(start_)).count());
}

void Job::gather(const SharedBytes& values, size_t value_bytes) const {
  gather_at_first_part(graph, values, value_bytes);
}

void Job::append_id(Ordinal ordinal, std::string& out) const {
  bdgraph::append_id(store.id(ordinal), store.summary().ids, out);
}

// The ranks of part 0 format pages of ids in turn, and rank 0 writes them.
void Job::write(const Formatter& format) {
  computed_ = Clock::now();
  const marks::Region region("write");
  constexpr size_t kPagesAhead = 64;
  const std::span pages = store.id_pages();
  std::optional<Appender> out;
  if (output_) out.emplace(output_->file(), options.workspace.write_buffer_bytes());
  std::string text;
  for (size_t page = 0; world.part == 0 && page < pages.size(); ++page) {
    if (const int rank = world.members[0][page % world.locals()]; rank != world.rank) {
      if (out) out->append(World::receive(rank));
    } else {
      if (const size_t later = page + kPagesAhead * world.locals(); later < pages.size()) {
        store.read_ahead(pages[later].ids);
        store.read_ahead(pages[later].indices);
      }
      text.clear();
      Ordinal ordinal = page * kIdsInPage;
      for (const Index vertex : store.indices(page)) {
        append_id(ordinal, text);
        text += ' ';
        format(vertex, ordinal++, text);
        text += '\n';
      }
      out ? static_cast<void>(out->append(contents_of(text))) : World::send(contents_of(text), 0);
    }
    // Or the others would run ahead of a slow disk, and their text would be buffered.
    if ((page + 1) % (kPagesAhead * world.locals()) == 0) world.sync();
  }
  if (!out) return;
  out->finish();
  output_->commit();
  checkpoints.remove();
}

int run_as_rank(const std::string& program, const std::function<void()>& body) {
  int level = 0;
  MPI_Init_thread(nullptr, nullptr, MPI_THREAD_FUNNELED, &level);
  try {
    body();
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s: %s\n", program.c_str(), error.what());
    MPI_Abort(MPI_COMM_WORLD, exit_status(error));
  }
  return MPI_Finalize();
}

}  // namespace bdgraph
