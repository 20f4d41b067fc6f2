// Numbers with their units, and round values for axes.
import { ticks } from "d3-array";
import type { Dimension } from "../model/measures";

const threeDigits = new Intl.NumberFormat("en-US", { maximumSignificantDigits: 3 });
const whole = new Intl.NumberFormat("en-US", { maximumFractionDigits: 0 });
const byteUnits = ["B", "KiB", "MiB", "GiB", "TiB", "PiB"];

const digits = (value: number) => (value >= 100 ? whole : threeDigits).format(value);
const powerOf = (base: number, value: number, most: number) =>
  Math.min(most, Math.max(0, Math.floor(Math.log2(value) / Math.log2(base) + 1e-9)));

/** In full. */
export function count(value: number): string {
  return digits(value);
}

export function shortCount(value: number): string {
  const power = powerOf(1000, value, 4);
  return digits(value / 1000 ** power) + ["", " k", " M", " G", " T"][power];
}

export function bytes(value: number): string {
  const power = powerOf(1024, value, byteUnits.length - 1);
  return `${digits(value / 1024 ** power)} ${byteUnits[power]}`;
}

export function exactBytes(value: number): string {
  return value < 1024 ? plural(value, "byte") : `${plural(value, "byte")} (${bytes(value)})`;
}

export function seconds(value: number): string {
  if (value === 0 || value >= 0.9995) return `${digits(value)} s`;
  return value >= 0.9995e-3 ? `${digits(value * 1e3)} ms` : `${digits(value * 1e6)} µs`;
}

/** A time since the job began, with enough decimals to tell times that are `step` apart. */
export function instant(value: number, step: number): string {
  return `${value.toFixed(Math.min(9, Math.max(0, Math.ceil(-Math.log10(step) - 1e-6))))} s`;
}

export function percent(part: number, all: number): string {
  return `${all > 0 ? Math.round(1000 * part / all) / 10 : 0}%`;
}

export function plural(value: number, noun: string): string {
  return `${count(value)} ${noun}${value === 1 ? "" : "s"}`;
}

export function capital(text: string): string {
  return text.charAt(0).toUpperCase() + text.slice(1);
}

type Formats = Record<Dimension, (value: number) => string>;
/** For tooltips, for tables and for the labels of charts. */
export const exact: Formats = { seconds, count, bytes: exactBytes };
export const rounded: Formats = { seconds, count, bytes };
export const brief: Formats = { seconds, count: shortCount, bytes };

/** About `wanted` values from 0 to `most` that are round in the unit that they are shown in. */
export function linearTicks(dimension: Dimension, most: number, wanted: number): number[] {
  const unit = dimension === "bytes" ? 1024 ** powerOf(1024, most, byteUnits.length - 1) : 1;
  return ticks(0, most / unit, wanted)
    .map((tick) => tick * unit)
    .filter((tick) => dimension === "seconds" || tick === 0 || tick >= 100 || Number.isInteger(tick));
}

export function logTicks(dimension: Dimension, least: number, most: number, wanted: number): number[] {
  const base = dimension === "bytes" ? 2 : 10;
  const first = Math.ceil(Math.log(least) / Math.log(base) - 1e-9);
  const last = Math.floor(Math.log(most) / Math.log(base) + 1e-9);
  const step = Math.max(1, Math.ceil((last - first) / wanted));
  const found = [];
  for (let power = last; power >= first; power -= step) found.unshift(base ** power);
  return found;
}
