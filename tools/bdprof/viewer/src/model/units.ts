// A unit is a rank, a host or a rack, whichever the user merges ranks into.
import { range } from "d3-array";
import type { Host } from "../payload";
import type { Trace } from "../trace";
import { shortener } from "./short_names";

export type Level = "rank" | "host" | "rack";

export interface Unit {
  level: Level;
  id: number; // The number of the rank, host or rack.
  name: string;
  label: string; // For where the level goes without saying.
  shortLabel: (room: number) => string; // In that many characters, and unlike those of the other units.
  ranks: number[];
  host: number | null; // None for a rack.
  rack: number;
}

export function levelsOf(trace: Trace): Level[] {
  return trace.racks.length > 0 ? ["rank", "host", "rack"] : ["rank", "host"];
}

export function ranksOf(host: Host): number[] {
  return range(host.firstRank, host.firstRank + host.ranks);
}

/** In the order of the hierarchy, so the units of a host or a rack are neighbours. */
export function unitsAt(trace: Trace, level: Level): Unit[] {
  const [shortHost, shortRack] = [trace.hosts.map((host) => host.name), trace.racks].map(shortener);
  const hosts = trace.hosts
    .map((host, id): Unit => {
      const { name, rack } = host;
      const shortLabel = (room: number) => shortHost(id, room);
      return { level: "host", id, name, label: name, shortLabel, ranks: ranksOf(host), host: id, rack };
    })
    .filter((host) => host.ranks.length > 0)
    .sort((a, b) => a.rack - b.rack);
  if (level === "host") return hosts;
  if (level === "rank") {
    return hosts.flatMap((host) => host.ranks.map((id) => {
      const label = String(id);
      const shortLabel = (room: number) => (label.length <= room ? label : "");
      return { ...host, level, id, name: `rank ${id}`, label, shortLabel, ranks: [id] };
    }));
  }
  return trace.racks
    .map((name, id) => {
      const ranks = hosts.filter((host) => host.rack === id).flatMap((host) => host.ranks);
      const shortLabel = (room: number) => shortRack(id, room);
      return { level, id, name, label: name, shortLabel, ranks, host: null, rack: id };
    })
    .filter((rack) => rack.ranks.length > 0);
}

export function withoutHidden(units: Unit[], hidden: ReadonlySet<number>): Unit[] {
  return units
    .map((unit) => ({ ...unit, ranks: unit.ranks.filter((rank) => !hidden.has(rank)) }))
    .filter((unit) => unit.ranks.length > 0);
}

export function touches(unit: Unit, ranks: ReadonlySet<number>): boolean {
  return unit.ranks.some((rank) => ranks.has(rank));
}

export function sameUnit(a: Unit, b: Unit | null): boolean {
  return a.level === b?.level && a.id === b.id;
}

/** For each rank the index of its group, or -1. */
export function groupOfRank(trace: Trace, groups: { ranks: number[] }[]): Int32Array {
  const index = new Int32Array(trace.ranks).fill(-1);
  groups.forEach((group, i) => {
    for (const rank of group.ranks) index[rank] = i;
  });
  return index;
}

/** The unit's name, with the host that a rank is on. */
export function fullName(trace: Trace, unit: Unit): string {
  const placed = unit.level === "rank" && unit.host !== null && trace.hosts.length > 1;
  return placed ? `${unit.name} on ${trace.hosts[unit.host ?? 0].name}` : unit.name;
}

/** Indexed by the number of the rank, host or rack. */
export function unitsById(trace: Trace, level: Level): Unit[] {
  const units: Unit[] = [];
  for (const unit of unitsAt(trace, level)) units[unit.id] = unit;
  return units;
}

/** The unit's name in about `room` characters. */
export function shortName(unit: Unit, room: number): string {
  return unit.level === "rank" ? unit.name : unit.shortLabel(room);
}

/** Merges neighbours until at most `limit` units are left. */
export function inBlocks(units: Unit[], limit: number): Unit[] {
  const size = Math.ceil(units.length / limit);
  if (size <= 1) return units;
  return range(0, units.length, size).map((first) => {
    const block = units.slice(first, first + size);
    const name = `${block[0].name} to ${block[block.length - 1].name}`;
    return { ...block[0], name, ranks: block.flatMap((unit) => unit.ranks) };
  });
}
