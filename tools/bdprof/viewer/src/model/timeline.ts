// Resamples turns and a host's samples to columns of pixels.
import { bisectLeft, bisectRight } from "d3-array";
import type { Numbers, Trace } from "../trace";
import { lacksEnd } from "./coverage";

export type Interval = readonly [start: number, end: number];

/** The rows [first, end) of a sorted column that hold `key`. */
export function rowsOf(column: Numbers, key: number): [number, number] {
  return [bisectLeft(column, key), bisectRight(column, key)];
}

/** Adds `amount`, spread evenly from `start` to `end`, to `columns`, which cover `view`. */
function spread(columns: Float64Array, view: Interval, start: number, end: number, amount: number): void {
  const perSecond = columns.length / (view[1] - view[0]);
  const left = (start - view[0]) * perSecond;
  const right = Math.max((end - view[0]) * perSecond, left + 1e-6);
  const density = amount / (right - left);
  for (let x = Math.max(0, Math.floor(left)), stop = Math.min(columns.length, right); x < stop; x++) {
    columns[x] += density * (Math.min(right, x + 1) - Math.max(left, x));
  }
}

/** For each column, the part of its time in which the rank ran. */
export function busyShare(trace: Trace, rank: number, view: Interval, width: number): Float64Array {
  const { start, end, busy } = trace.turns;
  const columns = new Float64Array(width);
  const perSecond = width / (view[1] - view[0]);
  const [first, stop] = rowsOf(trace.turns.rank, rank);
  for (let i = first; i < stop && start[i] < view[1]; i++) {
    spread(columns, view, start[i], end[i], busy[i] * perSecond);
  }
  return columns;
}

/** The row of the rank's turns nearest to `time`, if one is within `slack` seconds. */
export function turnAt(trace: Trace, rank: number, time: number, slack: number): number | null {
  const { start, end } = trace.turns;
  const [first, stop] = rowsOf(trace.turns.rank, rank);
  const next = bisectRight(start, time, first, stop);
  const before = next > first ? time - end[next - 1] : Infinity;
  const after = next < stop ? start[next] - time : Infinity;
  if (Math.min(before, after) > slack) return null;
  return before <= after ? next - 1 : next;
}

/**
 * When the rank's turns or, without a rank, the host's samples stop being known. A file that is cut short
 * loses more of some of them than of others.
 */
export function knownUntil(trace: Trace, host: number, rank?: number): number {
  if (!lacksEnd(trace.hosts[host])) return Infinity;
  const { samples, turns } = trace;
  const [first, stop] = rank === undefined ? rowsOf(samples.host, host) : rowsOf(turns.rank, rank);
  return stop === first ? 0 : (rank === undefined ? samples.time : turns.end)[stop - 1];
}

export type HostColumns = Record<"read" | "written" | "memory" | "runQueue", Float64Array>;

/** Bytes a second for the disk, and the peak for the others. A sample stands for the time since the last. */
export function hostColumns(trace: Trace, host: number, view: Interval, width: number): HostColumns {
  const { samples } = trace;
  const empty = () => new Float64Array(width);
  const columns = { read: empty(), written: empty(), memory: empty(), runQueue: empty() };
  const perSecond = width / (view[1] - view[0]);
  const [first, stop] = rowsOf(samples.host, host);
  for (let i = first; i < stop; i++) {
    const start = i > first ? samples.time[i - 1] : 0;
    const end = samples.time[i];
    spread(columns.read, view, start, end, samples.read[i] * perSecond);
    spread(columns.written, view, start, end, samples.written[i] * perSecond);
    const right = Math.min(width, (end - view[0]) * perSecond);
    for (let x = Math.max(0, Math.floor((start - view[0]) * perSecond)); x < right; x++) {
      columns.memory[x] = Math.max(columns.memory[x], samples.memory[i]);
      columns.runQueue[x] = Math.max(columns.runQueue[x], samples.runQueue[i]);
    }
  }
  return columns;
}
