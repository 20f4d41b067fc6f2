// A matrix of units as colours. Where cells would be smaller than two pixels, each drawn cell shows the
// greatest of those that it covers, so that one hot pair among a million stays visible.
import { max, range } from "d3-array";
import { noTrace } from "../model/coverage";
import { type Dimension, positiveExtent } from "../model/measures";
import { type Unit, touches } from "../model/units";
import { css, heatRamp, inkOn, type Rgb, untraced } from "./colors";
import { canvas, characterWidth, el, fitLabel, styled, svg } from "./dom";
import { brief } from "./format";
import { heatKey } from "./legend";
import type { Readable, Reader } from "./reader";
import { valueScale } from "./scales";
import { type Tip, cornerOf } from "./tooltip";

export interface Heatmap {
  title: string;
  rows: Unit[];
  columns: Unit[];
  rowTitle: string;
  columnTitle: string;
  values: Float64Array; // At [row * columns.length + column].
  isUntraced: (row: number, column: number) => boolean; // Asked of cells whose value is 0.
  dimension: Dimension;
  log: boolean;
  width: number;
  height: number;
  color: (unit: Unit) => Rgb;
  tip: (row: number, column: number) => Tip;
  onPick: (row: Unit, column: Unit) => void;
}

const smallestCell = 2;
const largestCell = 96;
const band = 5;

interface Side {
  units: Unit[];
  merged: number; // Units in a drawn cell.
  cells: number;
  cell: number; // Pixels.
  length: number;
}

function side(units: Unit[], room: number): Side {
  const merged = Math.ceil(units.length / Math.max(1, Math.floor(room / smallestCell)));
  const cells = Math.ceil(units.length / merged);
  const cell = Math.min(largestCell, room / cells);
  return { units, merged, cells, cell, length: cell * cells };
}

/** For each drawn cell, its greatest value and that value's index. */
function pooled(values: Float64Array, down: Side, across: Side) {
  const greatest = new Float64Array(down.cells * across.cells).fill(-1);
  const where = new Uint32Array(greatest.length);
  const cellOf = Uint32Array.from(across.units, (_, column) => column / across.merged);
  for (let row = 0, i = 0; row < down.units.length; row++) {
    const base = Math.floor(row / down.merged) * across.cells;
    for (let column = 0; column < cellOf.length; column++, i++) {
      const cell = base + cellOf[column];
      if (values[i] <= greatest[cell]) continue;
      greatest[cell] = values[i];
      where[cell] = i;
    }
  }
  return { greatest, where };
}

/** The labels of a side, and a band in the units' colours. Both run along x; the caller turns the rows'. */
function edge({ units, merged, cell }: Side, color: Heatmap["color"], upright: boolean, room: number) {
  const pitch = cell / merged;
  const longest = Math.min(room, (max(units, (unit) => unit.label.length) ?? 1) * characterWidth);
  const needed = (upright ? longest + 4 : 13) / pitch;
  const every = needed <= 1 ? 1 : 2 ** Math.ceil(Math.log2(needed));
  const labels = range(0, units.length, every).map((i) => svg("text", {
    "transform": `translate(${(i + 0.5) * pitch} ${-band - 5})${upright ? "" : " rotate(-90) scale(-1 1)"}`,
    "text-anchor": upright ? "middle" : "end",
    "dy": upright ? 0 : "0.35em",
  }, fitLabel(units[i], room)));
  const fills = units.map((unit) => css(color(unit)));
  const starts = range(units.length).filter((i) => i === 0 || fills[i] !== fills[i - 1]);
  const bands = starts.map((start, i) => svg("rect", {
    x: start * pitch, y: -band - 1, width: ((starts.at(i + 1) ?? units.length) - start) * pitch, height: band,
    fill: fills[start],
  }));
  return [...labels, ...bands];
}

