// Categories take the palette of Okabe and Ito, which the colour-blind can tell apart. Ramps change
// steadily in lightness, so they do not depend on hue.
import type { TimePart } from "../model/measures";
import type { SlotPart } from "../model/slot_time";
import type { Level, Unit } from "../model/units";
import type { Trace } from "../trace";

export type Rgb = readonly [number, number, number];

const rgb = (hex: number): Rgb => [hex >> 16, hex >> 8 & 255, hex & 255];
export const css = (color: Rgb) => `rgb(${color.join(" ")})`;

function ramp(...stops: number[]): Rgb[] {
  return Array.from({ length: 256 }, (_, i) => {
    const at = i / 255 * (stops.length - 1);
    const [from, to] = [rgb(stops[Math.floor(at)]), rgb(stops[Math.ceil(at)])];
    const mix = (channel: number) => Math.round(from[channel] + (to[channel] - from[channel]) * (at % 1));
    return [mix(0), mix(1), mix(2)];
  });
}

const categories = [0x0072b2, 0xe69f00, 0x009e73, 0xcc79a7, 0x56b4e9, 0xd55e00, 0x4d4d4d].map(rgb);
export const ordinalRamp = ramp(0x46327e, 0x365c8d, 0x277f8e, 0x1fa187, 0x6cc24a);
export const heatRamp = ramp(0xedf3c8, 0xa5dbb7, 0x41b6c4, 0x2272b5, 0x253494, 0x0b1747);
export const faded = rgb(0xaab3bf);
export const untraced = rgb(0xf6dfd0);
export const running = categories[0];

export const timeColors: Record<TimePart | SlotPart, string> = {
  running: css(running),
  diskWait: "#d55e00",
  slotWait: "#f2c55c",
  blocked: "#ccd3dc",
  idle: "#ccd3dc",
};
export const hostColors = { read: "#d55e00", written: "#7a3b69", memory: "#009e73", runQueue: "#e69f00" };

export const isRamp = (count: number) => count > categories.length;

export function nthColor(index: number, count: number): Rgb {
  return isRamp(count) ? ordinalRamp[Math.round(255 * index / (count - 1))] : categories[index];
}

/** What colour stands for. Ranks have the colour of their host, unless there is only one host. */
export function coloredBy(trace: Trace, level: Level): { level: Level; count: number } {
  if (level === "rack") return { level, count: trace.racks.length };
  if (level === "host" || trace.hosts.length > 1) return { level: "host", count: trace.hosts.length };
  return { level, count: trace.ranks };
}

export function unitColor(trace: Trace, unit: Unit): Rgb {
  const { level, count } = coloredBy(trace, unit.level);
  return nthColor(level === unit.level ? unit.id : unit.host ?? 0, count);
}

/** Black or white, whichever has the greater contrast. */
export function inkOn([red, green, blue]: Rgb): string {
  const linear = (channel: number) => (channel / 255) ** 2.2;
  const luminance = 0.2126 * linear(red) + 0.7152 * linear(green) + 0.0722 * linear(blue);
  return luminance > 0.22 ? "#10161f" : "#fff";
}
