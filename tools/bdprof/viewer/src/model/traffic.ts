// Adds up flows. A flow covers a range of targets, so ranges go into difference arrays: the cost is one
// step a flow and one a result, however wide the collectives are.
import type { Trace } from "../trace";
import type { Span } from "./frames";
import { groupOfRank } from "./units";

export type Quantity = "messages" | "bytes";

/** A mask has a bit for each of the payload's kinds. */
export const kinds = {
  mpi: { name: "All MPI", mask: 0b0111 },
  p2p: { name: "Point-to-point", mask: 0b0001 },
  collective: { name: "Collective", mask: 0b0010 },
  oneSided: { name: "One-sided", mask: 0b0100 },
  vertex: { name: "Vertex messages", mask: 0b1000 },
};
export type Kind = keyof typeof kinds;

export function kindsIn(trace: Trace): Kind[] {
  const { kind } = trace.flows;
  let mask = 0;
  for (let i = 0; i < kind.length; i++) mask |= 1 << kind[i];
  return (Object.keys(kinds) as Kind[]).filter((name) => name === "mpi" || kinds[name].mask & mask);
}

/** What a difference array leaves of fractions that should have cancelled. */
const residue = 1e-6;

/** At [bin * ranks + rank], like the columns of Trace.work. */
export type RankTraffic = Record<`${Quantity}${"Sent" | "Received"}`, Float64Array>;

/** Traffic from or to a hidden rank is left out, but what a hidden rank received is meaningless. */
export function rankTraffic(trace: Trace, kind: Kind, hidden: ReadonlySet<number>): RankTraffic {
  const { ranks, flows } = trace;
  const { mask } = kinds[kind];
  const shownBelow = new Uint32Array(ranks + 1);
  for (let rank = 0; rank < ranks; rank++) {
    shownBelow[rank + 1] = shownBelow[rank] + Number(!hidden.has(rank));
  }

  const add = (quantity: Quantity) => {
    const values = flows[quantity];
    const sent = new Float64Array(trace.bins.length * ranks);
    const received = new Float64Array(sent.length);
    const steps = new Float64Array(ranks + 1);
    for (let bin = 0; bin < trace.bins.length; bin++) {
      steps.fill(0);
      for (let i = flows.binStart[bin], stop = flows.binStart[bin + 1]; i < stop; i++) {
        const source = flows.source[i];
        if (!(mask >> flows.kind[i] & 1) || shownBelow[source] === shownBelow[source + 1]) continue;
        const first = flows.target[i];
        const end = first + flows.span[i];
        sent[bin * ranks + source] += values[i] * (shownBelow[end] - shownBelow[first]);
        steps[first] += values[i];
        steps[end] -= values[i];
      }
      for (let rank = 0, level = 0; rank < ranks; rank++) {
        level += steps[rank];
        if (level > residue) received[bin * ranks + rank] = level;
      }
    }
    return [sent, received];
  };
  const [messagesSent, messagesReceived] = add("messages");
  const [bytesSent, bytesReceived] = add("bytes");
  return { messagesSent, messagesReceived, bytesSent, bytesReceived };
}

/** Cuts the ranks into runs of consecutive ones that are in the same group. */
function runsOf(group: Int32Array) {
  const runOf = new Uint32Array(group.length);
  const starts: number[] = [];
  group.forEach((index, rank) => {
    if (rank === 0 || index !== group[rank - 1]) starts.push(rank);
    runOf[rank] = starts.length - 1;
  });
  return { runOf, runs: starts.length, starts: Uint32Array.from([...starts, group.length]) };
}

/** What each group sent to each, at [source * groups.length + target]. */
export function pairMatrix(
  trace: Trace, groups: { ranks: number[] }[], [firstBin, lastBin]: Span, kind: Kind, quantity: Quantity,
): Float64Array {
  const { flows } = trace;
  const { mask } = kinds[kind];
  const values = flows[quantity];
  const size = groups.length;
  const group = groupOfRank(trace, groups);
  const { runOf, runs, starts } = runsOf(group);

  // The runs at the two ends of a flow go straight to the matrix, and those between them to `steps`.
  const matrix = new Float64Array(size * size);
  const steps = new Float64Array(size * runs);
  for (let i = flows.binStart[firstBin], stop = flows.binStart[lastBin + 1]; i < stop; i++) {
    const row = group[flows.source[i]];
    if (row < 0 || !(mask >> flows.kind[i] & 1)) continue;
    const first = flows.target[i];
    const last = first + flows.span[i] - 1;
    const firstRun = runOf[first];
    const lastRun = runOf[last];
    if (group[first] >= 0) {
      matrix[row * size + group[first]] += values[i] * (Math.min(starts[firstRun + 1], last + 1) - first);
    }
    if (lastRun === firstRun) continue;
    if (group[last] >= 0) matrix[row * size + group[last]] += values[i] * (last + 1 - starts[lastRun]);
    steps[row * runs + firstRun + 1] += values[i];
    steps[row * runs + lastRun] -= values[i];
  }
  for (let row = 0; row < size; row++) {
    for (let run = 0, level = 0; run < runs; run++) {
      level += steps[row * runs + run];
      const column = group[starts[run]];
      if (level <= residue || column < 0) continue;
      matrix[row * size + column] += level * (starts[run + 1] - starts[run]);
    }
  }
  return matrix;
}
