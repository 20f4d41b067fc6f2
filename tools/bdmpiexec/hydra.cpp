#include "tools/bdmpiexec/hydra.hpp"

#include <sys/epoll.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <filesystem>
#include <system_error>

#include "common/linux.hpp"
#include "launch/host/slurm.hpp"
#include "launch/io/descriptors.hpp"
#include "launch/io/line_joiner.hpp"
#include "launch/io/output.hpp"
#include "launch/options/packed.hpp"
#include "launch/process/environment.hpp"
#include "launch/process/preload.hpp"
#include "support/text.hpp"
#include "support/transfer.hpp"
#include "tools/bdmpiexec/child.hpp"
#include "tools/bdmpiexec/hosts.hpp"
#include "tools/bdmpiexec/input_feed.hpp"

namespace bdmpi {
namespace {

constexpr size_t kReadBytes = 64 * kKiB;
constexpr size_t kRoomForStopping = 8 * kMiB;
constexpr size_t kMaxForeignBytes = 16 * kKiB;
constexpr std::chrono::milliseconds kLastWordsLimit{200};

sys::Fd write_host_file(const std::string& text) {
  sys::Fd file(sys::memfd_create("hosts", MFD_CLOEXEC));
  if (!file || write_all(file.get(), text) != 0) sys::throw_errno("cannot pass the hosts to mpiexec");
  return file;
}

std::vector<std::string> hydra_command(const Options& options, const Placement& placement,
                                       const sys::Fd& host_file, const std::string& bdmprun) {
  // Hydra looks for its proxy in the folder that its first word names, and so finds proxy.c.
  std::vector<std::string> command{library_folder() + "/bdmpi/" +
                                   std::filesystem::path(BDMPI_MPICH_MPIEXEC).filename().string()};
  const auto add = [&](const char* name, const std::string& value) {
    command.insert(command.end(), {name, value});
  };
  if (host_file) {
    add("-f", "/proc/" + std::to_string(getpid()) + "/fd/" + std::to_string(host_file.get()));
  } else {
    add("-ppn", "1");  // In a batch system's allocation, Hydra would fill the first host's cores.
  }
  if (!options.launcher.empty()) add("-launcher", options.launcher);
  command.insert(command.end(), options.hydra_arguments.begin(), options.hydra_arguments.end());
  // The masters enter -wdir themselves, and our own folder need not exist on their hosts.
  if (std::ranges::none_of(options.programs, &std::string::empty, &Program::working_folder))
    add("-wdir", "/");
  // The masters set these too, but their libraries read some variables as they are loaded.
  for (const auto& [name, value] : options.environment) command.insert(command.end(), {"-genv", name, value});
  add("-np", std::to_string(placement.nodes));
  command.push_back(bdmprun);
  for (std::string& word : pack_arguments(placement.master_arguments)) command.push_back(std::move(word));
  return command;
}

bool launches_with_srun(const Options& options) {
  const char* by_default = std::getenv("HYDRA_LAUNCHER");
  const std::string launcher =
      !options.launcher.empty() || by_default == nullptr ? options.launcher : by_default;
  return launcher == "slurm" || (launcher.empty() && slurm::nodes());
}

// Decodes Hydra's stdout, which carries all that the masters say.
class Listener {
 public:
  Listener(EventLoop& loop, Child& hydra, sys::Fd pipe, Output output, InputFeed input, LinePrefix prefix)
      : loop_(loop),
        hydra_(hydra),
        pipe_(std::move(pipe)),
        output_(std::move(output)),
        input_(std::move(input)),
        decoder_([this](Channel channel, std::string_view text, uint64_t master) {
          on_record(channel, text, master);
        }),
        stdout_lines_(prefix),
        stderr_lines_(prefix) {
    set_nonblocking(pipe_);
  }

  // Call before every wait. While our own reader is behind, Hydra is made to wait too.
  void step() {
    if (masters_are_up_) {
      for (const Signals::Arrival& arrival : hydra_.take_signals()) input_.relay(arrival);
    }
    // While Hydra waits it passes on nothing, so a request to end needs some room of its own.
    const bool is_urgent = hydra_.stop_signal() && read_since_stop_ < kRoomForStopping;
    if (!pipe_ || !(is_urgent || output_.has_room())) {
      watch_.reset();
    } else if (!watch_) {
      watch_ = loop_.watch(pipe_.get(), EPOLLIN, [this] { read_some(); });
    }
  }

  // For when Hydra has ended, so that no more than a pipeful is left.
  void drain() {
    while (pipe_ && read_some()) {
    }
    watch_.reset();
    decoder_.finish();
  }

  std::optional<int> status() const { return status_; }
  const std::string& foreign_text() const { return foreign_; }

 private:
  bool read_some() {
    std::array<char, kReadBytes> buffer;
    const ssize_t got = read(pipe_.get(), buffer.data(), buffer.size());
    if (got < 0 && errno != EAGAIN) sys::throw_errno("cannot read the job's output from MPICH's mpiexec");
    if (got > 0 && hydra_.stop_signal()) read_since_stop_ += static_cast<size_t>(got);
    if (got > 0) decoder_.feed({buffer.data(), static_cast<size_t>(got)});
    if (got == 0) {
      watch_.reset();
      pipe_.reset();
    }
    return got > 0;
  }

