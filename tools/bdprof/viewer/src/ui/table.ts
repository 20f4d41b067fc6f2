// A table that sorts by any column, with a bar behind each number.
import { max } from "d3-array";
import { button } from "./controls";
import { type Child, el, styled } from "./dom";
import { count } from "./format";

export interface TableColumn<Row> {
  name: string;
  help?: string;
  color: string;
  value: (row: Row) => number;
  format: (value: number) => string;
}

export interface TableOptions<Row> {
  name: string;
  heading: string; // Of the first column, which sorts back to the rows' own order.
  label: (row: Row) => Child[];
  columns: TableColumn<Row>[];
  sortBy: number | null;
  onPick: (row: Row) => void;
}

const firstRows = 100;

export function sortableTable<Row>(options: TableOptions<Row>) {
  const { columns } = options;
  let { sortBy } = options;
  let rows: Row[] = [];
  let limit = firstRows;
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
    limit = Infinity;
    draw();
  });

  function mark() {
    for (const [row, line] of lines) line.classList.toggle("selected", isSelected(row));
  }

  function draw() {
    const key = sortBy === null ? () => 0 : columns[sortBy].value;
    const tops = columns.map((column) => max(rows, column.value) ?? 0);
    lines = [...rows].sort((a, b) => key(b) - key(a)).slice(0, limit).map((row) => {
      const pick = el("button", { type: "button" }, ...options.label(row));
      pick.addEventListener("click", () => options.onPick(row));
      const cells = columns.map(({ value, format, color }, i) => styled(el("td", {}, format(value(row))),
        { "--share": `${tops[i] > 0 ? 100 * value(row) / tops[i] : 0}%`, "--color": color }));
      return [row, el("tr", {}, el("th", { scope: "row" }, pick), ...cells)];
    });
    body.replaceChildren(...lines.map(([, line]) => line));
    const sorted = sortBy === null ? 0 : sortBy + 1;
    headings.forEach((cell, i) => {
      cell.setAttribute("aria-sort", i !== sorted ? "none" : i === 0 ? "ascending" : "descending");
    });
    more.hidden = rows.length <= limit;
    more.textContent = `Show all ${count(rows.length)}`;
    mark();
  }

  const table = el("table", { "aria-label": options.name }, el("thead", {}, el("tr", {}, ...headings)), body);
  return {
    element: el("div", { class: "table" }, table, more),
    show(shown: Row[]) {
      rows = shown;
      limit = firstRows;
      draw();
    },
    select(test: (row: Row) => boolean) {
      isSelected = test;
      mark();
    },
  };
}
