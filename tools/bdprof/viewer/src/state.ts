// All that the user can change. A value is replaced and never altered, so identity tells what is new.
import { type Span, wholeRun } from "./model/frames";
import { type Measure, type TimePart, timeParts } from "./model/measures";
import type { Point } from "./model/path_stats";
import type { Kind, Quantity } from "./model/traffic";
import type { Level, Unit } from "./model/units";
import type { Trace } from "./trace";

const tabs = ["overview", "waits", "memory", "turns", "paths", "hosts", "comparison"] as const;
export type Tab = typeof tabs[number];

export function tabsOf(trace: Trace): Tab[] {
  return tabs.filter((tab) => tab !== "comparison" || trace.comparison);
}

export interface State {
  tab: Tab;
  width: number; // Of the views' column, in pixels.
  finding: number | null;

  level: Level;
  hidden: ReadonlySet<number>; // Ranks that are filtered out.
  selected: ReadonlySet<number>; // Ranks.
  hover: Unit | null;

  window: Span; // The bins that the overview covers.
  binsPerFrame: number;
  bin: number; // The current frame is the one that holds it.
  sum: Span | null; // Bins shown in place of the current frame.
  playing: boolean;

  kind: Kind;
  log: boolean;
  tileSize: "vertices" | "memory";
  timeOf: "hosts" | "ranks";
  timeParts: readonly TimePart[];
  measures: readonly [time: Measure, messages: Measure, bytes: Measure];
  axis: "supersteps" | "seconds";
  quantity: Quantity;
  diagram: "chord" | "matrix";

  zoom: readonly [start: number, end: number] | null; // Seconds, in Turns.
  path: number;
  point: Point;
  wait: number | null; // A call site, or all of them.
}

/** The ranks of a deadlock's cycle are selected from the start. */
export function initialState(trace: Trace): State {
  const all = wholeRun(trace);
  return {
    tab: "overview",
    width: 0,
    finding: null,
    level: "rank",
    hidden: new Set(),
    selected: new Set(trace.findings.find((finding) => finding.kind === "ending")?.ranks),
    hover: null,
    window: all,
    binsPerFrame: 1,
    bin: 0,
    sum: all,
    playing: false,
    kind: "mpi",
    log: false,
    tileSize: trace.work.vertices.some((count) => count > 0) ? "vertices" : "memory",
    timeOf: "hosts",
    timeParts,
    measures: ["running", "messagesSent", "bytesSent"],
    axis: "supersteps",
    quantity: "bytes",
    diagram: "chord",
    zoom: null,
    path: 0,
    point: "receive",
    wait: null,
  };
}
