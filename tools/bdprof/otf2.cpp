// Exports an OTF2 archive. A superstep is a region with metrics. A trace has no single messages, so a pair's
// point-to-point traffic is one send and one receive, at the end of the sender's superstep, with all its
// bytes and with the number of messages as an attribute.
#include <otf2/otf2.h>

#include <algorithm>
#include <map>
#include <memory>

#include "support/error.hpp"
#include "tools/bdprof/commands.hpp"

namespace bdprof {
namespace {

struct Metric {
  const char* name;
  const char* unit;
  uint64_t Work::*field;  // Null for the bytes of a kind of traffic.
  Traffic kind;
};
constexpr auto kMetrics =
    std::to_array<Metric>({{"running", "ns", &Work::running, {}},
                           {"blocked", "ns", &Work::blocked, {}},
                           {"waiting for a slot", "ns", &Work::slot_wait, {}},
                           {"waiting for disk", "ns", &Work::disk_wait, {}},
                           {"paged in", "bytes", &Work::paged_in, {}},
                           {"evicted", "bytes", &Work::evicted, {}},
                           {"spilled", "bytes", &Work::spilled, {}},
                           {"vertices", "#", &Work::vertices, {}},
                           {"collective traffic", "bytes", nullptr, Traffic::kCollective},
                           {"one-sided traffic", "bytes", nullptr, Traffic::kOneSided},
                           {"vertex traffic", "bytes", nullptr, Traffic::kVertex}});

// The one definition of each of these kinds.
constexpr uint32_t kWorld = 0;
constexpr uint32_t kMessagesAttribute = 0;
constexpr uint32_t kMetricClass = 0;

// The library only prints some failures, such as those of the files that it writes last, and returns success.
OTF2_ErrorCode first_error = OTF2_SUCCESS;

OTF2_ErrorCode note_error(void*, const char*, uint64_t, const char*, OTF2_ErrorCode code, const char*,
                          va_list) {
  if (first_error == OTF2_SUCCESS && code > OTF2_SUCCESS) first_error = code;
  return code;
}

void check(OTF2_ErrorCode code) {
  if (first_error != OTF2_SUCCESS) code = first_error;
  if (code != OTF2_SUCCESS)
    throw Error(std::string("cannot write the OTF2 archive: ") + OTF2_Error_GetDescription(code));
}

template <class T>
T* present(T* handle) {
  if (handle == nullptr) check(OTF2_ERROR_INVALID);
  return handle;
}

class Archive {
 public:
  Archive(const Trace& trace, const std::string& folder)
      : trace_(trace),
        steps_(static_cast<size_t>(trace.ranks())),
        receipts_(steps_.size()),
        events_(steps_.size()),
        archive_(present(OTF2_Archive_Open(
                     folder.c_str(), "traces", OTF2_FILEMODE_WRITE, OTF2_CHUNK_SIZE_EVENTS_DEFAULT,
                     OTF2_CHUNK_SIZE_DEFINITIONS_DEFAULT, OTF2_SUBSTRATE_POSIX, OTF2_COMPRESSION_NONE)),
                 OTF2_Archive_Close) {}

  void write() {
    static const OTF2_FlushCallbacks always_flush{
        [](void*, OTF2_FileType, OTF2_LocationRef, void*, bool) -> OTF2_FlushType { return OTF2_FLUSH; },
        nullptr};
    OTF2_Archive* archive = archive_.get();
    check(OTF2_Archive_SetFlushCallbacks(archive, &always_flush, nullptr));
    check(OTF2_Archive_SetSerialCollectiveCallbacks(archive));
    check(OTF2_Archive_SetCreator(archive, "bdprof " BDMPI_RELEASE));
    check(OTF2_Archive_SetDescription(archive, trace_.command.c_str()));
    trace_.read({.step = [&](const Step& step) {
      steps_[step.rank].push_back(step);
      for (const Flow& flow : step.flows) {
        if (flow.kind == Traffic::kPointToPoint) receipts_[flow.target].emplace(step.end, flow);
      }
    }});
    check(OTF2_Archive_OpenEvtFiles(archive));
    check(OTF2_Archive_OpenDefFiles(archive));
    for (size_t rank = 0; rank < steps_.size(); ++rank) {
      write_events(rank);
      check(OTF2_Archive_CloseDefWriter(archive, present(OTF2_Archive_GetDefWriter(archive, rank))));
    }
    check(OTF2_Archive_CloseEvtFiles(archive));
    check(OTF2_Archive_CloseDefFiles(archive));
    definitions_ = present(OTF2_Archive_GetGlobalDefWriter(archive));
    check(OTF2_GlobalDefWriter_WriteClockProperties(definitions_, 1'000'000'000, 0, trace_.duration + 1,
                                                    trace_.began));
    define_places();
    define_events();
    check(OTF2_Archive_Close(archive_.release()));
  }

