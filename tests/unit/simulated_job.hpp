// A whole job in one process, on a fake clock, disk and network. Slots, residency, store, matcher, router and
// census are the real ones; a rank is a list of steps, and waits as the library does.
#pragma once

#include <deque>

#include "bdmprun/stall/stall_watch.hpp"
#include "libbdmpi/mpi/matcher.hpp"
#include "tests/unit/fake_link.hpp"
#include "tests/unit/fake_machine.hpp"
#include "tests/unit/store_support.hpp"

namespace bdmpi::test {

struct Step {
  enum Kind : uint8_t { kCompute, kSend, kReceive } kind;
  int peer = 0;
  int tag = 0;
  Duration time{};
};

struct Script {
  JobShape shape;
  int slots = 1;
  uint64_t budget = 0;
  std::vector<uint64_t> sizes;
  std::vector<std::vector<Step>> steps;

  Duration time_for_a_mib = 1ms;
  Duration longest_delay = 1ms;
  Duration link_timeout = 20s;
  std::optional<std::pair<int, int>> cut;  // The link between these two carries nothing.
  Duration suspension{};                   // All masters stop for this long, after half a second.
};

class SimulatedJob {
 public:
  SimulatedJob(Script script, unsigned seed)
      : network(script.shape.nodes), script_(std::move(script)), random_(seed) {
    for (int node = 0; node < script_.shape.nodes; ++node) nodes_.emplace_back(*this, node);
  }

  // Until all ranks have exited, a master fails the job, or a day has passed.
  void run() {
    for (Node& node : nodes_) node.settle();
    while (exited < script_.shape.ranks && failure.empty() && time.now() < Instant{} + 24h &&
           !testing::Test::HasFailure() && time.run_next()) {
    }
  }

  uint64_t peak_anonymous() const {
    uint64_t peak = 0;
    for (const Node& node : nodes_) peak = std::max(peak, node.machine.peak_anonymous);
    return peak;
  }

  Timeline time;
  FakeNetwork network;
  int exited = 0;
  std::string failure;
  std::string said;
  Instant last_turn_ended;
  uint64_t longest_wait = 0;  // The most turns of its node that a ready rank has let pass.

 private:
  struct Envelopes {
    MessageStore* store;
    Envelope& operator()(Ref message) const { return store->at<Envelope>(message); }
  };

  struct Rank {
    explicit Rank(MessageStore& store) : matcher({&store}) {}

    mpi::Matcher<Envelopes> matcher;
    mpi::PostedReceive receive;
    size_t next_step = 0;
    bool is_waiting = false;
    bool in_turn = true;
    uint32_t bell = 0;
    std::optional<uint64_t> ready_at_turn;
    std::map<std::pair<int, int>, uint64_t> sent;  // By peer and tag.
    std::map<std::pair<int, int>, uint64_t> received;
  };

  struct Node {
    Node(SimulatedJob& owner, int node)
        : job(owner),
          index(node),
          segment(config(owner.script_, node)),
          machine({segment.config().slaves(), owner.script_.slots, owner.script_.budget},
                  {owner.script_.sizes.begin() + first(),
                   owner.script_.sizes.begin() + first() + segment.config().slaves()},
                  segment.slots(), owner.time, owner.random_(),
                  {[this](int local) { proceed(local); }, [this] { settle(); }}),
          stall_watch(segment, router, owner.script_.link_timeout,
                      {[&owner](const std::string& text) { owner.said += text; },
                       [&owner](const std::string& text, const std::vector<int>&) { owner.failure = text; },
                       [&owner](const std::string& text) { owner.failure = text; }}) {
      machine.time_for_a_mib = owner.script_.time_for_a_mib;
      for (int local = 0; local < segment.config().slaves(); ++local) ranks.emplace_back(store);
      if (owner.script_.shape.nodes == 1) return;
      router.emplace(owner.network.link(node), segment, store, 4 * kKiB,
                     [this](int from, std::string_view note) { stall_watch.census().receive(from, note); });
    }

    static NodeConfig config(const Script& script, int node) {
      NodeConfig config = store_config(script.shape, 256 * kKiB, node);
      config.slots = script.slots;
      return config;
    }
    int first() const { return segment.config().first_rank(); }

    // Runs the master and the woken ranks until nothing more happens at this instant.
    void settle() {
      do {
        segment.node().master_rung = false;
        step_master();
        int running = 0;
        for (int local = 0; Rank & rank : ranks) {
          if (std::exchange(rank.bell, segment.rank(local).bell) != rank.bell && rank.is_waiting)
            look_at_wait(local);
          if ((segment.slots().flags(local) & Slots::kReady) != 0 && !rank.ready_at_turn)
            rank.ready_at_turn = turns;
          running += segment.slots().running(local++) ? 1 : 0;
        }
        ASSERT_LE(running, job.script_.slots);
      } while (segment.node().master_rung || any_woken());
    }

    bool any_woken() {
      return std::ranges::any_of(ranks, [&, local = 0](const Rank& rank) mutable {
        return segment.rank(local++).bell != rank.bell;
      });
    }

