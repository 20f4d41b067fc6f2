// Makes single system calls of real commands fail, with strace or seccomp. None may pass unnoticed where data
// depends on it.
#include <gmock/gmock.h>

#include <map>
#include <set>

#include "tests/support/jobs.hpp"

namespace bdmpi::test {
namespace {

namespace fs = std::filesystem;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

constexpr const char* kCause = "Input/output error";

// The start of a command in which calls fail. `how` is as for strace's --inject, and counts calls on `path`.
Args failing(const std::string& how, const std::string& path) {
  return {"strace", "-o", "/dev/null", "--quiet=all", "-P", path, "--inject=" + how};
}

class FailedCalls : public testing::Test {
 protected:
  void SetUp() override {
    if (Command({"strace", "-o", "/dev/null", "true"}).run().status != 0)
      GTEST_SKIP() << "strace does not work here";
  }

  Result run(const Args& command) const { return Command(command).in_folder(folder.path()).run(); }

  TempDir folder;
};

// Runs a command once for each call that its main thread makes on a file in its folder, and fails that call.
class EachCall : public FailedCalls {
 protected:
  // The command must then name an error, or else do all that it does undisturbed. If it fails, "out" must be
  // as before or complete. Calls that write, sync or name a file must always be noticed.
  // Calls on paths that hold `spared` are left alone.
  void sweep(const Args& command, const std::string& spared = "/dev/") {
    const State before = state();
    const TempDir saved;
    fs::copy(folder.path(), saved.path(), fs::copy_options::recursive);
    const Result sound = run(Args{"strace", "-y", "-o", log_ / "calls"} + command);
    ASSERT_EQ(sound.status, 0) << sound;
    const State after = state();

    const std::set<std::string> vital{"write", "pwrite64", "fsync", "fdatasync", "rename", "fchmod"};
    std::map<std::string, int> seen;
    int noticed = 0;
    for (const std::string& line : lines(read_file(log_ / "calls"))) {
      const std::string call = line.substr(0, line.find('('));
      const int nth = ++seen[call];
      if (!concerns_folder(line) || call == "execve" || line.find(spared) != std::string::npos) continue;
      SCOPED_TRACE(line);
      // The inputs stay, since a store records when they were changed.
      for (const auto& entry : fs::directory_iterator(folder.path())) {
        const std::string name = entry.path().filename();
        if (name == "out" || !before.contains(name)) fs::remove_all(entry);
      }
      fs::copy(saved.path(), folder.path(), fs::copy_options::recursive | fs::copy_options::skip_existing);
      const Result result = run(
          Args{"strace", "-o", "/dev/null", "--inject=" + call + ":error=EIO:when=" + std::to_string(nth)} +
          command);
      const State now = state();
      if (result.status == 0) {
        EXPECT_FALSE(vital.contains(call)) << result;
        if (result.err.find(kCause) == std::string::npos) {
          EXPECT_TRUE(output(now) == output(after) && result.out == sound.out) << result;
        }
      } else {
        ++noticed;
        EXPECT_EQ(result.status, 1) << result;
        EXPECT_THAT(result.err, testing::ContainsRegex("Input/output error|I/O error|cannot write"))
            << result;
        EXPECT_TRUE(now == before || now == after) << result << testing::PrintToString(folder.entries());
      }
    }
    EXPECT_GT(noticed, 4);
  }

 private:
  // The permissions and contents of each file.
  using State = std::map<std::string, std::pair<fs::perms, std::string>>;

  State state() const {
    State files;
    for (const std::string& name : folder.entries()) {
      // An OTF2 anchor holds a random id.
      const bool is_compared = fs::is_regular_file(folder / name) && !name.ends_with(".otf2");
      files[name] = {fs::status(folder / name).permissions(), is_compared ? read_file(folder / name) : ""};
    }
    return files;
  }

  static State output(State files) {
    std::erase_if(files, [](const auto& file) { return !file.first.starts_with("out"); });
    return files;
  }

  // Commands are given whole paths, and strace shows the path of each descriptor.
  bool concerns_folder(std::string line) const {
    const std::string working = "AT_FDCWD<" + folder.path() + ">";
    for (size_t at = 0; (at = line.find(working)) != std::string::npos;) line.erase(at, working.size());
    return line.find(folder.path()) != std::string::npos && !line.starts_with("getcwd");
  }

