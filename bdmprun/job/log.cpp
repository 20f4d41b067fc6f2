#include "bdmprun/job/log.hpp"

#include <spdlog/details/null_mutex.h>
#include <spdlog/sinks/base_sink.h>
#include <spdlog/spdlog.h>

#include <algorithm>

#include "bdmprun/job/failure.hpp"

namespace bdmpi {
namespace {

class OutputSink final : public spdlog::sinks::base_sink<spdlog::details::null_mutex> {
 public:
  OutputSink(Output output, int node) : output_(std::move(output)), node_(node) {}

 private:
  void sink_it_(const spdlog::details::log_msg& entry) override {
    // Chatter is dropped rather than queued without bound behind a slow reader.
    if (entry.level < spdlog::level::warn && !output_.has_room()) return;
    const auto level = spdlog::level::to_string_view(entry.level);
    std::string text(level.data(), level.size());
    text.append(": ").append(entry.payload.data(), entry.payload.size());
    output_.say(message_line(node_, text));
  }
  void flush_() override {}

  Output output_;
  int node_;
};

}  // namespace

void start_log(const Output& output, int node, int level) {
  spdlog::set_default_logger(
      std::make_shared<spdlog::logger>("bdmprun", std::make_shared<OutputSink>(output, node)));
  spdlog::set_level(static_cast<spdlog::level::level_enum>(std::max(SPDLOG_LEVEL_WARN - level, 0)));
}

void log_warning(const std::string& text) { spdlog::warn(text); }
void log_info(const std::string& text) { spdlog::info(text); }
void log_debug(const std::string& text) { spdlog::debug(text); }

}  // namespace bdmpi
