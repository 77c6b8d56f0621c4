// The review loop: which clip is open, what is selected, and what each command does.

import { bindControls, listClasses, showState } from "./controls.js";
import { isClock } from "./clock.js";
import * as editing from "./editing.js";
import { Loader } from "./loader.js";
import { Outbox } from "./outbox.js";
import { Player } from "./player.js";
import { followPointer } from "./pointer.js";
import { View } from "./view.js";

const keyOf = ({ timeline, onset }) => `${onset} ${timeline}`;

export default class Editor {
  constructor(root) {
    const canvas = root.querySelector("canvas");
    this.root = root;
    this.view = new View(canvas);
    this.player = new Player(() => this.paint());
    this.resizing = new ResizeObserver(() => requestAnimationFrame(() => this.clip && this.paint()));
    this.resizing.observe(root);
    bindControls(this, root);
    followPointer(this, canvas);
  }

  configure(data) {
    const identity = JSON.stringify([data.store, data.layer, data.queue, data.clips.length]);
    if (identity === this.identity) return requestAnimationFrame(() => this.paint());
    Object.assign(this, { identity, history: [], palette: data.palette, classes: data.classes });
    this.clips = data.clips.map(([timeline, onset, offset, finished]) => (
      { timeline, onset, offset, finished }
    ));
    this.found = data.found.map(([timeline, onset, offset, name]) => ({ timeline, onset, offset, name }));
    this.brush = this.classes[0];
    this.bookmark = `earmark place ${JSON.stringify([data.store, data.queue])}`;
    this.outbox = new Outbox(data.store, data.dataset, () => showState(this, this.root));
    this.loader = new Loader(data, this.player, this.outbox);
    listClasses(this.root, this.classes);
    const place = localStorage.getItem(this.bookmark);
    const starts = [(clip) => keyOf(clip) === place, (clip) => !clip.finished, () => true];
    this.open(starts.map((is) => this.clips.findIndex(is)).find((at) => at >= 0));
    this.root.focus({ preventScroll: true });
  }

  close() {
    this.resizing.disconnect();
    this.player.stop();
    this.player.context.close();
  }

  async open(index, autoplay = false) {
    const clip = this.clips[index];
    if (!clip) return;
    Object.assign(this, { index, clip, content: null, selected: null, press: null, problem: "" });
    localStorage.setItem(this.bookmark, keyOf(clip));
    this.player.stop();
    const loading = (this.loading = this.loader.load(this.clips, index));
    this.update();
    const content = await loading.catch((error) => error);
    if (loading !== this.loading) return;
    if (content instanceof Error) this.problem = content.message;
    else {
      this.show(content, editing.nextUnheard(content.events));
      if (autoplay) this.play();
    }
    this.update();
  }

  show(content, selected) {
    Object.assign(this, { content, selected });
    for (const event of content.events) this.addClass(event.name, false); // from another tab
  }

  paint() {
    const { events, selected } = this.press?.change ?? { ...this.content, selected: this.selected };
    this.view.draw({ ...this, events: events ?? [], selected, playhead: this.player.position });
  }

  update() {
    this.paint();
    showState(this, this.root);
  }

  commit(change) {
    if (!change) return this.update();
    const { clip, content, index } = this;
    const uid = this.send(clip, { action: change.action, marks: change.marks });
    this.history.push({ uid, index, events: content.events, finished: clip.finished });
    this.press = null;
    content.events = change.events;
    clip.finished ||= change.action === "finish";
    this.selected = change.selected;
    if (["draw", "relabel"].includes(change.action)) this.brush = change.selected.name;
    this.update();
    this.reconcile();
  }

  send({ timeline, onset, offset }, edit) {
    this.lastEdit = this.outbox.add({ timeline, onset, offset, ...edit });
    return this.lastEdit;
  }

  /** Take the server's word for what an edit came to: it joins and trims events that overlap. */
  async reconcile() {
    const { clip, content, lastEdit } = this;
    const labels = await this.loader.labels(clip).catch(() => null);
    if (!labels || lastEdit !== this.lastEdit || this.press) return;
    Object.assign(content, labels);
    if (content !== this.content) return;
    const { name, onset, offset } = this.selected ?? {};
    const same = (event) => event.name === name && event.onset < offset && event.offset > onset;
    this.show(content, content.events.find(same) ?? null);
    this.update();
  }

  async undo() {
    const last = this.history.pop();
    if (!last) return;
    const clip = this.clips[last.index];
    const uid = this.send(clip, { action: "undo", undoes: last.uid });
    clip.finished = last.finished;
    const content = await this.loader.load(this.clips, last.index).catch(() => ({}));
    content.events = last.events;
    if (uid !== this.lastEdit) return;
    await this.open(last.index);
    if (this.content) this.reconcile();
  }

  addClass(typed, asBrush = true) {
    if (!typed) return;
    const name = this.classes.find((known) => known.toLowerCase() === typed.toLowerCase()) ?? typed;
    if (!this.classes.includes(name)) {
      this.classes.push(name);
      listClasses(this.root, this.classes);
    }
    if (asBrush) {
      this.brush = name;
      this.update();
    }
  }

  select(event) {
    this.selected = event ?? null;
    this.playSelected();
    this.update();
  }

  step(by) {
    const events = this.content?.events ?? [];
    const at = this.selected ? events.indexOf(this.selected) + by : Math.min(by, 0);
    this.select(events.at(at % events.length));
  }

  judge(verdict) {
    if (!this.selected) return;
    this.commit(verdict(this.content.events, this.selected));
    this.playSelected();
  }

  get isOnActivities() {
    return isClock(this.clip.timeline);
  }

  get canFinish() {
    return this.content && (this.isOnActivities ? this.content.events : this.classes).length > 0;
  }

  relabel(name) {
    if (name && this.selected) this.commit(editing.relabel(this.content.events, this.selected, name));
    else if (this.isOnActivities) this.toggleTag(name);
  }

  toggleTag(name) {
    const change = this.isOnActivities ? editing.wholeClip : editing.toggleTag;
    if (name && this.content) this.commit(change(this.content.events, this.clip, name));
  }

  finish() {
    if (!this.canFinish) return;
    this.commit(editing.finish(this.content.events, this.clip, this.classes));
    this.next();
  }

  playFrom(time, until = this.clip.offset) {
    this.player.play(this.content.sound, time - this.clip.onset, until - this.clip.onset);
  }

  playSelected() {
    if (this.selected) this.playFrom(this.selected.onset, this.selected.offset);
  }

  play() { if (this.content) this.player.toggle(this.content.sound); }
  accept() { this.judge(editing.accept); }
  reject() { this.judge(editing.reject); }
  earlier() { this.step(-1); }
  later() { this.step(1); }
  deselect() { this.select(null); }
  next() { this.open(this.index + 1, true); }
  previous() { this.open(this.index - 1, true); }
}