  TempDir log_;
};

TEST_F(EachCall, OfAnImportThatReplacesAPrivateFile) {
  folder.write("g.e", "1 2\n2 3\n");
  folder.write("g.v", "1\n2\n3\n4\n");
  fs::permissions(folder.write("out", "old"), fs::perms::owner_read | fs::perms::owner_write);
  // The two directions of a directed graph are stored in whichever order their threads finish.
  sweep({tool("bdgraph"), "import", folder / "g.e", "--undirected", "--scratch", folder.path(), "--force",
         "-o", folder / "out"});
}

class EachCallOfAnExport : public EachCall, public testing::WithParamInterface<std::string> {};

INSTANTIATE_TEST_SUITE_P(, EachCallOfAnExport, testing::Values("csv", "sqlite", "otf2"),
                         [](const auto& format) { return format.param; });

TEST_P(EachCallOfAnExport, IsCheckedOrHarmless) {
  if (GetParam() == std::string("otf2")) {
    SKIP_WITHOUT_OTF2();
  }
  ASSERT_EQ(run({tool("bdmpiexec"), "-trace", "input", example("hello")}).status, 0);
  const Args command{tool("bdprof"), "export", folder / "input", "--format",
                     GetParam(),     "-o",     folder / "out"};
  // All formats read the trace in the same way.
  GetParam() == "csv" ? sweep(command) : sweep(command, folder / "input");
}

TEST_F(FailedCalls, NeverMakeAUsersFileSeemAbsent) {
  folder.write("g", "1 2\n");
  const std::string mine = folder.write("mine", "precious");
  const Result result =
      run(failing("%%stat:error=EIO", mine) + Args{tool("bdgraph"), "import", "g", "-o", mine});
  EXPECT_EQ(result.status, 1) << result;
  EXPECT_EQ(read_file(mine), "precious");
}

// As on NFS, which accepts a write and reports its failure when the file is closed.
TEST_F(FailedCalls, OnTheStandardOutputAreNoticed) {
  folder.write("g", "1 2\n");
  const std::string trace = source_path("tests/stored/trace-version-1");
  for (const Args& command :
       {Args{tool("bdgraph"), "info", "g"}, Args{tool("bdgraph"), "import", "g", "-o", "-"},
        Args{tool("bdprof"), "pairs", trace}, Args{tool("bdprof"), "--help"}}) {
    for (const std::string call : {"write", "close"}) {
      const Result result = run(Args{"sh", "-c", R"(exec "$@" >out)", "sh"} +
                                failing(call + ":error=EIO:when=1", folder / "out") + command);
      EXPECT_EQ(result.status, 1) << result;
      EXPECT_THAT(result.err, HasSubstr(kCause));
    }
  }
}

// A page whose write-back failed reads as zeros once it has left the cache.
TEST_F(FailedCalls, ThatLoseAWriteToAnImportsScratchFileAreNoticed) {
  ASSERT_EQ(run({tool("bdgraph"), "gen", "kron", "--scale", "8", "-o", "g.el"}).status, 0);
  const TempDir scratch;
  const Args import{tool("bdgraph"), "import", "g.el", "--scratch", scratch.path(), "--force", "-o", "out"};
  ASSERT_EQ(run(Args{"strace", "-y", "-e", "pread64", "-o", "calls"} + import).status, 0);
  const std::vector<std::string> reads = lines(read_file(folder / "calls"));
  const auto first =
      std::ranges::find_if(reads, [&](const auto& line) { return line.find(scratch.path()) != line.npos; });
  ASSERT_NE(first, reads.end());
  const std::string zeros = "--inject=pread64:poke_exit=@arg2=" + std::string(128, '0') +
                            ":when=" + std::to_string(first - reads.begin() + 1);
  const Result result = run(Args{"strace", "-o", "/dev/null", zeros} + import);
  EXPECT_EQ(result.status, 1) << result;
  EXPECT_THAT(result.err, HasSubstr("has lost data"));
}

TEST_F(FailedCalls, OnACheckpointAreNamed) {
  folder.write("g", "1 2\n2 3\n");
  const std::string saved = folder / "saved";
  const Args job{tool("bdgraph"), "run", "pagerank",           "g", "--ns", "1",
                 "--checkpoint",  saved, "--checkpoint-every", "0", "-o",   "out"};
  const Result unlocked = run(Args{foreign("refusing"), "flock"} + job);
  EXPECT_EQ(unlocked.status, 1) << unlocked;
  EXPECT_THAT(unlocked.err, HasSubstr("cannot lock " + saved));
  EXPECT_THAT(folder.entries(), ElementsAre("g", "saved"));

  const Result unsynced = run(failing("fsync:error=EIO", saved) + Args{"-f"} + job);
  EXPECT_EQ(unsynced.status, 1) << unsynced;
  EXPECT_THAT(unsynced.err, HasSubstr("cannot write " + saved));

  const Result kept = run(failing("?unlink,unlinkat:error=EIO", saved + "/bdgraph.checkpoint") + Args{"-f"} +
                          job + Args{"--resume"});
  EXPECT_EQ(kept.status, 1) << kept;
  EXPECT_THAT(kept.err, HasSubstr("the output is complete, but cannot remove"));
}

TEST_F(FailedCalls, AddNoTimingsThatTheDiskRefused) {
  folder.write("g", "1 2\n2 3\n");
  const std::string timings = folder.write("timings", "");
  const Result result = run(failing("fdatasync:error=EIO", timings) +
                            Args{tool("bdgraph"), "train", "g", "--timings", timings, "--only-time", "--ns",
                                 "1", "--roots", "1", "--repeats", "1"});
  EXPECT_EQ(result.status, 1) << result;
  EXPECT_THAT(result.err, HasSubstr(kCause));
  EXPECT_EQ(read_file(timings), "");
}

TEST_F(FailedCalls, LeaveNoProfileOfADiskThatRefusedItsWrites) {
  const Result result =
      run({foreign("refusing"), "fsync", tool("bdgraph"), "calibrate", "--mem", "64M", "-o", "-"});
  EXPECT_EQ(result.status, 1) << result;
  EXPECT_THAT(result.err, testing::ContainsRegex("cannot write a scratch file in .*Input/output error"));
  EXPECT_EQ(result.out, "");
}

// As on NFS, where a scratch file has a name until it is removed.
TEST_F(FailedCalls, NeverLeaveDataInAScratchFileThatKeepsItsName) {
  ASSERT_EQ(run({tool("bdgraph"), "gen", "kron", "--scale", "8", "-o", "g.el"}).status, 0);
  const TempDir scratch;
  const Args on_nfs{foreign("refusing"), "tmpfile"};
  for (const Args& command :
       {Args{tool("bdmpiexec"), "-ns", "3", "-wd", scratch.path(), program("flood"), "20", "1500000"},
        Args{tool("bdgraph"), "import", "g.el", "--scratch", scratch.path(), "--force", "-o", "out"}}) {
    const Result sound = run(on_nfs + command);
    EXPECT_EQ(sound.status, 0) << sound;
    EXPECT_THAT(scratch.entries(), IsEmpty());

    const Result result = run(on_nfs + Args{foreign("refusing"), "unlink"} + command);
    EXPECT_GT(result.status, 0) << result;
    EXPECT_THAT(result.err, testing::AllOf(HasSubstr(scratch.path()), HasSubstr(kCause)));
    for (const std::string& name : scratch.entries()) {
      EXPECT_EQ(fs::file_size(scratch / name), 0U);
      fs::remove(scratch / name);
    }
  }
}

TEST_F(FailedCalls, OnATraceAreNamedAndOnlyAStaleFileStopsTheJob) {
  const std::string trace = folder / "trace";
  const Args job{"-f", tool("bdmpiexec"), "-trace", trace, example("hello")};
  for (const char* how : {"write:when=2", "fdatasync", "close"}) {
    const Result result = run(failing(std::string(how) + ":error=EIO", trace + "/node-0.bdtrace") + job);
    EXPECT_EQ(result.status, 0) << result;
    EXPECT_THAT(result.err, HasSubstr("node-0.bdtrace: Input/output error")) << result;
  }
  const Result result =
      run(failing("?unlink,unlinkat:error=EIO", folder.write("trace/node-1.bdtrace", "stale")) + job);
  EXPECT_EQ(result.status, 1) << result;
  EXPECT_THAT(result.err, HasSubstr("node-1.bdtrace: Input/output error"));
}

TEST_F(FailedCalls, NeverLeaveHalfAHostFile) {
  const std::string hosts = folder.write("hosts", "localhost\n#" + std::string(5000, '.') + "\nlocalhost\n");
  const Result result = run(failing("read:error=EIO:when=2", hosts) +
                            Args{"-f", tool("bdmpiexec"), "-f", hosts, "echo", "started"});
  EXPECT_EQ(result.status, 2) << result;
  EXPECT_EQ(result.out, "");
}

// Only the ranks are affected, so the folder passes the master's check.
TEST_F(FailedCalls, OnTheSpillFileAreNamedOrHarmless) {
  const auto flood = [&](const std::string& fault, const std::string& count, const std::string& bytes) {
    return run({tool("bdmpiexec"), "-ns", "3", "-mem", "48M", foreign("refusing"), fault, program("flood"),
                count, bytes});
  };
  const Result unread = flood("large_reads", "10", "4194304");
  EXPECT_EQ(unread.status, 1) << unread;
  EXPECT_THAT(unread.err, HasSubstr("cannot read a message from the spill file"));
  for (const char* fault : {"punch", "preallocation"}) {
    EXPECT_EQ(flood(fault, "20", "1500000").out, "40 messages in order\n") << fault;
    EXPECT_EQ(flood(fault, "20000", "1000").out, "40000 messages in order\n") << fault;
  }
}

class FailedFileCalls : public FailedCalls {
 protected:
  // What the program prints of the MPI calls that failed, when these calls fail in ranks 0 and 1.
  std::vector<std::string> errors(const std::string& first, const std::string& second = "") {
    fs::remove(path);
    const Result result = run({tool("bdmpiexec"), "-ns", "2", "sh", "-c", R"(
        [ "$BDMPI_RANK" = 0 ] || shift
        exec ${1:+strace -o /dev/null --quiet=all -P "$PWD/file" --inject="$1"} "$0" file "$PWD/file")",
                               program("on_bad_disk"), first, second});
    EXPECT_EQ(result.status, 0) << result;
    std::vector<std::string> printed = sorted_lines(result.out);
    EXPECT_EQ(std::erase(printed, "ok"), 1) << result;
    return printed;
  }

