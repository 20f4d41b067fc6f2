// What passes between masters, from masters to bdmpiexec, and between a rank and its master.
#include <gmock/gmock.h>
#include <poll.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <deque>
#include <map>
#include <random>
#include <sstream>

#include "bdmprun/job/agreement.hpp"
#include "common/handshake.hpp"
#include "launch/io/descriptors.hpp"
#include "launch/io/line_joiner.hpp"
#include "launch/io/records.hpp"
#include "support/transfer.hpp"

namespace bdmpi {
namespace {

using testing::HasSubstr;

// Masters whose events and notes happen in a random order. Notes between two of them stay in order.
class SimulatedJob {
 public:
  explicit SimulatedJob(unsigned seed) : random_(seed), nodes_(1 + pick(5)), finished_(nodes_) {
    for (int node = 0; node < nodes_; ++node) {
      masters_.emplace_back(node, nodes_, [this, node](int to, std::string_view note) {
        wires_[{node, to}].emplace_back(note);
        ++notes_;
      });
    }
  }

  void run() {
    for (int step = 0; step < 100'000 && !settled(); ++step) {
      const int node = pick(nodes_);
      const int from = pick(nodes_);
      if (pick(2) == 0) {
        act(node);
      } else if (auto& wire = wires_[{from, node}]; !wire.empty()) {
        masters_[node].receive(from, wire.front());
        wire.pop_front();
      }
      if (masters_[0].summary() && !masters_[0].verdict()) {
        ASSERT_THAT(finished_, testing::Each(true));
        masters_[0].announce();
      }
    }
    check();
  }

 private:
  int pick(int choices) { return static_cast<int>(random_() % static_cast<unsigned>(choices)); }
  bool settled() const {
    return std::all_of(masters_.begin(), masters_.end(), [](const auto& m) { return m.verdict(); });
  }
  bool doomed() const { return fatal_ || (joined_ && unjoined_); }

  void act(int node) {
    Agreement& master = masters_[node];
    if (finished_[node]) return;
    const int event = master.stopping() ? 0 : pick(24);
    // In a doomed job the ranks hang, so a node finishes only if it is told to stop.
    if (event < 8 && (master.stopping() || !doomed())) {
      finished_[node] = true;
      master.finish("report " + std::to_string(node) + '\n');
    } else if (event == 8 || event == 9) {
      const Failure failure{10 + pick(200), "failure", event == 8};
      fatal_ = fatal_ || failure.fatal;
      statuses_.push_back(failure.status);
      master.fail(failure);
    } else if (event == 10) {
      unjoined_ = true;
      master.rank_left_unjoined(node);
    } else if (event > 18) {
      joined_ = true;
      master.rank_joined();
    }
  }

  void check() {
    ASSERT_TRUE(settled());
    if (joined_ && unjoined_) statuses_.push_back(1);
    const bool failed = !statuses_.empty();
    const int verdict = masters_[0].verdict().value_or(-1);
    EXPECT_THAT(failed ? statuses_ : std::vector{0}, testing::Contains(verdict));
    std::string reports;
    for (int node = 0; node < nodes_; ++node) {
      EXPECT_EQ(masters_[node].verdict(), verdict);
      EXPECT_EQ(masters_[node].stopping(), doomed());
      reports += "report " + std::to_string(node) + '\n';
    }
    const std::string summary = masters_[0].summary().value_or("");
    EXPECT_THAT(summary, testing::StartsWith(reports));
    const auto messages = std::count(summary.begin(), summary.end(), '\n') - nodes_;
    EXPECT_GE(messages, failed ? 1 : 0);
    EXPECT_LE(messages, static_cast<int>(failed) + static_cast<int>(doomed()));
    EXPECT_LE(notes_, 7 * (nodes_ - 1));
  }

