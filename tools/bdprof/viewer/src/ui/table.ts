// A table that sorts by any column, with a bar behind each number. A row's tooltip has its exact figures.
import { max } from "d3-array";
import type { Dimension } from "../model/measures";
import { button } from "./controls";
import { type Child, el, styled } from "./dom";
import { count, exact, rounded } from "./format";
import { withFixedTip } from "./tooltip";

export interface TableColumn<Row> {
  name: string;
  help?: string;
  color: string;
  dimension: Dimension;
  /** A string says why there is no figure. */
  value: (row: Row) => number | string;
}

export interface TableOptions<Row> {
  name: string;
  heading: string; // Of the first column, which sorts back to the rows' own order.
  label: (row: Row) => Child[];
  title: (row: Row) => string;
  notes?: (row: Row) => string[];
  columns: TableColumn<Row>[];
  sortBy: number | null;
  onPick?: (row: Row) => void;
}

const firstRows = 100;

export function sortableTable<Row>(options: TableOptions<Row>) {
  const { columns, onPick } = options;
  let { sortBy } = options;
  let rows: Row[] = [];
  let showsAll = false;
  let lines: [Row, HTMLElement][] = [];
  let isSelected: (row: Row) => boolean = () => false;

  const heading = (text: string, column: number | null, title = "") => el("th", { scope: "col", title },
    button(text, () => {
      sortBy = column;
      draw();
    }));
  const headings = [heading(options.heading, null), ...columns.map((c, i) => heading(c.name, i, c.help))];
  const body = el("tbody");
  const more = button("", () => {
    showsAll = !showsAll;
    draw();
  });

  function figure(column: TableColumn<Row>, row: Row): number {
    const value = column.value(row);
    return typeof value === "number" ? value : -1;
  }

  function text(column: TableColumn<Row>, row: Row, formats: typeof exact): string {
    const value = column.value(row);
    return typeof value === "number" ? formats[column.dimension](value) : value;
  }

  function drawRow(row: Row, tops: number[]): HTMLElement {
    const label = onPick ? button("", () => onPick(row)) : el("div", { tabindex: 0 });
    label.append(...options.label(row).filter((child) => child !== null));
    const line = el("tr", {}, el("th", { scope: "row" }, label), ...columns.map((column, i) => {
      const value = figure(column, row);
      return styled(el("td", value < 0 ? { class: "absent" } : {}, text(column, row, rounded)),
        { "--share": `${value > 0 ? 100 * value / tops[i] : 0}%`, "--color": column.color });
    }));
    withFixedTip(line, label, () => ({
      title: options.title(row),
      rows: columns.map((column) => [column.name, text(column, row, exact)]),
      notes: options.notes?.(row),
    }));
    return line;
  }

  function mark() {
    for (const [row, line] of lines) line.classList.toggle("selected", isSelected(row));
  }

  function draw() {
    const key = (row: Row) => (sortBy === null ? 0 : figure(columns[sortBy], row));
    const tops = columns.map((column) => max(rows, (row) => figure(column, row)) ?? 0);
    lines = [...rows].sort((a, b) => key(b) - key(a)).slice(0, showsAll ? Infinity : firstRows)
      .map((row) => [row, drawRow(row, tops)]);
    body.replaceChildren(...lines.map(([, line]) => line));
    const sorted = sortBy === null ? 0 : sortBy + 1;
    headings.forEach((cell, i) => {
      cell.setAttribute("aria-sort", i !== sorted ? "none" : i === 0 ? "ascending" : "descending");
    });
    more.hidden = rows.length <= firstRows;
    more.textContent = showsAll ? `Show the first ${firstRows}` : `Show all ${count(rows.length)}`;
    mark();
  }

  const table = el("table", { "aria-label": options.name }, el("thead", {}, el("tr", {}, ...headings)), body);
  return {
    element: el("div", { class: "table" }, table, more),
    show(shown: Row[]) {
      rows = shown;
      showsAll = false;
      draw();
    },
    select(test: (row: Row) => boolean) {
      isSelected = test;
      mark();
    },
  };
}
