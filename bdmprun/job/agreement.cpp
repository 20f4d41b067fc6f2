// A note is a letter, a number, a space and text.
#include "bdmprun/job/agreement.hpp"

#include <numeric>
#include <stdexcept>
#include <utility>

#include "support/text.hpp"

namespace bdmpi {

Agreement::Agreement(int node, int nodes, Send send)
    : node_(node), nodes_(nodes), send_(std::move(send)), reports_(node == 0 ? nodes : 0) {}

void Agreement::rank_joined() {
  if (!std::exchange(told_joined_, true)) tell(0, Kind::kJoined);
}

void Agreement::rank_left_unjoined(int rank) {
  if (!std::exchange(told_unjoined_, true)) tell(0, Kind::kUnjoined, rank);
}

void Agreement::fail(const Failure& failure) {
  if (!own_failure_ && !stopping_) own_failure_ = failure;
  if (stopping_ || std::exchange(failure.fatal ? stopping_ : told_late_, true)) return;
  tell(0, failure.fatal ? Kind::kFatal : Kind::kLate, failure.status, failure.message);
}

void Agreement::finish(const std::string& report) { tell(0, Kind::kFinished, 0, report); }

void Agreement::announce() {
  for (int node = 0; node < nodes_; ++node) tell(node, Kind::kVerdict, status_);
}

void Agreement::receive(int from, std::string_view note) {
  const size_t space = note.find(' ');
  const auto number =
      space == std::string_view::npos ? std::nullopt : parse<uint64_t>(note.substr(1, space - 1));
  if (!number) throw std::runtime_error("node " + std::to_string(from) + " sent a malformed note");
  handle(from, Kind{note.front()}, static_cast<int>(*number), std::string(note.substr(space + 1)));
}

void Agreement::tell(int node, Kind kind, int number, const std::string& text) {
  if (node == node_) return handle(node_, kind, number, text);
  send_(node, static_cast<char>(kind) + std::to_string(number) + ' ' + text);
}

void Agreement::handle(int from, Kind kind, int number, const std::string& text) {
  switch (kind) {
    case Kind::kJoined:
      any_joined_ = true;
      return check_joining();
    case Kind::kUnjoined:
      if (!unjoined_) unjoined_ = {from, number};
      return check_joining();
    case Kind::kFatal:
    case Kind::kLate:
      return record(from, {number, text, kind == Kind::kFatal});
    case Kind::kFinished:
      reports_.at(from) = text;
      if (++finished_ < nodes_) return;
      summary_ = std::accumulate(reports_.begin(), reports_.end(), std::string()) + messages_;
      return;
    case Kind::kStop:
      stopping_ = true;
      return;
    case Kind::kVerdict:
      verdict_ = number;
      return;
  }
}

// MPI_Finalize is a barrier, so the ranks that joined would wait for ever.
void Agreement::check_joining() {
  if (!any_joined_ || !unjoined_) return;
  const auto [node, rank] = *unjoined_;
  record(node, {1, "rank " + std::to_string(rank) + " exited without calling MPI_Init, which others called"});
}

void Agreement::record(int from, const Failure& failure) {
  if (summary_ || stop_sent_ || (status_ != 0 && !failure.fatal)) return;
  if (status_ == 0) status_ = failure.status;
  // A signal that has killed one rank may then end the job.
  if (!messages_.ends_with(": " + failure.message + '\n')) messages_ += message_line(from, failure.message);
  if (!failure.fatal) return;
  stop_sent_ = true;
  for (int node = 0; node < nodes_; ++node) tell(node, Kind::kStop);
}

}  // namespace bdmpi
