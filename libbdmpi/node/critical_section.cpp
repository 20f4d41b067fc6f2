// The section that at most -nc slaves of a node are in. A rank that must wait for it gives up its slot.
#include "libbdmpi/node/client.hpp"

namespace bdmpi {
namespace {

class WaitForPlace final : public Wait {
 public:
  WaitForPlace(Wait& duties, NodeRecord& node, bool& entered)
      : duties_(duties), node_(node), entered_(entered) {}

  // The place is taken here, so that the rank is not read in only to find it gone.
  uint64_t advance() override {
    duties_.advance();
    for (int inside = node_.in_critical; !entered_ && inside < node_.config.critical_slots;) {
      entered_ = node_.in_critical.compare_exchange_weak(inside, inside + 1);
    }
    return entered_ ? 0 : 1;
  }

  void describe(WaitReport& report) override { duties_.describe(report); }

 private:
  Wait& duties_;
  NodeRecord& node_;
  bool& entered_;  // The rank's threads share one place.
};

}  // namespace

void Client::enter_critical(Wait& duties, CallSite site) {
  ++critical_depth_;
  if (has_critical_place_) return;
  record_.wants_critical = true;
  WaitForPlace place(duties, segment_.node(), has_critical_place_);
  wait(place, site);
  record_.wants_critical = false;
}

void Client::exit_critical() {
  if (critical_depth_ == 0 || --critical_depth_ > 0 || !std::exchange(has_critical_place_, false)) return;
  --segment_.node().in_critical;
  for (int local = 0; local < config().slaves(); ++local) {
    if (segment_.rank(local).wants_critical) segment_.notify(local);
  }
}

}  // namespace bdmpi