  const std::string path = folder / "file";
};

TEST_F(FailedFileCalls, RaiseErrorsInTheirMpiCalls) {
  EXPECT_THAT(errors(""), IsEmpty());
  EXPECT_EQ(read_file(path), "abababababababab");
  EXPECT_THAT(errors("", "openat:error=EIO"), ElementsAre("0 open io", "1 open io"));
  EXPECT_THAT(errors("ftruncate:error=EIO"), ElementsAre("0 set_size io", "1 set_size io"));
  EXPECT_THAT(errors("fallocate:error=ENOSPC"),
              ElementsAre("0 preallocate no_space", "1 preallocate no_space"));
  EXPECT_THAT(errors("pwrite64:error=ENOSPC"), ElementsAre("0 write no_space"));
  EXPECT_THAT(errors("pwrite64:retval=0"), ElementsAre("0 write no_space"));
  EXPECT_THAT(errors("pread64:error=EIO"), ElementsAre("0 atomic_read io", "0 read io", "0 write io"));
  EXPECT_THAT(errors("lseek:error=EIO"), ElementsAre("0 atomic_read io", "0 read io"));
  EXPECT_THAT(errors("fsync:error=EIO"), ElementsAre("0 sync io"));
  EXPECT_THAT(errors("close:error=EIO"), ElementsAre("0 close io", "1 close io"));
}

TEST_F(FailedFileCalls, NeverLetAWriteGoWithoutALockThatAnotherRankCountsOn) {
  // Rank 1 has no locks. Were rank 0 to sieve, it would read in order to write.
  EXPECT_THAT(errors("pread64:error=EIO", "fcntl:error=ENOLCK"),
              ElementsAre("0 atomic_read io", "0 read io", "0 set_atomicity unsupported",
                          "1 set_atomicity unsupported"));
  EXPECT_EQ(read_file(path), "abababababababab");
  // Opening locks and unlocks, and so do the write and the atomic read.
  EXPECT_THAT(errors("fcntl:error=ENOLCK:when=3"), ElementsAre("0 write io"));
  EXPECT_THAT(errors("fcntl:error=ENOLCK:when=5"), ElementsAre("0 atomic_read io"));
  EXPECT_THAT(errors("fcntl:error=ENOLCK:when=4"),
              ElementsAre("0 atomic_read io", "0 close io", "0 read io", "0 sync io", "1 close io"));
  EXPECT_THAT(errors("fcntl:error=EINTR:when=3"), IsEmpty());
}

}  // namespace
}  // namespace bdmpi::test
