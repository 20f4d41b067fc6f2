// Exports a trace whole, as an SQLite database.
#include <sqlite3.h>

#include <cmath>
#include <memory>

#include "support/error.hpp"
#include "tools/bdprof/call_paths.hpp"
#include "tools/bdprof/commands.hpp"
#include "tools/bdprof/memory.hpp"
#include "tools/bdprof/waits.hpp"

namespace bdprof {
namespace {

constexpr const char* kSchema = R"(
PRAGMA journal_mode = OFF; PRAGMA user_version = 1; BEGIN;
CREATE TABLE job (command TEXT, began_ns INT, duration_ns INT, supersteps INT);
CREATE TABLE hosts (host INTEGER PRIMARY KEY, name TEXT, rack TEXT, budget INT, slots INT, state TEXT);
CREATE TABLE ranks (rank INTEGER PRIMARY KEY, host INT);
CREATE TABLE steps (step INT, rank INT, label TEXT, start_ns INT, end_ns INT, running_ns INT, blocked_ns INT,
  slot_wait_ns INT, disk_wait_ns INT, cpu_ns INT, paged_in INT, evicted INT, spilled INT, vertices INT,
  memory INT, pending INT);
CREATE TABLE flows (step INT, kind TEXT, src INT, first_dst INT, last_dst INT, messages INT, bytes INT);
CREATE VIEW pairs AS SELECT step, kind, src, rank AS dst, sum(messages) AS messages, sum(bytes) AS bytes
  FROM flows JOIN ranks ON rank BETWEEN first_dst AND last_dst GROUP BY step, kind, src, rank;
CREATE TABLE turns (rank INT, start_ns INT, end_ns INT, busy_ns INT, count INT);
CREATE TABLE samples (host INT, time_ns INT, read INT, written INT, memory INT, run_queue INT);
CREATE TABLE links (src_host INT, dst_host INT, time_ns INT, bytes INT);
CREATE TABLE paths (path TEXT, origin INT, target INT, point TEXT, count INT, time_ns INT, max_time_ns INT,
  pending_sum INT, max_pending INT, run_queue_sum INT, memory INT);
CREATE TABLE waits (site TEXT, lost_ns INT, other_ns INT, queued_ns INT, stuck_ns INT);
CREATE TABLE delays (site TEXT, rank INT, stretch TEXT, lost_ns INT);
CREATE TABLE allocations (site TEXT, ranks INT, size INT, read INT, written INT);
)";

class Database {
 public:
  explicit Database(const std::string& path) {
    sqlite3* opened = nullptr;
    const int result = sqlite3_open(path.c_str(), &opened);
    handle_.reset(opened);
    check(result);
  }

  void execute(const char* statements) {
    check(sqlite3_exec(handle_.get(), statements, nullptr, nullptr, nullptr));
  }

  // Text is always bound, and never part of a statement.
  void insert(const std::string& table, const auto&... values) {
    sqlite3_stmt* statement = statement_for(table, sizeof...(values));
    int column = 0;
    (check(bind(statement, ++column, values)), ...);
    check(sqlite3_step(statement));
    check(sqlite3_reset(statement));
  }

 private:
  using Statement = std::unique_ptr<sqlite3_stmt, decltype(&sqlite3_finalize)>;

  static int bind(sqlite3_stmt* statement, int column, uint64_t number) {
    return sqlite3_bind_int64(statement, column, static_cast<sqlite3_int64>(number));
  }
  static int bind(sqlite3_stmt* statement, int column, std::string_view text) {
    return sqlite3_bind_text(statement, column, text.data(), static_cast<int>(text.size()), SQLITE_STATIC);
  }

  sqlite3_stmt* statement_for(const std::string& table, size_t columns) {
    if (const auto known = statements_.find(table); known != statements_.end()) return known->second.get();
    std::string text = "INSERT INTO " + table + " VALUES (?";
    while (--columns > 0) text += ", ?";
    sqlite3_stmt* statement = nullptr;
    check(sqlite3_prepare_v2(handle_.get(), text.append(")").c_str(), -1, &statement, nullptr));
    statements_.emplace(table, Statement(statement, sqlite3_finalize));
    return statement;
  }

  void check(int result) const {
    if (result != SQLITE_OK && result != SQLITE_DONE)
      throw Error(std::string("cannot write the database: ") + sqlite3_errmsg(handle_.get()));
  }

  std::unique_ptr<sqlite3, decltype(&sqlite3_close)> handle_{nullptr, sqlite3_close};
  std::map<std::string, Statement> statements_;
};

void insert_step(Database& database, const Step& step) {
  const Work& work = step.work;
  database.insert("steps", step.number, step.rank, step.label, step.start, step.end, work.running,
                  work.blocked, work.slot_wait, work.disk_wait, work.cpu, work.paged_in, work.evicted,
                  work.spilled, work.vertices, work.memory, work.pending);
  for (const Flow& flow : step.flows) {
    database.insert("flows", step.number, name_of(flow.kind), flow.source, flow.target,
                    flow.target + flow.span - 1, flow.messages, flow.bytes);
  }
}

void insert_path(Database& database, const CallPath& path) {
  const std::string name = path.text();
  for (const PathPair& pair : path.pairs) {
    for (size_t point = 0; point < pair.points.size(); ++point) {
      const Tally& tally = pair.points[point];
      if (tally.count == 0) continue;
      database.insert("paths", name, pair.origin, pair.target, kPointNames.at(point), tally.count, tally.time,
                      tally.max_time, tally.pending, tally.max_pending, tally.run_queue, tally.memory);
    }
  }
}

void insert_sites(Database& database, const Trace& trace) {
  const auto whole = [](double number) { return static_cast<uint64_t>(std::llround(number)); };
  const Places places(trace);
  const Waits waits(trace, places);
  for (const WaitSite& site : waits.sites_with_waits()) {
    const std::string name = waits.site_text(site);
    database.insert("waits", name, whole(site.lost), whole(site.other), whole(site.queued),
                    whole(site.stuck));
    for (const Delay& delay : site.delays)
      database.insert("delays", name, delay.rank, waits.stretch_text(delay), whole(delay.time));
  }
  for (const MemorySite& site : MemoryUses(trace, places).sites)
    database.insert("allocations", site.name, site.ranks, whole(site.size), whole(site.read),
                    whole(site.written));
}

}  // namespace

void export_sqlite(const Trace& trace, const std::string& path) {
  Database database(path);
  database.execute(kSchema);
  database.insert("job", trace.command, trace.began, trace.duration, trace.steps);
  for (int node = 0; const Host& host : trace.hosts) {
    database.insert("hosts", node++, host.name, trace.racks.empty() ? "" : trace.racks[host.rack],
                    host.budget, host.slots, name_of(host.state));
  }
  for (int rank = 0; rank < trace.ranks(); ++rank) database.insert("ranks", rank, trace.host_of(rank));
  trace.read({.step = [&](const Step& step) { insert_step(database, step); },
              .turns =
                  [&](int rank, const bdmpi::trace::TurnRun& run) {
                    database.insert("turns", rank, run.start, run.start + run.length, run.busy, run.count);
                  },
              .sample =
                  [&](int host, const bdmpi::trace::NodeSample& sample) {
                    database.insert("samples", host, sample.time, sample.read, sample.written, sample.memory,
                                    sample.run_queue);
                    for (const auto& link : sample.sent)
                      database.insert("links", host, link.node, sample.time, link.bytes);
                  }});
  for (const CallPath& call_path : read_call_paths(trace)) insert_path(database, call_path);
  insert_sites(database, trace);
  database.execute("COMMIT");
}

}  // namespace bdprof
