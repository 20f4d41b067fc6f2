// Paints curves on a canvas: as strokes when they are few, and otherwise as a density. A canvas takes
// seconds to stroke a thousand jagged curves; counting the curves over each pixel takes milliseconds.
import type { Curves } from "../model/curves";
import { type Rgb, css } from "./colors";
import { canvas } from "./dom";

export interface Pen {
  curve: number;
  color: Rgb;
}

const mostSegments = 10_000;

function stroke(context: CanvasRenderingContext2D, { xs, ys }: Curves, pens: Pen[], bold: boolean) {
  context.lineWidth = pens.length > 48 ? 1 : bold ? 2.25 : pens.length > 12 ? 1.25 : 1.75;
  context.lineJoin = "round";
  context.globalAlpha = bold ? 1 : pens.length > 12 ? 0.7 : 0.9;
  for (const { curve, color } of pens) {
    context.beginPath();
    xs.forEach((x, i) => context.lineTo(x, ys[curve * xs.length + i]));
    context.strokeStyle = css(color);
    context.stroke();
  }
}

/** Each pixel gets the mean colour of its curves, and is the more opaque the more they are. */
function density({ xs, ys }: Curves, pens: Pen[], width: number, height: number): HTMLCanvasElement {
  // For each column of pixels, a difference array of red, green, blue and count.
  const steps = new Int32Array(width * (height + 1) * 4);
  const cover = (column: number, top: number, bottom: number, color: Rgb) => {
    const from = (column * (height + 1) + Math.max(0, top | 0)) * 4;
    const to = (column * (height + 1) + Math.min(height, (bottom | 0) + 1)) * 4;
    for (let channel = 0; channel < 3; channel++) {
      steps[from + channel] += color[channel];
      steps[to + channel] -= color[channel];
    }
    steps[from + 3]++;
    steps[to + 3]--;
  };
  for (const { curve, color } of pens) {
    const base = curve * xs.length;
    for (let column = 0, next = 1, y = ys[base]; column < width; column++) {
      let [top, bottom] = [y, y];
      for (; next < xs.length - 1 && xs[next] <= column + 1; next++) {
        top = Math.min(top, ys[base + next]);
        bottom = Math.max(bottom, ys[base + next]);
      }
      const along = Math.min(1, (column + 1 - xs[next - 1]) / (xs[next] - xs[next - 1] || 1));
      y = ys[base + next - 1] + (ys[base + next] - ys[base + next - 1]) * along;
      if (Number.isNaN(y)) break;
      cover(column, Math.min(top, y), Math.max(bottom, y), color);
    }
  }

  const image = new ImageData(width, height);
  const opacity = Array.from({ length: pens.length + 1 },
    (_, curves) => 255 * (0.55 + 0.45 * Math.log(curves) / Math.log(pens.length + 1)));
  const level = new Int32Array(4);
  for (let column = 0; column < width; column++) {
    level.fill(0);
    for (let row = 0; row < height; row++) {
      const from = (column * (height + 1) + row) * 4;
      for (let channel = 0; channel < 4; channel++) level[channel] += steps[from + channel];
      if (level[3] <= 0) continue;
      const to = (row * width + column) * 4;
      for (let channel = 0; channel < 3; channel++) image.data[to + channel] = level[channel] / level[3];
      image.data[to + 3] = opacity[level[3]];
    }
  }
  const { element, context } = canvas(width, height);
  Object.assign(element, { width, height });
  context.putImageData(image, 0, 0);
  return element;
}

/** Paints `front` boldly over `back`. The size is in whole CSS pixels. */
export function paintCurves(curves: Curves, back: Pen[], front: Pen[], width: number, height: number) {
  const { element, context, ratio } = canvas(width, height);
  context.scale(ratio, ratio);
  for (const pens of [back, front]) {
    context.globalAlpha = pens === back && front.length > 0 ? 0.6 : 1;
    if (pens.length * curves.xs.length <= mostSegments) stroke(context, curves, pens, pens === front);
    else context.drawImage(density(curves, pens, width, height), 0, 0);
  }
  return element;
}
