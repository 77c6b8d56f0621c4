// Correcting: what each stroke does to the open clip.

import { spanOf } from "./api.js";
import { offerFor } from "./carrying.js";
import * as editing from "./editing.js";
import { History } from "./history.js";
import { Picker } from "./picker.js";
import { followPointer } from "./pointer.js";
import { showState } from "./status.js";
import { Scene } from "./view.js";
import { Workbench } from "./workbench.js";

const GRIPS = ["onset", "offset", "whole"];
const NUDGE = 0.002; // of the view: 20 ms of a clip
const SPOT_CHECK = "spot check";
const ABSENCE = "absence";

export default class Editor extends Workbench {
  constructor(root) {
    super(root);
    Object.assign(this, { grip: GRIPS[0], before: new Map(), scene: new Scene(this.part("canvas")) });
    this.picker = new Picker(this.part(".picker"), () => this.classes, (name) => this.choose(name), root);
    this.history = new History(this.part(".history"), this);
    followPointer(this, this.part("canvas"));
    const note = this.part(".note");
    note.addEventListener("keydown", ({ key }) => ["Enter", "Escape"].includes(key) && root.focus());
    note.addEventListener("change", () => this.saveNote(note.value.trim()));
  }

  show() {
    if (this.clip) showState(this);
  }

  saved() {
    if (!this.ledger.outbox.waiting().length) this.history.refresh();
  }

  commit(change) {
    const { clip, content } = this;
    if (!change || !content) return;
    const { action, marks, selected = null } = change;
    const note = action === "finish" && clip.isCheck && !clip.state ? SPOT_CHECK : change.note;
    if (marks?.length !== 0 || action === "finish") {
      const [{ uid }] = this.ledger.add([{ ...spanOf(clip), action, marks, note, seen: content.seen }]);
      this.before.set(uid, { events: content.events, state: clip.state });
      if (this.before.size > 50) this.before.delete(this.before.keys().next().value);
      this.loader.catchUp(content, clip);
      this.refresh();
      this.offerToCarry(change);
    }
    this.press = null;
    if (selected) this.brush = selected.name;
    this.take(content.events, selected);
  }

  async offerToCarry(change) {
    const { clip, ledger } = this;
    const { length } = ledger.made;
    this.offer = null;
    if (this.isOnActivities || !change.marks) return;
    const offer = await offerFor(this.data, clip.timeline, change).catch(() => null);
    if (clip === this.clip && length === ledger.made.length) this.update({ offer });
  }

  carry() {
    if (!this.offer) return;
    const { length } = this.ledger.add(this.offer.edits);
    this.update({ offer: null, notice: `${length} marked as inferred. One undo takes them all back.` });
    this.refresh();
  }

  async moreLike() {
    const event = this.selected;
    if (!event || event.is_tag || this.isOnActivities) return;
    const address = new URL(this.queue.link);
    address.searchParams.set("like", JSON.stringify([this.clip.timeline, event.onset, event.offset, event.name]));
    await this.ledger.outbox.sent;
    location.assign(address);
  }

  /** Change the selected event, if it has times to change. */
  reshape(change) {
    if (this.selected && !this.selected.is_tag) this.commit(change(this.selected));
  }

  /** The part of the selected event that a verdict speaks of. */
  get judged() {
    return editing.within(this.selected, this.selected.is_tag ? this.clip : this.bounds);
  }

  judge(verdict) {
    if (!this.selected || !editing.overlap(this.selected, this.bounds)) return;
    const { onset } = this.selected;
    this.commit(verdict(this.judged));
    this.select(editing.nextUnheard(this.content.events, this.bounds, onset));
  }

  select(event) {
    this.selected = event ?? null;
    this.playSelected();
  }

  playSelected() {
    if (this.selected) this.playFrom(this.judged.onset, this.judged.offset);
  }

  stepEvents(by) {
    const events = this.content?.events.filter((event) => editing.overlap(event, this.bounds)) ?? [];
    const at = events.includes(this.selected) ? events.indexOf(this.selected) + by : Math.min(by, 0);
    this.select(events.at(at % events.length));
  }

