// The Timeline: what is in view, what is selected, and what each command does.

import { describeSaving } from "../editor/controls.js";
import { Outbox } from "../editor/outbox.js";
import { Axis } from "./axis.js";
import { CLOSE_UP, Chart } from "./chart.js";
import { Ear } from "./ear.js";
import { bindKeys, followPointer } from "./gestures.js";
import { Lane, NONE, disagree } from "./lanes.js";

const NARROWEST = 4; // seconds

export default class Timeline {
  constructor(root, streamlit) {
    const canvas = root.querySelector("canvas");
    Object.assign(this, { root, streamlit, chart: new Chart(canvas), part: (name) => root.querySelector(name) });
    this.ear = new Ear(() => this.update(), (problem) => this.update({ problem }));
    this.resizing = new ResizeObserver(() => this.update());
    this.resizing.observe(root);
    bindKeys(this, root);
    followPointer(this, canvas);
  }

  configure(data) {
    const identity = JSON.stringify([data.store, data.stretches.length, data.stretches.at(-1)]);
    if (identity !== this.identity) this.open(data, identity);
    // This tab's classes and corrections stand until the server has answered its latest edit.
    const isCurrent = !this.lanes || (data.saved === this.lastEdit && !this.outbox.waiting().length);
    const own = isCurrent ? {} : { corrections: this.lanes.corrections };
    const lanes = Object.entries(data.lanes).map(([name, rows]) => [name, new Lane(this.axis.seconds, rows)]);
    this.lanes = { ...Object.fromEntries(lanes), ...own };
    this.listClasses(isCurrent ? [...new Set([...data.classes, ...this.classes])] : this.classes);
  }

  open(data, identity) {
    this.ear.stop();
    const axis = new Axis(data.stretches);
    Object.assign(this, { identity, axis, from: 0, to: axis.seconds, cursor: 0, selection: null });
    Object.assign(this, { lanes: null, classes: [], history: [], lastEdit: data.saved, hovered: null });
    Object.assign(this, { dataset: data.dataset, nodes: data.nodes, palette: data.palette });
    this.days = data.days.map(([from, to, title]) => ({ from, to, title }));
    this.outbox = new Outbox(data.store, data.dataset, () => {
      if (!this.outbox.waiting().length) this.streamlit.setStateValue("saved", (this.lastEdit = crypto.randomUUID()));
      this.update();
    });
    const names = Object.keys(data.nodes).map((name) => new Option(name, name));
    this.part(".node").replaceChildren(new Option("Any node", ""), ...names);
    this.tune();
  }

  close() {
    this.resizing.disconnect();
    this.ear.stop();
    this.ear.player.context.close();
  }

  tune() {
    const [node, list] = [this.part(".node").value, this.part(".channel")];
    const count = this.nodes[node] ?? Math.max(...Object.values(this.nodes));
    const channel = +list.value < count ? list.value : "";
    const options = Array.from({ length: count }, (_, index) => new Option(`Channel ${index + 1}`, index));
    list.replaceChildren(new Option("All channels", ""), ...options);
    list.value = channel;
    this.ear.tune(this.axis, { dataset: this.dataset, node, channel });
    this.update({ problem: "" });
  }

  listClasses(classes) {
    const colours = classes.map((_, number) => this.palette[number % this.palette.length]);
    this.part(".activities").replaceChildren(...classes.map((name, number) => {
      const [button, swatch, key] = ["button", "span", "kbd"].map((tag) => document.createElement(tag));
      Object.assign(button.dataset, { do: "correct", number });
      Object.assign(swatch, { className: "swatch" }).style.background = colours[number];
      key.textContent = (number + 1) % 10;
      button.append(swatch, `${name} `, number < 10 ? key : "");
      return button;
    }));
    this.update({ classes, colours });
  }

  addClass(typed) {
    const known = this.classes.findIndex((name) => name.toLowerCase() === typed.toLowerCase());
    if (typed && known < 0) this.listClasses([...this.classes, typed]);
    if (typed) this.correct(known < 0 ? this.classes.length - 1 : known);
  }

  update(changes = {}) {
    Object.assign(this, changes);
    this.frame ??= requestAnimationFrame(() => {
      this.frame = null;
      if (this.lanes) this.show();
    });
  }

  show() {
    const { ear, from, to, selection, outbox, root } = this;
    const pictures = to - from <= CLOSE_UP ? ear.pictures(from, to) : [];
    this.chart.draw({ ...this, pictures, playhead: ear.position ?? this.cursor });
    const problem = this.problem || outbox.refusal;
    Object.assign(this.part(".problem"), { textContent: problem, hidden: !problem });
    this.part(".saving").textContent = describeSaving(outbox);
    this.part(".selection").textContent = this.describe();
    this.part("[data-do=play]").firstChild.textContent = ear.clip ? "Stop " : "Play ";
    const enabled = { correct: selection, review: selection, undo: this.history.length };
    for (const button of root.querySelectorAll("button")) {
      button.disabled = button.dataset.do in enabled && !enabled[button.dataset.do];
    }
  }

