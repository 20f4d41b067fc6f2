// The state, and what follows from it. Views talk to each other only through this.
import { memo } from "./memo";
import { type Span, frameHolding, makeFrames } from "./model/frames";
import { ranksText } from "./model/rank_list";
import { kinds, rankTraffic } from "./model/traffic";
import { type Unit, unitsAt, withoutHidden } from "./model/units";
import { type State, initialState } from "./state";
import type { Trace } from "./trace";

export interface View {
  element: HTMLElement;
  /** Called after every change while the view's tab is open, so it must be cheap when nothing is new. */
  update: () => void;
}

export class App {
  state: Readonly<State>;
  onChange: (() => void) | null = null;
  private readonly cached = {
    allUnits: memo(unitsAt),
    units: memo(withoutHidden),
    allHosts: memo(unitsAt),
    hosts: memo(withoutHidden),
    frames: memo(makeFrames),
    traffic: memo(rankTraffic),
  };

  constructor(readonly trace: Trace) {
    this.state = initialState(trace);
  }

  set(change: Partial<State>): void {
    this.state = { ...this.state, ...change };
    this.onChange?.();
  }

  get allUnits() {
    return this.cached.allUnits(this.trace, this.state.level);
  }

  /** The units that are filtered in. */
  get units() {
    return this.cached.units(this.allUnits, this.state.hidden);
  }

  /** The hosts that have a rank which is filtered in, whatever the level. */
  get hosts() {
    return this.cached.hosts(this.cached.allHosts(this.trace, "host"), this.state.hidden);
  }

  get frames() {
    return this.cached.frames(this.state.window, this.state.binsPerFrame);
  }

  get frame() {
    return frameHolding(this.frames, this.state.bin);
  }

  /** The bins that Frame and Time add up. */
  get span(): Span {
    return this.state.sum ?? this.frames[this.frame];
  }

  get traffic() {
    return this.cached.traffic(this.trace, this.state.kind, this.state.hidden);
  }

  /** Says what the filter and the choice of traffic leave out of figures on traffic. */
  get trafficNotes(): string[] {
    const { kind, hidden } = this.state;
    return [
      ...kind === "mpi" ? [] : [`${kinds[kind].name} only`],
      ...hidden.size === 0 ? [] : [`Traffic with ${ranksText(hidden)} is filtered out`],
    ];
  }

  hover(unit: Unit | null): void {
    if (unit !== this.state.hover) this.set({ hover: unit });
  }

  /** Selects these units alone or, if they already are, nothing. */
  pick(...units: Pick<Unit, "ranks">[]): void {
    const ranks = new Set(units.flatMap((unit) => unit.ranks));
    const { selected } = this.state;
    const same = ranks.size === selected.size && [...ranks].every((rank) => selected.has(rank));
    this.set({ selected: same ? new Set() : ranks });
  }
}
