// What stands out in a series, which is at [unit * frames + frame].
import { maxIndex, median, range, sum } from "d3-array";

/** Start-up or the gathering of results often dwarfs all else, but only in a few frames. */
const spike = { mostFrames: 3, mostShare: 0.1, factor: 4 };
const headroom = 1.25;
const heavier = 2;

/** If spikes would flatten the other frames: the value to cut the axis at, and the highest spike. */
export function findSpike(values: Float64Array, frames: number) {
  const peaks = new Float64Array(frames);
  for (let i = 0; i < values.length; i++) peaks[i % frames] = Math.max(peaks[i % frames], values[i]);
  const frame = maxIndex(peaks);
  const spikes = Math.min(spike.mostFrames, Math.floor(frames * spike.mostShare));
  const usual = peaks.slice().sort()[frames - 1 - spikes];
  if (usual === 0 || peaks[frame] <= spike.factor * usual) return null;
  return { ceiling: headroom * usual, frame, value: peaks[frame] };
}

/** The unit with the greatest total, if that is far above the median. */
export function findHeavyUnit(values: Float64Array, frames: number): number | null {
  const totals = range(0, values.length, frames).map((first) => sum(values.subarray(first, first + frames)));
  const heaviest = maxIndex(totals);
  return totals[heaviest] > heavier * (median(totals) ?? 0) ? heaviest : null;
}