  std::mt19937 random_;
  int nodes_;
  std::vector<Agreement> masters_;
  std::map<std::pair<int, int>, std::deque<std::string>> wires_;
  std::vector<bool> finished_;
  std::vector<int> statuses_;
  bool fatal_ = false;
  bool joined_ = false;
  bool unjoined_ = false;
  int notes_ = 0;
};

TEST(Agreement, AllMastersReachOneTrueVerdictInAnyOrder) {
  for (unsigned seed = 0; seed < 3000 && !HasFailure(); ++seed) {
    SCOPED_TRACE(seed);
    SimulatedJob(seed).run();
  }
}

TEST(Agreement, TheFirstFailureSetsTheStatus) {
  Agreement master(0, 1, nullptr);
  master.fail({3, "late", false});
  master.fail({4, "later", false});
  EXPECT_FALSE(master.stopping());
  master.fail({5, "fatal", true});
  master.fail({6, "its consequence", true});
  master.finish("");
  master.announce();
  EXPECT_EQ(master.verdict(), 3);
  EXPECT_EQ(master.summary(), "bdmprun: node 0: late\nbdmprun: node 0: fatal\n");
}

TEST(Records, SurviveInterleavingForeignTextAndAnyCuts) {
  std::mt19937 random(1);
  std::vector<std::string> sent;
  std::array<std::deque<std::string>, 3> writers;
  for (size_t i = 0; i < 60; ++i) {
    std::string& text = sent.emplace_back(1 + random() % 12'000, '\0');
    for (char& c : text) c = "\0BD\1x"[random() % 5];
    for (const std::string& piece : encode_record(i % 3, Channel::kStderr, text)) {
      ASSERT_LE(piece.size(), PIPE_BUF);
      writers.at(i % 3).push_back(piece);
    }
  }
  std::string stream;
  std::string banners;
  while (std::any_of(writers.begin(), writers.end(), [](const auto& w) { return !w.empty(); })) {
    auto& writer = writers.at(random() % 3);
    if (writer.empty() || random() % 8 == 0) {
      stream += "banner";
      banners += "banner";
    } else {
      stream += writer.front();
      writer.pop_front();
    }
  }

  std::vector<std::string> received;
  std::string foreign;
  RecordDecoder decoder([&](Channel channel, std::string_view text, uint64_t) {
    (channel == Channel::kStderr ? received.emplace_back() : foreign) += text;
  });
  for (size_t at = 0, bytes = 0; at < stream.size(); at += bytes) {
    bytes = 1 + random() % 40;
    decoder.feed(std::string_view(stream).substr(at, bytes));
  }
  EXPECT_TRUE(std::is_permutation(sent.begin(), sent.end(), received.begin(), received.end()));
  EXPECT_EQ(foreign, banners);
}

// Each master writes its own letter, so a line shows whose text it holds.
TEST(LineJoiner, KeepsMastersApartWhereverTheyStop) {
  for (unsigned seed = 0; seed < 200; ++seed) {
    std::mt19937 random(seed);
    const bool tags = seed % 2 != 0;
    const auto prefix_of = [&](size_t master) {
      return (tags ? "[1," : "[") + std::to_string(master) + (tags ? "]<stdout>:" : "] ");
    };
    LineJoiner joiner(tags ? LinePrefix::kTag : LinePrefix::kRank);
    std::array<bool, 3> is_in_line{};
    std::array<std::string, 3> sent;
    std::string joined;
    for (int record = 0; record < 40; ++record) {
      const size_t master = random() % 3;
      std::string text;
      for (auto left = 1 + random() % 5; left > 0; --left) {
        const char next = std::array{'\n', ' ', ':', static_cast<char>('a' + master)}.at(random() % 4);
        if (!std::exchange(is_in_line.at(master), next != '\n')) text += prefix_of(master);
        text += next;
        if (next != '\n') sent.at(master) += next;
      }
      joined += joiner.join(master, text);
    }
    std::array<std::string, 3> received;
    std::istringstream stream(joined);
    for (std::string line; std::getline(stream, line);) {
      size_t master = 0;
      while (master < 3 && !line.starts_with(prefix_of(master))) ++master;
      ASSERT_LT(master, 3) << "seed " << seed << ":\n" << joined;
      received.at(master) += line.substr(prefix_of(master).size());
    }
    ASSERT_EQ(received, sent) << "seed " << seed << ":\n" << joined;
  }
}

class Handshake : public testing::Test {
 protected:
  static NodeConfig two_slaves() {
    NodeConfig config;
    config.shape = {2, 1};
    sys::default_scratch_folder().copy(config.scratch.data(), config.scratch.size() - 1);
    return config;
  }

  // Claims in a child, and returns what it has to say. A child that is let in stays until it is killed.
  std::string claim(const std::string& ticket) {
    Pipe report;
    child_ = fork();
    if (child_ == 0) {
      lifeline_.reset();
      setenv(kClaimVariable, ticket.c_str(), 1);
      try {
        Claim claim = claim_rank().value_or(Claim{});
        const Segment joined(std::move(claim.files));
        write_all(report.write.get(), std::to_string(claim.local) + " of " +
                                          std::to_string(joined.config().slaves()) +
                                          (getenv(kClaimVariable) == nullptr ? "" : ", ticket kept"));
        sleep(30);
      } catch (const std::exception& error) {
        write_all(report.write.get(), error.what());
      }
      _exit(0);
    }
    report.write.reset();
    std::array<pollfd, 2> fds{{{report.read.get(), POLLIN, 0}, {server_.fd(), POLLIN, 0}}};
    while (poll(fds.data(), fds.size(), -1) > 0 && fds[0].revents == 0) server_.serve();
    std::array<char, 512> text{};
    return read(report.read.get(), text.data(), text.size() - 1) > 0 ? text.data() : "";
  }

  void TearDown() override {
    lifeline_.reset();
    while (wait(nullptr) > 0) {
    }
  }

  Segment segment_{two_slaves()};
  pid_t child_ = 0;
  pid_t claimant_ = 0;
  sys::Fd lifeline_;
  ClaimServer server_{segment_, [this](int, pid_t pid, sys::Fd lifeline) {
                        claimant_ = pid;
                        lifeline_ = std::move(lifeline);
                      }};
};

TEST_F(Handshake, TheRankJoinsAndDiesWithItsLifeline) {
  EXPECT_EQ(claim(server_.ticket(1)), "1 of 2");
  EXPECT_EQ(claimant_, child_);
  lifeline_.reset();
  int status = 0;
  ASSERT_EQ(waitpid(child_, &status, 0), child_);
  EXPECT_TRUE(WIFSIGNALED(status) && WTERMSIG(status) == SIGKILL);
}

TEST_F(Handshake, RefusalsSayWhy) {
  std::string damaged = server_.ticket(0);
  damaged[damaged.size() - 3] = 'z';
  EXPECT_THAT(claim(damaged), HasSubstr("not what the master set"));
  EXPECT_THAT(claim(server_.ticket(2)), HasSubstr("not what the master set"));
  server_.withdraw(1);
  EXPECT_THAT(claim(server_.ticket(1)), HasSubstr("rank 1 has ended"));
  EXPECT_EQ(claim(server_.ticket(0)), "0 of 2");
  EXPECT_THAT(claim(server_.ticket(0)), HasSubstr("rank 0 is already claimed"));
  const std::string stale = ClaimServer(segment_, nullptr).ticket(0);
  EXPECT_THAT(claim(stale), HasSubstr("cannot reach the master"));
}

TEST_F(Handshake, ASilentCallerHoldsNobodyUp) {
  const std::string ticket = server_.ticket(0);
  sockaddr_un address{AF_UNIX, {}};
  const size_t length = ticket.copy(&address.sun_path[1], ticket.find(':'));
  const sys::Fd silent(socket(AF_UNIX, SOCK_SEQPACKET, 0));
  ASSERT_EQ(connect(silent.get(), reinterpret_cast<sockaddr*>(&address),
                    static_cast<socklen_t>(offsetof(sockaddr_un, sun_path) + 1 + length)),
            0);
  EXPECT_EQ(claim(ticket), "0 of 2");
}

}  // namespace
}  // namespace bdmpi
