// How the time of a host's slots divides. Over the whole run, these are the figures of `bdprof summary`.
import { sum } from "d3-array";
import type { Host } from "../payload";
import type { Trace } from "../trace";
import { tracedRanks } from "./coverage";
import type { Span } from "./frames";
import { ranksOf } from "./units";

export type SlotPart = "running" | "diskWait" | "idle";

/** In seconds, summed over the slots. Null if the host has no trace in the span. */
export function slotTime(trace: Trace, host: Host, span: Span): Record<SlotPart, number> | null {
  const ranks = tracedRanks(trace, ranksOf(host), span);
  if (ranks.length === 0) return null;
  const [running, diskWait, slotWait, blocked] = (["running", "diskWait", "slotWait", "blocked"] as const)
    .map((part) => sum(ranks, (rank) => {
      let time = 0;
      for (let bin = span[0]; bin <= span[1]; bin++) time += trace.work[part][bin * trace.ranks + rank];
      return time;
    }));
  // Ranks pass a superstep's end at different times, so a part of the run lasts as long as for the mean rank.
  const isWholeRun = span[0] === 0 && span[1] === trace.bins.length - 1;
  const elapsed = isWholeRun ? host.until : (running + diskWait + slotWait + blocked) / ranks.length;
  return { running, diskWait, idle: Math.max(0, host.slots * elapsed - running - diskWait) };
}
