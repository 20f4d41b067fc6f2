#include "common/job_status.hpp"

#include <algorithm>

#include "common/trace/coding.hpp"

namespace bdmpi {
namespace {

constexpr uint64_t kVersion = 1;

}  // namespace

NodeStatus JobStatus::total() const {
  NodeStatus sum;
  for (const NodeStatus& each : nodes) {
    for (uint64_t NodeStatus::*field :
         {&NodeStatus::running, &NodeStatus::ready, &NodeStatus::blocked, &NodeStatus::done,
          &NodeStatus::memory, &NodeStatus::budget, &NodeStatus::read, &NodeStatus::written,
          &NodeStatus::read_rate, &NodeStatus::write_rate}) {
      sum.*field += each.*field;
    }
    sum.superstep = std::max(sum.superstep, each.superstep);
    sum.pages = sum.pages || each.pages;
  }
  return sum;
}

std::string encode_status(const JobStatus& status) {
  std::string bytes;
  trace::Encoder{bytes}(kVersion, status);
  return bytes;
}

std::optional<JobStatus> decode_status(std::string_view bytes) {
  trace::Decoder decoder(bytes);
  if (uint64_t version = 0; !bytes.starts_with(static_cast<char>(kVersion)) || !decoder.try_number(version))
    return std::nullopt;
  try {
    JobStatus status;
    decoder(status);
    return status;
  } catch (const trace::Malformed&) {
    return std::nullopt;
  }
}

std::string elapsed_text(uint64_t seconds) {
  const auto two_digits = [](uint64_t number) { return std::to_string(100 + number % 60).substr(1); };
  const std::string minutes = seconds < 3600
                                  ? std::to_string(seconds / 60)
                                  : std::to_string(seconds / 3600) + ':' + two_digits(seconds / 60);
  return minutes + ':' + two_digits(seconds);
}

}  // namespace bdmpi
