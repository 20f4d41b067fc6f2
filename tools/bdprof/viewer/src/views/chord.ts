// The chord diagram of a frame, ringed by the hosts and racks.
import { groups, max } from "d3-array";
import { ribbon as plainRibbon, ribbonArrow } from "d3-chord";
import { arc } from "d3-shape";
import type { App } from "../app";
import { memo } from "../memo";
import { type Arc, type Ribbon, type Sector, chordLayout } from "../model/chord_layout";
import { noTrace } from "../model/coverage";
import { type Level, type Unit, fullName, sameUnit, touches, unitsById } from "../model/units";
import { css, unitColor, untraced } from "../ui/colors";
import { characterWidth, el, fitLabel, styled, svg } from "../ui/dom";
import { key } from "../ui/legend";
import type { Readable, Reader } from "../ui/reader";
import { type Tip, withTip } from "../ui/tooltip";

export interface Chord {
  units: Unit[];
  order: number[];
  matrix: Float64Array;
  format: (value: number) => string;
  exactly: (value: number) => string;
  isTraced: boolean[]; // For each unit.
  notes: string[]; // What the matrix leaves out.
  size: number;
  pairTip: (from: number, to: number) => Tip;
}

const ringWidth = 15;
const labelRoom = 20;
const thinnest = 7;
const thickest = 22;
const legendHeight = 26;
const widestArrow = 0.45; // Radians. The straight sides of a wider head would leave a gap to its arc.

const band = (innerRadius: number, outerRadius: number, angles: Arc) =>
  arc()({ ...angles, innerRadius, outerRadius }) ?? "";

function ribbonShape(ribbon: Ribbon, radius: number): string {
  const pointed = ribbon.target.endAngle - ribbon.target.startAngle <= widestArrow;
  const shape = pointed ? ribbonArrow<Ribbon, Arc>().headRadius(7) : plainRibbon<Ribbon, Arc>();
  // Without a context to draw on, the generator returns path data; its types do not know that.
  return (shape.radius(radius) as unknown as (ribbon: Ribbon) => string)(ribbon);
}

/** Text along the circle, upright in the lower half too. */
function curvedLabel(unit: Unit, radius: number, { startAngle, endAngle }: Arc): SVGElement[] {
  const middle = (startAngle + endAngle) / 2;
  const whole = endAngle - startAngle > 6;
  const centre = whole ? Math.PI : middle;
  const room = Math.max(radius * Math.min(endAngle - startAngle, 2), 2 * characterWidth);
  const text = fitLabel(unit, room);
  if (text.length <= 2) { // Stays level, or 6 and 9 would look alike.
    const [x, y] = [radius * Math.sin(centre), -radius * Math.cos(centre)];
    return [svg("text", { class: "middle", x, y, dy: "0.35em" }, text)];
  }
  const flipped = Math.cos(centre) < 0;
  const point = (angle: number) => `${radius * Math.sin(angle)} ${-radius * Math.cos(angle)}`;
  const reach = flipped ? -1.5 : 1.5;
  const d = `M${point(centre - reach)}A${radius} ${radius} 0 0 ${flipped ? 0 : 1} ${point(centre + reach)}`;
  const id = `${unit.level}-${unit.id}`;
  return [
    svg("path", { id, d, fill: "none" }),
    svg("text", { class: "middle", dy: "0.35em" },
      svg("textPath", { href: `#${id}`, startOffset: "50%" }, text)),
  ];
}

function ring(level: Level, radius: number, sectors: Sector[], of: (sector: Sector) => Unit) {
  return svg("g", { class: `ring ${level}` }, ...groups(sectors, of).flatMap(([unit, members]) => {
    const angles = { startAngle: members[0].startAngle, endAngle: members[members.length - 1].endAngle };
    const shape = svg("path", { class: "span", d: band(radius - ringWidth, radius, angles) });
    withTip(shape, () => ({ title: `${level} ${unit.name}`, rows: [] }));
    return [shape, ...curvedLabel(unit, radius - ringWidth / 2, angles)];
  }));
}

