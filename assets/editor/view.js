// Draws the sound: the overview, the waveform, the spectrogram and their axes.

import { roundStep, timeOf } from "./clock.js";
import { Drawing } from "./drawing.js";
import { GUTTER, Lanes } from "./lanes.js";
import { coloured, heightOf } from "./spectrum.js";

const ROWS = { overview: [0, 18], wave: [22, 40], picture: [62, 170], axis: [232, 20], lanes: [252] };
const OVERVIEW_COLUMNS = 300;
const HERTZ = [1, 10, 100, 1000, 10_000, 100_000].flatMap((unit) => [1, 2, 3, 4, 5, 6, 8].map((times) => times * unit));

export class Scene extends Drawing {
  lanes = new Lanes(this, ROWS.lanes[0]);

  x(time) {
    return GUTTER + ((time - this.view.from) / this.view.length) * (this.width - GUTTER);
  }

  /** Rounded to what a pixel can tell. */
  time(x, { from, to } = this.view) {
    const scale = to - from > 1 ? 1e3 : 1e6;
    const time = from + ((x - GUTTER) / (this.width - GUTTER)) * (to - from);
    return Math.min(Math.max(Math.round(time * scale) / scale, from), to);
  }

  row(y) {
    return Object.keys(ROWS).findLast((name) => ROWS[name][0] <= y);
  }

  draw(editor, look) {
    const { content, clip, view, tiles } = editor;
    const height = ROWS.lanes[0] + this.lanes.choose(editor);
    this.begin(height);
    if (!content || this.width <= GUTTER) return; // it has no width as the page is left
    this.view = view;
    const shown = tiles.covering(content.extent, view, this.width - GUTTER, [content.tile]);
    this.drawOverview(editor, look);
    this.drawFrequencies(look);
    this.lanes.drawNames(editor);
    this.beyond(GUTTER, () => {
      this.fill("#0c0a23", 1, GUTTER, ROWS.picture[0], this.width, ROWS.picture[1]);
      for (const tile of shown) this.picture(coloured(tile, look, ROWS.picture[1]), this.x(tile.onset), this.x(tile.offset), ...ROWS.picture);
      this.drawWave(shown);
      this.drawTimes(clip.timeline);
      this.lanes.draw(editor, ROWS.picture);
      const [left, right] = [clip.onset, clip.offset].map((time) => Math.min(Math.max(this.x(time), 0), this.width));
      if (left > GUTTER || right < this.width - 1) this.fill(this.accent, 0.9, left, ROWS.axis[0], Math.max(2, right - left), 3);
      this.fill(this.ink, 1, this.x(editor.playhead), ROWS.wave[0], 1.5, height);
      this.fill("#fff", 1, this.x(editor.playhead), ROWS.picture[0], 1.5, ROWS.picture[1]);
    });
  }

  get accent() {
    return getComputedStyle(this.canvas).getPropertyValue("--st-primary-color");
  }

  /** The whole recording, with the clips that are done and the part that is in view. */
  drawOverview({ content, clip, queue, view, tiles }, look) {
    const { extent, tile } = content;
    const [top, height] = ROWS.overview;
    const x = (time) => GUTTER + ((time - extent.onset) / (extent.offset - extent.onset)) * (this.width - GUTTER);
    this.text("Whole recording", GUTTER - 6, top + height / 2, "right", 0.7);
    this.fill("#0c0a23", 1, GUTTER, top, this.width, height);
    for (const each of tiles.covering(extent, { from: extent.onset, to: extent.offset }, OVERVIEW_COLUMNS, [tile])) {
      this.picture(coloured(each, look, each === tile ? ROWS.picture[1] : height), x(each.onset), x(each.offset), top, height);
    }
    for (const { timeline, onset, offset, state } of queue.clips) {
      if (state !== "finish" || timeline !== clip.timeline || onset < extent.onset) continue;
      this.fill(this.accent, 1, x(onset), top + height, Math.max(1, x(offset) - x(onset)), 3);
    }
    Object.assign(this.context, { strokeStyle: "#fff", lineWidth: 2, globalAlpha: 1 });
    this.context.strokeRect(x(view.from) + 1, top + 1, Math.max(2, x(view.to) - x(view.from) - 2), height - 2);
  }

  /** As tall as the loudest part in view. */
  drawWave(tiles) {
    const count = Math.ceil(this.width - GUTTER);
    const [lows, highs] = [new Float32Array(count), new Float32Array(count)];
    for (const { onset, offset, width, wave } of tiles) {
      const [left, right] = [this.x(onset) - GUTTER, this.x(offset) - GUTTER];
      const column = (x) => ((x - left) / (right - left)) * width;
      for (let x = Math.max(0, Math.floor(left)); x < Math.min(count, right); x++) {
        [lows[x], highs[x]] = [Infinity, -Infinity];
        for (let at = Math.max(0, Math.floor(column(x))); at < Math.min(width, column(x + 1)); at++) {
          [lows[x], highs[x]] = [Math.min(lows[x], wave[at]), Math.max(highs[x], wave[width + at])];
        }
      }
    }
    const [top, height] = ROWS.wave;
    const scale = (height / 2 - 1) / Math.max(1e-6, ...highs, -Math.min(...lows));
    const path = new Path2D();
    highs.forEach((high, x) => path.rect(GUTTER + x, top + height / 2 - high * scale, 1, Math.max(1, (high - lows[x]) * scale)));
    Object.assign(this.context, { fillStyle: this.ink, globalAlpha: 0.6 }).fill(path);
  }

  drawFrequencies(look) {
    const [top, height] = ROWS.picture;
    let free = top - 12;
    for (const hertz of HERTZ.toReversed()) {
      const y = top + height * (1 - heightOf(hertz, look));
      if (y < top || y < free + 20 || y > top + height - 6) continue;
      this.text(hertz < 1000 ? `${hertz} Hz` : `${hertz / 1000} kHz`, GUTTER - 8, (free = y), "right", 0.7);
      this.fill(this.ink, 0.5, GUTTER - 5, y, 5, 1);
    }
  }

  drawTimes(timeline) {
    const { from, to, length } = this.view;
    const step = roundStep((85 * length) / (this.width - GUTTER));
    const decimals = Math.max(0, -Math.floor(Math.log10(step) + 1e-9));
    for (let count = Math.ceil(from / step - 1e-6); count * step < to; count++) {
      const x = this.x(count * step);
      this.fill(this.ink, 0.5, x, ROWS.axis[0], 1, 12);
      if (x < this.width - 50) this.text(timeOf(timeline, Math.abs(count) * step, decimals), x + 4, ROWS.axis[0] + 11, "left", 0.7);
    }
  }
}
