#include "bdmprun/job/roll_call.hpp"

#include <algorithm>
#include <span>
#include <thread>
#include <unordered_map>

namespace bdmpi {
namespace {

constexpr auto kPause = std::chrono::microseconds(200);

std::string text_of(const Frame& frame) {
  return {reinterpret_cast<const char*>(frame.bytes.data()), frame.bytes.size()};
}

}  // namespace

int RollCall::count_masters_on(const std::string& host) {
  return std::stoi(exchange(host, [](Texts& texts) {
    std::unordered_map<std::string, int> counts;
    for (const std::string& name : texts) ++counts[name];
    for (std::string& text : texts) text = std::to_string(counts[text]);
  }));
}

RollCall::Start RollCall::agree_on_start() {
  using std::chrono::system_clock;
  const Instant asked = Clock::now();
  const system_clock::time_point start{system_clock::duration(std::stoll(exchange("start", [](Texts& texts) {
    texts = Texts(texts.size(), std::to_string(system_clock::now().time_since_epoch().count()));
  })))};
  const Instant answered = Clock::now();
  return {start, std::clamp(answered - (system_clock::now() - start), asked, answered)};
}

// The text is the status as one byte, then the message.
std::optional<Failure> RollCall::first_failure(const std::optional<Failure>& own) {
  const std::string none(1, '\0');
  const std::string mine = own ? static_cast<char>(own->status) + message_line(node(), own->message) : none;
  const std::string first = exchange(mine, [&](Texts& texts) {
    const auto found = std::find_if(texts.begin(), texts.end(), [&](const auto& t) { return t != none; });
    if (found != texts.end()) texts = Texts(texts.size(), *found);
  });
  if (first == none) return {};
  return Failure{static_cast<unsigned char>(first.front()), first.substr(1)};
}

std::optional<Frame> RollCall::receive() {
  if (early_.empty()) return link_->receive();
  Frame frame = std::move(early_.front());
  early_.pop_front();
  return frame;
}

std::string RollCall::exchange(const std::string& own, const std::function<void(Texts&)>& answer) {
  if (node() != 0) {
    send_text(0, own);
    for (;;) {
      Frame frame = await();
      if (frame.node == 0) return text_of(frame);
      early_.push_back(std::move(frame));
    }
  }
  Texts texts(nodes());
  texts.front() = own;
  for (int heard = 1; heard < nodes(); ++heard) {
    const Frame frame = await();
    texts.at(frame.node) = text_of(frame);
  }
  answer(texts);
  for (int to = 1; to < nodes(); ++to) send_text(to, texts.at(to));
  while (sending()) std::this_thread::sleep_for(kPause);
  return texts.front();
}

void RollCall::send_text(int to, const std::string& text) {
  const auto bytes = std::as_bytes(std::span(text));
  send({to, {bytes.begin(), bytes.end()}});
}

Frame RollCall::await() {
  for (;; std::this_thread::sleep_for(kPause)) {
    sending();
    if (std::optional<Frame> frame = link_->receive()) return std::move(*frame);
  }
}

}  // namespace bdmpi
