// What a trace lacks because a host's file is missing or stops short. The payload has zeros there.
import { min } from "d3-array";
import { memo } from "../memo";
import type { Host } from "../payload";
import type { Trace } from "../trace";
import { type Span, spanName } from "./frames";
import { ranksText } from "./rank_list";
import { ranksOf } from "./units";

export const noTrace = "no trace";

export const lacksEnd = ({ state }: Host) => state === "missing" || state === "cut short";

export const ranksLackingEnd = memo((trace: Trace) => new Set(trace.hosts.filter(lacksEnd).flatMap(ranksOf)));

/** For each rank, how many bins are known, from the first on. The last of them may be known only in part. */
export const tracedBins = memo((trace: Trace): Uint32Array => {
  const { running, blocked, slotWait, diskWait } = trace.work;
  const hasTime = (at: number) => running[at] + blocked[at] + slotWait[at] + diskWait[at] > 0;
  const bins = new Uint32Array(trace.ranks).fill(trace.bins.length);
  for (const rank of ranksLackingEnd(trace)) {
    while (bins[rank] > 0 && !hasTime((bins[rank] - 1) * trace.ranks + rank)) bins[rank]--;
  }
  return bins;
});

/** Those of which something is known in the span. */
export function tracedRanks(trace: Trace, ranks: number[], [first]: Span): number[] {
  const bins = tracedBins(trace);
  return ranks.filter((rank) => first < bins[rank]);
}

export function hasTrace(trace: Trace, ranks: number[], span: Span): boolean {
  return tracedRanks(trace, ranks, span).length > 0;
}

/** Says which of the ranks are not known to the end of the span. */
export function gapNotes(trace: Trace, ranks: number[], [, last]: Span): string[] {
  const bins = tracedBins(trace);
  const lacking = ranks.filter((rank) => ranksLackingEnd(trace).has(rank));
  const absent = lacking.filter((rank) => bins[rank] === 0);
  const cut = lacking.filter((rank) => bins[rank] > 0 && bins[rank] - 1 <= last);
  const known = min(cut, (rank) => bins[rank]);
  const notes = absent.length > 0 ? [`No trace of ${ranksText(absent)}`] : [];
  if (known === undefined) return notes;
  return [...notes, `The trace of ${ranksText(cut)} stops in ${spanName(trace, [known - 1, known - 1])}`];
}

/** The ranks that medians leave out. */
export const partialRanks = memo((trace: Trace): ReadonlySet<number> =>
  new Set(trace.hosts.filter((host) => host.partial).flatMap(ranksOf)));
