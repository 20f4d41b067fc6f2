// Puts a profile into the viewer's page, in the form that viewer/src/payload.ts gives.
#include <fcntl.h>
#include <zlib.h>

#include <bit>
#include <boost/archive/iterators/base64_from_binary.hpp>
#include <boost/archive/iterators/transform_width.hpp>
#include <cmath>
#include <filesystem>
#include <nlohmann/json.hpp>

#include "support/error.hpp"
#include "support/units.hpp"
#include "tools/bdprof/commands.hpp"
#include "tools/bdprof/diff.hpp"
#include "tools/bdprof/findings.hpp"
#include "tools/bdprof/memory.hpp"

namespace bdprof {
namespace {

using Json = nlohmann::json;

static_assert(std::endian::native == std::endian::little);

constexpr std::string_view kSlot = R"(<script id="trace" type="application/octet-stream">)";
constexpr size_t kMostPathPairs = 20'000;
constexpr size_t kPairsOfAnyPath = 4;
constexpr size_t kMostSites = 200;
constexpr size_t kMostDelays = 20;

class Columns {
 public:
  // `fill` is called with a function that takes each value.
  template <class T>
  Json add(auto fill) {
    const size_t offset = bytes.size();
    fill([&](auto value) {
      const auto typed = static_cast<T>(value);
      bytes.append(reinterpret_cast<const char*>(&typed), sizeof typed);
    });
    const size_t length = (bytes.size() - offset) / sizeof(T);
    bytes.resize(bdmpi::round_up(bytes.size(), 8));
    return describe((std::is_integral_v<T> ? "u" : "f") + std::to_string(8 * sizeof(T)), offset, length);
  }

  // A value for each item of each list. `value` is also given the list's index.
  template <class T>
  Json of_lists(const auto& lists, auto items, auto value) {
    return add<T>([&](auto put) {
      for (size_t index = 0; index < lists.size(); ++index) {
        for (const auto& item : std::invoke(items, lists[index])) put(value(item, index));
      }
    });
  }

  std::string bytes;