 private:
  void write_events(size_t rank) {
    OTF2_EvtWriter* writer = present(OTF2_Archive_GetEvtWriter(archive_.get(), rank));
    const std::unique_ptr<OTF2_AttributeList, decltype(&OTF2_AttributeList_Delete)> list(
        present(OTF2_AttributeList_New()), OTF2_AttributeList_Delete);
    const auto count_of = [&](const Flow& flow) {
      check(OTF2_AttributeList_AddUint64(list.get(), kMessagesAttribute, flow.messages));
      return list.get();
    };
    auto receipt = receipts_[rank].begin();
    const auto receive_before = [&](uint64_t time) {
      for (; receipt != receipts_[rank].end() && receipt->first < time; ++receipt) {
        const Flow& flow = receipt->second;
        check(OTF2_EvtWriter_MpiRecv(writer, count_of(flow), receipt->first, flow.source, kWorld, 0,
                                     flow.bytes));
      }
    };
    for (const Step& step : steps_[rank]) {
      const auto region =
          regions_.try_emplace(step.label.empty() ? "superstep" : step.label, regions_.size()).first->second;
      receive_before(step.start);
      check(OTF2_EvtWriter_Enter(writer, nullptr, step.start, region));
      receive_before(step.end);
      for (const Flow& flow : step.flows) {
        if (flow.kind == Traffic::kPointToPoint)
          check(OTF2_EvtWriter_MpiSend(writer, count_of(flow), step.end, flow.target, kWorld, 0, flow.bytes));
      }
      write_metrics(writer, step);
      check(OTF2_EvtWriter_Leave(writer, nullptr, step.end, region));
    }
    receive_before(UINT64_MAX);
    check(OTF2_EvtWriter_GetNumberOfEvents(writer, &events_[rank]));
    check(OTF2_Archive_CloseEvtWriter(archive_.get(), writer));
  }

  static void write_metrics(OTF2_EvtWriter* writer, const Step& step) {
    std::array<uint64_t, bdmpi::trace::kTrafficKinds> bytes{};
    for (const Flow& flow : step.flows) bytes[static_cast<size_t>(flow.kind)] += flow.bytes * flow.span;
    std::array<OTF2_Type, kMetrics.size()> types{};
    types.fill(OTF2_TYPE_UINT64);
    std::array<OTF2_MetricValue, kMetrics.size()> values{};
    for (size_t index = 0; const Metric& metric : kMetrics)
      values[index++].unsigned_int =
          metric.field != nullptr ? step.work.*metric.field : bytes[static_cast<size_t>(metric.kind)];
    check(OTF2_EvtWriter_Metric(writer, nullptr, step.end, kMetricClass, kMetrics.size(), types.data(),
                                values.data()));
  }

  OTF2_StringRef text(const std::string& string) {
    const auto [entry, is_new] = strings_.try_emplace(string, strings_.size());
    if (is_new) check(OTF2_GlobalDefWriter_WriteString(definitions_, entry->second, string.c_str()));
    return entry->second;
  }

