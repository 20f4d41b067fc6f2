// The page's one tooltip. It follows the pointer or the keyboard, whichever moved last, and asks its source
// again whenever the page changes under it.
import { el, styled } from "./dom";

export interface Tip {
  title: string;
  rows: [name: string, value: string][];
  notes?: string[]; // What the figures leave out.
  hint?: string;
}

/** In pixels from the corner of the window. */
export type Place = readonly [x: number, y: number];

export interface TipSource {
  read: () => { tip: Tip; at: Place } | null;
  leave?: () => void;
}

export const tooltip = el("div", { id: "tooltip", role: "tooltip", hidden: "" });
const offset = 14;
const copyHint = el("kbd");
const sources = new WeakMap<Element, TipSource>();

let pointer: Place = [-1, -1];
let driver: "pointer" | "keyboard" | null = null;
let current: TipSource | null = null;
let shownText = "";
let isReading = false;

function textOf({ title, rows, notes = [] }: Tip): string {
  return [title, ...rows.map((row) => row.join("\t")), ...notes].join("\n");
}

function draw(tip: Tip, [x, y]: Place): void {
  if (textOf(tip) !== shownText) {
    copyHint.textContent = tip.rows.length > 0 ? "Ctrl+C copies this" : "";
    tooltip.setAttribute("aria-live", driver === "keyboard" ? "polite" : "off");
    tooltip.replaceChildren(
      el("div", { class: "figures" }, el("strong", {}, tip.title),
        el("dl", {}, ...tip.rows.flatMap(([name, value]) => [el("dt", {}, name), el("dd", {}, value)])),
        ...(tip.notes ?? []).map((text) => el("p", {}, text))),
      el("small", {}, tip.hint ?? "", copyHint));
  }
  tooltip.hidden = false;
  const place = (at: number, size: number, room: number) =>
    `${Math.max(0, Math.min(room - size, at + offset + size < room ? at + offset : at - offset - size))}px`;
  const { clientWidth, clientHeight } = document.documentElement;
  styled(tooltip, {
    left: place(x, tooltip.offsetWidth, clientWidth),
    top: place(y, tooltip.offsetHeight, clientHeight),
  });
}

/** A source may change the state as it is read or left, and that asks for a refresh, which must not recur. */
function show(source: TipSource | null): void {
  isReading = true;
  try {
    if (source !== current) current?.leave?.();
    current = source;
    const found = source?.read();
    if (found) draw(found.tip, found.at);
    else tooltip.hidden = true;
    shownText = found ? textOf(found.tip) : "";
  } finally {
    isReading = false;
  }
}

function sourceOf(element: Element | null): TipSource | null {
  return element && (sources.get(element) ?? sourceOf(element.parentElement));
}

export function refreshTip(): void {
  if (isReading || driver === null) return;
  show(driver === "keyboard" ? current : sourceOf(document.elementFromPoint(...pointer)));
}

/** Until the pointer or the keyboard moves again. */
export function hideTip(): void {
  driver = null;
  show(null);
}

/** Shows `source` for the keyboard, until the pointer moves or unpinTip is called. */
export function pinTip(source: TipSource): void {
  driver = "keyboard";
  show(source);
}

export function unpinTip(): void {
  if (driver === "keyboard") hideTip();
}

export function cornerOf(element: Element): Place {
  const { right, bottom } = element.getBoundingClientRect();
  return [right, bottom];
}

/** Shows what `tipAt` returns while the pointer is over `element`, given the place from its corner. */
export function withTip(element: Element, tipAt: (x: number, y: number) => Tip, leave?: () => void): void {
  sources.set(element, {
    read() {
      const { left, top } = element.getBoundingClientRect();
      return { tip: tipAt(pointer[0] - left, pointer[1] - top), at: pointer };
    },
    leave,
  });
}

/** Shows a tip for the pointer over `element`, and for the keyboard while `stop` has the focus. */
export function withFixedTip(element: Element, stop: HTMLElement, tip: () => Tip): void {
  withTip(element, tip);
  stop.addEventListener("focus", () => {
    if (!stop.matches(":focus-visible")) return;
    pinTip({ read: () => (stop.isConnected ? { tip: tip(), at: cornerOf(stop) } : null) });
  });
  stop.addEventListener("blur", unpinTip);
}

function hasSelectedText(): boolean {
  const focused = document.activeElement;
  if (focused instanceof HTMLInputElement && focused.selectionStart !== focused.selectionEnd) return true;
  return (document.getSelection()?.toString() ?? "") !== "";
}

export function startTips(): void {
  for (const type of ["pointermove", "pointerdown"] as const) {
    document.addEventListener(type, ({ clientX, clientY, target }) => {
      pointer = [clientX, clientY];
      driver = "pointer";
      show(sourceOf(target instanceof Element ? target : null));
    });
  }
  document.documentElement.addEventListener("pointerleave", () => {
    if (driver === "pointer") hideTip();
  });
  document.addEventListener("scroll", refreshTip, { capture: true });
  document.addEventListener("copy", (event) => {
    if (shownText === "" || hasSelectedText()) return;
    event.clipboardData?.setData("text/plain", shownText);
    event.preventDefault();
    copyHint.textContent = "Copied";
  });
}
