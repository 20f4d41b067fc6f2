// Routers on a fake network that delays frames, stalls nodes and carries garbage.
#include "bdmprun/link/router.hpp"

#include <gmock/gmock.h>

#include <map>
#include <tuple>

#include "tests/unit/fake_link.hpp"
#include "tests/unit/store_support.hpp"

namespace bdmpi::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::ThrowsMessage;

auto fields(const MessageHeader& header) {
  return std::tuple(header.context, header.bytes, header.destination, header.source, header.tag, header.kind,
                    header.urgent);
}

// The transit area is small, so that messages go from it or the spill file to either.
NodeConfig node_config(const Link& link) {
  NodeConfig config = store_config({link.nodes(), link.nodes()}, 64 * kKiB, link.node());
  config.transit_memory = kMiB + kMiB / 2;
  return config;
}

// One rank a node. It remembers what was sent, and checks what arrives against that.
class Cluster {
 public:
  struct Node {
    Node(Link& link, uint64_t chunk)
        : segment(node_config(link)),
          router(link, segment, master, chunk,
                 [this](int from, std::string_view note) { notes[from].emplace_back(note); }) {}

    Segment segment;
    MessageStore rank{segment, 0};
    MessageStore master{segment, 1};
    Router router;
    std::map<int, std::vector<std::string>> notes;
    std::map<int, std::deque<MessageHeader>> awaited;
  };

  Cluster(int nodes, uint64_t chunk) : network(nodes), size_(nodes) {
    for (int node = 0; node < nodes; ++node) nodes_.emplace_back(network.link(node), chunk);
  }

  Node& operator[](int node) { return nodes_[node]; }

  void send(int from, int to, uint64_t bytes) {
    const uint64_t bits = random_();
    const MessageHeader header{
        random_(),    bytes, to, from, static_cast<int32_t>(bits), static_cast<uint8_t>(bits >> 40U),
        bits % 3 == 0};
    nodes_[from].segment.post(nodes_[from].rank, noisy_message(nodes_[from].rank, header));
    nodes_[to].awaited[from].push_back(header);
  }

  void step(int index) {
    Node& node = nodes_[index];
    node.router.step();
    for (Ref message{}; (message = node.segment.rank(0).inbox.pop(node.rank)) != Ref{};) {
      const MessageHeader header = node.rank.at<Envelope>(message).header;
      std::deque<MessageHeader>& awaited = node.awaited[header.source];
      ASSERT_FALSE(awaited.empty());
      ASSERT_TRUE(fields(header) == fields(awaited.front()));
      ASSERT_TRUE(is_intact(node.rank, message));
      awaited.pop_front();
      release_message(node.rank, message);
    }
  }

  // Runs until nothing moves any more. Frames for `stalled` stay under way, and it does not run.
  void settle(int stalled = -1) {
    const auto events = [&] { return network.frames_sent() + network.bodies_moved(); };
    for (int quiet = 0; quiet < 2;) {
      const size_t before = events();
      for (int to = 0; to < size_; ++to) {
        if (to == stalled) continue;
        for (int from = 0; from < size_; ++from) network.deliver(from, to);
        while (network.has_arrivals(to)) step(to);
        step(to);
      }
      quiet = events() == before ? quiet + 1 : 0;
    }
  }

  size_t missing(int to) {
    size_t count = 0;
    for (const auto& [from, headers] : nodes_[to].awaited) count += headers.size();
    return count;
  }

  void expect_empty(int index) {
    Node& node = nodes_[index];
    EXPECT_TRUE(node.router.flushed());
    EXPECT_EQ(node.segment.node().outbound_bytes, 0U);
    EXPECT_EQ(node.segment.node().store.spill_live_bytes, 0U);
    for (const auto& word : node.segment.node().store.transit_used) EXPECT_EQ(word, 0U);
  }

  uint64_t data_under_way(int from, int to) {
    uint64_t bytes = network.body_bytes_under_way(from, to);
    for (const Frame& frame : network.wire(from, to)) {
      if (FrameDecoder(frame.bytes).header().kind == FrameKind::kData) bytes += frame.bytes.size();
    }
    return bytes;
  }

  FakeNetwork network;

 private:
  int size_;
  std::deque<Node> nodes_;
  std::mt19937_64 random_{3};
};

