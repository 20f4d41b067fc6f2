#include "common/wait_report.hpp"

namespace bdmpi {

std::string describe(const WaitReport& report, const std::string& peer) {
  std::string text = report.call.text();
  if (report.kind == WaitReport::kMessage || report.kind == WaitReport::kReceipt) {
    text += report.kind == WaitReport::kMessage ? " from " : " to ";
    text += report.peer == WaitReport::kAny ? "any rank" : peer;
    text += report.tag == WaitReport::kAny ? " with any tag" : " with tag " + std::to_string(report.tag);
  }
  if (const std::string comm = report.comm.text(); !comm.empty()) text += " on " + comm;
  if (report.kind == WaitReport::kCollective) {
    text += ", in its collective " + std::to_string(report.collective.begun) + ": " +
            report.collective.latest.text();
  }
  if (report.other_requests != 0) {
    text += ", and " + std::to_string(report.other_requests) +
            (report.other_requests == 1 ? " more request" : " more requests");
  }
  if (report.unmatched_tag != WaitReport::kAny)
    text += "; a message with tag " + std::to_string(report.unmatched_tag) + " has come";
  return text;
}

}  // namespace bdmpi
