// bdprof: who sent what to whom, and where the time went.
#include <csignal>
#include <cstdio>

#include "support/command_line.hpp"
#include "support/error.hpp"
#include "support/print.hpp"
#include "support/text.hpp"
#include "tools/bdprof/commands.hpp"
#include "tools/bdprof/words.hpp"

namespace bdprof {
namespace {

constexpr const char* kHelp = R"(usage: bdprof COMMAND DIR ...

  summary DIR                    where the time went, and what looks wrong
  waits DIR                      time lost at each call site, and the rank and code that caused it
  memory DIR                     size and bytes paged for each allocation site and static array
  pairs DIR                      messages and bytes for each pair, as CSV
  paths DIR                      call paths, with times for each origin and target
  diff DIR DIR                   what changed between two runs, by phase and call site
  top [PID]                      the jobs that run on this host; they need no trace
  report DIR -o FILE.html        all of it, as one page that works offline
  export DIR --format F -o OUT   the trace as csv, sqlite, perfetto or otf2

DIR is a trace. Each command has --help. For example:

  bdmpiexec -ns 16 -trace run1 ./prog
  bdprof report run1 -o report.html
)";

void read_steps(const Argument& argument, PairQuery& query) {
  const size_t colon = argument.text.find(':');
  const std::string first = argument.text.substr(0, colon);
  const std::string last = colon == std::string::npos ? first : argument.text.substr(colon + 1);
  const auto from = first.empty() ? 0 : support::parse<uint64_t>(first);
  const auto to = last.empty() ? UINT64_MAX : support::parse<uint64_t>(last);
  if (!from || !to || *from > *to || argument.text.empty())
    argument.reject("a range such as 2:5, 2:, :5 or 2");
  query.first_step = *from;
  query.last_step = *to;
}

void warn_and_protect(const Trace& trace, const std::string& output) {
  for (const std::string& warning : trace.warnings)
    support::print_error("bdprof: warning: {}\n", printable(warning));
  for (const Host& host : trace.hosts) check_distinct(host.file, output);
}

class Command {
 public:
  explicit Command(std::string name) : name_(std::move(name)) {
    if (name_ == "pairs") add_pair_options();
    if (name_ == "paths") {
      line_.add("--top N", "pairs to show for each path (10)",
                [&](const Argument& argument) { top_ = argument.whole(1, UINT64_MAX); });
    }
    if (name_ == "waits" || name_ == "memory") {
      line_.add("--top N", "sites to show (10)",
                [&](const Argument& argument) { top_ = argument.whole(1, UINT64_MAX); });
    }
    if (name_ == "report")
      line_.add("--against DIR", "the trace of an earlier run, to compare with", against_);
    if (name_ == "export") {
      line_.add("--format F", "csv, sqlite, perfetto or otf2",
                [&](const Argument& argument) { format_ = argument.choice("csv sqlite perfetto otf2"); });
    }
    line_.add("--racks FILE", "a line \"HOST RACK\" for each host (DIR/racks, if it is there)", racks_);
    line_.add("--output OUT",
              needs_output() ? "what to write; it replaces a file" : "a file to write (stdout)", output_);
  }

  void run(int argc, char** argv) {
    const std::vector<std::string> words = line_.parse(argc, argv);
    if (line_.wants_help()) {
      support::print_out("usage: bdprof {} DIR [options]\n\n{}\nFor example:\n\n  bdprof {} run1{}\n", name_,
                         line_.help(), name_, example());
      return;
    }
    if (words.size() != 1) throw UsageError("bdprof " + name_ + " takes one trace folder");
    if (needs_output() && output_.empty()) throw UsageError("-o is missing");
    if (name_ == "export" && format_.empty()) throw UsageError("--format is missing");

    Trace trace(words.front());
    if (racks_.empty() && std::filesystem::exists(words.front() + "/racks"))
      racks_ = words.front() + "/racks";
    if (!racks_.empty()) trace.read_racks(racks_);
    if (query_.unit == PairQuery::Unit::kRack && racks_.empty())
      throw UsageError("--by rack needs --racks FILE");
    if (query_.first_step >= trace.steps)
      throw UsageError("the trace has only supersteps 0 to " + std::to_string(trace.steps - 1));
    warn_and_protect(trace, output_);
    check_distinct(racks_, output_);
    write(trace);
  }

 private:
  bool needs_output() const { return name_ == "report" || name_ == "export"; }

  const char* example() const {
    if (name_ == "pairs") return " --p2p --by host --steps 2:5";
    if (name_ == "export") return " --format sqlite -o run1.db";
    return name_ == "report" ? " -o report.html" : "";
  }

