// Runs real commands, with no shell in between, and makes sure that nothing of them outlives the test.
#pragma once

#include <sys/types.h>

#include <chrono>
#include <iosfwd>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "common/sys.hpp"
#include "tests/support/files.hpp"
#include "tests/support/memory_cap.hpp"

namespace bdmpi::test {

using Args = std::vector<std::string>;

struct Result {
  std::string command;
  int status = -1;  // As a shell gives it: 128 + the signal if one ended the command. -1 after a time-out.
  int signal = 0;
  bool timed_out = false;
  std::string out;
  std::string err;
  double cpu_seconds = 0;  // Of the command and the descendants that were waited for.
  // "process 12 (name)" for each descendant that outlived the command by seconds, and "file NAME" for each
  // entry in its $TMPDIR, which is a folder of its own.
  std::vector<std::string> leftovers;
};

// Prints all of the result: EXPECT_EQ(result.status, 0) << result;
std::ostream& operator<<(std::ostream& stream, const Result& result);

// What to run. The setters chain: Command({"cat"}).input("text").run().
class Command {
 public:
  explicit Command(Args argv) : argv_(std::move(argv)) {}

  // Changes the inherited environment; std::nullopt removes the variable.
  Command& env(const std::string& name, std::optional<std::string> value);
  // Makes MPICH talk between its processes as it does between hosts.
  Command& over_tcp() { return env("UCX_TLS", "tcp,self"); }
  // Text for stdin, a pipe. It is closed after the text unless `keep_open`.
  Command& input(std::string text, bool keep_open = false);
  Command& in_folder(std::string folder);
  Command& timeout(Duration limit);
  // The cap must outlive the process.
  Command& under(const MemoryCap& cap);

  Result run() const;

 private:
  friend class Process;

  Args argv_;
  std::map<std::string, std::optional<std::string>> env_;
  std::string input_;
  bool keep_input_open_ = false;
  std::string folder_ = ".";
  Duration timeout_ = std::chrono::seconds(120);
  std::string cgroup_;
};

// A command in the background, leading a process group of its own. Descendants are known by a marker in
// their environment, and the destructor kills those that are left.
class Process {
 public:
  explicit Process(Command command);
  Process(const Process&) = delete;
  Process& operator=(const Process&) = delete;
  ~Process();

  pid_t pid() const { return pid_; }
  void signal(int number) const;
  // As a terminal does on Ctrl-C.
  void signal_group(int number) const;

  // For a command whose input was kept open.
  void send_input(const std::string& text);
  void close_input();

  // What has been written so far.
  std::string out() const;
  std::string err() const;
  // Waits until `text` has appeared `times` times on stdout and stderr together. False if the command ends
  // or times out first.
  bool wait_for_output(const std::string& text, int times = 1);

  // The command and its living descendants; with `name`, only those whose program has that file name.
  std::vector<pid_t> processes(const std::string& name = "") const;

  // Waits for the end, or kills the command at its time-out.
  Result wait();

 private:
  bool advance();
  void feed_input();
  void kill_all();

  Command command_;
  TempDir temp_;
  sys::Fd in_;
  sys::Fd out_;
  sys::Fd err_;
  Instant deadline_;
  pid_t pid_ = -1;
  bool ended_ = false;
  Result result_;
};

}  // namespace bdmpi::test
