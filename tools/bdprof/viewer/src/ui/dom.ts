// Makes elements. Strings become text nodes and attribute values, never markup.
import type { Unit } from "../model/units";

type Attributes = Record<string, string | number>;
export type Child = Node | string | null;

function fill<E extends Element>(element: E, attributes: Attributes, children: Child[]): E {
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, String(value));
  for (const child of children) if (child !== null) element.append(child);
  return element;
}

export function el<K extends keyof HTMLElementTagNameMap>(
  tag: K, attributes: Attributes = {}, ...children: Child[]
) {
  return fill(document.createElement(tag), attributes, children);
}

export function svg<K extends keyof SVGElementTagNameMap>(
  tag: K, attributes: Attributes = {}, ...children: Child[]
) {
  return fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

/** The page's security policy forbids style attributes, but not this. */
export function styled<E extends HTMLElement | SVGElement>(element: E, style: Record<string, string>): E {
  for (const [name, value] of Object.entries(style)) element.style.setProperty(name, value);
  return element;
}

export function panel(id: string, title: string, head: Child[], ...body: Child[]): HTMLElement {
  return el("section", { "id": id, "class": "panel", "aria-label": title },
    el("header", {}, el("h2", {}, title), ...head), ...body);
}

/** The words beside a panel's title. They push its controls to the right. */
export function hint(text = ""): HTMLElement {
  return el("span", { class: "hint clip" }, text);
}

export function note(text: string): HTMLElement {
  return el("p", { class: "empty" }, text);
}

/** Sentences on what a view leaves out. */
export function remarks(sentences: string[]): HTMLElement {
  return el("p", { class: "remarks" }, ...sentences.map((sentence) => `${sentence}. `));
}

/** A canvas with one pixel for each of the screen's; `ratio` of them make a CSS pixel. */
export function canvas(width: number, height: number, left = 0, top = 0) {
  const ratio = window.devicePixelRatio;
  const pixels = (length: number) => Math.max(1, Math.round(length * ratio));
  const element = styled(el("canvas", { width: pixels(width), height: pixels(height) }),
    { width: `${width}px`, height: `${height}px`, left: `${left}px`, top: `${top}px` });
  const context = element.getContext("2d");
  if (!context) throw new Error("this browser cannot draw on a canvas");
  return { element, context, ratio };
}

/** The width of a character of the charts' labels, on the safe side. */
export const characterWidth = 6.8;

/** The unit's label in about `width` pixels. */
export function fitLabel(unit: Unit, width: number): string {
  return unit.shortLabel(Math.floor(width / characterWidth));
}
