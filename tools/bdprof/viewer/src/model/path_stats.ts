// Merges the pairs of a call path.
import type { PathPair, PathPoint } from "../payload";
import type { Trace } from "../trace";
import { ranksLackingEnd } from "./coverage";

export const points = {
  send: { name: "Origin sends", time: "in the send" },
  receive: { name: "Target receives", time: "from send to receive" },
  reply: { name: "Target replies", time: "from receive to reply" },
  answer: { name: "Origin receives", time: "from send to answer" },
};
export type Point = keyof typeof points;
export type End = "origin" | "target";

export function merged(pairs: PathPair[], point: Point): PathPoint {
  const all = { count: 0, seconds: 0, maxSeconds: 0, pending: 0, maxPending: 0, runQueue: 0, memory: 0 };
  for (const { [point]: one } of pairs) {
    if (one.count === 0) continue;
    all.count += one.count;
    all.seconds += one.seconds;
    all.maxSeconds = Math.max(all.maxSeconds, one.maxSeconds);
    all.pending += one.pending * one.count;
    all.maxPending = Math.max(all.maxPending, one.maxPending);
    all.runQueue += one.runQueue * one.count;
    all.memory = Math.max(all.memory, one.memory);
  }
  if (all.count === 0) return all;
  return { ...all, pending: all.pending / all.count, runQueue: all.runQueue / all.count };
}

/** The end whose trace records a point. */
function endOf(point: Point): End {
  return point === "send" || point === "answer" ? "origin" : "target";
}

/** Whether the pairs may have reached the point unseen, on a host whose trace is missing or stops short. */
export function mayBeUnseen(trace: Trace, pairs: PathPair[], point: Point): boolean {
  return pairs.some((pair) => ranksLackingEnd(trace).has(pair[endOf(point)]));
}

/** Queues are sampled where an event happens, so each end takes them from its point nearest to `point`. */
export function sampledAt(end: End, point: Point): Point {
  if (end === "origin") return point === "answer" ? "answer" : "send";
  return point === "reply" ? "reply" : "receive";
}

export function meanSeconds(point: PathPoint): number {
  return point.count > 0 ? point.seconds / point.count : 0;
}
