// The state of the views in which a finding is plainest.
import { greatest } from "d3-array";
import type { Finding } from "../payload";
import { type State, initialState } from "../state";
import type { Trace } from "../trace";
import type { Span } from "./frames";
import { type Measure, series } from "./measures";
import { kindsIn, rankTraffic } from "./traffic";
import { ranksOf } from "./units";

/**
 * The filter and the ways of drawing stay as in `now`, and so do the bounds on supersteps if the evidence is
 * within them. `anchor` is the id of the element to bring into view.
 */
export function evidenceFor(trace: Trace, finding: Finding, now: State): { state: State; anchor: string } {
  const start = initialState(trace);
  const { bins, hosts } = finding;
  const { width, hidden, binsPerFrame, log, tileSize, axis, diagram } = now;
  const span: Span = bins ?? now.window;
  const window = span[0] >= now.window[0] && span[1] <= now.window[1] ? now.window : start.window;
  const ofRanks = finding.ranks.length > 0 && finding.kind !== "slow-host";
  const ranks = ofRanks || hosts.length === 0 ? finding.ranks : hosts.flatMap((i) => ranksOf(trace.hosts[i]));
  const base: State = {
    ...start, width, hidden, binsPerFrame, log, tileSize, axis, diagram, window,
    level: ofRanks || hosts.length === 0 || trace.hosts.length === 1 ? "rank" : "host",
    selected: new Set(ranks.length < trace.ranks ? ranks : []),
    sum: span,
    bin: span[0],
  };
  const show = (anchor: string, change: Partial<State>) => ({ anchor, state: { ...base, ...change } });

  /** Of two measures of traffic, the one in which the finding's ranks have the greater part. */
  const heavier = (first: Measure, second: Measure): Measure => {
    const traffic = rankTraffic(trace, base.kind, start.hidden);
    return greatest([first, second], (measure) => series(trace, measure, [{ ranks }], [span], traffic)[0])
      ?? first;
  };
  const load = (): State["measures"] =>
    ["running", heavier("messagesSent", "messagesReceived"), heavier("bytesSent", "bytesReceived")];

  if (finding.path !== null) return show("paths", { tab: "paths", path: finding.path });
  const waits = show("waits", { tab: "waits", wait: finding.wait });
  if (finding.wait !== null) return waits;
  const lane = hosts.length > 0 ? `lane-${hosts[0]}` : "turns";
  switch (finding.kind) {
    case "overloaded":
    case "skew":
      return show("trend", { measures: load(), timeOf: "ranks", timeParts: ["running"] });
    case "server":
      return show("trend", { measures: ["running", "pending", "bytesReceived"], quantity: "messages" });
    case "slow-host":
      return show("trend", { timeOf: "ranks", timeParts: ["running", "diskWait"] });
    case "late":
      return waits;
    case "link":
      return show("frame", {});
    case "traffic":
      return show("trend", {
        kind: kindsIn(trace).includes("vertex") ? "vertex" : "mpi",
        quantity: "messages",
      });
    case "ending":
    case "failed-host":
      return show(lane, { tab: "turns" });
    case "thrashing":
      return show(lane, {
        tab: "turns",
        zoom: bins && [trace.bins[bins[0]].start, trace.bins[bins[1]].end],
        measures: ["diskWait", "messagesSent", "pagedIn"],
      });
  }
}
