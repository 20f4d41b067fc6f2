// The page's one tooltip.
import { el, styled } from "./dom";

export interface Tip {
  title: string;
  rows: [name: string, value: string][];
  hint?: string;
}

export const tooltip = el("div", { id: "tooltip", role: "tooltip", hidden: "" });
const offset = 14;

export function hideTip(): void {
  tooltip.hidden = true;
}

export function showTip({ clientX, clientY }: { clientX: number; clientY: number }, tip: Tip): void {
  tooltip.replaceChildren(
    el("strong", {}, tip.title),
    el("dl", {}, ...tip.rows.flatMap(([name, value]) => [el("dt", {}, name), el("dd", {}, value)])),
    ...tip.hint ? [el("small", {}, tip.hint)] : [],
  );
  tooltip.hidden = false;
  const place = (at: number, size: number, room: number) =>
    `${Math.max(0, at + offset + size < room ? at + offset : at - offset - size)}px`;
  const { clientWidth, clientHeight } = document.documentElement;
  styled(tooltip, {
    left: place(clientX, tooltip.offsetWidth, clientWidth),
    top: place(clientY, tooltip.offsetHeight, clientHeight),
  });
}

/** Shows what `tipAt` returns as the pointer moves over `element`, given the place from its corner. */
export function withTip(
  element: HTMLElement | SVGElement, tipAt: (x: number, y: number) => Tip | null, onLeave?: () => void,
): void {
  const target: GlobalEventHandlers = element;
  target.addEventListener("pointermove", (event) => {
    const { left, top } = element.getBoundingClientRect();
    const tip = tipAt(event.clientX - left, event.clientY - top);
    if (tip) showTip(event, tip);
    else hideTip();
  });
  target.addEventListener("pointerleave", () => {
    hideTip();
    onLeave?.();
  });
}
