// The commands that make and describe stores: gen, import and info.
#include <fcntl.h>

#include <cstdio>
#include <filesystem>

#include "libbdgraph/base/appender.hpp"
#include "libbdgraph/import/import.hpp"
#include "libbdgraph/runtime/new_store.hpp"
#include "support/text.hpp"
#include "support/units.hpp"
#include "tools/bdgraph/launch.hpp"

namespace bdgraph {
namespace {

class EdgeListWriter : public EdgeSink {
 public:
  EdgeListWriter(const File& file, const Recipe& recipe) : out_(file, 4 * kMiB), weighted_(recipe.weighted) {
    if (!recipe.is_directed()) text_ = "# Undirected graph\n";
    if (weighted_) text_ += "# source target weight\n";
  }

  void edge(Id from, Id to, double weight) override {
    append_number(from.number, text_);
    append_number(to.number, text_ += ' ');
    if (weighted_) append_number(weight, text_ += ' ');
    text_ += '\n';
    if (text_.size() < 64 * kKiB) return;
    out_.append(contents_of(text_));
    text_.clear();
  }
  void vertex(Id /*id*/) override {}

  void finish() override {
    out_.append(contents_of(text_));
    out_.finish();
  }

 private:
  Appender out_;
  bool weighted_;
  std::string text_;
};

// For programs that read raw pairs of 32-bit numbers.
class BinaryWriter : public EdgeSink {
 public:
  explicit BinaryWriter(const File& file) : out(file, 4 * kMiB) {}

  void edge(Id from, Id to, double /*weight*/) override {
    out.append(bytes_of(to.number << 32 | from.number));
  }
  void vertex(Id /*id*/) override {}

