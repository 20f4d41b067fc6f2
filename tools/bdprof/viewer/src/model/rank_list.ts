// Sets of ranks as text, such as "0-3, 7".

export function formatRanks(ranks: Iterable<number>): string {
  const runs: [number, number][] = [];
  for (const rank of [...ranks].sort((a, b) => a - b)) {
    const last = runs.at(-1);
    if (last?.[1] === rank - 1) last[1] = rank;
    else runs.push([rank, rank]);
  }
  return runs.map(([from, to]) => (from === to ? String(from) : `${from}-${to}`)).join(", ");
}

const mostRunsNamed = 8;

/** "rank 3" or "ranks 0-3, 7", or only their number if the list is long. */
export function ranksText(ranks: Iterable<number>): string {
  const { length } = [...ranks];
  const list = formatRanks(ranks);
  if (list.split(",").length > mostRunsNamed) return `${length} ranks`;
  return `${length === 1 ? "rank" : "ranks"} ${list}`;
}

/** Returns null if the text is not a list of ranks below `count`. */
export function parseRanks(text: string, count: number): Set<number> | null {
  const ranks = new Set<number>();
  for (const word of text.split(/[\s,]+/).filter((part) => part !== "")) {
    if (!/^\d+(-\d+)?$/.test(word)) return null;
    const [from, to = from] = word.split("-").map(Number);
    if (from > to || to >= count) return null;
    for (let rank = from; rank <= to; rank++) ranks.add(rank);
  }
  return ranks;
}
