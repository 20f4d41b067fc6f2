#include "bdmprun/job/node.hpp"

#include <sys/utsname.h>
#include <unistd.h>

#include <boost/algorithm/string/join.hpp>
#include <cstdlib>
#include <filesystem>
#include <system_error>

#include "bdmprun/job/log.hpp"
#include "bdmprun/job/master.hpp"
#include "bdmprun/job/roll_call.hpp"
#include "common/preload.hpp"
#include "launch/host/scratch.hpp"
#include "launch/io/descriptors.hpp"
#include "launch/io/input_spool.hpp"
#include "launch/process/environment.hpp"
#include "launch/process/preload.hpp"
#include "support/error.hpp"

namespace bdmpi {
namespace {

constexpr uint64_t kDescriptorsPerSlave = 3;  // Its stdout, stderr and lifeline.
constexpr uint64_t kSpareDescriptors = 32;
constexpr std::chrono::milliseconds kLastWordsLimit{1000};

std::string host_name() {
  utsname names{};
  uname(&names);
  return names.nodename;
}

void check_descriptors(int slaves, uint64_t limit) {
  const uint64_t needed = kDescriptorsPerSlave * static_cast<uint64_t>(slaves) + kSpareDescriptors;
  if (needed <= limit) return;
  throw std::runtime_error(std::to_string(slaves) + " slaves need at least " + std::to_string(needed) +
                           " open files, but the hard limit is " + std::to_string(limit) +
                           "; raise ulimit -Hn, or use more nodes");
}

void check_working_folder(const std::string& folder) {
  if (access((folder + "/.").c_str(), X_OK) == 0) return;
  const std::string reason = std::generic_category().message(errno);
  throw UsageError("cannot enter -wdir " + folder + ": " + reason);
}

void log_plan(const NodePlan& plan) {
  for (const std::string& warning : plan.warnings) log_warning(warning);
  const NodeConfig& config = plan.config;
  log_info("ranks " + std::to_string(config.first_rank()) + " to " +
           std::to_string(config.first_rank() + config.slaves() - 1) + " on " + host_name() + ": -nr " +
           std::to_string(config.slots) + ", -mem " + format_bytes(plan.budget) + ", -sm " +
           format_bytes(config.message_memory) + ", -mm " + format_bytes(plan.chunk_bytes) + ", -wd " +
           config.scratch.data());
}

void plan_trace(NodePlan& plan, const RollCall::Start& start, const std::string& command,
                int masters_on_host) {
  NodeConfig& config = plan.config;
  config.trace_began = start.instant;
  plan.trace = {.began = trace::nanoseconds(start.time_of_day.time_since_epoch()),
                .node = static_cast<uint64_t>(config.node),
                .nodes = static_cast<uint64_t>(config.shape.nodes),
                .ranks = static_cast<uint64_t>(config.shape.ranks),
                .slots = static_cast<uint64_t>(config.slots),
                .budget = plan.budget,
                .machine = host_name(),
                .command = command,
                .masters_on_machine = static_cast<uint64_t>(masters_on_host)};
  for (const JobShape::Run& run : config.shape.runs()) {
    if (run.nodes > 0)
      plan.trace->runs.push_back({static_cast<uint64_t>(run.nodes), static_cast<uint64_t>(run.slaves)});
  }
}

class Node {
 public:
  // All that the slaves inherit is noted here, before MPICH can change it.
  Node(const Options& options, Output::Form form) : options_(options), output_(form) {
    for (const auto& [name, value] : options.environment) setenv(name.c_str(), value.c_str(), 1);
    environment_ = users_environment();
    setup_.close_other_descriptors = managed_rank().has_value();
    setup_.descriptor_limit = limits_.original;
  }

  int run() {
    try {
      return join_and_run();
    } catch (const std::exception& error) {
      const Failure failure = judge_exception(error);
      output_.say(message_line(managed_rank().value_or(0), failure.message));
      return report(failure.status);
    }
  }

