// How the masters come to one exit status and one message. A state machine with no I/O.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "bdmprun/job/failure.hpp"

namespace bdmpi {

// Every node tells master 0 what happens to it. The first failure that master 0 hears of sets the status,
// and the first fatal one stops all nodes. When all have finished, master 0 prints the summary and only then
// announces the verdict, so that no master exits while another has output to write.
// Notes between two masters must keep their order. Their number is linear in the nodes.
class Agreement {
 public:
  using Send = std::function<void(int node, std::string_view note)>;

  Agreement(int node, int nodes, Send send);

  // What happens on this node.
  void rank_joined();                      // A rank has called MPI_Init.
  void rank_left_unjoined(int rank);       // A rank has exited with 0 without calling it.
  void fail(const Failure& failure);       // At any time. Once the summary is made, it changes nothing.
  void finish(const std::string& report);  // Once, when its slaves have ended and their output is out.

  void receive(int from, std::string_view note);

  // The job has failed, and this node must end its slaves.
  bool stopping() const { return stopping_; }

  // The first failure that happened on this node.
  const std::optional<Failure>& own_failure() const { return own_failure_; }

  // On master 0, once all have finished: the nodes' reports in order, then what went wrong.
  const std::optional<std::string>& summary() const { return summary_; }
  void announce();

  std::optional<int> verdict() const { return verdict_; }

 private:
  enum class Kind : char {
    kJoined = 'J',
    kUnjoined = 'U',
    kFatal = 'F',
    kLate = 'L',
    kFinished = 'D',
    kStop = 'S',
    kVerdict = 'V',
  };

  void tell(int node, Kind kind, int number = 0, const std::string& text = "");
  void handle(int from, Kind kind, int number, const std::string& text);
  void record(int from, const Failure& failure);
  void check_joining();

  int node_;
  int nodes_;
  Send send_;
  bool told_joined_ = false;
  bool told_unjoined_ = false;
  bool told_late_ = false;
  bool stopping_ = false;
  std::optional<int> verdict_;
  std::optional<Failure> own_failure_;

  // Master 0's.
  bool any_joined_ = false;
  std::optional<std::pair<int, int>> unjoined_;  // Node and rank.
  bool stop_sent_ = false;
  int status_ = 0;
  std::string messages_;
  int finished_ = 0;
  std::vector<std::string> reports_;
  std::optional<std::string> summary_;
};

}  // namespace bdmpi
