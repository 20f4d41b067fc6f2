// The scale of a measure, linear from zero or logarithmic, and the axes drawn from scales.
import { axisBottom } from "d3-axis";
import type { ScaleLinear } from "d3-scale";
import { select } from "d3-selection";
import type { Dimension } from "../model/measures";
import { svg } from "./dom";
import { brief, linearTicks, logTicks } from "./format";

export interface ValueScale {
  share: (value: number) => number; // From 0 to 1.
  ticks: { share: number; text: string }[];
}

/** A logarithmic scale spans no more than this factor. */
const logRange = 1e7;

export function valueScale(
  dimension: Dimension, [least, most]: [number, number], log: boolean, wanted: number,
): ValueScale {
  const floor = Math.max(least, most / logRange) / (dimension === "bytes" ? 2 : 10);
  const decades = Math.log(most / floor);
  const logarithmic = log && most > 0;
  const share = logarithmic
    ? (value: number) => (value > floor ? Math.log(value / floor) / decades : 0)
    : (value: number) => (most > 0 ? value / most : 0);
  const values = logarithmic
    ? logTicks(dimension, floor * 1.01, most, wanted)
    : linearTicks(dimension, most, wanted);
  return { share, ticks: values.map((value) => ({ share: share(value), text: brief[dimension](value) })) };
}

export const shareScale: ValueScale = {
  share: (value) => value,
  ticks: [0, 0.5, 1].map((share) => ({ share, text: `${100 * share}%` })),
};

/** Grid lines with their labels on the left. */
export function grid(scale: ValueScale, width: number, y: (share: number) => number): SVGGElement {
  return svg("g", { class: "grid" }, ...scale.ticks.flatMap(({ share, text }) => [
    svg("line", { x2: width, y1: Math.round(y(share)) + 0.5, y2: Math.round(y(share)) + 0.5 }),
    svg("text", { x: -6, y: y(share), dy: "0.35em" }, text),
  ]));
}

export function bottomAxis(
  scale: ScaleLinear<number, number>, values: number[], format: (value: number) => string,
): SVGGElement {
  const group = svg("g", { class: "axis" });
  const axis = axisBottom<number>(scale).tickValues(values).tickFormat(format);
  select(group).call(axis.tickSize(4).tickSizeOuter(0));
  return group;
}
