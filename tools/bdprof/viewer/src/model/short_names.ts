// Shortens the names of hosts or racks so that they stay apart, however much they have in common.
import { max, range } from "d3-array";

type Cut = (name: string) => string;

/** The ways to keep `room` characters, best first: the head, the tail, both, or a part in between. */
function cuts(names: string[], room: number): Cut[] {
  const ends = range(room - 1, max(names, (name) => name.length) ?? 0);
  const endsWord = (end: number) => names.every((name) => !/[a-z\d]/i.test(name.charAt(end)));
  const upTo = (end: number): Cut => (name) =>
    (end < name.length ? `…${name.slice(end - room + 2, end)}…` : `…${name.slice(1 - room)}`);
  const head = (room - 1) >> 1;
  return [
    (name) => `${name.slice(0, room - 1)}…`,
    upTo(Infinity),
    ...ends.filter(endsWord).map(upTo),
    (name) => `${name.slice(0, head)}…${name.slice(head + 1 - room)}`,
    ...ends.map(upTo),
  ];
}

function shorten(names: string[], room: number): string[] {
  const different = new Set(names).size;
  for (const cut of room < 3 ? [] : cuts(names, room)) {
    const short = names.map((name) => (name.length <= room ? name : cut(name)));
    if (new Set(short).size === different) return short;
  }
  return names.map((name, i) => [name, `#${i}`].find((text) => text.length <= room) ?? "");
}

/** Gives a name in at most `room` characters. Where no part of it will do, that is its number, or nothing. */
export function shortener(names: string[]): (index: number, room: number) => string {
  const byRoom = new Map<number, string[]>();
  return (index, room) => {
    const short = byRoom.get(room) ?? shorten(names, room);
    byRoom.set(room, short);
    return short[index];
  };
}
