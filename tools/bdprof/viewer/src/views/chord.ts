// The chord diagram of a frame, ringed by the hosts and racks.
import { groups, max } from "d3-array";
import { ribbon as plainRibbon, ribbonArrow } from "d3-chord";
import { arc } from "d3-shape";
import type { App } from "../app";
import { type Arc, type Ribbon, type Sector, chordLayout } from "../model/chord_layout";
import { type Unit, fullName, sameUnit, touches } from "../model/units";
import { css, unitColor } from "../ui/colors";
import { characterWidth, el, fit, styled, svg } from "../ui/dom";
import { key } from "../ui/legend";
import { type Tip, withTip } from "../ui/tooltip";

export interface Chord {
  units: Unit[];
  order: number[];
  matrix: Float64Array;
  format: (value: number) => string;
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
function curvedLabel(id: string, text: string, radius: number, { startAngle, endAngle }: Arc): SVGElement[] {
  const middle = (startAngle + endAngle) / 2;
  const whole = endAngle - startAngle > 6;
  const centre = whole ? Math.PI : middle;
  if (text.length <= 2) { // Stays level, or 6 and 9 would look alike.
    const [x, y] = [radius * Math.sin(centre), -radius * Math.cos(centre)];
    return [svg("text", { class: "middle", x, y, dy: "0.35em" }, text)];
  }
  const flipped = Math.cos(centre) < 0;
  const point = (angle: number) => `${radius * Math.sin(angle)} ${-radius * Math.cos(angle)}`;
  const reach = flipped ? -1.5 : 1.5;
  const d = `M${point(centre - reach)}A${radius} ${radius} 0 0 ${flipped ? 0 : 1} ${point(centre + reach)}`;
  const room = Math.max(radius * Math.min(endAngle - startAngle, 2), 2 * characterWidth);
  return [
    svg("path", { id, d, fill: "none" }),
    svg("text", { class: "middle", dy: "0.35em" },
      svg("textPath", { href: `#${id}`, startOffset: "50%" }, fit(text, room))),
  ];
}

function ring(
  level: string, radius: number, sectors: Sector[], of: (sector: Sector) => number, names: string[],
) {
  return svg("g", { class: `ring ${level}` }, ...groups(sectors, of).flatMap(([id, members]) => {
    const angles = { startAngle: members[0].startAngle, endAngle: members[members.length - 1].endAngle };
    const shape = svg("path", { class: "span", d: band(radius - ringWidth, radius, angles) });
    withTip(shape, () => ({ title: `${level} ${names[id]}`, rows: [] }));
    return [shape, ...curvedLabel(`${level}-${id}`, names[id], radius - ringWidth / 2, angles)];
  }));
}

export function chordDiagram(app: App, { units, order, matrix, format, size, pairTip }: Chord) {
  const { trace } = app;
  const { sectors, ribbons } = chordLayout(order, matrix);
  const { level } = units[0];
  const side = size - legendHeight;
  let radius = side / 2 - 1;
  const rings: SVGElement[] = [];
  const addRing = (name: string, of: (unit: Unit) => number, names: string[]) => {
    rings.push(ring(name, radius, sectors, (sector) => of(units[sector.unit]), names));
    radius -= ringWidth + 2;
  };
  if (level !== "rack" && trace.racks.length > 0) addRing("rack", (unit) => unit.rack, trace.racks);
  if (level === "rank") addRing("host", (unit) => unit.host ?? 0, trace.hosts.map((host) => host.name));

  const mostSelf = max(sectors, (sector) => sector.self) ?? 0;
  const inner = radius - labelRoom - (mostSelf > 0 ? thickest : thinnest + 3);
  const color = (unit: number) => css(unitColor(trace, units[unit]));
  const arcs = sectors.map((sector) => {
    const unit = units[sector.unit];
    const outer = inner + thinnest + (mostSelf > 0 ? (thickest - thinnest) * sector.self / mostSelf : 3);
    const incoming = band(inner, outer, sector.incoming);
    const element = svg("g", { "class": "sector", "aria-label": unit.name },
      svg("path", { class: "outgoing", d: band(inner, outer, sector.outgoing) }),
      svg("path", { class: "incoming", d: incoming }),
      svg("path", { d: incoming, fill: "url(#hatch)" }),
      ...curvedLabel(`unit-${unit.id}`, unit.label, outer + labelRoom / 2, {
        startAngle: sector.startAngle - 0.03, endAngle: sector.endAngle + 0.03,
      }));
    withTip(element, () => {
      app.hover(unit);
      return {
        title: fullName(trace, unit),
        rows: [["To others", format(sector.sent)], ["From others", format(sector.received)],
          ["To itself", format(sector.self)]],
        hint: "Click to select",
      };
    }, () => app.hover(null));
    element.addEventListener("click", () => app.pick(unit));
    return { unit, element: styled(element, { "--color": color(sector.unit) }) };
  });

  const heaviest = ribbons.at(-1)?.value ?? 0;
  const paths = ribbons.map((ribbon) => {
    const element = svg("path", {
      "class": "ribbon", "d": ribbonShape(ribbon, inner - 2), "fill": color(ribbon.from),
      "fill-opacity": (0.22 + 0.48 * ribbon.value / heaviest).toFixed(2),
    });
    withTip(element, () => pairTip(ribbon.from, ribbon.to));
    element.addEventListener("click", () => app.pick(units[ribbon.from], units[ribbon.to]));
    return { ribbon, element };
  });

  const hatch = svg("pattern",
    { id: "hatch", width: 4, height: 4, patternUnits: "userSpaceOnUse", patternTransform: "rotate(45)" },
    svg("rect", { width: 2, height: 4, fill: "#fff" }));
  const picture = svg("svg",
    { width: side, height: side, viewBox: `${-side / 2} ${-side / 2} ${side} ${side}` },
    svg("defs", {}, hatch), ...rings, ...[...paths, ...arcs].map(({ element }) => element),
    ribbons.length > 0 ? null : svg("text", { class: "middle" }, `No traffic between ${level}s`));
  const thickness = mostSelf > 0 ? `Thickness: to itself, up to ${format(mostSelf)}` : "None to itself";
  const legend = el("div", { class: "legend" },
    key("#566273", "Outgoing"), key("#566273", "Incoming", "hatched"),
    key("#566273", thickness, "wedge"));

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
