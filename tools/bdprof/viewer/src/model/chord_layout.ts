// The angles of a chord diagram. Each unit has an outgoing arc and then an incoming one, as long as its
// traffic with others. Angles are radians, clockwise from the top.
import { range, sum } from "d3-array";

export interface Arc {
  startAngle: number;
  endAngle: number;
}

export interface Sector extends Arc {
  unit: number;
  outgoing: Arc;
  incoming: Arc;
  sent: number; // To others.
  received: number;
  self: number;
}

export interface Ribbon {
  from: number;
  to: number;
  value: number;
  source: Arc;
  target: Arc;
}

/** The parts of the circle that go to gaps, and that are shared evenly so that idle units have room. */
const gapShare = 0.07;
const evenShare = 0.16;

export function chordLayout(order: number[], matrix: Float64Array): { sectors: Sector[]; ribbons: Ribbon[] } {
  const n = order.length;
  const value = (from: number, to: number) => (from === to ? 0 : matrix[from * n + to]);
  const total = 2 * sum(range(n * n), (i) => value(Math.floor(i / n), i % n));
  const gap = Math.min(0.06, 2 * Math.PI * gapShare / n);
  const room = 2 * Math.PI - n * gap;
  const even = total > 0 ? Math.min(0.1, room * evenShare / n) : room / n;
  const perValue = total > 0 ? (room - n * even) / total : 0;

  const sources = new Map<number, Arc>();
  const targets = new Map<number, Arc>();
  let angle = gap / 2;
  const advance = (by: number): Arc => ({ startAngle: angle, endAngle: angle += by });
  const sectors = order.map((unit, place): Sector => {
    // Partners go anticlockwise from the unit, so the ribbons of one arc do not cross each other.
    const partners = range(1, n).map((step) => order[(place - step + n) % n]);
    const startAngle = angle;
    advance(even / 4);
    for (const to of partners) sources.set(unit * n + to, advance(value(unit, to) * perValue));
    const middle = advance(even / 4).endAngle;
    advance(even / 4);
    for (const from of partners) targets.set(from * n + unit, advance(value(from, unit) * perValue));
    const { endAngle } = advance(even / 4);
    advance(gap);
    return {
      unit,
      startAngle,
      endAngle,
      outgoing: { startAngle, endAngle: middle },
      incoming: { startAngle: middle, endAngle },
      sent: sum(partners, (to) => value(unit, to)),
      received: sum(partners, (from) => value(from, unit)),
      self: matrix[unit * n + unit],
    };
  });

  const ribbons: Ribbon[] = [];
  for (const [pair, source] of sources) {
    const target = targets.get(pair);
    if (!target || matrix[pair] === 0) continue;
    ribbons.push({ from: Math.floor(pair / n), to: pair % n, value: matrix[pair], source, target });
  }
  return { sectors, ribbons: ribbons.sort((a, b) => a.value - b.value) };
}
