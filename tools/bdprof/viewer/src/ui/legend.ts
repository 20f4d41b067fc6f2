// Keys to the colours.
import { noTrace } from "../model/coverage";
import type { Level } from "../model/units";
import type { Trace } from "../trace";
import { type Rgb, coloredBy, css, heatRamp, isRamp, nthColor, ordinalRamp, untraced } from "./colors";
import { el, styled } from "./dom";
import type { ValueScale } from "./scales";

export function swatch(color: string, shape = ""): HTMLElement {
  return styled(el("i", { class: `swatch ${shape}` }), { "--color": color });
}

export function key(color: string, text: string, shape = ""): HTMLElement {
  return el("span", { class: "key" }, swatch(color, shape), el("span", { class: "clip" }, text));
}

function gradient(colors: Rgb[]): HTMLElement {
  const stops = colors.filter((_, i) => i % 17 === 0).map(css);
  return styled(el("i", { class: "gradient" }), { background: `linear-gradient(90deg, ${stops.join(",")})` });
}

export function unitKeys(trace: Trace, unitLevel: Level): HTMLElement[] {
  const { level, count } = coloredBy(trace, unitLevel);
  const name = (i: number) =>
    level === "rank" ? `rank ${i}` : level === "host" ? trace.hosts[i].name : trace.racks[i];
  if (!isRamp(count)) return Array.from({ length: count }, (_, i) => key(css(nthColor(i, count)), name(i)));
  const end = (i: number) => el("span", { class: "clip" }, name(i));
  return [el("span", { class: "key" }, end(0), gradient(ordinalRamp), end(count - 1))];
}

export function heatKey(title: string, scale: ValueScale, hasGaps: boolean): HTMLElement {
  const ticks = scale.ticks.map(({ share, text }) =>
    styled(el("span", {}, text), { left: `${100 * share}%` }));
  return el("div", { class: "legend heat-key" },
    key("#fff", "none", "outlined"), hasGaps ? key(css(untraced), noTrace) : null,
    el("span", {}, title), el("div", {}, gradient(heatRamp), ...ticks));
}
