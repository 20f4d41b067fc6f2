#include "tests/support/process.hpp"

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <ostream>
#include <thread>

namespace bdmpi::test {
namespace {

using std::chrono_literals::operator""ms;

constexpr const char* kMarkerVariable = "TEST_JOB_MARKER";
constexpr Duration kPollPeriod = 2ms;
constexpr Duration kTimeToVanish = 5000ms;
constexpr size_t kPrintedBytes = 6000;

// Output goes to files rather than pipes so that a command never waits for the test to read.
sys::Fd open_capture(const TempDir& folder) {
  sys::Fd file = sys::open_nameless(folder.path().c_str());
  if (!file || fcntl(file.get(), F_SETFL, O_APPEND) != 0) sys::throw_errno("cannot capture output");
  return file;
}

std::string read_all(const sys::Fd& file) {
  std::string text;
  std::array<char, 16384> block{};
  ssize_t got = 0;
  while ((got = pread(file.get(), block.data(), block.size(), static_cast<off_t>(text.size()))) > 0) {
    text.append(block.data(), got);
  }
  return text;
}

// Empty for a process that has ended or is another user's.
std::string read_proc(pid_t pid, const char* entry) {
  return read_all(
      sys::Fd(open(("/proc/" + std::to_string(pid) + "/" + entry).c_str(), O_RDONLY | O_CLOEXEC)));
}

std::string program_name(pid_t pid) {
  const std::string argv = read_proc(pid, "cmdline");
  return std::filesystem::path(argv.substr(0, argv.find('\0'))).filename();
}

int occurrences(const std::string& text, const std::string& part) {
  int count = 0;
  for (size_t at = text.find(part); at != std::string::npos; at = text.find(part, at + 1)) ++count;
  return count;
}

std::vector<char*> pointers(Args& strings) {
  std::vector<char*> result;
  for (std::string& text : strings) result.push_back(text.data());
  result.push_back(nullptr);
  return result;
}

Args environment_with(const std::map<std::string, std::optional<std::string>>& changes) {
  Args result;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string text = *entry;
    if (!changes.contains(text.substr(0, text.find('=')))) result.push_back(text);
  }
  for (const auto& [name, value] : changes) {
    if (value) result.push_back(name + "=" + *value);
  }
  return result;
}

[[noreturn]] void fail_in_child(const char* what) {
  std::perror(what);
  _exit(127);
}

// For an emulated processor.
int slowdown() {
  const char* factor = std::getenv("BDMPI_TEST_SLOWDOWN");
  return factor != nullptr ? std::stoi(factor) : 1;
}

double seconds(const timeval& time) {
  return static_cast<double>(time.tv_sec) + static_cast<double>(time.tv_usec) / 1e6;
}

std::string abridged(const std::string& text) {
  if (text.size() <= kPrintedBytes) return text;
  return text.substr(0, kPrintedBytes / 2) + "\n[...]\n" + text.substr(text.size() - kPrintedBytes / 2);
}

}  // namespace

std::ostream& operator<<(std::ostream& stream, const Result& result) {
  stream << "\n$" << result.command << "\n";
  stream << (result.timed_out ? "timed out" : "status " + std::to_string(result.status)) << "\n";
  for (const std::string& leftover : result.leftovers) stream << "left behind: " << leftover << "\n";
  return stream << "--- stdout\n" << abridged(result.out) << "--- stderr\n" << abridged(result.err);
}

Command& Command::env(const std::string& name, std::optional<std::string> value) {
  env_[name] = std::move(value);
  return *this;
}

Command& Command::input(std::string text, bool keep_open) {
  input_ = std::move(text);
  keep_input_open_ = keep_open;
  return *this;
}

Command& Command::in_folder(std::string folder) {
  folder_ = std::move(folder);
  return *this;
}

Command& Command::timeout(Duration limit) {
  timeout_ = limit;
  return *this;
}

Command& Command::under(const MemoryCap& cap) {
  cgroup_ = cap.folder();
  return *this;
}

Result Command::run() const { return Process(*this).wait(); }

