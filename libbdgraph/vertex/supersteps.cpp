// Runs a vertex program, from its command line to its output.
#include <filesystem>
#include <numeric>

#include "libbdgraph/base/stopwatch.hpp"
#include "libbdgraph/runtime/output.hpp"
#include "libbdgraph/runtime/run.hpp"
#include "libbdgraph/session/options.hpp"
#include "libbdgraph/vertex/mail.hpp"
#include "support/print.hpp"
#include "support/text.hpp"

namespace bdgraph {
namespace {

template <class T>
void assign_bytes(std::vector<T>& to, Bytes bytes) {
  to.resize(bytes.size() / sizeof(T));
  std::ranges::copy(bytes, std::as_writable_bytes(std::span(to)).begin());
}

class Supersteps final : public Engine {
 public:
  Supersteps(Run& run, const UntypedProgram& program, bool by_hash)
      : run_(run),
        store_(run.store),
        rank_(run.world.rank),
        program_(program),
        partition_(store_, run.world.size, by_hash),
        places_(partition_.places_below(rank_, vertex_count())),
        outbox_(run.world, partition_, program, run.graph.budget() / 8 / run.world.locals()),
        inbox_(program, places_),
        aggregated_(program.empty_aggregate.begin(), program.empty_aggregate.end()) {
    const uint64_t state_bytes =
        vertex_count() / run.world.parts() * (value_bytes() + 2 * program.message_bytes + 24);
    run.graph.plan_memory(partition_.by_hash() ? run.graph.budget() : state_bytes + run.graph.budget() / 2,
                          1);
    edges_.emplace(run.graph, partition_);
  }

  // Returns its summary.
  std::string iterate() {
    start();
    marks::vertices(places_);
    run_.end_setup();
    uint64_t messages = 0;
    bool is_busy = true;
    while (is_busy && superstep_ < run_.params.iterations.value_or(UINT64_MAX)) {
      std::array<uint64_t, 3> totals{compute(), std::exchange(sent_, 0), awake_.size()};
      const std::vector<uint64_t> batch_counts = outbox_.close();
      run_.world.combine(totals, MPI_SUM);
      merge_aggregates();
      const bool saves = run_.checkpoints.is_due();
      inbox_.receive(batch_counts);
      outbox_.settle();
      run_.end_superstep("superstep " + std::to_string(superstep_++),
                         counted(totals[0], "vertex", "vertices") + ", " + counted(totals[1], "message"));
      messages += totals[1];
      is_busy = totals[1] + totals[2] > 0;
      if (saves && is_busy) run_.checkpoints.save({superstep_}, records());
    }
    run_.end();
    if (is_busy)
      run_.runtime.note("the program has not settled after " + counted(superstep_, "superstep") +
                        "; raise --iterations");
    return counted(superstep_, "superstep") + ", " + counted(messages, "message");
  }

  uint64_t write(Output& output);

  uint64_t superstep() const override { return superstep_; }
  uint64_t vertex_count() const override { return store_.summary().vertices; }
  Index index() const override { return partition_.vertex(rank_, place_); }
  uint64_t id() override {
    return store_.summary().ids == IdKind::kName ? ordinal() : store_.id(ordinal()).number;
  }

  std::string name() override { return store_.id_text(ordinal()); }

  bool is_source() const override {
    if (!run_.source) throw UsageError("this program needs --source");
    return index() == *run_.source;
  }

  std::span<const Index> out_neighbours() override { return out_.neighbours(place_ - first_place_); }

  std::span<const Index> in_neighbours() override {
    if (!run_.graph.is_directed()) return out_neighbours();
    if (!std::exchange(in_is_open_, true)) in_.open(store_.rows(*block_, kIn));
    return in_.neighbours(index() - block_->first);
  }

  double weight(size_t edge) override {
    const EdgeRange edges = out_.edges(place_ - first_place_);
    if (edge >= edges.size()) throw Error("vertex " + name() + " has no edge " + std::to_string(edge));
    if (!run_.whole.state().uses_weights) return 1;
    if (store_.details().doubt.bytes != 0)
      throw Error("the program asks for a weight, and " + store_.text(store_.details().doubt));
    return out_.rows().weight(edges.begin + edge);
  }

