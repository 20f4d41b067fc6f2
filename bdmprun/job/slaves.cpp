#include "bdmprun/job/slaves.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/epoll.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>

#include "bdmprun/job/log.hpp"
#include "common/preload.hpp"
#include "launch/host/budget.hpp"
#include "launch/host/scratch.hpp"
#include "launch/process/environment.hpp"
#include "launch/process/signals.hpp"
#include "launch/process/spawn.hpp"

namespace bdmpi {
namespace {

// A wrapper usually follows its rank at once, and its status says what happened. Valgrind and gdb take
// longer.
constexpr Duration kWrapperGrace = std::chrono::seconds(2);

// An abort is normally seen when the rank's process ends. The search for one whose process lingers reads
// every rank's record, and so is not made at every ring of the bell.
constexpr Duration kAbortSearchDelay = std::chrono::milliseconds(500);

constexpr Duration kBenefitOfDoubt = std::chrono::milliseconds(100);

// The signal for ranks that a process died of, or that a shell's status stands for; else zero.
int signal_behind(int wait_status) {
  const int signal = WIFSIGNALED(wait_status) ? WTERMSIG(wait_status) : WEXITSTATUS(wait_status) - 128;
  return is_for_ranks(signal) ? signal : 0;
}

bool is_crash(int wait_status) { return WIFSIGNALED(wait_status) && signal_behind(wait_status) == 0; }

}  // namespace

Slaves::Slaves(EventLoop& loop, Segment& segment, LineRelay& relay, Agreement& agreement, SlaveSetup setup,
               Observer observer)
    : loop_(loop),
      segment_(segment),
      relay_(relay),
      agreement_(agreement),
      setup_(std::move(setup)),
      observer_(std::move(observer)),
      claims_(segment, [this](int local, pid_t pid, sys::Fd fd) { on_claim(local, pid, std::move(fd)); }),
      claims_watch_(loop.watch(claims_.fd(), EPOLLIN, [this] { claims_.serve(); })),
      trap_(loop, segment.config().slaves(),
            [this](int local, bool uses_pmix) { agreement_.fail(judge_other_mpi(rank(local), uses_pmix)); }),
      lookout_([this](int local, const std::string& program) {
        agreement_.fail(judge_unreached(rank(local), program));
      }),
      no_input_(open("/dev/null", O_RDONLY | O_CLOEXEC)),
      oom_kills_at_start_(count_oom_kills()),
      slaves_(segment.config().slaves()) {
  if (!no_input_) sys::throw_errno("cannot open /dev/null");
}

Slaves::~Slaves() { descendants_.end_all(); }

pid_t Slaves::start(int local, uint64_t allowance) {
  auto& [command, environment, folder] = setup_.programs.upper_bound(rank(local))->second;
  set_variable(environment, kScratchVariable, segment_.config().scratch.data());
  set_variable(environment, "BDMPI_SIZE", std::to_string(segment_.config().shape.ranks));
  set_variable(environment, kClaimVariable, claims_.ticket(local));
  set_variable(environment, kAllowanceVariable, claims_.allowance_ticket(local, allowance));
  if (segment_.traced()) set_variable(environment, kTracedVariable, "1");
  set_variable(environment, kRankVariable, std::to_string(rank(local)));
  const std::array places{rank(local), segment_.config().shape.ranks, local, segment_.config().slaves()};
  for (const auto& [name, meaning] : kPlaceVariables)
    set_variable(environment, name, std::to_string(places[meaning]));
  trap_.offer(local, rank(local), environment);

  sys::Fd input;  // Only rank 0 may hold it, so that its writer sees it close.
  int in = no_input_.get();
  if (rank(local) == 0) {
    input = std::move(setup_.input);
    in = input ? input.get() : STDIN_FILENO;
  }
  const sys::Fd out = relay_.open(rank(local), Channel::kStdout);
  const sys::Fd err = relay_.open(rank(local), Channel::kStderr);
  // A pipe ends only when no copy is left, also if the spawn throws.
  const std::shared_ptr<void> letting_go(nullptr, [&](void*) {
    for (LowDescriptor& output : outputs_) output.stand_for(no_input_.get());
  });
  std::optional<CpuBinding> binding;
  if (!setup_.cpus.empty()) binding.emplace(setup_.cpus[local % setup_.cpus.size()]);
  const pid_t pid =
      spawn({.command = command,
             .environment = environment,
             .folder = folder,
             .standard = {in, outputs_[0].stand_for(out.get()), outputs_[1].stand_for(err.get())},
             .close_other_descriptors = setup_.close_other_descriptors,
             .highest_descriptor = highest_descriptor_,
             .descriptor_limit = setup_.descriptor_limit});
  slaves_.at(local).process = pid;
  slaves_.at(local).born_at = Clock::now();
  locals_[pid] = local;
  if (segment_.config().shape.ranks > 1) {
    lookout_.watch(pid, {local, command, folder, !value_of_variable(environment, kPreloadVariable).empty()});
  }
  log_debug("rank " + std::to_string(rank(local)) + " starts as process " + std::to_string(pid));
  return pid;
}

void Slaves::reap() {
  descendants_.reap([this](pid_t pid, int wait_status) { on_end(pid, wait_status); },
                    [this](pid_t pid) { lookout_.ended(pid); });
}

void Slaves::end_all() {
  claims_watch_.reset();
  suspects_.clear();
  doubts_.clear();
  descendants_.end_all([this](pid_t pid, int wait_status) { on_end(pid, wait_status); });
}

void Slaves::bell_rang() {
  if (!abort_search_) abort_search_ = Clock::now() + kAbortSearchDelay;
}

std::optional<Duration> Slaves::step() {
  const Instant now = Clock::now();
  if (abort_search_ && *abort_search_ <= now) {
    abort_search_.reset();
    for (int local = 0; local < segment_.config().slaves(); ++local) report_abort(local);
  }
  for (; !suspects_.empty() && suspects_.front().due <= now; suspects_.pop_front()) {
    on_vanished(suspects_.front().local);
  }
  for (; !doubts_.empty() && doubts_.front().due <= now; doubts_.pop_front()) {
    const Doubt& doubt = doubts_.front();
    if (doubt.is_of_wrapper) {
      if (!expected_signal()) {
        const auto failure = judge_exit(rank(doubt.local), Stage::kInitialized, doubt.wait_status, false);
        agreement_.fail(failure.value_or(Failure{}));
      }
    } else {
      finish(doubt.local, doubt.wait_status);
    }
  }
  std::optional<Duration> timeout;
  if (abort_search_) timeout = *abort_search_ - now;
  if (!doubts_.empty()) timeout = sooner(timeout, doubts_.front().due - now);
  return suspects_.empty() ? timeout : sooner(timeout, suspects_.front().due - now);
}

void Slaves::on_claim(int local, pid_t pid, sys::Fd lifeline) {
  Slave& slave = slaves_.at(local);
  lookout_.forget(slave.process);
  slave.rank_process = pid;
  slave.claimed_at = Clock::now();
  any_claimed_ = true;
  slave.lifeline = std::move(lifeline);
  if (pid != slave.process) {
    slave.lifeline_watch = loop_.watch(slave.lifeline.get(), 0, [this, local] { on_lifeline_closed(local); });
  }
  agreement_.rank_joined();
  observer_.claimed(local, pid);
}

void Slaves::on_lifeline_closed(int local) {
  slaves_.at(local).lifeline_watch.reset();
  if (report_abort(local) || (stage(local) == Stage::kFinalized && !slaves_.at(local).is_adopted)) return;
  suspects_.push_back({Clock::now() + kWrapperGrace, local});
}

void Slaves::on_vanished(int local) {
  const Slave& slave = slaves_.at(local);
  if (slave.process == 0) return;
  if (slave.is_adopted) {
    // Another wrapper has reaped it.
    on_end(slave.process, 0);
  } else if (const std::optional<int> signal = expected_signal()) {
    left_early_for_ = signal;
  } else {
    agreement_.fail(judge_vanished(rank(local), out_of_memory()));
  }
}

void Slaves::on_end(pid_t pid, int wait_status) {
  const auto entry = locals_.extract(pid);
  if (entry.empty()) return;
  const int local = entry.mapped();
  claims_.withdraw(local);
  if (adopt(local, wait_status)) return;

  Slave& slave = slaves_.at(local);
  const bool was_wrapper = slave.rank_process != 0 && slave.rank_process != pid;
  slave.process = 0;
  slave.ended_at = Clock::now();
  slave.ended_by = signal_behind(wait_status);
  slave.lifeline_watch.reset();
  // A shell dies of the terminal's SIGINT once its command has finished, however well that went.
  if (was_wrapper && WIFSIGNALED(wait_status) && expected_.contains(slave.ended_by) &&
      stage(local) == Stage::kFinalized) {
    wait_status = slave.ended_by = 0;
  }
  const bool fails =
      stage(local) == Stage::kInitialized || (stage(local) == Stage::kUnclaimed && wait_status != 0);
  if (fails && !is_crash(wait_status) && !expected_signal() && !agreement_.stopping()) {
    return doubts_.push_back({Clock::now() + kBenefitOfDoubt, local, wait_status, false});
  }
  finish(local, wait_status);
}

// A signal to every process ends a wrapper while its rank still writes a checkpoint. The rank is then the
// slave.
bool Slaves::adopt(int local, int wait_status) {
  Slave& slave = slaves_.at(local);
  if (agreement_.stopping() || slave.rank_process == 0 || slave.rank_process == slave.process ||
      is_crash(wait_status) || (signal_behind(wait_status) == 0 && !expected_signal())) {
    return false;
  }
  siginfo_t unused{};
  const bool is_our_child = waitid(P_PID, slave.rank_process, &unused, WEXITED | WNOHANG | WNOWAIT) == 0;
  pollfd lifeline{slave.lifeline.get(), 0, 0};
  if (!is_our_child && poll(&lifeline, 1, 0) != 0) return false;
  if (WIFSIGNALED(wait_status) && !std::exchange(warned_of_wrappers_, true)) {
    log_warning("the wrapper of rank " + std::to_string(rank(local)) + " was killed by " +
                describe_signal(WTERMSIG(wait_status)) +
                ", so what it would do after the rank is not done; " + "trap the signal there");
  }
  slave.is_adopted = true;
  slave.process = slave.rank_process;
  locals_[slave.process] = local;
  if (is_our_child) slave.lifeline_watch.reset();
  if (!expected_signal()) doubts_.push_back({Clock::now() + kBenefitOfDoubt, local, wait_status, true});
  return true;
}

void Slaves::finish(int local, int wait_status) {
  ++ended_;
  if (!agreement_.stopping() && !report_abort(local)) {
    const std::optional<int> signal = is_crash(wait_status) ? std::nullopt : expected_signal();
    signal ? judge_after_signal(local, wait_status, *signal) : judge(local, wait_status);
  }
  observer_.ended(local);
}

// A store to a mapped file fails with SIGBUS, which a program may catch and turn into any other end.
void Slaves::fail_with_disk_advice(int local, Failure failure) {
  const bool by_bus_error = failure.status == status_of_signal(SIGBUS);
  const std::string folder = segment_.config().scratch.data();
  if ((by_bus_error || segment_.rank(local).memory.scratch_serial != 0) && is_full(folder)) {
    if (failure.message.find(folder) == std::string::npos)
      failure.message += "; scratch folder " + folder + " is full; free space or pass -wd";
  } else if (by_bus_error) {
    failure.message += "; if it was paged, the scratch folder's disk may have failed";
  }
  agreement_.fail(failure);
}

void Slaves::judge(int local, int wait_status) {
  const Stage last = stage(local);
  if (const auto failure = judge_exit(rank(local), last, wait_status, wait_status != 0 && out_of_memory())) {
    fail_with_disk_advice(local, *failure);
  } else if (last == Stage::kUnclaimed) {
    agreement_.rank_left_unjoined(rank(local));
  }
}

void Slaves::judge_after_signal(int local, int wait_status, int signal) {
  if (segment_.rank(local).inquiry.gave_up) {
    Failure failure = judge_stranded(signal);
    failure.fatal = false;
    return agreement_.fail(failure);
  }
  const Stage last = stage(local);
  if (last == Stage::kInitialized || (last == Stage::kUnclaimed && (any_claimed_ || wait_status != 0))) {
    left_early_for_ = signal;
  }
  if (wait_status == 0) return;
  const int killer = signal_behind(wait_status);
  Failure failure = expected_.contains(killer)
                        ? judge_signal(killer)
                        : judge_exit(rank(local), last, wait_status, out_of_memory()).value_or(Failure{});
  // A command with no MPI that dies of the signal has saved nothing, and neither would those yet to start.
  failure.fatal = killer != 0 && WIFSIGNALED(wait_status) && !any_claimed_;
  agreement_.fail(failure);
}

std::optional<int> Slaves::expected_signal() const {
  const auto latest = std::ranges::max_element(expected_, {}, [](const auto& each) { return each.second; });
  if (latest == expected_.end() || latest->second <= Clock::now()) return {};
  return latest->first;
}

// A rank that aborts because its wait was given up must not end those that have yet to save their work.
bool Slaves::report_abort(int local) {
  if (stage(local) != Stage::kAborted || (segment_.rank(local).inquiry.gave_up && expected_signal()))
    return false;
  fail_with_disk_advice(local, judge_abort(rank(local), segment_.rank(local)));
  return true;
}

// A process can end between its claim and its first write to the segment.
Stage Slaves::stage(int local) const {
  const Stage recorded = segment_.rank(local).stage;
  return recorded == Stage::kUnclaimed && slaves_.at(local).claimed_at ? Stage::kInitialized : recorded;
}

bool Slaves::out_of_memory() const { return count_oom_kills() > oom_kills_at_start_; }

}  // namespace bdmpi