  void on_record(Channel channel, std::string_view text, uint64_t master) {
    if (channel == Channel::kStdout || channel == Channel::kStderr) {
      output_.write(channel,
                    (channel == Channel::kStdout ? stdout_lines_ : stderr_lines_).join(master, text));
    } else if (is_progress(channel)) {
      output_.write(channel, text);
    } else if (channel == Channel::kStarted) {
      masters_are_up_ = true;
    } else if (channel == Channel::kAlone) {
      hydra_.give_up();
    } else if (channel == Channel::kGrace) {
      hydra_.allow_grace();
    } else if (channel == Channel::kInputCredit) {
      input_.allow(parse<uint64_t>(text).value_or(0));
    } else if (channel == Channel::kStatus) {
      if (!status_) status_ = static_cast<int>(parse<uint64_t>(text).value_or(1));
      input_.stop();
    } else if (foreign_.size() < kMaxForeignBytes) {
      foreign_ += text;
    }
  }

  EventLoop& loop_;
  Child& hydra_;
  sys::Fd pipe_;
  EventLoop::Watch watch_;
  Output output_;
  InputFeed input_;
  RecordDecoder decoder_;
  LineJoiner stdout_lines_;
  LineJoiner stderr_lines_;
  std::optional<int> status_;
  bool masters_are_up_ = false;
  size_t read_since_stop_ = 0;
  std::string foreign_;
};

// No master gave a status. Only Hydra's banner tells a signal from an exit code.
int explain_silence(const Output& output, int wait_status, std::string_view banner) {
  if (WIFSIGNALED(wait_status)) {
    output.say("bdmpiexec: MPICH's mpiexec was killed by " + describe_signal(WTERMSIG(wait_status)) + '\n');
    return status_of_signal(WTERMSIG(wait_status));
  }
  constexpr std::string_view kMark = "(signal ";
  if (const size_t mark = banner.find(kMark); mark != std::string_view::npos) {
    banner.remove_prefix(mark + kMark.size());
    const auto signal =
        static_cast<int>(parse<uint64_t>(banner.substr(0, banner.find(')'))).value_or(SIGKILL));
    output.say("bdmpiexec: a master was killed by " + describe_signal(signal) + '\n');
    return status_of_signal(signal % 128);
  }
  output.say("bdmpiexec: the masters could not be started, or one was lost\n");
  return 1;
}

}  // namespace

int run_through_hydra(const Options& options, Placement placement, const std::string& bdmprun) {
  Signals signals;
  EventLoop loop;
  const Output output(Output::Form::kPlain);
  const sys::Fd host_file =
      placement.hosts.empty() ? sys::Fd() : write_host_file(host_file_text(placement.hosts, placement.nodes));
  std::vector<std::string> environment = users_environment();
  if (launches_with_srun(options)) {
    for (const std::string& variable : slurm::prepare_step(environment)) {
      placement.master_arguments.insert(placement.master_arguments.begin(), {"-genv", variable});
    }
  }
  Pipe in;
  Pipe out;
  Child hydra(loop, signals, Child::Kind::kHydra, options.grace,
              {.command = hydra_command(options, placement, host_file, bdmprun),
               .file = BDMPI_MPICH_MPIEXEC,
               .environment = environment,
               .standard = {in.read.get(), out.write.get(), STDERR_FILENO}});
  in.read.reset();
  out.write.reset();

  Listener listener(loop, hydra, std::move(out.read), output, InputFeed(std::move(in.write)),
                    options.line_prefix);
  const EventLoop::Watch bell = loop.watch(output.bell(), EPOLLIN, [&] {
    output.clear_bell();
    if (output.error() != 0) hydra.stop(SIGPIPE);
  });
  std::optional<int> wait_status;
  for (; !wait_status; wait_status = hydra.wait_status()) {
    listener.step();
    hydra.wait();
  }
  listener.drain();
  if (listener.status() != 0 || hydra.stop_signal()) hydra.end_all();

  int status = listener.status().value_or(0);
  if (options.log_level > 0) output.say(listener.foreign_text());
  const std::optional<int> signal = hydra.stop_signal();
  if (!listener.status() && signal) {
    status = status_of_signal(*signal);
    if (*signal != SIGPIPE) output.say("bdmpiexec: job ended by " + describe_signal(*signal) + '\n');
  } else if (!listener.status()) {
    status = explain_silence(output, *wait_status, listener.foreign_text());
  }
  if (status != 0 && signal) hydra.stop(*signal);
  while (!output.flushed() && !(hydra.stop_signal() && hydra.overdue())) hydra.wait();
  output.flush_within(kLastWordsLimit);

  if (const int error = output.error()) {
    if (error == EPIPE) return status_of_signal(SIGPIPE);
    throw std::system_error(error, std::generic_category(), "cannot write the job's output");
  }
  // A signal may also have cut the wait for the reader short.
  return output.flushed() ? status : status_of_signal(hydra.stop_signal().value_or(SIGPIPE));
}

}  // namespace bdmpi
