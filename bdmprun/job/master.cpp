#include "bdmprun/job/master.hpp"

#include <sys/epoll.h>
#include <unistd.h>

#include <array>
#include <thread>

#include "bdmprun/job/log.hpp"
#include "common/store/spill_cache.hpp"
#include "support/text.hpp"

namespace bdmpi {
namespace {

using std::chrono::seconds;

// For processes that a slave left running, such as the tee of a wrapper, to finish by themselves.
constexpr Duration kLingerLimit = seconds(2);
constexpr Duration kLingerPoll = std::chrono::milliseconds(20);

// For a stalled reader or a silent master.
constexpr Duration kLastPatience = seconds(3);

constexpr Duration kLinkFlushLimit = seconds(5);

}  // namespace

Master::Master(const Options& options, const NodePlan& plan, SlaveSetup setup, sys::Fd input_news, Link& link,
               Signals& signals, const Output& output)
    : options_(options),
      link_(link),
      signals_(signals),
      output_(output),
      chunk_bytes_(plan.chunk_bytes),
      input_news_(std::move(input_news)),
      news_decoder_([this](Channel channel, std::string_view text, uint64_t) {
        if (channel == Channel::kInputError) return fail({1, std::string(text)});
        signalling_.heard(Signals::Arrival::unpack(static_cast<int>(parse<uint64_t>(text).value_or(0))));
      }),
      segment_(plan.config),
      store_(segment_, plan.config.slaves()),
      agreement_(link.node(), link.nodes(),
                 [this](int node, std::string_view note) {
                   if (router_) router_->send_note(node, note);
                 }),
      relay_(loop_, output, options.line_prefix),
      scheduler_(
          segment_,
          {.budget = plan.budget, .masters_sharing_host = plan.masters_sharing_host, .stats = options.stats},
          [this](int local, uint64_t allowance) {
            const pid_t pid = slaves_.start(local, allowance);
            signalling_.slave_started(local);
            return pid;
          }),
      witness_(setup.programs.begin()->second.command),
      slaves_(loop_, segment_, relay_, agreement_, std::move(setup),
              {.claimed = [this](int local, pid_t pid) { scheduler_.claimed(local, pid); },
               .ended = [this](int local) { scheduler_.ended(local); }}),
      signalling_(loop_, segment_, slaves_, witness_, options.grace,
                  {.send =
                       [this](int node, std::string_view note) {
                         if (router_) router_->send_note(node, note);
                       },
                   .end = [this](const Failure& failure) { fail_impatiently(failure); },
                   .inquire = [this] { stall_watch_.census().inquire(); },
                   .grace_began = [this] { output_.write(Channel::kGrace, "yes"); }}),
      stall_watch_(segment_, router_, options.link_timeout,
                   {.say = [this](const std::string& text) { output_.say(message_line(link_.node(), text)); },
                    .deadlocked =
                        [this](const std::string& text, const std::vector<int>& cycle) {
                          // After a signal, the ranks wait for those that have left.
                          const std::optional<int> signal = signalling_.ending_for();
                          fail(signal ? judge_stranded(*signal)
                                      : Failure{1, text, true, trace::Cause::kDeadlock, cycle});
                        },
                    .cut_off =
                        [this](const std::string& text) {
                          fail_impatiently({1, text});
                        }}),
      progress_(options, plan.config, scheduler_, output, [this](int node, std::string_view note) {
        if (router_) router_->send_note(node, note);
      }) {
  if (plan.trace) collector_.emplace(options.trace_folder, *plan.trace, segment_, scheduler_);
}

Master::Outcome Master::run() {
  if (link_.nodes() > 1) {
    router_.emplace(link_, segment_, store_, chunk_bytes_,
                    [this](int node, std::string_view note) { on_note(node, note); });
  }
  const std::array watches{
      loop_.watch(signals_.fd(), EPOLLIN, [this] { on_signals(); }),
      loop_.watch(segment_.files().master_bell.get(), EPOLLIN,
                  [this] {
                    segment_.clear_master_bell();
                    slaves_.bell_rang();
                  }),
      loop_.watch(output_.bell(), EPOLLIN,
                  [this] {
                    output_.clear_bell();
                    if (const int error = output_.error()) fail(judge_output_error(error));
                  }),
  };

  if (input_news_) news_watch_ = loop_.watch(input_news_.get(), EPOLLIN, [this] { on_input_news(); });

  std::optional<Duration> timeout = Duration::zero();
  for (int exceptions = 0; exceptions < 3 && !(give_up_at_ && Clock::now() >= *give_up_at_);) {
    try {
      loop_.wait(timeout);
      // The link comes first so that this node's step sees what it brought; notes for it to send ring no
      // bell, but then it never sleeps for long.
      timeout = step_link();
      timeout = sooner(timeout, step_time_limit());
      timeout = sooner(timeout, step_signals());
      if (agreement_.stopping()) stall_watch_.census().stop_judging();
      if (signalling_.ending_for()) stall_watch_.census().expect_leavers();
      timeout = sooner(timeout, stall_watch_.step(Clock::now()));
      timeout = sooner(timeout, step_node());
      if (collector_) timeout = sooner(timeout, collector_->step(bytes_sent()));
    } catch (const std::exception& error) {
      // The first is the job's failure. If they keep coming, so would waiting for the other masters.
      ++exceptions;
      fail(judge_exception(error));
      timeout = Duration::zero();
    }
    if (const std::optional<int> status = agreement_.verdict()) {
      flush_link();
      finish_trace();
      return {*status, true};
    }
  }
  finish_trace();
  const Failure failure = own_failure_.value_or(Failure{});
  output_.say(message_line(link_.node(), failure.message));
  return {failure.status, false};
}

// Requests come before children: a signal to the whole process group is not the fault of a rank.
void Master::on_signals() {
  for (const Signals::Arrival& arrival : signals_.take()) signalling_.heard(arrival);
  slaves_.reap();
}

void Master::on_input_news() {
  std::array<char, kPageBytes> bytes{};
  const ssize_t got = read(input_news_.get(), bytes.data(), bytes.size());
  if (got > 0) return news_decoder_.feed({bytes.data(), static_cast<size_t>(got)});
  if (got < 0 && errno == EAGAIN) return;
  const int error = got < 0 ? errno : 0;
  news_watch_.reset();
  if (error != 0)
    throw std::system_error(error, std::generic_category(), "cannot hear from the reader of stdin");
}

void Master::on_note(int node, std::string_view note) {
  if (Signalling::owns(note)) return signalling_.receive(node, note);
  if (Progress::owns(note)) return progress_.receive(node, note);
  Census::owns(note) ? stall_watch_.census().receive(node, note) : agreement_.receive(node, note);
}

void Master::fail(const Failure& failure) {
  if (!own_failure_) own_failure_ = failure;
  agreement_.fail(failure);
}

void Master::fail_impatiently(const Failure& failure) {
  impatient_ = true;
  fail(failure);
}

std::optional<Duration> Master::step_signals() {
  if (agreement_.stopping() && signalling_.ending_for()) impatient_ = true;
  return signalling_.step(Clock::now());
}

std::optional<Duration> Master::step_time_limit() {
  if (!options_.timeout_seconds || own_failure_ || agreement_.stopping()) return {};
  const Duration left = started_ + seconds(*options_.timeout_seconds) - Clock::now();
  if (left > Duration::zero()) return left;
  fail(judge_timeout(*options_.timeout_seconds));
  return {};
}

std::optional<Duration> Master::step_link() {
  if (!router_) return {};
  if (agreement_.stopping() && !std::exchange(abandoned_, true)) router_->abandon();
  return router_->step();
}

std::optional<Duration> Master::step_node() {
  std::optional<Duration> timeout;
  if (phase_ == Phase::kRunning) {
    timeout = slaves_.step();
    if (agreement_.stopping() || slaves_.all_ended()) {
      phase_ = Phase::kLingering;
      progress_.stop();
      linger_until_ = Clock::now() + kLingerLimit;
    } else {
      timeout = sooner(timeout, scheduler_.step());
      timeout = sooner(timeout, slaves_.look_out());
      timeout = sooner(timeout, progress_.step(Clock::now()));
    }
  }
  if (phase_ != Phase::kRunning) timeout = wind_down();
  return sooner(timeout, relay_.step());
}

std::optional<Duration> Master::wind_down() {
  if (phase_ == Phase::kLingering) {
    if (!agreement_.stopping() && slaves_.any_descendants()) {
      if (Clock::now() < linger_until_) return kLingerPoll;
      log_warning("ending processes that the ranks left running");
    }
    slaves_.end_all();
    phase_ = Phase::kDraining;
    if (!agreement_.stopping()) check_spill_file(segment_);
  }
  if (phase_ == Phase::kDraining && relay_.drain() && output_.flushed()) {
    if (const int error = output_.error()) fail(judge_output_error(error));
    phase_ = Phase::kFinished;
    if (options_.stats || collector_) scheduler_.finish();
    if (collector_) collector_->close_ranks();
    agreement_.finish(options_.stats ? scheduler_.report() : "");
  }
  if (const auto& summary = agreement_.summary(); summary && phase_ == Phase::kFinished) {
    output_.say(*summary);
    phase_ = Phase::kSummarized;
  }
  if (phase_ == Phase::kSummarized && output_.flushed()) agreement_.announce();

  if (!impatient_) return {};
  if (!give_up_at_) give_up_at_ = Clock::now() + kLastPatience;
  return *give_up_at_ - Clock::now();
}

std::span<const uint64_t> Master::bytes_sent() const {
  return router_ ? std::span(router_->traffic().bytes_to) : std::span<const uint64_t>();
}

void Master::finish_trace() {
  const Failure failure = agreement_.own_failure().value_or(Failure{0, ""});
  if (collector_)
    collector_->finish(bytes_sent(), {0,
                                      static_cast<uint64_t>(failure.status),
                                      failure.message,
                                      failure.cause,
                                      {failure.cycle.begin(), failure.cycle.end()}});
}

// Every rank has ended, so only the verdict is still worth sending.
void Master::flush_link() {
  if (!router_) return;
  router_->abandon();
  const Instant limit = Clock::now() + kLinkFlushLimit;
  while (!router_->flushed() && Clock::now() < limit) std::this_thread::sleep_for(router_->step());
}

}  // namespace bdmpi
