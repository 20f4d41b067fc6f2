// Gives master 0's router, census and agreement arbitrary frames from another node. The input is a list of
// frames, each after its length in two bytes. A frame may be refused with an error; it must do no other harm.
#include <sys/resource.h>

#include <csignal>

#include "bdmprun/job/agreement.hpp"
#include "bdmprun/stall/stall_watch.hpp"
#include "tests/unit/fake_link.hpp"

namespace bdmpi::test {
namespace {

NodeConfig two_nodes() {
  // A frame may announce a message of any size.
  const rlimit small_files{256 * kMiB, 256 * kMiB};
  setrlimit(RLIMIT_FSIZE, &small_files);
  std::signal(SIGXFSZ, SIG_IGN);
  NodeConfig config{.shape = {4, 2}, .message_memory = 64 * kKiB, .transit_memory = kMiB};
  sys::default_scratch_folder().copy(config.scratch.data(), config.scratch.size() - 1);
  return config;
}

void feed(std::span<const std::byte> input) {
  static const NodeConfig config = two_nodes();
  FakeNetwork network(2);
  Segment segment(config);
  MessageStore store(segment, config.slaves());
  std::optional<Router> router;
  const auto ignore = [](const auto&...) {};
  StallWatch stall_watch(segment, router, std::chrono::hours(1), {ignore, ignore, ignore});
  Agreement agreement(0, 2, ignore);
  router.emplace(network.link(0), segment, store, 64 * kKiB, [&](int node, std::string_view note) {
    Census::owns(note) ? stall_watch.census().receive(node, note) : agreement.receive(node, note);
  });
  try {
    for (Instant now; input.size() >= 2; now += std::chrono::seconds(1)) {
      const size_t wanted = std::to_integer<size_t>(input[0]) | std::to_integer<size_t>(input[1]) << 8U;
      const auto frame = input.subspan(2, std::min(wanted, input.size() - 2));
      input = input.subspan(2 + frame.size());
      stall_watch.step(now);
      network.link(1).send({0, {frame.begin(), frame.end()}});
      network.deliver(1, 0);
      router->step();
    }
  } catch (const std::runtime_error&) {
    router->abandon();
  }
}

}  // namespace
}  // namespace bdmpi::test

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name.
extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  bdmpi::test::feed(std::as_bytes(std::span(data, size)));
  return 0;
}