  describe() {
    const { axis, selection, classes, hovered } = this;
    if (selection) return `${axis.describe(selection.from, selection.to)}. Choose its activity.`;
    if (hovered === null) return axis.describe(Math.floor(this.from), Math.ceil(this.to));
    const said = Object.entries(this.lanes).filter(([, { found }]) => found[hovered] !== NONE);
    return [axis.describe(hovered, hovered + 1), ...said.map(([name, { found, confidence }]) => {
      const sure = confidence[hovered] < 1 ? `, ${Math.round(100 * confidence[hovered])}%` : "";
      return `${name}: ${classes[found[hovered]]}${sure}`;
    })].join(" · ");
  }

  secondAt(position) {
    return Math.min(Math.floor(position), this.axis.seconds - 1);
  }

  look(from, length) {
    const { seconds } = this.axis;
    const shown = Math.min(Math.max(length, NARROWEST), seconds);
    const first = Math.min(Math.max(from, 0), seconds - shown);
    this.update({ from: first, to: first + shown });
  }

  zoom(factor, around) {
    const { from, to, selection, cursor } = this;
    const wanted = around ?? (selection ? (selection.from + selection.to) / 2 : cursor);
    const centre = wanted >= from && wanted <= to ? wanted : (from + to) / 2;
    const length = Math.max((to - from) * factor, NARROWEST);
    this.look(centre - ((centre - from) * length) / (to - from), length);
  }

  select(from, to) {
    this.update({ selection: to > from ? { from, to } : null, cursor: from });
  }

  selectSpell(row, position) {
    const second = this.secondAt(position);
    const spell = this.lanes[row]?.spellAt(second, this.axis.within(second, second + 1)[0]);
    if (spell) this.select(spell.from, spell.to);
  }

  listenFrom(position) {
    const inside = position >= this.selection?.from && position < this.selection?.to;
    this.update({ cursor: position, selection: inside ? this.selection : null, problem: "" });
    this.ear.play(position);
  }

  play() {
    if (!this.ear.clip) return this.listenFrom(this.cursor);
    this.update({ cursor: this.ear.position });
    this.ear.stop();
  }

  /** Give the selection an activity, which replaces whatever it had. */
  correct(number) {
    const [name, { selection }] = [this.classes[number], this];
    if (!name || !selection) return;
    const { found } = this.lanes.corrections;
    const edits = this.axis.spans(selection.from, selection.to).map((span) => {
      const marks = [[name, span.onset, span.offset, true]];
      return { span, uid: this.outbox.add({ ...span, action: "draw", marks }) };
    });
    this.history.push({ edits, from: selection.from, before: found.slice(selection.from, selection.to) });
    found.fill(number, selection.from, selection.to);
    this.update({ selection: null, cursor: selection.to, lastEdit: "waiting" });
  }

  undo() {
    const { edits, from, before } = this.history.pop() ?? {};
    if (!edits) return;
    for (const { span, uid } of edits) this.outbox.add({ ...span, action: "undo", undoes: uid });
    this.lanes.corrections.found.set(before, from);
    this.update({ lastEdit: "waiting" });
  }

  /** The next spell that the sources differ on, and that nobody has corrected. */
  nextDisagreement() {
    const { axis, lanes } = this;
    const isOpen = (second) => lanes.corrections.found[second] === NONE && disagree(lanes, second);
    let from = Math.floor(this.selection?.to ?? this.cursor);
    while (from < axis.seconds && !isOpen(from)) from++;
    if (from >= axis.seconds) return this.update({ problem: "There is no disagreement after this.", cursor: 0, selection: null });
    let to = from;
    for (const [{ end }] = axis.within(from, from + 1); to < end && isOpen(to); ) to++;
    const margin = Math.max(20, (to - from) / 2);
    this.look(from - margin, to - from + 2 * margin);
    this.select(from, to);
    this.listenFrom(from);
  }

  showDay(position) {
    const { from, to } = this.days.findLast((day) => day.from <= position);
    this.look(from, to - from);
  }

  hover(position) { this.update({ hovered: position === null ? null : this.secondAt(position) }); }
  pan(share) { this.look(this.from + share * (this.to - this.from), this.to - this.from); }
  earlier() { this.pan(-0.25); }
  later() { this.pan(0.25); }
  zoomIn() { this.zoom(0.4); }
  zoomOut() { this.zoom(2.5); }
  showAll() { this.look(0, Infinity); }
  deselect() { this.update({ selection: null }); }
  review() { this.streamlit.setTriggerValue("review", [this.selection.from, this.selection.to]); }
}
