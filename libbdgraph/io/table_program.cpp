#include "libbdgraph/io/table_program.hpp"

#include <dlfcn.h>
#include <link.h>
#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <filesystem>

#include "libbdgraph/io/cells.hpp"
#include "support/error.hpp"
#include "support/paths.hpp"

namespace bdgraph {
namespace {

// Of the installation whose bin or lib has this code.
std::filesystem::path own_prefix() {
  Dl_info symbol{};
  void* object = nullptr;
  dladdr1(reinterpret_cast<void*>(own_prefix), &symbol, &object, RTLD_DL_LINKMAP);
  const char* name = object != nullptr ? static_cast<link_map*>(object)->l_name : "";
  return std::filesystem::canonical(*name != '\0' ? name : "/proc/self/exe").parent_path().parent_path();
}

}  // namespace

std::string TableProgram::find(const std::string& subject) {
  std::string path = own_prefix() / "libexec/bdmpi/bdgraph-tables";
  if (is_plain_file(path)) return path;
  throw Error(subject +
              ": this bdgraph was built without Apache Arrow, which Parquet and Arrow files need; " +
              "use CSV, or build it as the section on Parquet in graph-files.md says");
}

// A socket, since writing to a pipe whose reader has gone would raise SIGPIPE.
TableProgram::TableProgram(const std::string& subject, std::vector<std::string> arguments, const File* output)
    : subject_(subject) {
  arguments.insert(arguments.begin(), find(subject));
  std::array<int, 2> ends{};
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0)
    fail_with_errno("cannot run " + arguments[0]);
  const File theirs(ends[1], "");
  socket_.reset(fdopen(ends[0], "r"));
  if (!socket_) throw std::bad_alloc();
  std::vector<char*> words;
  words.reserve(arguments.size() + 1);
  for (std::string& word : arguments) words.push_back(word.data());
  words.push_back(nullptr);
  // It is no rank, so it gets none of the launcher's variables.
  std::array<char*, 1> environment{};
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, output != nullptr ? output->fd() : theirs.fd(), STDOUT_FILENO);
  posix_spawn_file_actions_adddup2(&actions, theirs.fd(), STDIN_FILENO);
  const int error = posix_spawn(&process_, words[0], &actions, nullptr, words.data(), environment.data());
  posix_spawn_file_actions_destroy(&actions);
  if (errno = error; error != 0) fail_with_errno("cannot run " + arguments[0]);
}

TableProgram::~TableProgram() {
  if (process_ == 0) return;
  kill(process_, SIGKILL);
  waitpid(process_, nullptr, 0);
}

void TableProgram::send(Bytes bytes) {
  while (!bytes.empty()) {
    const ssize_t sent = ::send(fileno(socket_.get()), bytes.data(), bytes.size(), MSG_NOSIGNAL);
    if (sent < 0 && errno != EINTR) {
      finish();
      throw Error(subject_ + ": bdgraph-tables has stopped");
    }
    bytes = bytes.subspan(std::max<ssize_t>(sent, 0));
  }
}

void TableProgram::finish() {
  shutdown(fileno(socket_.get()), SHUT_WR);
  for (cells::Entry entry; entry.read(socket_.get());) {
    if (entry.kind == cells::Kind::kFailure) throw Error(subject_ + ": " + entry.text);
  }
  int status = -1;
  while (waitpid(process_, &status, 0) < 0 && errno == EINTR) {
  }
  process_ = 0;
  if (status != 0)
    throw Error(subject_ + ": bdgraph-tables has failed" +
                (WIFSIGNALED(status) ? std::string(": ") + strsignal(WTERMSIG(status)) : ""));
}

}  // namespace bdgraph