  void send(std::span<const Index> to, const void* message) override {
    const uint64_t vertices = vertex_count();
    for (const Index target : to) {
      if (target >= vertices)
        throw Error("vertex " + name() + " sends to index " + std::to_string(target) +
                    ", which is no vertex's");
      outbox_.send(target, message);
    }
    sent_ += to.size();
  }

  void vote_to_halt() override { halts_ = true; }
  void* aggregating() override { return aggregating_.data(); }
  const void* aggregated() const override { return aggregated_.data(); }

 private:
  size_t value_bytes() const { return program_.first_value.size(); }

  Ordinal ordinal() {
    if (ordinals_.empty()) ordinals_ = store_.ordinals(*block_);
    return ordinals_[index() - block_->first];
  }

  // Calls visit(vector) for each that a checkpoint holds.
  template <class Function>
  void for_state(Function visit) {
    visit(values_);
    visit(awake_);
    visit(inbox_.places);
    visit(inbox_.messages);
    visit(aggregated_);
  }
  uint64_t first_key() const { return uint64_t{8} * rank_; }

  std::vector<Checkpoints::Record> records() {
    std::vector<Checkpoints::Record> all;
    for_state([&](const auto& part) { all.push_back({first_key() + all.size(), contents_of(part)}); });
    return all;
  }

  void start() {
    if (const std::optional<Checkpoint>& saved = run_.checkpoints.resumed()) {
      uint64_t key = first_key();
      for_state([&](auto& part) { assign_bytes(part, saved->record(key++)); });
      superstep_ = saved->milestone().superstep;
      return;
    }
    values_.resize(places_ * value_bytes());
    for (size_t at = 0; at < values_.size(); at += value_bytes())
      std::ranges::copy(program_.first_value, &values_[at]);
    awake_.resize(places_);
    std::iota(awake_.begin(), awake_.end(), 0);
  }

  // Returns how many vertices computed.
  uint64_t compute() {
    const marks::Region region("compute");
    std::vector<Index> active = std::exchange(awake_, {});
    const auto awake = std::ssize(active);
    std::ranges::unique_copy(inbox_.places, std::back_inserter(active));
    std::inplace_merge(active.begin(), active.begin() + awake, active.end());
    active.erase(std::unique(active.begin(), active.end()), active.end());
    for (Index& place : active) place = partition_.vertex(rank_, place);
    const std::vector<Visit> visits = run_.graph.visits_for(active);
    edges_->start(visits);

    aggregating_.assign(program_.empty_aggregate.begin(), program_.empty_aggregate.end());
    const Index* vertex = active.data();
    size_t mail = 0;
    for (const Visit& visit : visits) {
      enter(store_.blocks()[visit.block]);
      for (uint32_t i = 0; i < visit.rows; ++i) {
        place_ = partition_.places_below(rank_, *vertex++);
        const size_t first = mail;
        while (mail < inbox_.places.size() && inbox_.places[mail] == place_) ++mail;
        halts_ = false;
        program_.compute(*this, &values_[place_ * value_bytes()],
                         inbox_.messages.data() + first * program_.message_bytes, mail - first);
        if (!halts_) awake_.push_back(place_);
      }
    }
    // Before the rank blocks, so that BDMPI has less to page.
    inbox_.places = std::vector<uint32_t>();
    inbox_.messages = std::vector<std::byte>();
    return active.size();
  }

  void enter(const Block& block) {
    block_ = &block;
    first_place_ = partition_.places_below(rank_, block.first);
    out_.open(edges_->next());
    in_is_open_ = false;
    ordinals_.clear();
  }

  void merge_aggregates() {
    if (program_.merge == nullptr) return;
    const auto size = static_cast<int>(aggregated_.size());
    std::vector<std::byte> all(aggregated_.size() * run_.world.size);
    MPI_Allgather(aggregating_.data(), size, MPI_BYTE, all.data(), size, MPI_BYTE, MPI_COMM_WORLD);
    std::ranges::copy(program_.empty_aggregate, aggregated_.begin());
    for (size_t at = 0; at < all.size(); at += size) program_.merge(aggregated_.data(), &all[at]);
  }