  void add_pair_options() {
    const auto select = [&](Traffic kind) {
      if (!std::exchange(kinds_given_, true)) query_.kinds.reset();
      query_.kinds.set(static_cast<size_t>(kind));
    };
    line_.add("--p2p", "the same as --kind p2p", [=](const Argument&) { select(Traffic::kPointToPoint); });
    line_.add("--kind K", "p2p, collective, one-sided or vertex; it may be repeated (the first three)",
              [=](const Argument& argument) {
                const std::string& name = argument.choice("p2p collective one-sided vertex");
                for (uint8_t kind = 0; kind < bdmpi::trace::kTrafficKinds; ++kind) {
                  if (name == name_of(Traffic{kind})) select(Traffic{kind});
                }
              });
    line_.add("--by UNIT", "rank, host or rack (rank)", [&](const Argument& argument) {
      const std::string& unit = argument.choice("rank host rack");
      query_.unit = unit == "rank"   ? PairQuery::Unit::kRank
                    : unit == "host" ? PairQuery::Unit::kHost
                                     : PairQuery::Unit::kRack;
    });
    line_.add("--steps A:B", "supersteps A to B, both included; the first is 0 (all)",
              [&](const Argument& argument) { read_steps(argument, query_); });
  }

  void write(const Trace& trace) const {
    if (format_ == "sqlite" || format_ == "otf2") {
      return make_by_name(output_, [&](const std::string& path) {
        (format_ == "sqlite" ? export_sqlite : export_otf2)(trace, path);
      });
    }
    std::optional<Trace> before;
    if (!against_.empty()) warn_and_protect(before.emplace(against_), output_);
    Output out(output_.empty() ? "-" : output_);
    if (name_ == "summary") write_summary(trace, out);
    if (name_ == "pairs") write_pairs(trace, query_, out);
    if (name_ == "paths") write_paths(trace, top_, out);
    if (name_ == "waits") write_waits(trace, top_, out);
    if (name_ == "memory") write_memory(trace, top_, out);
    if (name_ == "report") write_report(trace, before ? &*before : nullptr, out);
    if (name_ == "export") (format_ == "csv" ? export_csv : export_perfetto)(trace, out);
    out.commit();
  }

  std::string name_;
  CommandLine line_;
  PairQuery query_;
  bool kinds_given_ = false;
  uint64_t top_ = 10;
  std::string format_;
  std::string against_;
  std::string racks_;
  std::string output_;
};

void compare_runs(int argc, char** argv) {
  CommandLine line;
  uint64_t top = 10;
  std::string output = "-";
  line.add("--top N", "phases, call sites, paths and allocations to show (10)",
           [&](const Argument& argument) { top = argument.whole(1, UINT64_MAX); });
  line.add("--output OUT", "a file to write (stdout)", output);
  const std::vector<std::string> words = line.parse(argc, argv);
  if (line.wants_help()) {
    support::print_out(
        "usage: bdprof diff DIR DIR [options]\n\n{}\nFor example:\n\n  bdprof diff run1 run2\n", line.help());
    return;
  }
  if (words.size() != 2) throw UsageError("bdprof diff takes two trace folders");
  const Trace before(words[0]);
  const Trace after(words[1]);
  for (const Trace* trace : {&before, &after}) warn_and_protect(*trace, output);
  Output out(output);
  write_diff(before, after, top, out);
  out.commit();
}

void watch_jobs(int argc, char** argv) {
  CommandLine line;
  bool once = false;
  line.add("--once", "print the jobs once, as when stdout is no terminal", once);
  const std::vector<std::string> words = line.parse(argc, argv);
  if (line.wants_help()) {
    support::print_out(
        "usage: bdprof top [PID] [options]\n\nPID is any process of a job, or its launcher.\n\n{}\nFor "
        "example:\n\n  bdprof top\n",
        line.help());
    return;
  }
  const std::optional<pid_t> process = words.empty() ? std::nullopt : support::parse<pid_t>(words.front());
  if (words.size() > 1 || (!words.empty() && process.value_or(0) <= 0))
    throw UsageError("bdprof top takes at most one process id");
  show_top(process, once);
}

void dispatch(int argc, char** argv) {
  if (argc < 2) throw UsageError("a command is missing");
  const std::string command = argv[1];
  if (command == "diff") return compare_runs(argc - 1, argv + 1);
  if (command == "top") return watch_jobs(argc - 1, argv + 1);
  if (command == "symbols" && argc == 3) {
    Output out("-");
    write_symbol_records(argv[2], out);
    return out.commit();
  }
  if (is_among(command, "summary waits memory pairs paths report export"))
    return Command(command).run(argc - 1, argv + 1);
  if (!is_among(command, "help -h --help -version --version"))
    throw UsageError("unknown command " + in_quotes(command));
  std::fputs(command.ends_with("version") ? "bdprof (BDMPI) " BDMPI_RELEASE "\n" : kHelp, stdout);
}

}  // namespace
}  // namespace bdprof

int main(int argc, char** argv) {
  // A file that outgrows `ulimit -f` is then an error like any other.
  std::signal(SIGXFSZ, SIG_IGN);
  try {
    bdprof::dispatch(argc, argv);
    support::flush_standard_output();
    return 0;
  } catch (const std::exception& error) {
    const int status = support::exit_status(error);
    support::print_error("bdprof: {}\n{}", bdprof::printable(error.what()),
                         status == 2 ? "Try --help.\n" : "");
    return status;
  }
}
