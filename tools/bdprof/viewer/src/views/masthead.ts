// The command, how it ended, and the job in figures. No filter applies here.
import { range, sum } from "d3-array";
import type { App } from "../app";
import { gapNotes } from "../model/coverage";
import { endingOf } from "../model/ending";
import { stepsIn, wholeRun } from "../model/frames";
import type { Dimension } from "../model/measures";
import { type Quantity, pairMatrix } from "../model/traffic";
import { el } from "../ui/dom";
import { brief, capital, count, exact, seconds } from "../ui/format";
import { withFixedTip } from "../ui/tooltip";

function dateOf(began: number): string {
  const date = new Date(began * 1000);
  return Number.isNaN(date.getTime()) ? "" : `${date.toISOString().slice(0, 19).replace("T", " ")} UTC`;
}

const fact = (value: string, name: string) => el("li", {}, el("b", {}, value), ` ${name}`);
const counted = (value: number, noun: string) => fact(count(value), value === 1 ? noun : `${noun}s`);

export function masthead({ trace }: App): HTMLElement {
  const ranks = range(trace.ranks);
  const notes = gapNotes(trace, ranks, wholeRun(trace));
  const total = (value: number, dimension: Dimension, name: string) => {
    const element = fact(`${notes.length > 0 ? "≥ " : ""}${brief[dimension](value)}`, name);
    element.tabIndex = 0;
    withFixedTip(element, element,
      () => ({ title: "The whole job", rows: [[capital(name), exact[dimension](value)]], notes }));
    return element;
  };
  const sent = (quantity: Quantity) => pairMatrix(trace, [{ ranks }], wholeRun(trace), "mpi", quantity)[0];
  const ending = endingOf(trace);
  const command = trace.command.replace(/^\/\S*\//, ""); // Without the program's folder.
  return el("header", { id: "masthead" },
    el("h1", {}, "bd", el("span", {}, "prof")),
    el("div", { class: "job" }, el("code", { title: trace.command }, command),
      el("strong", { id: "ending", class: ending.isClean ? "clean" : "" }, ending.text), " ",
      el("time", {}, dateOf(trace.began))),
    el("ul", {},
      fact(seconds(trace.seconds), "elapsed"),
      counted(trace.ranks, "rank"),
      counted(trace.hosts.length, "host"),
      trace.racks.length > 0 ? counted(trace.racks.length, "rack") : null,
      counted(stepsIn(trace, wholeRun(trace)), "superstep"),
      total(sent("messages"), "count", "messages"),
      total(sent("bytes"), "bytes", "sent"),
      total(sum(trace.work.pagedIn), "bytes", "paged in")));
}
