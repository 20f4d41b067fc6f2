// The geometry of Trend's curves, in pixels.
import { bisectRight, extent } from "d3-array";

/**
 * Polylines that share their ascending x coordinates. Point i of curve c is at ys[c * xs.length + i]. A curve
 * that stops early has NaN from there on.
 */
export interface Curves {
  xs: Float64Array;
  ys: Float32Array;
}

export type Box = [[left: number, top: number], [right: number, bottom: number]];

/** A point at the middle of each frame, and level ends out to 0 and `width`, so that one frame is a line. */
export function makeCurves(
  values: Float64Array, middles: number[], width: number, y: (value: number) => number,
): Curves {
  const frames = middles.length;
  const ys = new Float32Array(values.length / frames * (frames + 2));
  for (let from = 0, to = 0; from < values.length; from += frames, to += frames + 2) {
    for (let frame = 0; frame < frames; frame++) ys[to + frame + 1] = y(values[from + frame]);
    ys[to] = ys[to + 1];
    ys[to + frames + 1] = ys[to + frames];
  }
  return { xs: Float64Array.from([0, ...middles, width]), ys };
}

export function heightAt({ xs, ys }: Curves, curve: number, x: number): number {
  const i = Math.min(Math.max(bisectRight(xs, x), 1), xs.length - 1);
  const along = xs[i] > xs[i - 1] ? (x - xs[i - 1]) / (xs[i] - xs[i - 1]) : 0;
  const at = curve * xs.length + i;
  return ys[at - 1] + (ys[at] - ys[at - 1]) * along;
}

/** A curve is unbroken, so it meets the box if its heights between the box's sides overlap the box's. */
export function passesThrough(curves: Curves, curve: number, [[left, top], [right, bottom]]: Box): boolean {
  const { xs, ys } = curves;
  const heights = [heightAt(curves, curve, left), heightAt(curves, curve, right)];
  for (let i = bisectRight(xs, left); i < xs.length && xs[i] < right; i++) {
    heights.push(ys[curve * xs.length + i]);
  }
  const [least = NaN, most = NaN] = extent(heights);
  return least <= bottom && most >= top;
}
