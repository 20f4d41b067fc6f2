// Keeps the state in the address, after "#", so that a reload, Back and a link give the same view.
import type { App } from "./app";
import { type Span, frameSizes } from "./model/frames";
import { chartMeasures, timeParts } from "./model/measures";
import { points } from "./model/path_stats";
import { formatRanks, parseRanks } from "./model/rank_list";
import { kindsIn } from "./model/traffic";
import { levelsOf } from "./model/units";
import { type State, initialState, tabsOf } from "./state";
import type { Trace } from "./trace";

type Kept = Omit<State, "width" | "hover" | "playing">;
type Field = keyof Kept;

/** Returns undefined for text that means nothing in this report. */
type Parser<T> = (text: string) => T | undefined;

/** A slider or playback changes these many times a second. A run of such changes is one step of Back. */
const gliding: readonly Field[] = ["bin", "sum", "window", "binsPerFrame"];
/** Milliseconds between the writes of such a run. Browsers refuse more than about 10 a second. */
const writePause = 200;

const oneOf = <T>(values: readonly T[]): Parser<T> => (text) => values.find((one) => String(one) === text);
const below = (count: number): Parser<number> => (text) =>
  (/^\d+$/.test(text) && Number(text) < count ? Number(text) : undefined);
const orNull = <T>(parse: Parser<T>): Parser<T | null> => (text) => (text === "" ? null : parse(text));
const finite: Parser<number> = (text) => (Number.isFinite(parseFloat(text)) ? parseFloat(text) : undefined);

const rising = (parse: Parser<number>): Parser<Span> => (text) => {
  const [from, to] = text.split(",").map(parse);
  return from !== undefined && to !== undefined && from <= to ? [from, to] : undefined;
};

function parsersFor(trace: Trace): { [F in Field]: Parser<Kept[F]> } {
  const bin = below(trace.bins.length);
  const ranks = (text: string) => parseRanks(text, trace.ranks) ?? undefined;
  return {
    tab: oneOf(tabsOf(trace)),
    finding: orNull(below(trace.findings.length)),
    level: oneOf(levelsOf(trace)),
    hidden: ranks,
    selected: ranks,
    window: rising(bin),
    binsPerFrame: oneOf(frameSizes(trace.bins.length)),
    bin,
    sum: orNull(rising(bin)),
    kind: oneOf(kindsIn(trace)),
    log: oneOf([false, true]),
    tileSize: oneOf([initialState(trace).tileSize, "memory"]),
    timeOf: oneOf(["hosts", "ranks"]),
    timeParts: (text) => timeParts.filter((part) => text.split(",").includes(part)),
    measures(text) {
      const [time, messages, bytes] = chartMeasures.map((choices, i) => oneOf(choices)(text.split(",")[i]));
      return time && messages && bytes ? [time, messages, bytes] : undefined;
    },
    axis: oneOf(["supersteps", "seconds"]),
    quantity: oneOf(["messages", "bytes"]),
    diagram: oneOf(["chord", "matrix"]),
    zoom: orNull(rising(finite)),
    path: below(trace.paths.length),
    point: oneOf(Object.keys(points) as Kept["point"][]),
    wait: orNull(below(trace.waits?.sites.length ?? 0)),
  };
}

function format(value: Kept[Field]): string {
  if (typeof value === "object" && value && "has" in value) return formatRanks(value).replaceAll(" ", "");
  return value?.toString() ?? "";
}

/** Sets the state from the address, now and on Back or Forward. Call what it returns after every change. */
export function keepInAddress(app: App): () => void {
  const parsers = parsersFor(app.trace);
  const fields = Object.keys(parsers) as Field[];
  const start = initialState(app.trace);
  const changed = (from: Kept, to: Kept) =>
    fields.filter((field) => from[field] !== to[field] && format(from[field]) !== format(to[field]));
  const addressOf = (state: Kept) =>
    `#${changed(start, state).map((field) => `${field}=${format(state[field])}`).join("&")}`;

  let kept: Kept = start;
  let wasGliding = false;
  let timer = 0;
  const flush = () => {
    if (timer === 0) return;
    window.clearTimeout(timer);
    timer = 0;
    history.replaceState(null, "", addressOf(kept));
  };

  function read() {
    window.clearTimeout(timer);
    timer = 0;
    wasGliding = false;
    const given = new URLSearchParams(location.hash.slice(1));
    const state = { ...start, width: app.state.width };
    for (const field of fields) {
      const text = given.get(field);
      const value = text === null ? undefined : parsers[field](text);
      if (value !== undefined) Object.assign(state, { [field]: value });
    }
    kept = state;
    app.set(state);
  }
  window.addEventListener("popstate", read);
  read();

  return () => {
    const news = changed(kept, app.state);
    if (news.length === 0) return;
    const isGliding = news.every((field) => gliding.includes(field));
    if (isGliding && wasGliding) {
      timer ||= window.setTimeout(flush, writePause);
    } else {
      flush();
      history.pushState(null, "", addressOf(app.state));
    }
    kept = app.state;
    wasGliding = isGliding;
  };
}
