// Memory: each allocation site and static array, with the bytes paged for it and what to do about them.
import { range } from "d3-array";
import type { App, View } from "../app";
import { gapNotes } from "../model/coverage";
import { wholeRun } from "../model/frames";
import type { Memory } from "../payload";
import { hostColors } from "../ui/colors";
import { el, hint, note, panel, remarks } from "../ui/dom";
import { bytes, exactBytes, percent, plural } from "../ui/format";
import { sortableTable } from "../ui/table";
import { withFixedTip } from "../ui/tooltip";

const ifKnown = (value: number) => (value > 0 ? value : "unknown");

function diskTotal(name: string, all: number, assigned: number): HTMLElement {
  const element = el("div", { class: "stage", tabindex: 0 }, el("span", {}, name), el("b", {}, bytes(all)),
    el("small", {}, all > 0 ? `${percent(assigned, all)} of it for the sites below` : ""));
  withFixedTip(element, element,
    () => ({ title: name, rows: [["In all", exactBytes(all)], ["For the sites", exactBytes(assigned)]] }));
  return element;
}

function siteTable(sites: Memory["sites"]): HTMLElement {
  const table = sortableTable<Memory["sites"][0]>({
    name: "Allocation sites",
    heading: "Site",
    label: ({ name, advice }) =>
      [el("code", {}, name), advice ? el("span", { class: "advice" }, advice) : null],
    title: (site) => site.name,
    columns: [
      { name: "Ranks", color: "transparent", dimension: "count", value: (site) => ifKnown(site.ranks) },
      { name: "Size", color: hostColors.memory, dimension: "bytes", value: (site) => ifKnown(site.size) },
      { name: "Read", color: hostColors.read, dimension: "bytes", value: (site) => site.read },
      { name: "Written", color: hostColors.written, dimension: "bytes", value: (site) => site.written },
    ],
    sortBy: null,
  });
  table.show(sites);
  return table.element;
}

export function memoryView({ trace }: App): View {
  const { memory } = trace;
  const none = "This trace names no memory. The job had little or used an allocator of its own, or the trace "
    + "is of format version 1.";
  const body = memory.sites.length === 0
    ? note(none)
    : el("div", { class: "wordy" },
        el("div", { class: "stages" },
          diskTotal("Read from disk", memory.diskRead, memory.assignedRead),
          diskTotal("Written to disk", memory.diskWritten, memory.assignedWritten)),
        remarks(gapNotes(trace, range(trace.ranks), wholeRun(trace))),
        siteTable(memory.sites),
        remarks([
          ...memory.sitesLeftOut > 0 ? [`Left out: ${plural(memory.sitesLeftOut, "site")} with less`] : [],
          "Disk traffic that belongs to no site is mostly spilled messages and the program's own files",
        ]));
  return {
    element: panel("memory", "Memory", [hint("Summed over all ranks and the whole run, with no filter")],
      body),
    update: () => undefined,
  };
}