  Appender out;
};

void commit_store(NewFile& output, const JobOptions& options) {
  output.commit();
  if (!Store::is_store(options.output) || options.output == "/dev/stdout") return;
  const Store store(File::open(options.output, O_RDONLY));
  report_graph(store);
  if (!options.quiet) std::fputs(describe(store).c_str(), stdout);
}

void import_to_output(const JobOptions& options, const Workspace& workspace) {
  NewFile output(options.output, options.if_present());
  import_files(options.input, output.file(), workspace, !options.quiet);
  commit_store(output, options);
}

void import_as_rank(const JobOptions& options) {
  const std::unique_ptr<Runtime> runtime = make_runtime(options, options.workspace);
  on_all_nodes(*runtime, [&](const Workspace& workspace) {
    runtime->world.rank == 0
        ? import_to_output(options, workspace)
        : import_files(options.input, File::nameless(workspace.folder), workspace, false);
  });
}

}  // namespace

std::string describe(const Store& store) {
  const Summary& summary = store.summary();
  const auto line = [](std::string label, const std::string& value) {
    return label.append(12 - label.size(), ' ') + value + "\n";
  };
  const uint64_t bytes = store.file().size();
  const std::string fate = store.details().simple != 0 ? " (dropped)" : " (kept)";
  const std::string reading = store.text(store.details().reading);
  const std::string doubt = store.text(store.details().doubt);
  const std::string age = note_on_age(store);
  return line("source", store.text(summary.origin)) +
         line("kind", std::string(summary.directed != 0 ? "directed" : "undirected") +
                          (summary.weighted != 0 ? ", weighted" : ", unweighted") +
                          (summary.ids == IdKind::kName ? ", ids are names" : ", ids are numbers")) +
         line("vertices", std::to_string(summary.vertices)) + line("edges", std::to_string(summary.edges)) +
         line("records", std::to_string(summary.records)) +
         line("self-loops", std::to_string(summary.self_loops) + fate) +
         line("repeats", std::to_string(store.details().repeats) + fate) +
         line("isolated", std::to_string(summary.vertices - summary.linked)) +
         (store.parts() > 0 ? line("parts", std::to_string(store.parts())) : "") +
         line("store", bdmpi::format_bytes(bytes)) +
         (reading.empty() ? "" : line("read as", reading.substr(2))) +
         (doubt.empty() ? "" : "note: it has no weights, but " + doubt + "\n") +
         (age.empty() ? "" : "note: " + age + "\n");
}

int gen_command(int argc, char** argv) {
  JobOptions options;
  Recipe recipe;
  CommandLine line;
  line.add("--scale S", "2^S vertices",
           [&](const Argument& a) { recipe.scale = static_cast<int>(a.whole(1, 31)); });
  line.add("--degree D", "edges drawn for each vertex (16); a grid ignores it",
           [&](const Argument& a) { recipe.degree = a.whole(1, 1'000'000); });
  line.add("--seed N", "of the random numbers (1)",
           [&](const Argument& a) { recipe.seed = a.whole(0, UINT64_MAX); });
  line.add("--undirected", "edges go both ways, as a grid's always do", recipe.undirected);
  line.add("--weighted", "give them whole weights from 1 to 255", recipe.weighted);
  add_output_options(line, options);
  add_workspace_options(line, options.workspace);
  const std::optional words =
      read_words(line, argc, argv, 1, "gen kron|uniform|grid --scale S [options] -o STORE|FILE.el|FILE.bin",
                 "  bdgraph gen kron --scale 24 -o kron.bdg\n"
                 "  bdgraph gen grid --scale 10 --weighted -o grid.el\n");
  if (!words) return 0;
  recipe.kind = Argument{"gen", words->front()}.choice("kron uniform grid");
  if (recipe.scale == 0) throw UsageError("gen needs --scale");
  check_files(options);
  const std::string extension = std::filesystem::path(options.output).extension();
  if (extension == ".bin" && recipe.weighted) throw UsageError("a binary file has no weights");

  NewFile output(options.output, options.if_present());
  {
    Progress progress(!options.quiet);
    const auto generate = [&](EdgeSink& sink) { return generate_graph(recipe, sink, progress); };
    if (is_among(extension, ".el .wel .txt") || options.output == "-") {
      EdgeListWriter writer(output.file(), recipe);
      generate(writer);
      writer.finish();
    } else if (extension == ".bin") {
      BinaryWriter writer(output.file());
      generate(writer);
      writer.out.finish();
    } else {
      build_store(generate, {.likely_ids = uint64_t{1} << recipe.scale}, output.file(),
                  completed(options.workspace), progress);
    }
  }
  commit_store(output, options);
  return 0;
}

int import_command(int argc, char** argv) {
  JobOptions options;
  Launch launch{.ranks_on_node = 1};
  CommandLine line;
  add_node_options(line, launch);
  add_output_options(line, options);
  add_input_options(line, options.input.options);
  add_workspace_options(line, options.workspace);
  const std::optional words =
      read_words(line, argc, argv, 1, "import INPUT... [options] -o STORE",
                 "  bdgraph import web.txt.gz -o web.bdg\n"
                 "  bdgraph import flights.csv --columns origin,destination,miles -o flights.bdg\n"
                 "  bdgraph import part-*.parquet --undirected -o friends.bdg\n",
                 argc);
  if (!words) return 0;
  options.input.paths = *words;
  check_files(options);
  for (const std::string& path : *words) {
    if (Store::is_store(path)) throw UsageError(path + " is a store already");
  }
  if (launch.nodes || !launch.hosts.empty()) {
    if (is_rank()) return run_as_rank("bdgraph", [&] { import_as_rank(of_rank(options)); });
    check_writable(options);
    become(launcher(launch, options, nullptr, {argv, argv + argc}));
  }
  import_to_output(options, completed(options.workspace));
  return 0;
}

int info_command(int argc, char** argv) {
  JobOptions options;
  bool verify = false;
  CommandLine line;
  line.add("--verify", "read the whole store, and check it against its checksums", verify);
  add_input_options(line, options.input.options);
  add_workspace_options(line, options.workspace);
  const std::optional words =
      read_words(line, argc, argv, 1, "info INPUT... [options]",
                 "  bdgraph info web.txt.gz --undirected\n  bdgraph info web.bdg --verify\n", argc);
  if (!words) return 0;
  const Store store = open_graph({*words, options.input.options}, completed(options.workspace), true);
  if (Progress progress(true); verify) store.verify_all(progress);
  report_graph(store);
  std::fputs(describe(store).c_str(), stdout);
  return 0;
}

}  // namespace bdgraph