  /** A class, by its number, from the search or by a click on its name. */
  choose(name, asTag = false) {
    if (!name || !this.content) return;
    const isNew = !this.classes.includes(name);
    if (isNew) this.classes = [...this.classes, name];
    const { content: { events }, clip, isOnActivities } = this;
    const isHeard = (x) => x.kind === "corrections" && !x.is_tag && x.name !== name && editing.overlap(x, clip);
    if (this.way === "clips" && !isNew && !isOnActivities && events.some(isHeard)) {
      this.problem = "This clip has events of other classes that were confirmed by ear. Change them under Events.";
    } else if (this.way === "clips" && !isNew) this.conclude(editing.oneLabel(events, clip, this.classes, name, isOnActivities));
    else if (asTag) this.commit(isOnActivities ? editing.draw({ ...clip, name }) : editing.toggleTag(events, clip, name));
    else if (this.selected) this.commit(editing.relabel(this.judged, name));
    else this.brush = name;
    this.update();
  }

  nudge(sign, far) {
    if (!this.selected || this.selected.is_tag) return this.look((view) => view.pan(sign / 4));
    const { grip, view } = this;
    const by = sign * NUDGE * view.length * (far ? 10 : 1);
    this.reshape((event) => (
      grip === "whole" ? editing.move(event, by, view.extent) : editing.resize(event, grip, event[grip] + by, view.extent)
    ));
  }

  setEdge(edge) {
    this.grip = edge;
    this.reshape((event) => editing.resize(event, edge, this.playhead, this.view.extent));
  }

  /** A last word on the clip, after which the next one plays. */
  conclude(change) {
    this.commit(change);
    this.clip.state = change.action;
    this.queue.timeVerdict();
    this.next();
  }

  get canFinish() {
    if (!this.content) return false;
    return this.isOnActivities ? this.content.events.some((x) => editing.overlap(x, this.clip)) : this.classes.length > 0;
  }

  finish() {
    if (this.canFinish) this.conclude(editing.finish(this.content.events, this.clip, this.classes));
  }

  nothing() {
    if (!this.content) return;
    if (!this.isOnActivities) return this.canFinish && this.conclude(editing.finish([], this.clip, this.classes));
    const name = this.classes.find((each) => each.toLowerCase() === ABSENCE) ?? ABSENCE;
    this.conclude(editing.oneLabel([], this.clip, [name], name, true));
  }

  saveNote(note) {
    if (!this.content || note === this.content.note) return;
    this.content.note = note;
    this.commit({ action: "note", note, selected: this.selected });
  }

  /** Go to where a step of the log was made, and show what has come of it. */
  async visit([edit], restored) {
    this.update({ offer: null, notice: "" });
    const index = edit.action === "infer" && !edit.number ? this.index : await this.queue.find(edit).catch(() => this.index);
    if (index !== this.index || !this.content) await this.open(index);
    if (index !== this.index || !this.content) return;
    if (restored) this.clip.state = restored.state;
    this.loader.catchUp(this.content, this.clip);
    this.take(restored?.events ?? this.content.events);
    this.refresh();
  }

  undo() {
    const step = this.ledger.undo();
    if (step) this.visit(step, this.before.get(step[0].uid));
  }

  redo() {
    const step = this.ledger.redo(this.ledger.polled);
    if (step) this.visit(step);
  }

  deselect() {
    this.selected = null;
    this.part(".keys").hidden = this.part(".history").hidden = true;
  }

  drawHere() {
    if (!this.brush) return this.pick();
    if (this.content) this.commit(editing.drawAt(this.brush, this.playhead, this.view.extent));
    this.grip = "offset";
  }

  accept() { this.judge(editing.accept); }
  reject() { this.judge(editing.reject); }
  earlier() { this.stepEvents(-1); }
  later() { this.stepEvents(1); }
  numbered(index, asTag) { this.choose(this.classes[index], asTag); }
  pick() { this.picker.open(); }
  left(_, far) { this.nudge(-1, far); }
  right(_, far) { this.nudge(1, far); }
  regrip() { this.grip = GRIPS[(GRIPS.indexOf(this.grip) + 1) % GRIPS.length]; }
  startHere() { this.setEdge("onset"); }
  endHere() { this.setEdge("offset"); }
  split() { this.reshape((event) => editing.split(event, this.playhead, Math.min(0.02, NUDGE * this.view.length))); }
  merge() { this.reshape((event) => editing.merge(this.content.events, event)); }
  unsure() { if (this.content) this.conclude({ action: "unsure" }); }
  writeNote() { this.part(".note").focus(); }
  showHistory() { this.history.toggle(); }
}