 private:
  int join_and_run() {
    host_.scratch = options_.scratch.empty()
                        ? std::filesystem::absolute(sys::default_scratch_folder()).string()
                        : options_.scratch;
    SpooledInput input = managed_rank() == 0 ? spool_stdin(host_.scratch, output_) : SpooledInput{};
    setup_.input = std::move(input.for_rank);
    const auto joined = std::make_shared<std::atomic<bool>>(!launched_with_peers());
    if (!*joined) watch_joining(joined);
    RollCall& link = link_.emplace(launched_with_peers() ? open_mpich_link() : nullptr);
    start_log(output_, link.node(), options_.log_level);

    // Measured before the roll call, and so before any master on this host has started a slave.
    host_.memory = measure_memory();
    host_.cores = cores_within_quota(allowed_cores());
    host_.masters = link.count_masters_on(host_name());
    const RollCall::Start start = options_.trace_folder.empty() ? RollCall::Start{} : link.agree_on_start();
    if (link.node() == 0) output_.write(Channel::kStarted, "yes");

    std::optional<Master> master;
    std::optional<Failure> own_failure;
    try {
      NodePlan plan = prepare(link);
      if (!options_.trace_folder.empty()) plan_trace(plan, start, options_.command_line(), host_.masters);
      master.emplace(options_, plan, std::move(setup_), std::move(input.for_master), link, signals_, output_);
    } catch (const std::exception& error) {
      own_failure = judge_exception(error);
    }

    Master::Outcome outcome{1, true};
    const std::optional<Failure> failure = link.first_failure(own_failure);
    *joined = true;
    if (failure) {
      if (link.node() == 0) output_.say(failure->message);
      outcome.status = failure->status;
    } else if (master) {
      outcome = master->run();
    }
    master.reset();
    if (!outcome.agreed) output_.write(Channel::kAlone, "yes");
    report(outcome.status);
    if (outcome.agreed) link.close(outcome.status);
    return outcome.status;
  }

  // MPICH's start and the roll call wait for ever. Naps are counted, so that a suspension is not.
  void watch_joining(std::shared_ptr<std::atomic<bool>> joined) const {
    const int node = managed_rank().value_or(0);
    const std::chrono::seconds limit =
        options_.link_timeout + (node == 0 ? std::chrono::seconds() : kMastersLead);
    start_background_thread([node, limit, joined = std::move(joined), output = output_] {
      for (auto left = limit.count(); left > 0 && !*joined; --left) sleep(1);
      if (*joined) return;
      output.say(message_line(node, "the masters have not all met after " + std::to_string(limit.count()) +
                                        " s; check the hosts and the network, or raise -link-timeout"));
      output.write(Channel::kAlone, "yes");
      output.write(Channel::kStatus, "1");
      output.flush_within(kLastWordsLimit);
      _exit(1);
    });
  }

  NodePlan prepare(const Link& link) {
    NodePlan plan = plan_node(options_, host_, link.node(), link.nodes());
    if (const auto warning = check_scratch_folder(host_.scratch)) plan.warnings.push_back(*warning);
    check_descriptors(plan.config.slaves(), limits_.raised);
    set_variable(environment_, "BDMPI_BUDGET", std::to_string(plan.budget));
    prepare_programs(plan.config);
    std::vector<std::string> skipped = options_.skipped;
    if (options_.binding != CpuPart::kHost) {
      const bool all_run = plan.config.slots == plan.config.slaves() && host_.masters == 1;
      if (all_run) setup_.cpus = allowed_cpus_by(options_.binding);
      if (!all_run) skipped.emplace_back("-bind-to, since ranks share their cores");
    }
    if (!skipped.empty() && link.node() == 0) {
      output_.say("bdmprun: skipped, as of no use to BDMPI: " + boost::join(skipped, "; ") + '\n');
    }
    log_plan(plan);
    return plan;
  }

  // Only those that have ranks here, since the others need not exist on this host.
  void prepare_programs(const NodeConfig& config) {
    int end = 0;
    for (size_t number = 0; number < options_.programs.size(); ++number) {
      const Program& program = options_.programs[number];
      const int first = std::exchange(end, end + program.ranks.value_or(config.shape.ranks));
      if (end <= config.first_rank() || first >= config.first_rank() + config.slaves()) continue;
      SlaveSetup::Program& ready =
          setup_.programs[end] = {program.command, environment_, program.working_folder};
      for (const auto& [name, value] : program.environment) set_variable(ready.environment, name, value);
      set_variable(ready.environment, kProgramVariable, std::to_string(number));
      std::string file = program.command.front();
      if (!ready.folder.empty()) {
        check_working_folder(ready.folder);
        set_variable(ready.environment, "PWD", ready.folder);
        if (file.find('/') != std::string::npos) file = std::filesystem::path(ready.folder) / file;
      }
      if (options_.preload) libraries_.push_back(preload_libbdmpi(file, ready.environment));
    }
  }

  int report(int status) const {
    output_.write(Channel::kStatus, std::to_string(status));
    output_.flush_within(kLastWordsLimit);
    return status;
  }

  const Options& options_;
  DescriptorLimits limits_ = raise_descriptor_limit();
  Signals signals_;
  Output output_;
  std::vector<std::string> environment_;
  SlaveSetup setup_;
  std::vector<sys::Fd> libraries_;
  Host host_;
  std::optional<RollCall> link_;
};

}  // namespace

int run_node(const Options& options, Output::Form form) { return Node(options, form).run(); }

}  // namespace bdmpi
