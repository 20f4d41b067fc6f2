#include "bdmprun/job/progress.hpp"

#include <spdlog/fmt/fmt.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <random>

#include "common/linux.hpp"

namespace bdmpi {
namespace {

// A look at a node of thousands of slaves takes long.
constexpr int kRestPerCost = 100;

// So that it shows the other nodes as they are now, and not a whole interval ago.
constexpr Duration kLagOfNode0 = std::chrono::milliseconds(30);

uint64_t rate_of(uint64_t bytes, Duration time) {
  return static_cast<uint64_t>(static_cast<double>(bytes) /
                               std::max(std::chrono::duration<double>(time).count(), 0.1));
}

std::string line_of(const JobStatus& job) {
  const NodeStatus all = job.total();
  return fmt::format("{} superstep {}, {}/{} ranks run, memory {}/{}, disk {}/s in {}/s out",
                     elapsed_text(job.elapsed), all.superstep, all.running, job.ranks - all.done,
                     format_bytes(all.memory), format_bytes(all.budget), format_bytes(all.read_rate),
                     format_bytes(all.write_rate));
}

}  // namespace

Progress::Progress(const Options& options, const NodeConfig& config, Scheduler& scheduler, Output output,
                   Send send)
    : scheduler_(scheduler),
      output_(std::move(output)),
      send_(std::move(send)),
      shows_line_(options.progress),
      file_(sys::memfd_create(kStatusFileName, MFD_CLOEXEC)),
      status_{config.node == 0 ? std::random_device()() | 1U : 0,
              static_cast<uint64_t>(config.node),
              static_cast<uint64_t>(config.shape.nodes),
              static_cast<uint64_t>(config.shape.ranks),
              0,
              options.command_line()} {
  if (!file_ || fchmod(file_.get(), 0600) != 0) sys::throw_errno("cannot create the status file");
  status_.nodes.resize(config.node == 0 ? status_.node_count : 1);
  for (uint64_t node = status_.node; NodeStatus & each : status_.nodes) each.node = node++;
}

Duration Progress::step(Instant now) {
  if (now < next_) return next_ - now;
  NodeStatus& own = status_.nodes.front();
  const NodeStatus before = std::exchange(own, scheduler_.status());
  own.read_rate = rate_of(excess(own.read, before.read), now - measured_);
  own.write_rate = rate_of(excess(own.written, before.written), now - measured_);
  measured_ = now;
  status_.elapsed = static_cast<uint64_t>((now - started_) / std::chrono::seconds(1));
  const Duration earliest = now - started_ + kRestPerCost * (Clock::now() - now);
  next_ = started_ + (earliest / kStatusEvery + 1) * kStatusEvery +
          (status_.node == 0 ? kLagOfNode0 : Duration{});
  publish();
  if (status_.node == 0) {
    show();
  } else {
    send_(0, kMark + encode_status({status_.job, status_.node, 0, 0, 0, "", status_.nodes}));
  }
  return next_ - now;
}

// Master 0 answers a master that does not know the job's number yet.
void Progress::receive(int node, std::string_view note) {
  const std::optional<JobStatus> heard = decode_status(note.substr(1));
  if (!heard || heard->nodes.size() != (node == 0 ? 0 : 1) || (node != 0 && status_.node != 0))
    throw std::runtime_error("node " + std::to_string(node) + " sent a malformed status");
  if (node == 0) {
    status_.job = heard->job;
  } else {
    status_.nodes.at(node) = heard->nodes.front();
    if (heard->job == 0 && next_ != Instant::max())
      send_(node, kMark + encode_status({status_.job, 0, 0, 0, 0, ""}));
  }
  if (node == 0) publish();
}

// A failure costs only `bdprof top` its view. What is left of a longer status is never read.
void Progress::publish() const {
  const std::string bytes = encode_status(status_);
  [[maybe_unused]] const ssize_t written = pwrite(file_.get(), bytes.data(), bytes.size(), 0);
}

void Progress::show() {
  if (status_.elapsed == 0 || !shows_line_.value_or(status_.total().pages) || !output_.has_room()) return;
  output_.write(shows_line_ ? Channel::kProgress : Channel::kTerminalProgress, line_of(status_));
}

void Progress::stop() {
  if (std::exchange(next_, Instant::max()) != Instant::max() && status_.node == 0)
    output_.write(Channel::kProgressEnd, "yes");
}

}  // namespace bdmpi