export function heatmap(reader: Reader, map: Heatmap) {
  const labelRoom = Math.min(110, (max(map.rows, (unit) => unit.label.length) ?? 1) * characterWidth + 1);
  const left = Math.round(labelRoom) + 32;
  const top = 40;
  let [roomDown, roomAcross] = [map.height - top - 42, map.width - left - 12];
  if (map.rows === map.columns) roomDown = roomAcross = Math.min(roomDown, roomAcross);
  const down = side(map.rows, roomDown);
  const across = side(map.columns, roomAcross);
  const { greatest, where } = pooled(map.values, down, across);
  const scale = valueScale(map.dimension, positiveExtent(greatest), map.log, 3);
  const colorOf = (value: number) => heatRamp[Math.round(255 * scale.share(value))];

  const { element: picture, context } = canvas(across.length, down.length, left, top);
  Object.assign(picture, { width: across.cells, height: down.cells });
  const image = context.createImageData(across.cells, down.cells);
  const numbers: SVGElement[] = [];
  const pairAt = (cell: number) =>
    [Math.floor(where[cell] / map.columns.length), where[cell] % map.columns.length] as const;
  let hasGaps = false;
  greatest.forEach((value, i) => {
    if (value <= 0 && !map.isUntraced(...pairAt(i))) return;
    hasGaps ||= value <= 0;
    const color = value > 0 ? colorOf(value) : untraced;
    for (let channel = 0; channel < 3; channel++) image.data[4 * i + channel] = color[channel];
    image.data[4 * i + 3] = 255;
    if (across.cell < 58 || down.cell < 16) return;
    const x = (i % across.cells + 0.5) * across.cell;
    const y = (Math.floor(i / across.cells) + 0.5) * down.cell;
    const text = svg("text", { x, y, class: "middle", dy: "0.35em" },
      value > 0 ? brief[map.dimension](value) : noTrace);
    numbers.push(styled(text, { fill: inkOn(color) }));
  });
  context.putImageData(image, 0, 0);

  const rules = [
    ...down.cell < 9 ? [] : range(1, down.cells).map((i) => `M0 ${i * down.cell}h${across.length}`),
    ...across.cell < 9 ? [] : range(1, across.cells).map((i) => `M${i * across.cell} 0v${down.length}`),
  ];
  const marks = svg("path", { class: "marks" });
  const cursor = svg("rect",
    { class: "cursor", width: across.cell, height: down.cell, visibility: "hidden" });
  const surface = svg("rect", { class: "surface", width: across.length, height: down.length });
  const size = { width: left + across.length + 12, height: top + down.length + 2 };
  const overlay = svg("svg", size, svg("g", { transform: `translate(${left} ${top})` },
    svg("text", { class: "title middle", x: across.length / 2, y: 11 - top }, map.columnTitle),
    svg("text", { class: "title middle", transform: "rotate(-90)", x: -down.length / 2, y: 11 - left },
      map.rowTitle),
    ...edge(across, map.color, true, Math.max(36, across.cell - 6)),
    svg("g", { transform: "matrix(0 1 1 0 0 0)" }, ...edge(down, map.color, false, labelRoom)),
    svg("path", { class: "rules", d: rules.join("") }), ...numbers, marks, cursor, surface));

  const pool = down.merged * across.merged;
  const readable: Readable = {
    rows: down.cells,
    columns: across.cells,
    visit(row, column) {
      cursor.setAttribute("transform", `translate(${column * across.cell} ${row * down.cell})`);
      cursor.setAttribute("visibility", "visible");
      const hint = pool > 1 ? `The greatest of the ${pool} pairs here` : undefined;
      return { ...map.tip(...pairAt(row * across.cells + column)), hint };
    },
    leave: () => cursor.setAttribute("visibility", "hidden"),
    placeOf: () => cornerOf(cursor),
    pick(row, column) {
      const [from, to] = pairAt(row * across.cells + column);
      map.onPick(map.rows[from], map.columns[to]);
    },
  };
  reader.chart = readable;
  reader.follow(readable, surface, (x, y) => [y / down.cell, x / across.cell]);
  surface.addEventListener("click", () => reader.pick());

  return {
    element: el("div", { class: "heatmap" }, el("div", { class: "layers" }, picture, overlay),
      heatKey(map.title, scale, hasGaps)),
    /** Outlines the rows and columns of the selected ranks. */
    select(ranks: ReadonlySet<number>) {
      marks.setAttribute("d", [
        ...runs(down, ranks).map(([from, length]) => `M0 ${from}h${across.length}v${length}H0z`),
        ...runs(across, ranks).map(([from, length]) => `M${from} 0v${down.length}h${length}V0z`),
      ].join(""));
    },
  };
}

/** Where neighbouring selected units lie along a side, and how far they reach, in pixels. */
function runs({ units, merged, cell }: Side, ranks: ReadonlySet<number>): [number, number][] {
  const found: [number, number][] = [];
  units.forEach((unit, i) => {
    if (!touches(unit, ranks)) return;
    const at = Math.floor(i / merged);
    const last = found.at(-1);
    if (last && at <= last[1]) last[1] = at + 1;
    else found.push([at, at + 1]);
  });
  return found.map(([from, end]) => [from * cell - 1, (end - from) * cell + 2]);
}
