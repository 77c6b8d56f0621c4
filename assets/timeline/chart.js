// Draws the days, the times, the lanes and, close up, the spectrogram.

import { roundStep, timeOf } from "../editor/clock.js";
import { Drawing } from "../editor/drawing.js";
import { coloured, lookFor } from "../editor/spectrum.js";
import { NONE, commonest, disagree, sample } from "./lanes.js";

const GUTTER = 96;
const ROWS = {
  days: [0, 22],
  times: [24, 20],
  truth: [46, 30, "Truth"],
  teacher: [80, 40, "Teacher"],
  student: [124, 40, "Student"],
  corrections: [168, 30, "Corrections"],
  disagreement: [202, 20, "Disagreement"],
  sound: [226, 90, "Sound"],
};
const HEIGHT = 316;
const BAR = 12; // of confidence, under a model's labels
const LABEL_WIDTH = 64;
const CLOSE_UP = 300; // seconds

export class Chart extends Drawing {
  x(position) {
    return GUTTER + (position - this.from) / this.perPixel;
  }

  position(x) {
    return Math.min(Math.max(this.from + (x - GUTTER) * this.perPixel, this.from), this.to);
  }

  row(y) {
    return Object.keys(ROWS).findLast((name) => ROWS[name][0] <= y);
  }

  /** Fill between two positions, as far as they are in view. */
  span(colour, alpha, from, to, top, height) {
    const [left, right] = [Math.max(GUTTER, this.x(from)), Math.min(this.width, this.x(to))];
    if (right > left) this.fill(colour, alpha, left, top, Math.max(1, right - left), height);
  }

  draw({ axis, view: { from, to }, lanes, days, colours, selection, playhead, tiles }) {
    this.begin(HEIGHT);
    if (this.width <= GUTTER) return; // as the page is left
    Object.assign(this, { from, to, perPixel: (to - from) / (this.width - GUTTER) });
    for (const [top, height, title] of Object.values(ROWS).filter((row) => row[2])) {
      this.text(title, 0, top + height / 2);
      this.span(this.ink, 0.06, from, to, top, height);
    }
    this.drawDays(days);
    this.drawTimes(axis.within(from, to));
    for (let x = GUTTER; x < this.width; x++) this.drawColumn(x, lanes, colours);
    this.drawSound(axis.within(from, to), tiles);
    const top = ROWS.truth[0];
    if (selection) {
      this.span(this.ink, 0.22, selection.from, selection.to, top, HEIGHT - top);
      for (const edge of Object.values(selection)) this.line(edge, top, HEIGHT - top);
    }
    this.line(playhead, ROWS.times[0], HEIGHT);
  }

  line(position, top, height, alpha = 1) {
    if (position >= this.from) this.fill(this.ink, alpha, this.x(position) - 0.5, top, 1.5, height);
  }

  drawDays(days) {
    const [top, height] = ROWS.days;
    days.forEach(({ from, to, title }, index) => {
      const [left, right] = [Math.max(GUTTER, this.x(from)), Math.min(this.width, this.x(to))];
      this.span(this.ink, index % 2 ? 0.07 : 0.15, from, to, top, height);
      if (right - left > LABEL_WIDTH) this.text(title, (left + right) / 2, top + height / 2, "center", 1, right - left - 6);
    });
  }

  drawTimes(stretches) {
    const [top, height] = ROWS.times;
    const step = roundStep(Math.max(1, LABEL_WIDTH * this.perPixel));
    const roomy = stretches.length * 4 < this.width;
    let free = GUTTER;
    for (const { timeline, onset, start, end } of stretches) {
      if (start > 0 && roomy) this.line(start, top + height - 4, 6, 0.8);
      const seen = onset + Math.max(0, this.from - start);
      const last = onset + Math.min(end, this.to) - start;
      const times = end - start < 2 * step && start >= this.from ? [onset] : [];
      for (let time = Math.ceil(seen / step) * step; time < last; time += step) times.push(time);
      for (const time of times) {
        const x = this.x(start + time - onset);
        if (x < free || x > this.width - 40) continue;
        const text = timeOf(timeline, time);
        this.fill(this.ink, 0.4, x, top + 2, 1, height - 2);
        this.text(step >= 60 ? text.replace(/^(\d\d:\d\d):\d\d$/, "$1") : text, x + 4, top + 8, "left", 0.75);
        free = x + LABEL_WIDTH - 1;
      }
    }
  }

  drawColumn(x, lanes, colours) {
    const seconds = sample(this.position(x), this.position(x + 1));
    const mean = (value) => seconds.reduce((sum, second) => sum + value(second), 0) / seconds.length;
    for (const [name, { found, confidence }] of Object.entries(lanes)) {
      const number = commonest(seconds.map((second) => found[second]));
      if (number === NONE) continue;
      const [top, height] = ROWS[name];
      const isModel = name === "teacher" || name === "student";
      this.fill(colours[number], 1, x, top, 1, height - isModel * (BAR + 1));
      const bar = isModel ? BAR * mean((second) => confidence[second]) : 0;
      this.fill(this.ink, 0.4, x, top + height - bar, 1, bar);
    }
    const [top, height] = ROWS.disagreement;
    const share = mean((second) => disagree(lanes, second));
    this.fill(this.ink, 0.85, x, top + height * (1 - share), 1, height * share);
  }

  drawSound(stretches, tiles) {
    const [top, height] = ROWS.sound;
    if (this.to - this.from > CLOSE_UP || stretches.length > 8) {
      return this.text("Zoom in to see it.", GUTTER + 8, top + height / 2, "left", 0.6);
    }
    const shown = stretches.flatMap((stretch) => {
      const shift = stretch.onset - stretch.start;
      const [from, to] = [Math.max(this.from, stretch.start) + shift, Math.min(this.to, stretch.end) + shift];
      return tiles.covering(stretch, { from, to }, (to - from) / this.perPixel).map((tile) => ({ tile, shift }));
    });
    // One look for all, so that the tiles fit together.
    const [look] = shown.map(({ tile }) => lookFor(tile)).sort((a, b) => b.ceiling - a.ceiling);
    this.beyond(GUTTER, () => shown.forEach(({ tile, shift }) => (
      this.picture(coloured(tile, look, height), this.x(tile.onset - shift), this.x(tile.offset - shift), top, height)
    )));
  }
}
