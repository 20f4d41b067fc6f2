// Controls, made of the browser's own so that they work by keyboard. They keep no state: `show` sets them.
import { el, styled } from "./dom";

export interface Control<T> {
  element: HTMLElement;
  show: (value: T) => void;
}

export type Options<T> = readonly (readonly [value: T, text: string])[];

export function button(text: string, onClick: () => void, attributes = {}): HTMLButtonElement {
  const element = el("button", { type: "button", ...attributes }, text);
  element.addEventListener("click", () => {
    if (element.getAttribute("aria-disabled") !== "true") onClick();
  });
  return element;
}

/** The `disabled` attribute would take the focus from a button whose click turns it off. */
export function enable(element: HTMLButtonElement, on: boolean): void {
  element.setAttribute("aria-disabled", String(!on));
}

/** One of a list to choose from, over a bar that covers `share` of its width. */
export function listItem(title: Node, detail: string, share: number, onClick: () => void): HTMLElement {
  const element = button("", onClick, { class: "item" });
  element.append(title, el("small", {}, detail));
  return styled(element, { "--share": `${100 * (share || 0)}%` });
}

export function segmented<T extends string>(name: string, options: Options<T>, onChange: (value: T) => void) {
  const buttons = options.map(([value, text]) => button(text, () => onChange(value)));
  return {
    element: el("div", { "class": "segmented", "role": "group", "aria-label": name }, ...buttons),
    show(chosen: T | null, unavailable: Partial<Record<T, string>> = {}) {
      options.forEach(([value], i) => {
        buttons[i].setAttribute("aria-pressed", String(value === chosen));
        enable(buttons[i], unavailable[value] === undefined);
        buttons[i].title = unavailable[value] ?? "";
      });
    },
  };
}

export function menu<T extends string>(
  name: string, options: Options<T>, onChange: (value: T) => void,
): Control<T> {
  const element = el("select", { "aria-label": name },
    ...options.map(([value, text]) => el("option", { value }, text)));
  element.addEventListener("change", () => onChange(options[element.selectedIndex][0]));
  return {
    element,
    show(value) {
      element.value = value;
    },
  };
}

export function checkbox(onChange: (on: boolean) => void, ...label: (Node | string)[]): Control<boolean> {
  const input = el("input", { type: "checkbox" });
  input.addEventListener("change", () => onChange(input.checked));
  return {
    element: el("label", { class: "check" }, input, ...label),
    show(on) {
      input.checked = on;
    },
  };
}

export function slider(name: string, onInput: (stop: number) => void) {
  const element = el("input", { "type": "range", "min": 0, "aria-label": name });
  element.addEventListener("input", () => onInput(element.valueAsNumber));
  return {
    element,
    show(stop: number, stops: number, text: string) {
      element.max = String(stops - 1);
      element.value = String(stop);
      element.disabled = stops < 2;
      element.setAttribute("aria-valuetext", text);
    },
  };
}
