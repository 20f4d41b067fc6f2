// Lets the keyboard read a chart as a grid of cells. The focus is on the chart's holder and the cursor is
// kept here, so both outlast the chart when it is drawn again.
import { type Place, type Tip, type TipSource, pinTip, unpinTip, withTip } from "./tooltip";

export type Cell = readonly [row: number, column: number];

export interface Readable {
  rows: number;
  columns: number;
  /** Marks the cell in the chart, until `leave` is called. */
  visit: (...cell: Cell) => Tip;
  leave: () => void;
  placeOf: (...cell: Cell) => Place;
  pick: (...cell: Cell) => void;
}

const steps: Partial<Record<string, Cell>> = {
  ArrowUp: [-1, 0], ArrowDown: [1, 0], ArrowLeft: [0, -1], ArrowRight: [0, 1],
  PageUp: [0, -10], PageDown: [0, 10], Home: [0, -Infinity], End: [0, Infinity],
};

export class Reader {
  /** Null while the holder shows no chart. */
  chart: Readable | null = null;
  private cursor: Cell = [0, 0];
  private readonly source: TipSource = {
    read: () => {
      const { chart } = this;
      if (!chart) return null;
      const cell = this.moveTo(chart, this.cursor);
      return { tip: chart.visit(...cell), at: chart.placeOf(...cell) };
    },
    leave: () => this.chart?.leave(),
  };

  constructor(holder: HTMLElement, name: string) {
    holder.tabIndex = 0;
    holder.setAttribute("role", "application");
    holder.setAttribute("aria-label", `${name}; the arrow keys read it`);
    holder.setAttribute("aria-describedby", "tooltip");
    holder.addEventListener("focus", () => {
      if (holder.matches(":focus-visible")) pinTip(this.source);
    });
    holder.addEventListener("blur", unpinTip);
    holder.addEventListener("keydown", (event) => {
      const step = steps[event.key];
      if (!this.chart || event.altKey || event.metaKey || (!step && event.key !== "Enter")) return;
      event.preventDefault();
      if (step) this.moveTo(this.chart, [this.cursor[0] + step[0], this.cursor[1] + step[1]]);
      else this.pick();
      pinTip(this.source);
    });
  }

  /** Makes the pointer move the cursor too. `cellAt` may return fractions, and cells outside of the chart. */
  follow(chart: Readable, element: Element, cellAt: (x: number, y: number) => Cell): void {
    withTip(element, (x, y) => chart.visit(...this.moveTo(chart, cellAt(x, y))), chart.leave);
  }

  pick(): void {
    this.chart?.pick(...this.moveTo(this.chart, this.cursor));
  }

  private moveTo({ rows, columns }: Readable, [row, column]: Cell): Cell {
    const within = (value: number, count: number) => Math.max(0, Math.min(count - 1, Math.floor(value)));
    this.cursor = [within(row, rows), within(column, columns)];
    return this.cursor;
  }
}