    void step_master() {
      const Instant now = job.time.now();
      const Instant resumed = Instant{} + 500ms + job.script_.suspension;
      if (now >= Instant{} + 500ms && now < resumed) return wake_at(resumed);
      for (size_t frames = SIZE_MAX; router && (std::exchange(frames, job.network.frames_sent()) != frames ||
                                                job.network.has_arrivals(index));)
        router->step();
      const Duration again = std::min(stall_watch.step(now), machine.step().value_or(Duration::max()));
      wake_at(now + again + 1us);
      for (int to = 0; router && to < job.script_.shape.nodes; ++to) send_frames(to);
    }

    void wake_at(Instant when) {
      if (alarm > job.time.now() && alarm <= when) return;
      job.time.at(alarm = when, [this, when] {
        if (alarm == when) settle();
      });
    }

    void send_frames(int to) {
      const size_t count = job.network.wire(index, to).size();
      const bool is_cut = job.script_.cut == std::pair(std::min(index, to), std::max(index, to));
      if (count == 0 || is_cut || std::exchange(is_sending[to], true)) return;
      job.time.after(job.script_.longest_delay * (1 + job.random_() % 100) / 100, [this, to, count] {
        is_sending[to] = false;
        job.network.deliver(index, to, count);
        job.nodes_[to].settle();
        send_frames(to);
      });
    }

    // In a turn: takes steps until one needs time or a message.
    void proceed(int local) {
      Rank& rank = ranks[local];
      const std::vector<Step>& steps = job.script_.steps[first() + local];
      for (; rank.next_step < steps.size() && steps[rank.next_step].kind == Step::kSend; ++rank.next_step) {
        const Step& step = steps[rank.next_step];
        const uint64_t number = rank.sent[{step.peer, step.tag}]++;
        const Ref message = make_message(
            store, {1, sizeof number + job.random_() % 3000, step.peer, first() + local, step.tag, 0, false});
        write_message(store, message, 0, &number, sizeof number);
        segment.post(store, message);
      }
      job.last_turn_ended = job.time.now();
      if (rank.next_step == steps.size()) {
        ++job.exited;
        return machine.exit(local);
      }
      const Step& step = steps[rank.next_step++];
      if (step.kind == Step::kCompute) return proceed_after(local, step.time);
      rank.receive.pattern = {1, step.peer, step.tag};
      rank.matcher.post(rank.receive);
      rank.is_waiting = true;
      look_at_wait(local);
    }

    void proceed_after(int local, Duration delay) {
      job.time.after(delay, [this, local] {
        proceed(local);
        settle();
      });
    }

    void look_at_wait(int local) {
      Rank& rank = ranks[local];
      RankRecord& record = segment.rank(local);
      for (Ref message{}; (message = record.inbox.pop(store)) != Ref{};) rank.matcher.arrive(message);
      if (!rank.receive.is_linked()) {
        segment.slots().make_ready(local);
        if (segment.slots().running(local)) end_wait(local);
        return;
      }
      record.wake_at = record.arrivals + 1;
      if (segment.slots().running(local)) {
        rank.in_turn = false;
        rank.ready_at_turn.reset();
        return machine.block(local);
      }
      WaitReport& report = record.inquiry.report;
      report = {};
      report.arrivals = record.arrivals;
      report.turns = record.turns;
      report.kind = WaitReport::kMessage;
      report.call = "Receive";
      report.peer = std::max(rank.receive.pattern.source, WaitReport::kAny);
      report.tag = rank.receive.pattern.tag;
      record.inquiry.answered = record.inquiry.asked.load();
    }

    void end_wait(int local) {
      Rank& rank = ranks[local];
      const MessageHeader header = store.at<Envelope>(rank.receive.message).header;
      uint64_t number = 0;
      read_message(store, rank.receive.message, 0, &number, sizeof number);
      release_message(store, rank.receive.message);
      const uint64_t expected = rank.received[{header.source, header.tag}]++;
      ASSERT_EQ(number, expected);
      ASSERT_TRUE(rank.receive.pattern.matches(header));
      rank.is_waiting = false;
      segment.rank(local).wake_at = 0;
      if (std::exchange(rank.in_turn, true)) return proceed_after(local, 1us);
      job.longest_wait =
          std::max(job.longest_wait, turns - std::exchange(rank.ready_at_turn, std::nullopt).value_or(turns));
      ++turns;
      ++segment.rank(local).turns;
      machine.begin_turn(local);
      proceed_after(local, 20ms);
    }

    SimulatedJob& job;
    int index;
    Segment segment;
    MessageStore store{segment, segment.config().slaves()};
    std::optional<Router> router;
    FakeMachine machine;
    StallWatch stall_watch;
    std::deque<Rank> ranks;
    std::map<int, bool> is_sending;
    Instant alarm;
    uint64_t turns = 0;
  };

  Script script_;
  std::mt19937 random_;
  std::deque<Node> nodes_;
};

}  // namespace bdmpi::test
