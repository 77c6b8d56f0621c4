// The sound and the picture of one node and channel, fetched a clip at a time.

import { coloured, get } from "../editor/loader.js";
import { Player } from "../editor/player.js";

const MOST_KEPT = 60;

export class Ear {
  constructor(onChange, onProblem) {
    Object.assign(this, { onChange, onProblem, clip: null });
    this.player = new Player(onChange);
  }

  tune(axis, source) {
    Object.assign(this, { axis, source, kept: new Map() });
    if (this.clip) this.play(this.position);
  }

  get position() {
    return this.clip ? this.clip.start + this.player.position : null;
  }

  fetch(route, { timeline, onset, offset, start }, decode) {
    const key = `${route} ${start}`;
    if (!this.kept.has(key)) {
      const entry = { loading: get(route, { ...this.source, timeline, onset, offset }).then(decode) };
      entry.loading.then((value) => ((entry.value = value), this.onChange()), () => {});
      this.kept.set(key, entry);
      if (this.kept.size > MOST_KEPT) this.kept.delete(this.kept.keys().next().value);
    }
    return this.kept.get(key);
  }

  sound(clip) {
    return this.fetch("audio", clip, async (reply) => this.player.decode(await reply.arrayBuffer())).loading;
  }

  pictures(from, to) {
    const clips = [];
    for (let clip = this.axis.clipAt(from); clip?.start < to; clip = this.axis.clipAt(clip.end)) {
      const { value } = this.fetch("spectrogram", clip, async (reply) => coloured(await reply.blob()));
      clips.push({ ...clip, picture: value });
    }
    return clips.slice(0, MOST_KEPT / 2);
  }

  /** From a position on, from clip to clip, until it is stopped. */
  async play(position) {
    const clip = this.axis.clipAt(position);
    this.stop();
    if (!clip) return this.onChange();
    this.clip = clip;
    this.player.stop(position - clip.start);
    const sound = await this.sound(clip).catch((error) => error);
    if (this.clip !== clip) return;
    if (sound instanceof Error) {
      this.kept.delete(`audio ${clip.start}`);
      this.stop();
      return this.onProblem(sound.message);
    }
    this.player.play(sound, position - clip.start);
    this.player.source.addEventListener("ended", () => this.clip === clip && this.play(clip.end));
    const next = this.axis.clipAt(clip.end);
    if (next) this.sound(next);
  }

  stop() {
    this.clip = null;
    this.player.stop();
  }
}
