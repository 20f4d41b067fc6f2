// The command, and the job in figures.
import { sum } from "d3-array";
import type { App } from "../app";
import { stepsIn } from "../model/frames";
import { el } from "../ui/dom";
import { bytes, count, seconds, shortCount } from "../ui/format";

function dateOf(began: number): string {
  const date = new Date(began * 1000);
  return Number.isNaN(date.getTime()) ? "" : `${date.toISOString().slice(0, 19).replace("T", " ")} UTC`;
}

export function masthead({ trace, traffic }: App): HTMLElement {
  const counted = (value: number, noun: string) => [count(value), value === 1 ? noun : `${noun}s`];
  const facts = [
    [seconds(trace.seconds), "elapsed"],
    counted(trace.ranks, "rank"),
    counted(trace.hosts.length, "host"),
    ...trace.racks.length > 0 ? [counted(trace.racks.length, "rack")] : [],
    counted(stepsIn(trace, [0, trace.bins.length - 1]), "superstep"),
    [shortCount(sum(traffic.messagesSent)), "messages"],
    [bytes(sum(traffic.bytesSent)), "sent"],
    [bytes(sum(trace.work.pagedIn)), "paged in"],
  ];
  const command = trace.command.replace(/^\/\S*\//, ""); // Without the program's folder.
  return el("header", { id: "masthead" },
    el("h1", {}, "bd", el("span", {}, "prof")),
    el("div", { class: "job" }, el("code", { title: trace.command }, command),
      el("time", {}, dateOf(trace.began))),
    el("ul", {}, ...facts.map(([value, name]) => el("li", {}, el("b", {}, value), ` ${name}`))));
}