  // The tree's nodes are the job, the racks and the hosts, in that order.
  void define_places() {
    uint32_t next = 0;
    const auto place = [&](const std::string& name, const char* kind, uint32_t parent) {
      check(OTF2_GlobalDefWriter_WriteSystemTreeNode(definitions_, next++, text(name), text(kind), parent));
    };
    place("job", "machine", OTF2_UNDEFINED_SYSTEM_TREE_NODE);
    for (const std::string& rack : trace_.racks) place(rack, "rack", 0);
    const uint32_t first_host = next;
    for (const Host& host : trace_.hosts) place(host.name, "node", trace_.racks.empty() ? 0 : host.rack + 1);
    std::vector<uint64_t> ranks;
    for (int rank = 0; rank < trace_.ranks(); ++rank) {
      const OTF2_StringRef name = text("rank " + std::to_string(rank));
      check(OTF2_GlobalDefWriter_WriteLocationGroup(
          definitions_, rank, name, OTF2_LOCATION_GROUP_TYPE_PROCESS, first_host + trace_.host_of(rank),
          OTF2_UNDEFINED_LOCATION_GROUP));
      check(OTF2_GlobalDefWriter_WriteLocation(definitions_, rank, name, OTF2_LOCATION_TYPE_CPU_THREAD,
                                               events_[rank], rank));
      ranks.push_back(rank);
    }
    for (uint32_t group = 0;
         const OTF2_GroupType type : {OTF2_GROUP_TYPE_COMM_LOCATIONS, OTF2_GROUP_TYPE_COMM_GROUP}) {
      check(OTF2_GlobalDefWriter_WriteGroup(definitions_, group++, text(""), type, OTF2_PARADIGM_MPI,
                                            OTF2_GROUP_FLAG_NONE, trace_.ranks(), ranks.data()));
    }
    check(OTF2_GlobalDefWriter_WriteComm(definitions_, kWorld, text("MPI_COMM_WORLD"), 1, OTF2_UNDEFINED_COMM,
                                         OTF2_COMM_FLAG_NONE));
  }

  void define_events() {
    std::vector<std::string> names(regions_.size());
    for (const auto& [name, region] : regions_) names[region] = name;
    for (uint32_t region = 0; const std::string& name : names) {
      check(OTF2_GlobalDefWriter_WriteRegion(definitions_, region++, text(name), text(name), text(""),
                                             OTF2_REGION_ROLE_CODE, OTF2_PARADIGM_USER, OTF2_REGION_FLAG_NONE,
                                             OTF2_UNDEFINED_STRING, 0, 0));
    }
    check(OTF2_GlobalDefWriter_WriteAttribute(definitions_, kMessagesAttribute, text("messages"), text(""),
                                              OTF2_TYPE_UINT64));
    std::vector<OTF2_MetricMemberRef> members;
    for (const Metric& metric : kMetrics) {
      members.push_back(static_cast<uint32_t>(members.size()));
      check(OTF2_GlobalDefWriter_WriteMetricMember(
          definitions_, members.back(), text(metric.name), text(""), OTF2_METRIC_TYPE_OTHER,
          OTF2_METRIC_ABSOLUTE_LAST, OTF2_TYPE_UINT64, OTF2_BASE_DECIMAL, 0, text(metric.unit)));
    }
    check(OTF2_GlobalDefWriter_WriteMetricClass(definitions_, kMetricClass, kMetrics.size(), members.data(),
                                                OTF2_METRIC_SYNCHRONOUS, OTF2_RECORDER_KIND_CPU));
  }

  const Trace& trace_;
  std::vector<std::vector<Step>> steps_;
  std::vector<std::multimap<uint64_t, Flow>> receipts_;  // By time.
  std::vector<uint64_t> events_;
  std::unique_ptr<OTF2_Archive, decltype(&OTF2_Archive_Close)> archive_;
  OTF2_GlobalDefWriter* definitions_ = nullptr;
  std::map<std::string, OTF2_RegionRef> regions_;
  std::map<std::string, OTF2_StringRef> strings_;
};

}  // namespace

void export_otf2(const Trace& trace, const std::string& folder) {
  OTF2_Error_RegisterCallback(note_error, nullptr);
  Archive(trace, folder).write();
  check(first_error);
}

}  // namespace bdprof