  Run& run_;
  const Store& store_;
  const int rank_;
  const UntypedProgram& program_;
  const Partition partition_;
  const uint32_t places_;
  Outbox outbox_;
  Inbox inbox_;
  std::optional<OwnEdges> edges_;
  uint64_t superstep_ = 0;
  uint64_t sent_ = 0;
  std::vector<std::byte> values_;
  std::vector<uint32_t> awake_;  // Places that have not voted to halt, ascending.
  std::vector<std::byte> aggregating_;
  std::vector<std::byte> aggregated_;

  // Of the vertex that is computing.
  const Block* block_ = nullptr;
  uint32_t first_place_ = 0;
  uint32_t place_ = 0;
  bool halts_ = false;
  RowCursor out_;
  RowCursor in_;
  bool in_is_open_ = false;
  std::vector<Ordinal> ordinals_;
};

// Part 0 gets the values of each rank as they lie there, so that every rank writes only its own stretch.
uint64_t Supersteps::write(Output& output) {
  const World& world = run_.world;
  std::vector<uint64_t> starts{0};
  for (int rank = 0; rank < world.size; ++rank) {
    starts.push_back(starts.back() + partition_.places_below(rank, vertex_count()) * value_bytes());
  }
  const SharedBytes all(world, world.part == 0 ? starts.back() : 0);
  world.part == 0 ? static_cast<void>(std::ranges::copy(values_, all.bytes() + starts[rank_]))
                  : World::send(values_, 0);
  values_ = std::vector<std::byte>();
  edges_.reset();
  for (int part = 1; rank_ == 0 && part < world.parts(); ++part) {
    for (const int rank : world.members[part])
      std::ranges::copy(World::receive(rank), all.bytes() + starts[rank]);
  }
  world.sync();
  std::string text;
  const auto fill = [&](std::span<const Index> vertices, std::span<Strip> strips) {
    for (const Index vertex : vertices) {
      const int rank = partition_.owner(vertex);
      text.clear();
      program_.format(all.bytes() + starts[rank] + partition_.places_below(rank, vertex) * value_bytes(),
                      text);
      strips[0].add_text(text);
    }
  };
  return output.write(store_, {{{"value", cells::Kind::kText}}, fill});
}

// Nothing if the user only asked for help.
std::optional<JobOptions> read_command_line(const std::string& name, int argc, char** argv, bool prints) {
  JobOptions options;
  options.workspace = workspace_of_rank();
  CommandLine line;
  add_job_options(line, options);
  line.add("--partition KIND", "which rank has which vertex: hash (the default) or range",
           [&](const Argument& argument) { options.partition = argument.choice("hash range"); });
  const std::vector<std::string> words = line.parse(argc, argv);
  const std::string usage = "usage: bdmpiexec -ns RANKS " + name + " INPUT... [options] -o OUT";
  if (line.wants_help()) {
    if (prints) print_out("{}\n\n{}", usage, line.help());
    return std::nullopt;
  }
  if (words.empty()) throw UsageError(usage);
  options.input.paths = words;
  options.input.options.simple = true;
  check_files(options);
  follow_checkpoint(options);
  return options;
}

}  // namespace

int run_untyped(const UntypedProgram& program, int argc, char** argv) {
  const std::string name = std::filesystem::path(argv[0]).filename();
  return run_as_rank(name, [&] {
    // Rank 0 reads it first, so that a mistake is reported once.
    int rank = 0;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    if (rank == 0) read_command_line(name, argc, argv, true);
    MPI_Barrier(MPI_COMM_WORLD);
    const std::optional options = read_command_line(name, argc, argv, false);
    if (!options) return;
    const std::string sizes = std::to_string(program.first_value.size()) + ", " +
                              std::to_string(program.message_bytes) + " and " +
                              std::to_string(program.empty_aggregate.size());
    const std::unique_ptr<Runtime> runtime = make_runtime(*options, options->workspace);
    Output output(*runtime, options->destination());
    Run run(open_on_all_ranks(*runtime, options->input), *options, name,
            ", types of " + sizes + " bytes, " + counted(runtime->world.size, "rank") + ", partition " +
                options->partition);
    Stopwatch watch;
    Supersteps supersteps(run, program, options->partition == "hash");
    const std::string summary = supersteps.iterate();
    const double computing = watch.lap();
    const uint64_t rows = supersteps.write(output);
    conclude(*runtime, name + ": " + summary, computing, rows, watch.lap());
  });
}

}  // namespace bdgraph
