// Draws a clip: the spectrogram, a time axis, and a lane for each class.

import { timeOf } from "./clock.js";
import { Drawing } from "./drawing.js";

const GUTTER = 150;
const PICTURE = 200;
const AXIS = 20;
const LANE = 20;
const MOST_LANES = 20;

export class View extends Drawing {
  x(time) {
    const { onset, offset } = this.clip;
    return GUTTER + ((time - onset) / (offset - onset)) * (this.width - GUTTER);
  }

  time(x) {
    const { onset, offset } = this.clip;
    const time = onset + ((x - GUTTER) / (this.width - GUTTER)) * (offset - onset);
    return Math.min(Math.max(Math.round(time * 1000) / 1000, onset), offset);
  }

  /** The class whose lane is at this height, or undefined over the spectrogram. */
  lane(y) {
    return this.lanes[Math.floor((y - PICTURE - AXIS) / LANE)];
  }

  isOverNames(x) {
    return x < GUTTER - 8;
  }

  draw({ clip, content, events, found, selected, classes, brush, palette, playhead }) {
    const { context } = this;
    const used = new Set([brush, ...events.map((event) => event.name)]);
    this.lanes = classes.length > MOST_LANES ? classes.filter((name) => used.has(name)) : classes;
    this.clip = clip;
    this.colour = (name) => palette[classes.indexOf(name) % palette.length];
    const height = PICTURE + AXIS + LANE * this.lanes.length;
    this.begin(height);
    if (!content) return;

    context.drawImage(content.picture, GUTTER, 0, this.width - GUTTER, PICTURE);
    this.drawAxes(content.ticks);
    this.lanes.forEach((name, row) => this.drawLane(name, row, classes.indexOf(name)));
    for (const event of events) this.drawEvent(event, event === selected);
    for (const event of found) if (event.timeline === clip.timeline) this.drawFound(event);
    if (playhead > 0) {
      const x = this.x(clip.onset + playhead);
      this.fill("#fff", 1, x, 0, 1.5, PICTURE);
      this.fill(this.ink, 1, x, PICTURE, 1.5, height);
    }
  }

  drawAxes(ticks) {
    for (const [hertz, height] of ticks) {
      this.text(`${hertz / 1000} kHz`, GUTTER - 6, PICTURE * (1 - height), "right", 0.7);
    }
    const step = this.clip.offset - this.clip.onset > 2 ? 1 : 0.1;
    for (let time = this.clip.onset; this.x(time) < this.width - 30; time += step) {
      this.fill(this.ink, 0.5, this.x(time), PICTURE, 1, 12);
      this.text(timeOf(this.clip.timeline, time), this.x(time) + 4, PICTURE + AXIS / 2, "left", 0.7);
    }
  }

  drawLane(name, row, index) {
    const top = PICTURE + AXIS + row * LANE;
    const middle = top + LANE / 2;
    this.fill(this.ink, 0.06, GUTTER, top + 1, this.width - GUTTER, LANE - 2);
    this.fill(this.colour(name), 1, 13, top + 5, 10, 10);
    if (index < 10) this.text((index + 1) % 10, 0, middle, "left", 0.6);
    this.text(name.length > 26 ? `${name.slice(0, 25)}…` : name, 28, middle, "left", 1, GUTTER - 32);
  }

  drawFound({ name, onset, offset }) {
    const [left, right] = [onset, offset].map((time) => Math.max(GUTTER, this.x(time)));
    const row = this.lanes.indexOf(name);
    if (row >= 0) this.fill(this.ink, 0.9, left, PICTURE + AXIS + (row + 1) * LANE - 4, right - left, 4);
  }

  drawEvent(event, isSelected) {
    const { context } = this;
    const left = this.x(event.onset);
    const width = Math.max(2, this.x(event.offset) - left);
    const top = PICTURE + AXIS + this.lanes.indexOf(event.name) * LANE + 2;
    const isGuess = event.kind === "predictions";
    const strength = (isGuess ? 0.3 : 1) * (event.is_tag ? 0.35 : 1);
    this.fill(this.colour(event.name), strength, left, top, width, LANE - 4);
    if (event.is_tag) this.text("tag: somewhere in here", left + 6, top + LANE / 2 - 2, "left", 0.8);
    context.globalAlpha = 1;
    context.lineWidth = isSelected ? 2 : 1.5;
    context.strokeStyle = isSelected ? this.ink : this.colour(event.name);
    context.setLineDash(isGuess ? [4, 3] : []);
    context.strokeRect(left, top, width, LANE - 4);
    if (event.is_tag) return;
    context.strokeStyle = isSelected ? "#fff" : this.colour(event.name);
    context.lineWidth = isSelected ? 2 : 1;
    context.strokeRect(left, 1, width, PICTURE - 2);
  }
}
