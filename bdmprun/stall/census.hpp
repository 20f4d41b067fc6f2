// How the masters find a job that cannot go on: a deadlock, a stall or a lost node. A state machine with no
// I/O.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "bdmprun/stall/node_watch.hpp"

namespace bdmpi {

// The other masters wait this much longer for a silent link, so that master 0's message is usually the only
// one.
inline constexpr std::chrono::seconds kMastersLead{8};

// About once a second, master 0 collects a headcount from every node: a round of 2 (nodes - 1) notes, which
// is also their heartbeat. It is a deadlock when two rounds in a row find every rank stuck, with the same
// counts and as many messages received as sent. Each rank was then stuck all the way from one to the other,
// so there was a moment at which all were, with nothing under way.
class Census {
 public:
  class Node {
   public:
    virtual Headcount count() = 0;
    virtual void ask_all() = 0;
    virtual void give_up() = 0;
    virtual std::vector<RankView> views() = 0;
    virtual void send(int node, std::string_view note) = 0;

    // Each message may have several lines.
    virtual void say(const std::string& message) = 0;
    virtual void deadlocked(const std::string& message, const std::vector<int>& cycle) = 0;
    virtual void cut_off(const std::string& message) = 0;

   protected:
    ~Node() = default;
  };

  static bool owns(std::string_view note) { return note.starts_with(kMark); }

  Census(const JobShape& shape, int node, Duration link_timeout, Node& own)
      : shape_(shape), node_(node), link_timeout_(link_timeout), own_(own) {}

  // Returns how soon it must be called again if no note comes. Call it after each note.
  Duration step(Instant now);

  // Throws std::runtime_error if the note is malformed.
  void receive(int from, std::string_view note);

  // Has master 0 say what every rank is doing.
  void inquire();

  // The job has been asked to end. When no rank can go on, they are first told to give up their waits, so
  // that those that can may save their work.
  void expect_leavers() { expects_leavers_ = true; }

  // The job has failed, so only the heartbeat is left.
  void stop_judging() { judging_ = false; }

 private:
  static constexpr char kMark = 'c';

  enum class Kind : uint8_t {
    kCount,
    kCountAndViews,
    kAsk,  // These two are for `inquire`. They leave the counts alone.
    kViews,
    kGiveUp,
    kAnswer,
    kInquiry,
  };

  struct Note {
    char mark = kMark;
    Kind kind = Kind::kCount;
    Headcount count{};
  };

  void send(int node, const Note& note, std::span<const RankView> views = {});
  void answer(Kind question);
  void open_round(Kind kind);
  void record(int from, const Headcount& count, std::span<const RankView> views);
  void conclude();
  void judge();
  void check_heartbeat();

  JobShape shape_;
  int node_;
  Duration link_timeout_;
  Node& own_;
  bool judging_ = true;
  bool is_cut_off_ = false;

  // Times are on a clock of our own, which all but stands while the master is suspended.
  std::optional<Instant> last_step_;
  Duration clock_{};
  Duration heard_at_{};  // From master 0; or there, when the round was opened.

  // Master 0's.
  Kind round_ = Kind::kCount;
  Kind next_round_ = Kind::kCount;
  Duration next_round_at_{};
  std::vector<bool> awaited_;
  int answers_missing_ = 0;
  Headcount sum_;
  Headcount last_sum_{Headcount::kBusy};
  std::vector<RankView> views_;
  Duration stalled_since_{};
  bool warned_ = false;
  bool expects_leavers_ = false;
  bool gave_up_ = false;
  bool inquiry_waits_ = false;
};

}  // namespace bdmpi
