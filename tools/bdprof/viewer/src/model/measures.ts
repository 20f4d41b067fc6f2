// What can be plotted for a unit, and its value in each frame.
import { max } from "d3-array";
import type { Trace } from "../trace";
import { tracedBins } from "./coverage";
import { type Span, wholeRun } from "./frames";
import type { RankTraffic } from "./traffic";
import type { Unit } from "./units";

export type Dimension = "seconds" | "count" | "bytes";
export type TimePart = "running" | "diskWait" | "slotWait" | "blocked";
export type Measure = keyof Trace["work"] | keyof RankTraffic;

export const timeParts: readonly TimePart[] = ["running", "diskWait", "slotWait", "blocked"];

/** The choices of each of Trend's charts. */
export const chartMeasures: readonly (readonly Measure[])[] = [
  timeParts,
  ["messagesSent", "messagesReceived", "pending"],
  ["bytesSent", "bytesReceived", "pagedIn", "evicted", "spilled", "memory"],
];

/** Over time, a measure is summed unless it is a peak. Over ranks, it is always summed. */
export const measures: Record<Measure, { name: string; dimension: Dimension; peak?: true }> = {
  running: { name: "Time running", dimension: "seconds" },
  diskWait: { name: "Time waiting for disk", dimension: "seconds" },
  slotWait: { name: "Time waiting for a slot", dimension: "seconds" },
  blocked: { name: "Time blocked", dimension: "seconds" },
  messagesSent: { name: "Messages sent", dimension: "count" },
  messagesReceived: { name: "Messages received", dimension: "count" },
  pending: { name: "Peak messages waiting", dimension: "count", peak: true },
  vertices: { name: "Vertices", dimension: "count", peak: true },
  bytesSent: { name: "Bytes sent", dimension: "bytes" },
  bytesReceived: { name: "Bytes received", dimension: "bytes" },
  pagedIn: { name: "Bytes paged in", dimension: "bytes" },
  evicted: { name: "Bytes evicted", dimension: "bytes" },
  spilled: { name: "Bytes spilled", dimension: "bytes" },
  memory: { name: "Peak memory", dimension: "bytes", peak: true },
};

/**
 * At [unit * frames.length + frame], and NaN from where a unit has no trace. `traffic` is needed for its own
 * measures only.
 */
export function series(
  trace: Trace, measure: Measure, units: Pick<Unit, "ranks">[], frames: Span[], traffic?: RankTraffic,
): Float64Array {
  const column = { ...trace.work, ...traffic }[measure];
  if (!column) throw new Error(`${measure} needs the traffic`);
  const { peak } = measures[measure];
  const values = new Float64Array(units.length * frames.length);
  const ofRank = new Float64Array(trace.ranks);
  const traced = tracedBins(trace);
  const known = units.map(({ ranks }) => max(ranks, (rank) => traced[rank]) ?? 0);
  frames.forEach(([first, last], frame) => {
    ofRank.fill(0);
    for (let bin = first; bin <= last; bin++) {
      for (let rank = 0; rank < trace.ranks; rank++) {
        const value = column[bin * trace.ranks + rank];
        ofRank[rank] = peak ? Math.max(ofRank[rank], value) : ofRank[rank] + value;
      }
    }
    for (let unit = 0; unit < units.length; unit++) {
      if (first >= known[unit]) values[unit * frames.length + frame] = NaN;
      for (const rank of units[unit].ranks) values[unit * frames.length + frame] += ofRank[rank];
    }
  });
  return values;
}

/** For each unit, over the whole run. */
export function totals(trace: Trace, measure: keyof Trace["work"], units: Pick<Unit, "ranks">[]) {
  return series(trace, measure, units, [wholeRun(trace)]);
}

/** The least value above zero and the greatest; both are 0 if there is none. */
export function positiveExtent(values: Float64Array): [number, number] {
  let least = Infinity;
  let most = 0;
  for (let i = 0; i < values.length; i++) {
    if (values[i] > most) most = values[i];
    if (values[i] > 0 && values[i] < least) least = values[i];
  }
  return [Math.min(least, most), most];
}
