// A chart with a stacked column for each unit.
import { greatest, max, range, sum } from "d3-array";
import type { App } from "../app";
import { memo } from "../memo";
import { noTrace } from "../model/coverage";
import { type Unit, sameUnit, touches } from "../model/units";
import { characterWidth, fitLabel, styled, svg } from "./dom";
import type { Readable, Reader } from "./reader";
import { type ValueScale, grid } from "./scales";
import type { Tip } from "./tooltip";

export interface Columns {
  units: Unit[];
  /** From the bottom up, with a value for each unit: NaN if it has no trace. `ink` is for its label. */
  parts: { color: string; ink: string; values: number[] }[];
  label?: (value: number) => string;
  /** A column that covers several units shows the one for which this is greatest. */
  weight: (unit: number) => number;
  scale: ValueScale;
  width: number;
  tip: (unit: number) => Tip;
}

const margin = { left: 52, top: 6, bottom: 21 };
const height = 123;
const narrowest = 2;
const widest = 96;

export function columnChart(app: App, reader: Reader, chart: Columns) {
  const { units, parts, label, scale } = chart;
  const y = (share: number) => height * (1 - share);
  const width = chart.width - margin.left;
  const pitch = width / units.length;
  const merged = Math.ceil(narrowest / pitch);
  const stride = merged * pitch;
  const thickness = pitch < 4 ? stride : Math.min(widest, pitch * 0.82);
  const shown = range(0, units.length, merged).map((first) =>
    greatest(range(first, Math.min(units.length, first + merged)), chart.weight) ?? first);
  const middle = (column: number) => (column + 0.5) * stride;
  const box = (column: number, top: number, size: number) =>
    `M${middle(column) - thickness / 2} ${top}h${thickness}v${size}h${-thickness}z`;
  const outlines = (test: (column: number) => boolean) =>
    range(shown.length).filter(test).map((column) => box(column, 0, height)).join("");
  const text = (column: number, at: number, words: string) => (words.length * characterWidth > thickness
    ? []
    : [svg("text", { class: "middle figure", x: middle(column), y: at, dy: "0.35em" }, words)]);

  const bars = parts.flatMap(({ color, ink, values }, level) => {
    const pieces = shown.flatMap((unit, column) => {
      const top = y(scale.share(sum(parts.slice(0, level + 1), (part) => part.values[unit])));
      const value = values[unit];
      return value > 0 ? [{ column, top, size: height * scale.share(value), value }] : [];
    });
    const d = pieces.map(({ column, top, size }) => box(column, top, size)).join("");
    const figures = pieces.flatMap(({ column, top, size, value }) =>
      (label && size >= 12 ? text(column, top + size / 2, label(value)) : []));
    for (const figure of figures) styled(figure, { fill: ink });
    return [svg("path", { class: "bars", fill: color, d }), ...figures];
  });
  const isUntraced = (column: number) => Number.isNaN(chart.weight(shown[column]));
  const gaps = [
    svg("path", { class: "untraced", d: outlines(isUntraced) }),
    ...range(shown.length).filter(isUntraced).flatMap((column) => text(column, height / 2, noTrace)),
  ];
  const labelWidth = Math.min(38, (max(units, (unit) => unit.label.length) ?? 1) * characterWidth + 4);
  const every = 2 ** Math.max(0, Math.ceil(Math.log2(labelWidth / pitch)));
  const names = range(0, units.length, every).map((i) => svg("text",
    { class: "middle name", x: (i + 0.5) * pitch, y: height + 17 }, fitLabel(units[i], every * pitch - 3)));

  const axisName = svg("text", { x: -margin.left, y: height + 17 }, units[0].level);
  const veil = svg("path", { class: "veil" });
  const cursor = svg("path", { class: "cursor" });
  const surface = svg("rect", { class: "surface", width, height });
  const readable: Readable = {
    rows: 1,
    columns: units.length,
    visit(_, unit) {
      app.hover(units[unit]);
      return { ...chart.tip(unit), hint: "Click to select" };
    },
    leave: () => app.hover(null),
    placeOf(_, unit) {
      const { left, bottom } = surface.getBoundingClientRect();
      return [left + (unit + 0.5) * pitch, bottom];
    },
    pick: (_, unit) => app.pick(units[unit]),
  };
  reader.chart = readable;
  reader.follow(readable, surface,
    (x) => [0, shown[Math.max(0, Math.min(shown.length - 1, Math.floor(x / stride)))]]);
  surface.addEventListener("click", () => reader.pick());

  const covered = (column: number) => units.slice(column * merged, (column + 1) * merged);
  return {
    element: svg("svg", { width: chart.width, height: height + margin.top + margin.bottom },
      svg("g", { transform: `translate(${margin.left} ${margin.top})` },
        grid(scale, width, y), ...bars, ...gaps, ...names, axisName, veil, cursor, surface)),
    select: memo((selected: ReadonlySet<number>, hover: Unit | null) => {
      veil.setAttribute("d", outlines((column) =>
        selected.size > 0 && !covered(column).some((unit) => touches(unit, selected))));
      cursor.setAttribute("d", outlines((column) => covered(column).some((unit) => sameUnit(unit, hover))));
    }),
  };
}