export function chordDiagram(app: App, reader: Reader, chord: Chord) {
  const { units, order, matrix, format, exactly, isTraced, notes, size } = chord;
  const { trace } = app;
  const { sectors, ribbons } = chordLayout(order, matrix);
  const { level } = units[0];
  const side = size - legendHeight;
  let radius = side / 2 - 1;
  const rings: SVGElement[] = [];
  const addRing = (outer: Level, of: (unit: Unit) => number) => {
    const owners = unitsById(trace, outer);
    rings.push(ring(outer, radius, sectors, (sector) => owners[of(units[sector.unit])]));
    radius -= ringWidth + 2;
  };
  if (level !== "rack" && trace.racks.length > 0) addRing("rack", (unit) => unit.rack);
  if (level === "rank") addRing("host", (unit) => unit.host ?? 0);

  const mostSelf = max(sectors, (sector) => sector.self) ?? 0;
  const inner = radius - labelRoom - (mostSelf > 0 ? thickest : thinnest + 3);
  const color = (unit: number) => css(isTraced[unit] ? unitColor(trace, units[unit]) : untraced);

  // A column is a place on the circle. Its first row is the unit, and the others its ribbons, clockwise.
  const partner = (row: number, column: number) => order[(column + row) % order.length];
  const readable: Readable = {
    rows: order.length,
    columns: order.length,
    visit(row, column) {
      const { unit, sent, received, self } = sectors[column];
      markRibbon(row === 0 ? -1 : unit, partner(row, column));
      if (row > 0) {
        app.hover(null);
        return chord.pairTip(unit, partner(row, column));
      }
      app.hover(units[unit]);
      const own = (value: number) => (isTraced[unit] || value > 0 ? exactly(value) : noTrace);
      const rows: Tip["rows"]
        = [["To others", own(sent)], ["From others", exactly(received)], ["To itself", own(self)]];
      return { title: fullName(trace, units[unit]), rows, notes, hint: "Click to select" };
    },
    leave() {
      markRibbon(-1, -1);
      app.hover(null);
    },
    placeOf(_, column) {
      const angle = (sectors[column].startAngle + sectors[column].endAngle) / 2;
      const { left, top } = picture.getBoundingClientRect();
      return [left + side / 2 + inner * Math.sin(angle), top + side / 2 - inner * Math.cos(angle)];
    },
    pick: (row, column) => app.pick(units[order[column]], units[partner(row, column)]),
  };
  reader.chart = readable;
  const listen = (element: SVGElement, from: number, to: number) => {
    const column = order.indexOf(from);
    const row = (order.indexOf(to) - column + order.length) % order.length;
    reader.follow(readable, element, () => [row, column]);
    element.addEventListener("click", () => reader.pick());
  };

  const arcs = sectors.map((sector) => {
    const unit = units[sector.unit];
    const outer = inner + thinnest + (mostSelf > 0 ? (thickest - thinnest) * sector.self / mostSelf : 3);
    const incoming = band(inner, outer, sector.incoming);
    const element = svg("g", { "class": "sector", "aria-label": unit.name },
      svg("path", { class: "outgoing", d: band(inner, outer, sector.outgoing) }),
      svg("path", { class: "incoming", d: incoming }),
      svg("path", { d: incoming, fill: "url(#hatch)" }),
      ...curvedLabel(unit, outer + labelRoom / 2, {
        startAngle: sector.startAngle - 0.03, endAngle: sector.endAngle + 0.03,
      }));
    listen(element, sector.unit, sector.unit);
    return { unit, element: styled(element, { "--color": color(sector.unit) }) };
  });

  const heaviest = ribbons.at(-1)?.value ?? 0;
  const paths = ribbons.map((ribbon) => {
    const element = svg("path", {
      "class": "ribbon", "d": ribbonShape(ribbon, inner - 2), "fill": color(ribbon.from),
      "fill-opacity": (0.22 + 0.48 * ribbon.value / heaviest).toFixed(2),
    });
    listen(element, ribbon.from, ribbon.to);
    return { ribbon, element };
  });
  const markRibbon = memo((from: number, to: number) => {
    for (const { ribbon, element } of paths) {
      element.classList.toggle("pointed", ribbon.from === from && ribbon.to === to);
    }
  });

  const hatch = svg("pattern",
    { id: "hatch", width: 4, height: 4, patternUnits: "userSpaceOnUse", patternTransform: "rotate(45)" },
    svg("rect", { width: 2, height: 4, fill: "#fff" }));
  const none = notes.length > 0 ? "No traffic in what is shown" : `No traffic between ${level}s`;
  const picture: SVGElement = svg("svg",
    { width: side, height: side, viewBox: `${-side / 2} ${-side / 2} ${side} ${side}` },
    svg("defs", {}, hatch), ...rings, ...[...paths, ...arcs].map(({ element }) => element),
    ribbons.length > 0 ? null : svg("text", { class: "middle" }, none));
  const thickness = mostSelf > 0 ? `Thickness: to itself, up to ${format(mostSelf)}` : "None to itself";
  const legend = el("div", { class: "legend" },
    key("#566273", "Outgoing"), key("#566273", "Incoming", "hatched"),
    key("#566273", thickness, "wedge"), isTraced.includes(false) ? key(css(untraced), "No trace") : null);

  return {
    element: el("div", { class: "chord" }, picture, legend),
    select(selected: ReadonlySet<number>, hover: Unit | null) {
      const pointed = units.some((unit) => sameUnit(unit, hover));
      const chosen = units.map((unit) => (pointed ? sameUnit(unit, hover) : touches(unit, selected)));
      const any = chosen.includes(true);
      for (const { ribbon, element } of paths) {
        element.classList.toggle("dim", any && !chosen[ribbon.from] && !chosen[ribbon.to]);
      }
      arcs.forEach(({ element }, i) => element.classList.toggle("chosen", chosen[sectors[i].unit]));
    },
  };
}