TEST(Router, KeepsOrderAndBoundsUnderRandomDelays) {
  for (const auto& [nodes, chunk] :
       {std::pair{2, 256 * kKiB}, {2, kKiB}, {3, uint64_t{5000}}, {7, 32 * kKiB}, {12, 4 * kKiB}}) {
    SCOPED_TRACE(testing::Message() << nodes << " nodes, chunk " << chunk);
    std::mt19937_64 random(chunk);
    Cluster cluster(nodes, chunk);
    const uint64_t bound = Credit(nodes, chunk).bound();
    std::map<int, std::map<int, std::vector<std::string>>> notes;
    for (int event = 0; event < 30000; ++event) {
      const auto from = static_cast<int>(random() % nodes);
      const auto to = static_cast<int>((from + 1 + random() % (nodes - 1)) % nodes);
      const uint64_t choice = random() % 100;
      if (choice < 12 && event / 3000 % 2 == 0) {
        cluster.send(from, to, random_size(random, choice == 0 ? 21 : 15));
      } else if (choice == 12) {
        const std::vector<std::byte> text = noise(random(), random_size(random, 14));
        notes[to][from].emplace_back(reinterpret_cast<const char*>(text.data()), text.size());
        cluster[from].router.send_note(to, notes[to][from].back());
      } else if (choice < 60) {
        cluster.network.deliver(from, to, random_size(random, 4));
      } else {
        ASSERT_NO_FATAL_FAILURE(cluster.step(from));
        uint64_t out = 0;
        uint64_t in = 0;
        for (int other = 0; other < nodes; ++other) {
          out += cluster.data_under_way(from, other);
          in += cluster.data_under_way(other, to);
        }
        ASSERT_LE(std::max(out, in), bound);
      }
    }
    cluster.settle();
    EXPECT_LE(cluster.network.longest_frame(), chunk);
    EXPECT_EQ(cluster.network.bodies_moved() > 0, chunk >= 32 * kKiB);
    for (int node = 0; node < nodes; ++node) {
      EXPECT_EQ(cluster.missing(node), 0U);
      EXPECT_TRUE(cluster[node].notes == notes[node]);
      cluster.expect_empty(node);
    }
  }
}

TEST(Router, PacksSmallMessages) {
  Cluster cluster(2, 64 * kKiB);
  for (int i = 0; i < 1000; ++i) cluster.send(0, 1, 8);
  EXPECT_FALSE(cluster[0].router.flushed());
  cluster.settle();
  EXPECT_EQ(cluster.missing(1), 0U);
  EXPECT_EQ(cluster.network.frames_sent(), 1U);
}

TEST(Router, GivesExtraCreditToEachBusyPeerInTurn) {
  constexpr int kNodes = 40;
  constexpr uint64_t kChunk = 64 * kKiB;
  Cluster cluster(kNodes, kChunk);
  for (int from = 1; from < 10; ++from) {
    const size_t before = cluster.network.frames_sent();
    cluster.send(from, 0, 32 * kChunk);
    cluster.settle();
    EXPECT_EQ(cluster.missing(0), 0U);
    EXPECT_LT(cluster.network.frames_sent() - before, 3 * 32U) << "from " << from;
  }
}

