// Steps through the frames, by hand or by playback.
import type { App, View } from "../app";
import { memo } from "../memo";
import { spanName } from "../model/frames";
import { button, enable, slider } from "../ui/controls";
import { el, svg } from "../ui/dom";

const icons = {
  previous: "M2 2h2v10H2zM12 2v10L5 7z",
  next: "M10 2h2v10h-2zM2 2v10l7-5z",
  play: "M3 1v12l10-6z",
  pause: "M3 2h3v10H3zM8 2h3v10H8z",
};

/** Playback takes about this long, within the limits on one frame; all in milliseconds. */
const playback = { whole: 15_000, shortest: 100, longest: 600 };

function iconButton(name: string, icon: string, onClick: () => void) {
  const path = svg("path", { d: icon });
  const element = button("", onClick, { "class": "icon", "aria-label": name, "title": name });
  element.append(svg("svg", { width: 14, height: 14 }, path));
  return { element, path };
}

export function playerView(app: App): View {
  const go = (frame: number, playing = false) => app.set({ bin: app.frames[frame][0], sum: null, playing });
  const last = () => app.frames.length - 1;
  const step = (by: number) => go(app.state.sum ? app.frame : Math.max(0, Math.min(last(), app.frame + by)));
  const previous = iconButton("Previous frame", icons.previous, () => step(-1));
  const next = iconButton("Next frame", icons.next, () => step(1));
  const play = iconButton("Play", icons.play, () => {
    if (app.state.playing) app.set({ playing: false });
    else go(app.frame === last() ? 0 : app.frame, true);
  });
  const position = slider("Frame", go);
  const all = button("All frames", () => {
    const { sum, window } = app.state;
    app.set({ sum: sum?.join() === window.join() ? null : window, playing: false });
  });

  function advance() {
    const frame = Math.min(last(), app.frame + 1);
    if (app.state.playing) go(frame, frame < last());
  }

  let timer = 0;
  const schedule = memo((...[playing]: [playing: boolean, frame: number]) => {
    window.clearTimeout(timer);
    const pause = Math.max(playback.shortest, Math.min(playback.longest, playback.whole / app.frames.length));
    if (playing) timer = window.setTimeout(advance, pause);
    play.path.setAttribute("d", playing ? icons.pause : icons.play);
    play.element.title = playing ? "Pause" : "Play";
    play.element.setAttribute("aria-label", play.element.title);
  });

  return {
    element: el("div", { class: "player" },
      previous.element, play.element, next.element, position.element, all),
    update() {
      const { sum, window, playing } = app.state;
      schedule(playing, app.frame);
      position.show(app.frame, app.frames.length, spanName(app.trace, app.frames[app.frame]));
      all.setAttribute("aria-pressed", String(sum?.join() === window.join()));
      for (const { element } of [previous, play, next]) enable(element, app.frames.length > 1);
    },
  };
}
