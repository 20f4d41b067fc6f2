// Orders units round a circle so that little traffic crosses, while each host and rack stays together.
// Siblings are first chained by their heaviest links, then sifted: each is tried in every place.
import { groups, range } from "d3-array";
import type { Unit } from "./units";

type Tree = number | Tree[];
const passes = 4;

const leaves = (tree: Tree): number[] => (typeof tree === "number" ? [tree] : tree.flatMap(leaves));

/** The sum, over chords that cross, of the product of their weights. Takes time quadratic in the units. */
export function crossings(order: number[], matrix: Float64Array): number {
  const n = order.length;
  const weight = (a: number, b: number) => matrix[order[a] * n + order[b]] + matrix[order[b] * n + order[a]];
  // Chord (b, d) crosses (a, c) if a < b < c < d; open[c] is the weight of the chords to c from before b.
  const open = new Float64Array(n);
  let total = 0;
  for (let b = 0; b < n; b++) {
    for (let d = b + 1, between = 0; d < n; d++) {
      const w = weight(b, d);
      total += w * between;
      between += open[d];
      open[d] += w;
    }
  }
  return total;
}

function chained(tree: Tree, matrix: Float64Array, n: number): Tree {
  if (typeof tree === "number") return tree;
  const link = (a: Tree, b: Tree) => {
    let total = 0;
    for (const i of leaves(a)) for (const j of leaves(b)) total += matrix[i * n + j] + matrix[j * n + i];
    return total;
  };
  const rest = tree.map((child) => chained(child, matrix, n));
  const chain = rest.splice(0, 1);
  while (rest.length > 0) {
    const links = rest.map((child) => link(chain[chain.length - 1], child));
    chain.push(...rest.splice(links.indexOf(Math.max(...links)), 1));
  }
  return chain;
}

/** A change must gain this much, so that even traffic keeps the ranks in their natural order. */
const worthwhile = (cost: number, before: number) => cost < before * 0.995;

function sift(siblings: Tree, cost: () => number): boolean {
  if (typeof siblings === "number") return false;
  let moved = false;
  for (const child of [...siblings]) {
    const from = siblings.indexOf(child);
    let best = { place: from, cost: cost() };
    siblings.splice(from, 1);
    for (let place = 0; place <= siblings.length; place++) {
      siblings.splice(place, 0, child);
      const tried = cost();
      if (worthwhile(tried, best.cost)) best = { place, cost: tried };
      siblings.splice(place, 1);
    }
    siblings.splice(best.place, 0, child);
    moved = sift(child, cost) || moved || best.place !== from;
  }
  return moved;
}

/** Indices into `units`; `matrix` is their pairMatrix. */
export function circularOrder(units: Pick<Unit, "rack" | "host">[], matrix: Float64Array): number[] {
  const natural: Tree = groups(range(units.length), (i) => units[i].rack, (i) => units[i].host)
    .map(([, hosts]) => hosts.map(([, members]) => members));
  const cost = (tree: Tree) => crossings(leaves(tree), matrix);
  const chain = chained(natural, matrix, units.length);
  const tree = worthwhile(cost(chain), cost(natural)) ? chain : natural;
  for (let pass = 0; pass < passes; pass++) if (!sift(tree, () => cost(tree))) break;
  return leaves(tree);
}