 private:
  static Json describe(const std::string& type, size_t offset, size_t length) {
    return {{"type", type}, {"offset", offset}, {"length", length}};
  }
};

auto field(auto member, double scale = 1) {
  return [=](const auto& item, size_t) { return static_cast<double>(item.*member) * scale; };
}
constexpr double kToSeconds = 1e-9;
constexpr auto kListIndex = [](const auto&, size_t index) { return index; };

void add_columns(const Profile& profile, Columns& columns, Json& header) {
  using bdmpi::trace::NodeSample;
  using bdmpi::trace::TurnRun;
  const auto work = [&](const char* name, uint64_t Work::*member, double scale = 1) {
    header["work"][name] = scale == 1
                               ? columns.of_lists<double>(profile.bins, &Bin::work, field(member))
                               : columns.of_lists<float>(profile.bins, &Bin::work, field(member, scale));
  };
  work("running", &Work::running, kToSeconds);
  work("blocked", &Work::blocked, kToSeconds);
  work("slotWait", &Work::slot_wait, kToSeconds);
  work("diskWait", &Work::disk_wait, kToSeconds);
  work("pagedIn", &Work::paged_in);
  work("evicted", &Work::evicted);
  work("spilled", &Work::spilled);
  work("vertices", &Work::vertices);
  work("memory", &Work::memory);
  work("pending", &Work::pending);

  Json& flows = header["flows"];
  flows["binStart"] = columns.add<uint32_t>([&](auto put) {
    size_t start = 0;
    put(start);
    for (const Bin& bin : profile.bins) put(start += bin.flows.size());
  });
  flows["source"] = columns.of_lists<uint32_t>(profile.bins, &Bin::flows, field(&Flow::source));
  flows["target"] = columns.of_lists<uint32_t>(profile.bins, &Bin::flows, field(&Flow::target));
  flows["span"] = columns.of_lists<uint32_t>(profile.bins, &Bin::flows, field(&Flow::span));
  flows["kind"] = columns.of_lists<uint8_t>(profile.bins, &Bin::flows,
                                            [](const Flow& flow, size_t) { return flow.kind; });
  flows["messages"] = columns.of_lists<double>(profile.bins, &Bin::flows, field(&Flow::messages));
  flows["bytes"] = columns.of_lists<double>(profile.bins, &Bin::flows, field(&Flow::bytes));

  const std::identity all;
  Json& turns = header["turns"];
  turns["rank"] = columns.of_lists<uint32_t>(profile.turns, all, kListIndex);
  turns["start"] = columns.of_lists<double>(profile.turns, all, field(&TurnRun::start, kToSeconds));
  turns["end"] = columns.of_lists<double>(
      profile.turns, all, [](const TurnRun& run, size_t) { return seconds(run.start + run.length); });
  turns["busy"] = columns.of_lists<double>(profile.turns, all, field(&TurnRun::busy, kToSeconds));
  turns["count"] =
      columns.of_lists<uint32_t>(profile.turns, all, [](const TurnRun& run, size_t) { return run.count; });

  const auto sample = [&](const char* name, uint64_t NodeSample::*member, double scale = 1) {
    header["samples"][name] = columns.of_lists<double>(profile.samples, all, field(member, scale));
  };
  header["samples"]["host"] = columns.of_lists<uint32_t>(profile.samples, all, kListIndex);
  sample("time", &NodeSample::time, kToSeconds);
  sample("read", &NodeSample::read);
  sample("written", &NodeSample::written);
  sample("memory", &NodeSample::memory);
  sample("spilled", &NodeSample::spilled);
  sample("runQueue", &NodeSample::run_queue);
}

Json paths_of(const Profile& profile) {
  Json paths = Json::array();
  size_t room = kMostPathPairs;
  for (const CallPath& path : profile.paths) {
    const size_t kept = std::min(path.pairs.size(), std::max(room / 2, kPairsOfAnyPath));
    room = bdmpi::excess(room, kept);
    Json pairs = Json::array();
    for (const PathPair& pair : std::span(path.pairs).first(kept)) {
      Json entry{{"origin", pair.origin}, {"target", pair.target}};
      for (size_t point = 0; const Tally& tally : pair.points) {
        entry[kPointNames.at(point++)] = {{"count", tally.count},
                                          {"seconds", seconds(tally.time)},
                                          {"maxSeconds", seconds(tally.max_time)},
                                          {"pending", mean(tally.pending, tally)},
                                          {"maxPending", tally.max_pending},
                                          {"runQueue", mean(tally.run_queue, tally)},
                                          {"memory", tally.memory}};
      }
      pairs.push_back(std::move(entry));
    }
    paths.push_back(
        {{"names", path.names}, {"pairs", std::move(pairs)}, {"pairsLeftOut", path.pairs.size() - kept}});
  }
  return paths;
}

template <class T>
std::span<const T> at_most(size_t most, std::span<const T> items) {
  return items.first(std::min(most, items.size()));
}

Json wait_of(const Waits& waits, const WaitSite& site) {
  Json causes = Json::array();
  for (const Delay& delay : at_most<Delay>(kMostDelays, site.delays))
    causes.push_back(
        {{"rank", delay.rank}, {"stretch", waits.stretch_text(delay)}, {"seconds", delay.time * kToSeconds}});
  return {{"name", &site == &waits.total ? "" : waits.site_text(site)},
          {"lost", site.lost * kToSeconds},
          {"other", site.other * kToSeconds},
          {"queued", site.queued * kToSeconds},
          {"stuck", site.stuck * kToSeconds},
          {"causes", std::move(causes)},
          {"unfinished", site.unfinished}};
}

Json waits_of(const Waits& waits) {
  if (!waits.are_recorded) return nullptr;
  Json sites = Json::array();
  for (const WaitSite& site : at_most(kMostSites, waits.sites_with_waits()))
    sites.push_back(wait_of(waits, site));
  return {{"total", wait_of(waits, waits.total)},
          {"sitesLeftOut", waits.sites_with_waits().size() - sites.size()},
          {"sites", sites}};
}

Json memory_of(const MemoryUses& uses) {
  Json sites = Json::array();
  for (const MemorySite& site : at_most<MemorySite>(kMostSites, uses.sites)) {
    sites.push_back({{"name", site.name},
                     {"ranks", site.ranks},
                     {"size", site.size},
                     {"read", std::round(site.read)},
                     {"written", std::round(site.written)},
                     {"advice", site.advice()}});
  }
  return {{"sites", sites},
          {"sitesLeftOut", uses.sites.size() - sites.size()},
          {"assignedRead", std::round(uses.assigned_read)},
          {"assignedWritten", std::round(uses.assigned_written)},
          {"diskRead", uses.disk_read},
          {"diskWritten", uses.disk_written}};
}

Json comparison_of(const Difference& difference) {
  Json sections = Json::array();
  for (const Difference::Section& section : difference.sections) {
    Json rows = Json::array();
    for (const auto& [name, unit, values] : section.rows) {
      const double scale = unit == Difference::Unit::kTime ? kToSeconds : 1;
      rows.push_back({{"name", name},
                      {"unit", std::array{"seconds", "bytes", "count"}.at(static_cast<size_t>(unit))},
                      {"before", values[0] * scale},
                      {"after", values[1] * scale}});
    }
    sections.push_back({{"title", section.title}, {"rows", std::move(rows)}});
  }
  return {{"before", difference.runs[0]}, {"after", difference.runs[1]}, {"sections", std::move(sections)}};
}

Json header_of(const Profile& profile) {
  const Trace& trace = profile.trace;
  Json header{{"version", 1},
              {"command", trace.command},
              {"began", seconds(trace.began)},
              {"seconds", seconds(trace.duration)},
              {"ranks", trace.ranks()},
              {"racks", trace.racks},
              {"paths", paths_of(profile)},
              {"waits", waits_of(profile.waits)},
              {"memory", memory_of(MemoryUses(trace, profile.places))},
              {"warnings", trace.warnings}};
  for (const char* list : {"hosts", "bins", "links", "findings"}) header[list] = Json::array();
  for (const std::string& note : profile.notes) header["warnings"].push_back(note);
  for (int node = 0; const Host& host : trace.hosts) {
    header["hosts"].push_back({{"name", host.name},
                               {"rack", host.rack},
                               {"firstRank", trace.shape.first_rank(node)},
                               {"ranks", trace.shape.slaves(node)},
                               {"budget", host.budget},
                               {"slots", host.slots},
                               {"until", seconds(host.last_time)},
                               {"partial", host.is_partial},
                               {"state", name_of(host.state)}});
    ++node;
  }
  for (const Bin& bin : profile.bins) {
    header["bins"].push_back({{"firstStep", bin.first_step},
                              {"lastStep", bin.last_step},
                              {"label", bin.label},
                              {"start", seconds(bin.start)},
                              {"end", seconds(bin.end)}});
  }
  for (const auto& [ends, bytes] : profile.links)
    header["links"].push_back({{"from", ends.first}, {"to", ends.second}, {"bytes", bytes}});
  for (const Finding& finding : find_faults(profile)) {
    header["findings"].push_back(
        {{"kind", finding.kind},
         {"title", finding.title},
         {"detail", finding.detail},
         {"advice", finding.advice},
         {"ranks", finding.ranks},
         {"hosts", finding.hosts},
         {"bins", finding.bins ? Json(*finding.bins) : Json()},
         {"path", finding.path ? Json(*finding.path) : Json()},
         {"wait", finding.wait && *finding.wait < kMostSites ? Json(*finding.wait) : Json()}});
  }
  return header;
}

std::string dump(const Json& value) { return value.dump(-1, ' ', false, Json::error_handler_t::replace); }

std::string gzip(std::string& plain) {
  z_stream stream{};
  constexpr int kWithGzipHeader = MAX_WBITS + 16;
  if (deflateInit2(&stream, 3, Z_DEFLATED, kWithGzipHeader, MAX_MEM_LEVEL, Z_DEFAULT_STRATEGY) != Z_OK)
    throw std::bad_alloc();
  std::string packed(deflateBound(&stream, plain.size()), '\0');
  stream.next_in = reinterpret_cast<Bytef*>(plain.data());
  stream.avail_in = static_cast<uInt>(plain.size());
  stream.next_out = reinterpret_cast<Bytef*>(packed.data());
  stream.avail_out = static_cast<uInt>(packed.size());
  const bool whole = deflate(&stream, Z_FINISH) == Z_STREAM_END && stream.total_in == plain.size();
  packed.resize(stream.total_out);
  deflateEnd(&stream);
  if (!whole) throw Error("the trace is too large for a page");
  return packed;
}

std::string base64(const std::string& bytes) {
  namespace iterators = boost::archive::iterators;
  using Digits = iterators::base64_from_binary<iterators::transform_width<const char*, 6, 8>>;
  std::string text(Digits(bytes.data()), Digits(bytes.data() + bytes.size()));
  return text.append((3 - bytes.size() % 3) % 3, '=');
}

std::string read_template() {
  const std::filesystem::path path =
      std::filesystem::read_symlink("/proc/self/exe").parent_path().parent_path() / "share/bdmpi/viewer.html";
  if (std::filesystem::exists(path)) {
    const auto file = File::open(path, O_RDONLY);
    std::string page(file.size(), '\0');
    page.resize(file.read(std::as_writable_bytes(std::span(page))));
    if (page.find(kSlot) != std::string::npos) return page;
  }
  throw Error("the report viewer " + path.string() +
              " is missing; build BDMPI with ./dev, or from its source archive");
}

}  // namespace

std::string json_string(const std::string& text) { return dump(text); }

void write_report(const Trace& trace, const Trace* before, Output& out) {
  const std::string page = read_template();
  const Profile profile(trace);
  Json header = header_of(profile);
  header["comparison"] = before != nullptr ? comparison_of(Difference(*before, trace, kMostDelays)) : Json();
  Columns columns;
  add_columns(profile, columns, header);

  const std::string text = dump(header);
  const auto length = static_cast<uint32_t>(text.size());
  std::string payload = std::string(reinterpret_cast<const char*>(&length), sizeof length) + text;
  payload.resize(bdmpi::round_up(payload.size(), 8));
  payload += columns.bytes;
  const size_t slot = page.find(kSlot) + kSlot.size();
  out << std::string_view(page).substr(0, slot) << base64(gzip(payload))
      << std::string_view(page).substr(slot);
}

}  // namespace bdprof
