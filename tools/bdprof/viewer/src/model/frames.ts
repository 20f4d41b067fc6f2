// Groups bins into frames.
import type { Trace } from "../trace";

export type Span = readonly [firstBin: number, lastBin: number];

export function wholeRun(trace: Trace): Span {
  return [0, trace.bins.length - 1];
}

export function makeFrames([first, last]: Span, binsPerFrame: number): Span[] {
  const frames: Span[] = [];
  for (let bin = first; bin <= last; bin += binsPerFrame) {
    frames.push([bin, Math.min(bin + binsPerFrame - 1, last)]);
  }
  return frames;
}

export function frameHolding(frames: Span[], bin: number): number {
  const found = frames.findIndex(([, last]) => bin <= last);
  return found < 0 ? frames.length - 1 : found;
}

/** The bin that holds a superstep, or the nearest. */
export function binOfStep(trace: Trace, step: number): number {
  const found = trace.bins.findIndex((bin) => step <= bin.lastStep);
  return found < 0 ? trace.bins.length - 1 : found;
}

/** The stops of the slider: 1, 2, 3, 5, 10, 20 and so on, up to all bins. */
export function frameSizes(bins: number): number[] {
  const sizes = [];
  for (let decade = 1; decade < bins; decade *= 10) sizes.push(...[1, 2, 3, 5].map((n) => n * decade));
  return [...sizes.filter((size) => size < bins), bins];
}

export function stepsIn(trace: Trace, [first, last]: Span): number {
  return trace.bins[last].lastStep - trace.bins[first].firstStep + 1;
}

export function spanName(trace: Trace, [first, last]: Span): string {
  const from = trace.bins[first].firstStep;
  const to = trace.bins[last].lastStep;
  const steps = from === to ? `superstep ${from}` : `supersteps ${from}–${to}`;
  const { label } = trace.bins[first];
  const shared = label !== "" && trace.bins.slice(first, last + 1).every((bin) => bin.label === label);
  return shared ? `${steps} (${label})` : steps;
}
