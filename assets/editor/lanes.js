// Draws a lane for each class: the model's score, the events, and what lies beside them.

import { applied, isGuess, overlap } from "./editing.js";

export const GUTTER = 150;
const LANE = 24;
const BOX = 14;
const BAR = 3;
const MOST_LANES = 14;
const DASHES = { predictions: [4, 3], inferred: [1.5, 2.5] };
const GREY = "#8a8a8a";

export class Lanes {
  constructor(scene, top) {
    Object.assign(this, { scene, top, names: [] });
  }

  /** With many classes, only those in use have a lane. Returns the height of all. */
  choose({ classes, content, brush, data: { palette } }) {
    this.colour = (name) => palette[classes.indexOf(name) % palette.length] ?? GREY;
    if (!content) return LANE * this.names.length; // the page keeps still while a clip loads
    const used = new Set([brush, ...[content.events, ...content.beside].flat().map((event) => event.name)]);
    this.names = classes.filter((name, index) => classes.length <= MOST_LANES || used.has(name) || index < 4);
    return LANE * this.names.length;
  }

  /** The class whose lane is at this height, if any. */
  at(y) {
    return this.names[Math.floor((y - this.top) / LANE)];
  }

  topOf(name) {
    const row = this.names.indexOf(name);
    return row < 0 ? NaN : this.top + row * LANE;
  }

  drawNames({ classes, brush, way }) {
    const { scene } = this;
    for (const name of this.names) {
      const [top, index] = [this.topOf(name), classes.indexOf(name)];
      scene.fill(scene.ink, 0.05, GUTTER, top, scene.width, LANE - 1);
      if (name === brush && way === "events") scene.fill(this.colour(name), 0.18, 10, top, GUTTER - 14, LANE - 1);
      scene.fill(this.colour(name), 1, 13, top + 7, 10, 10);
      if (index < 10) scene.text((index + 1) % 10, 0, top + LANE / 2, "left", 0.6);
      scene.text(name.length > 26 ? `${name.slice(0, 25)}…` : name, 28, top + LANE / 2, "left", 1, GUTTER - 34);
    }
  }

  draw({ content, view, press, selected, grip, isOnActivities }, picture) {
    const { scene } = this;
    const inView = (event) => overlap(event, { onset: view.from, offset: view.to }) || event.onset === event.offset;
    for (const name of this.names) this.drawCurve(name, content.curves);
    content.beside.forEach((events, row) => {
      for (const event of events.filter(inView)) {
        const colour = [this.colour(event.name), scene.ink, GREY][row];
        scene.fill(colour, 1, ...this.place(event, BOX + row * BAR), BAR - 0.5);
      }
    });
    const events = (press?.change ? applied(content.events, press.change.marks, isOnActivities) : content.events).filter(inView);
    const chosen = press?.change?.selected ?? selected;
    const isRoomy = events.length < 200;
    for (const event of events) this.drawEvent(event, isRoomy && picture);
    if (chosen) this.drawSelection(chosen, grip, picture);
  }

  /** Its left edge, top and width, kept near the canvas however far it is zoomed. */
  place({ name, onset, offset }, down = 0) {
    const [left, right] = [onset, offset].map((time) => Math.min(Math.max(this.scene.x(time), 0), this.scene.width + 9));
    return [left, this.topOf(name) + down, Math.max(1.5, right - left)];
  }

  drawCurve(name, curves) {
    const { scene } = this;
    const scores = curves && Object.hasOwn(curves.scores, name) && curves.scores[name];
    if (!scores) return;
    const bottom = this.topOf(name) + LANE - 1;
    const x = (index) => scene.x(curves.onset + index * curves.step);
    const path = new Path2D();
    path.moveTo(x(0), bottom);
    scores.forEach((score, index) => path.lineTo(x(index + 0.5), bottom - (score / 100) * (LANE - 1)));
    path.lineTo(x(scores.length), bottom);
    Object.assign(scene.context, { fillStyle: scene.ink, globalAlpha: 0.16 }).fill(path);
  }

  /** A model's are pale and dashed, inferred ones dotted, and people's are solid. */
  drawEvent(event, picture) {
    const { scene } = this;
    const [left, top, width] = this.place(event);
    scene.fill(this.colour(event.name), (isGuess(event) ? 0.35 : 1) * (event.is_tag ? 0.4 : 1), left, top, width, BOX - 1);
    if (!picture) return;
    if (event.is_tag) scene.text("tag: somewhere in here", Math.max(left, GUTTER) + 6, top + BOX / 2, "left", 0.8);
    Object.assign(scene.context, { strokeStyle: this.colour(event.name), globalAlpha: 1, lineWidth: 1.2 });
    scene.context.setLineDash(DASHES[event.kind] ?? []);
    scene.context.strokeRect(left, top + 0.5, width, BOX - 2);
    if (!event.is_tag) scene.context.strokeRect(left, picture[0] + 1, width, picture[1] - 2);
    scene.context.setLineDash([]);
  }

  drawSelection(event, grip, picture) {
    const { scene } = this;
    const [left, top, width] = this.place(event);
    Object.assign(scene.context, { strokeStyle: scene.ink, globalAlpha: 1, lineWidth: 2 });
    scene.context.setLineDash(DASHES[event.kind] ?? []);
    scene.context.strokeRect(left, top, width, BOX - 1);
    if (event.is_tag) return;
    scene.context.strokeStyle = "#fff";
    scene.context.strokeRect(left, picture[0] + 1, width, picture[1] - 2);
    for (const [edge, x] of [["onset", left], ["offset", left + width]]) {
      if (grip === edge || grip === "whole") scene.fill("#fff", 1, x - 3, picture[0] + picture[1] / 2 - 12, 6, 24);
    }
  }
}
