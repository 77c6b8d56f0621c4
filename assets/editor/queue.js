// The clips to be heard, the place among them, and the pace.

import { getJson } from "./api.js";

const PAUSE_MS = 60_000; // a longer time over one clip was a break
const RECENT = 20;
const LAGGING = "earmark address";

const asClip = ([timeline, onset, offset, state]) => ({ timeline, onset, offset, state });
const holds = (clip, { timeline, onset }) => clip.timeline === timeline && clip.onset <= onset && onset < clip.offset;

export class Queue {
  constructor({ store, dataset, queue, clips }) {
    this.dataset = dataset;
    this.clips = clips.map(asClip);
    this.bookmark = `earmark place ${JSON.stringify([store, queue.toSpliced(1, 1)])}`; // whichever run labels
    this.times = [];
  }

  /** The clip that the address links to, if there is one. */
  async linked() {
    const link = new URLSearchParams(location.hash.slice(1));
    // The address lags a moment behind the place, so after a reload the tab knows better.
    const [meant, shown] = JSON.parse(sessionStorage.getItem(LAGGING)) ?? [];
    const place = shown === location.hash ? meant : { timeline: link.get("clip"), onset: +link.get("at") };
    return place.timeline ? this.find(place).catch(() => undefined) : undefined;
  }

  /** Where this queue was left, or else its first clip that is not done. */
  get start() {
    const place = JSON.parse(localStorage.getItem(this.bookmark));
    const starts = [(clip) => place && holds(clip, place), (clip) => !clip.state, () => true];
    return starts.map((is) => this.clips.findIndex(is)).find((at) => at >= 0);
  }

  /** A clip that the queue lacks joins it at the end. */
  async find({ timeline, onset }) {
    const index = this.clips.findIndex((clip) => holds(clip, { timeline, onset }));
    if (index >= 0) return index;
    return this.clips.push(asClip(await getJson("clip", { dataset: this.dataset, timeline, onset }))) - 1;
  }

  mark({ timeline, onset }) {
    localStorage.setItem(this.bookmark, JSON.stringify({ timeline, onset }));
    this.openedAt = performance.now();
    // Browsers limit how often the address may change.
    clearTimeout(this.timer);
    const hash = `#${new URLSearchParams({ clip: timeline, at: onset })}`;
    this.link = location.href.split("#")[0] + hash;
    sessionStorage.setItem(LAGGING, JSON.stringify([{ timeline, onset }, location.hash]));
    this.timer = setTimeout(() => {
      history.replaceState(history.state, "", hash);
      sessionStorage.removeItem(LAGGING);
    }, 150);
  }

  close() {
    clearTimeout(this.timer);
    sessionStorage.removeItem(LAGGING);
  }

  timeVerdict() {
    const spent = performance.now() - this.openedAt;
    if (spent < PAUSE_MS) this.times = [...this.times, spent / 1000].slice(-RECENT);
  }

  get done() {
    return this.clips.reduce((count, clip) => count + (clip.state === "finish"), 0);
  }

  get pace() {
    if (this.times.length < 2) return "";
    const each = this.times.reduce((sum, time) => sum + time) / this.times.length;
    const minutes = (each * this.clips.filter((clip) => !clip.state).length) / 60;
    const left = minutes < 90 ? `${Math.ceil(minutes)} min` : `${(minutes / 60).toFixed(1)} h`;
    return `${each.toFixed(1)} s a clip${minutes ? `, about ${left} left` : ""}`;
  }
}