TEST(Router, AStalledPeerStopsNeitherOtherPeersNorNotes) {
  Cluster cluster(3, 4 * kKiB);
  for (int i = 0; i < 50; ++i) {
    cluster.send(0, 1, 30'000);
    cluster.send(0, 2, 30'000);
  }
  cluster.settle(1);
  EXPECT_EQ(cluster.missing(2), 0U);
  EXPECT_LE(cluster.data_under_way(0, 1), 16 * kKiB);
  EXPECT_FALSE(cluster[0].router.flushed());

  // Node 0 hears nothing from node 1, so it has no credit.
  const std::string note(100'000, 'n');
  cluster[0].router.send_note(1, note);
  cluster[0].router.send_note(1, "");
  cluster.network.deliver(0, 1);
  cluster.step(1);
  EXPECT_THAT(cluster[1].notes[0], ElementsAre(note, ""));
  EXPECT_EQ(cluster.missing(1), 50U);
  cluster.settle();
  EXPECT_EQ(cluster.missing(1), 0U);
}

TEST(Router, AfterAbandonDropsMessagesButLetsPeersFlush) {
  Cluster cluster(2, 4 * kKiB);
  for (int node = 0; node < 2; ++node) {
    cluster.send(node, 1 - node, kMiB);
    cluster.step(node);
    cluster.network.deliver(node, 1 - node);
  }
  cluster.step(0);
  cluster[0].router.abandon();
  cluster.send(0, 1, 100'000);
  cluster[1].router.send_note(0, "why");
  cluster.settle();
  EXPECT_THAT(cluster[0].notes[1], ElementsAre("why"));
  EXPECT_EQ(cluster.missing(0) + cluster.missing(1), 3U);
  cluster[1].router.abandon();
  for (int node = 0; node < 2; ++node) cluster.expect_empty(node);
}

TEST(Router, AbandonWaitsForBodiesUnderWay) {
  for (int steps = 0; steps < 8; ++steps) {
    Cluster cluster(2, 64 * kKiB);
    for (int node = 0; node < 2; ++node) {
      for (const uint64_t bytes : {100 * kKiB, kKiB, kMiB}) cluster.send(node, 1 - node, bytes);
    }
    for (int step = 0; step < steps; ++step) {
      cluster.step(step % 2);
      cluster.network.deliver(step % 2, 1 - step % 2);
    }
    cluster[0].router.abandon();
    cluster.settle();
    cluster[1].router.abandon();
    cluster.settle();
    for (int node = 0; node < 2; ++node) cluster.expect_empty(node);
  }
}

TEST(Router, BacksOffWhenIdleOrStalled) {
  Cluster cluster(2, 4 * kKiB);
  cluster.send(0, 1, kMiB);
  EXPECT_EQ(cluster[0].router.step(), Duration::zero());
  for (int i = 0; i < 10; ++i) cluster.step(0);
  usleep(10'000);
  for (int node = 0; node < 2; ++node) EXPECT_EQ(cluster[node].router.step(), std::chrono::milliseconds(1));
}

using Bytes = std::vector<std::byte>;

Bytes data_frame(std::optional<MessageHeader> opens, uint32_t bytes, CreditUpdate credit = {}) {
  FrameWriter writer;
  writer.add_piece(opens ? &*opens : nullptr, bytes);
  return std::move(writer).finish({FrameKind::kData, false, credit});
}

Bytes bulk_frame(std::optional<MessageHeader> opens, uint32_t bytes) {
  FrameWriter writer;
  writer.announce_piece(opens ? &*opens : nullptr, bytes);
  return std::move(writer).finish({FrameKind::kBulk, false, {}});
}

MessageHeader to_rank(int rank, uint64_t bytes) { return {0, bytes, rank, 0, 0, 0, false}; }

Bytes with_byte(Bytes frame, size_t at, uint8_t value) {
  frame.at(at) = std::byte{value};
  return frame;
}

void inject(Cluster& cluster, const std::vector<Bytes>& frames) {
  for (const Bytes& frame : frames) cluster.network.link(0).send({1, frame});
  cluster.network.deliver(0, 1);
  cluster[1].router.step();
}

TEST(Router, NamesTheNodeAndTheFaultOfAMalformedFrame) {
  const Bytes good = data_frame(to_rank(1, 4), 4);
  const Bytes begun = data_frame(to_rank(1, 10), 4);
  const std::vector<std::pair<std::vector<Bytes>, std::string>> cases{
      {{{}}, "it is cut short"},
      {{Bytes(good.begin(), good.end() - 1)}, "it is cut short"},
      {{Bytes(good.begin(), good.begin() + kFrameHeaderBytes)}, "a data frame is empty"},
      {{with_byte(good, 0, 9)}, "its kind is unknown"},
      {{with_byte(good, 0, 3)}, "a credit frame has a body"},
      {{with_byte(good, 1, 2)}, "a flag is neither"},
      {{with_byte(good, 3, 1)}, "its reserved bytes"},
      {{data_frame(to_rank(1, 3), 4)}, "a piece is longer"},
      {{begun, data_frame({}, 7)}, "a piece is longer"},
      {{begun, bulk_frame({}, 7)}, "a piece is longer"},
      {{with_byte(good, 0, 4)}, "a bulk frame does not announce one body"},
      {{bulk_frame(to_rank(1, 0), 0)}, "a bulk frame does not announce one body"},
      {{bulk_frame(to_rank(1, 20000), 20000)}, "it exceeds its credit"},
      {{begun, good}, "a message begins inside"},
      {{data_frame({}, 1)}, "a piece continues nothing"},
      {{data_frame(to_rank(0, 0), 0)}, "rank 0 is not on this node"},
      {{data_frame(to_rank(2, 0), 0)}, "rank 2 is not on this node"},
      {{data_frame(to_rank(1, 20000), 20000)}, "it exceeds its credit"},
      {{data_frame(to_rank(1, 0), 0, {.returned = UINT32_MAX})}, "it exceeds its credit"},
      {{data_frame(to_rank(1, 0), 0, {.consumed = 1})}, "it reports data"},
      {{data_frame(to_rank(1, 0), 0, {.granted = 1})}, "it grants more"},
  };
  for (const auto& each : cases) {
    Cluster cluster(2, 4 * kKiB);
    EXPECT_THAT([&] { inject(cluster, each.first); },
                ThrowsMessage<MalformedFrame>(HasSubstr("node 0 sent a malformed frame: " + each.second)));
  }
}

TEST(FrameDecoder, StaysInsideDamagedFrames) {
  std::mt19937_64 random(4);
  int refused = 0;
  constexpr int kRounds = 20000;
  for (int round = 0; round < kRounds; ++round) {
    FrameWriter writer;
    for (uint64_t pieces = 1 + random() % 3; pieces > 0; --pieces) {
      const MessageHeader header = to_rank(1, random() % 40);
      writer.add_piece(&header, static_cast<uint32_t>(header.bytes));
    }
    Bytes frame = std::move(writer).finish({FrameKind::kData, false, {}});
    frame[random() % frame.size()] = static_cast<std::byte>(random());
    if (random() % 4 == 0) frame.resize(random() % frame.size());
    try {
      FrameDecoder decoder(frame);
      while (const std::optional<Piece> piece = decoder.next_piece()) {
        ASSERT_LE(piece->bytes.data() + piece->bytes.size(), frame.data() + frame.size());
        ASSERT_TRUE(!piece->opens || piece->bytes.size() <= piece->opens->bytes);
      }
    } catch (const MalformedFrame&) {
      ++refused;
    }
  }
  EXPECT_GT(refused, kRounds / 10);
  EXPECT_LT(refused, kRounds);
}

}  // namespace
}  // namespace bdmpi::test