Process::Process(Command command)
    : command_(std::move(command)),
      out_(open_capture(temp_)),
      err_(open_capture(temp_)),
      deadline_(Clock::now() + command_.timeout_ * slowdown()) {
  for (const std::string& word : command_.argv_) result_.command += " " + word;
  command_.env_.try_emplace("TMPDIR", temp_.path());
  command_.env_[kMarkerVariable] = temp_.path();
  Args environment = environment_with(command_.env_);
  const std::vector<char*> envp = pointers(environment);
  const std::vector<char*> argv = pointers(command_.argv_);
  const std::string members = command_.cgroup_ + "/cgroup.procs";

  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0) sys::throw_errno("cannot create a pipe");
  const sys::Fd child_in(ends[0]);
  in_.reset(ends[1]);
  fcntl(in_.get(), F_SETFL, O_NONBLOCK);
  std::signal(SIGPIPE, SIG_IGN);  // A command need not read its input.

  pid_ = fork();
  if (pid_ < 0) sys::throw_errno("cannot fork");
  if (pid_ == 0) {
    setpgid(0, 0);
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    for (int number = 1; number < NSIG; ++number) std::signal(number, SIG_DFL);
    const rlimit no_core{0, 0};
    setrlimit(RLIMIT_CORE, &no_core);
    dup2(child_in.get(), STDIN_FILENO);
    dup2(out_.get(), STDOUT_FILENO);
    dup2(err_.get(), STDERR_FILENO);
    if (!command_.cgroup_.empty() && write(open(members.c_str(), O_WRONLY | O_CLOEXEC), "0", 1) != 1) {
      fail_in_child(members.c_str());
    }
    if (chdir(command_.folder_.c_str()) != 0) fail_in_child(command_.folder_.c_str());
    execvpe(argv[0], argv.data(), envp.data());
    fail_in_child(argv[0]);
  }
  setpgid(pid_, pid_);  // On both sides, so that the group exists whichever runs first.
  feed_input();
}

Process::~Process() { kill_all(); }

void Process::signal(int number) const {
  if (!ended_) kill(pid_, number);
}

void Process::signal_group(int number) const {
  if (!ended_) kill(-pid_, number);
}

void Process::send_input(const std::string& text) {
  command_.input_ += text;
  feed_input();
}

void Process::close_input() {
  command_.keep_input_open_ = false;
  feed_input();
}

std::string Process::out() const { return read_all(out_); }
std::string Process::err() const { return read_all(err_); }

bool Process::wait_for_output(const std::string& text, int times) {
  for (;;) {
    const bool running = advance();
    if (occurrences(out(), text) + occurrences(err(), text) >= times) return true;
    if (!running) return false;
  }
}

std::vector<pid_t> Process::processes(const std::string& name) const {
  const std::string marker = std::string(kMarkerVariable) + "=" + temp_.path();
  std::vector<pid_t> found;
  for (const auto& entry : std::filesystem::directory_iterator("/proc")) {
    const auto pid = static_cast<pid_t>(std::strtol(entry.path().filename().c_str(), nullptr, 10));
    if (pid <= 0 || read_proc(pid, "environ").find(marker) == std::string::npos) continue;
    if (name.empty() || program_name(pid) == name) found.push_back(pid);
  }
  return found;
}

Result Process::wait() {
  while (advance()) {
  }
  result_.timed_out = !ended_;
  const Instant limit = Clock::now() + kTimeToVanish * slowdown();
  while (ended_ && !processes().empty() && Clock::now() < limit) std::this_thread::sleep_for(10ms);
  result_.leftovers.clear();
  for (const pid_t pid : processes()) {
    result_.leftovers.push_back("process " + std::to_string(pid) + " (" + program_name(pid) + ")");
  }
  kill_all();
  for (const std::string& name : temp_.entries()) result_.leftovers.push_back("file " + name);
  result_.out = out();
  result_.err = err();
  return result_;
}

// Lets a moment pass. False once the command has ended or is out of time.
bool Process::advance() {
  if (ended_) return false;
  feed_input();
  int status = 0;
  rusage usage{};
  if (wait4(pid_, &status, WNOHANG, &usage) != pid_) {
    std::this_thread::sleep_for(kPollPeriod);
    return Clock::now() < deadline_;
  }
  ended_ = true;
  result_.signal = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
  result_.status = WIFSIGNALED(status) ? 128 + result_.signal : WEXITSTATUS(status);
  result_.cpu_seconds = seconds(usage.ru_utime) + seconds(usage.ru_stime);
  return false;
}

void Process::feed_input() {
  std::string& text = command_.input_;
  ssize_t sent = 0;
  while (in_ && !text.empty() && (sent = write(in_.get(), text.data(), text.size())) > 0) text.erase(0, sent);
  if (text.empty() && !command_.keep_input_open_) in_.reset();
}

void Process::kill_all() {
  if (!ended_) {
    kill(-pid_, SIGKILL);
    waitpid(pid_, nullptr, 0);
    ended_ = true;
  }
  const Instant limit = Clock::now() + kTimeToVanish;
  for (auto left = processes(); !left.empty() && Clock::now() < limit; left = processes()) {
    for (const pid_t pid : left) kill(pid, SIGKILL);
    std::this_thread::sleep_for(kPollPeriod);
  }
}

}  // namespace bdmpi::test
