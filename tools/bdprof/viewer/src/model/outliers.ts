// What stands out in a series, which is at [unit * frames + frame] and is NaN where there is no trace.
import { maxIndex, median, sum } from "d3-array";

/** Start-up or the gathering of results often dwarfs all else, but only in a few frames. */
const spike = { mostFrames: 3, mostShare: 0.1, factor: 4 };
const headroom = 1.25;
const heavier = 2;

/** If spikes would flatten the other frames: where to cut the axis, and the spikes, highest first. */
export function findSpikes(values: Float64Array, frames: number) {
  const peaks = new Float64Array(frames);
  for (let i = 0; i < values.length; i++) if (values[i] > peaks[i % frames]) peaks[i % frames] = values[i];
  const falling = Array.from(peaks, (value, frame) => ({ value, frame })).sort((a, b) => b.value - a.value);
  const usual = falling[Math.min(spike.mostFrames, Math.floor(frames * spike.mostShare))].value;
  if (usual === 0 || falling[0].value <= spike.factor * usual) return null;
  const ceiling = headroom * usual;
  return { ceiling, spikes: falling.filter(({ value }) => value > ceiling) };
}

/** Of `units`, that with the greatest total, if far above the median. No value counts above `ceiling`. */
export function findHeavyUnit(values: Float64Array, frames: number, units: number[], ceiling: number) {
  const totals = units.map((unit) =>
    sum(values.subarray(unit * frames, (unit + 1) * frames), (value) => Math.min(value, ceiling)));
  const heaviest = maxIndex(totals);
  return totals[heaviest] > heavier * (median(totals) ?? 0) ? units[heaviest] : null;
}
