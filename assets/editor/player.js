// Plays one stretch at a time, of any length, and fetches it a piece ahead.

import { Recent, get, spanOf } from "./api.js";

const PIECE = 20; // seconds of listening
const context = new AudioContext(); // one for all pages, so that no two sounds play at once

export class Player {
  constructor(onChange, onProblem) {
    Object.assign(this, { onChange, onProblem, sounds: new Recent(12), playing: null, loops: false });
    this.source = { speed: 1, raised: true }; // and the dataset, node and channel
  }

  sound(span) {
    return this.sounds.ask({ ...this.source, ...spanOf(span) }, async (query) => (
      context.decodeAudioData(await (await get("audio", query)).arrayBuffer())
    ));
  }

  /** The time that is being heard, or null. */
  get position() {
    const { from, to, began } = this.playing ?? {};
    if (began === undefined) return from ?? null;
    const heard = Math.max(0, context.currentTime - began - (context.outputLatency ?? 0));
    return Math.min(from + heard * this.source.speed, to);
  }

  /** `clip` is a stretch whose sound is at hand. `then` is called at the end. */
  async play(span, { clip, then, from = span.onset } = {}) {
    this.stop();
    const pieceFrom = (onset) => ({ ...span, onset, offset: Math.min(span.offset, onset + PIECE * this.source.speed) });
    const piece = clip && from >= clip.onset && span.offset <= clip.offset ? clip : pieceFrom(from);
    const to = Math.min(span.offset, piece.offset);
    if (to <= from) return then?.();
    const playing = (this.playing = { from, to, span });
    const buffer = await this.sound(piece).catch((error) => error);
    if (playing !== this.playing) return;
    if (buffer instanceof Error) return this.stop(), this.onProblem(buffer.message);
    context.resume();
    playing.node = new AudioBufferSourceNode(context, { buffer });
    playing.node.connect(context.destination);
    playing.node.onended = () => {
      if (playing !== this.playing) return;
      if (to < span.offset || this.loops) this.play(span, { clip, then, from: to < span.offset ? to : span.onset });
      else this.stop(), then?.(), this.onChange();
    };
    playing.node.start(0, (from - piece.onset) / this.source.speed, (to - from) / this.source.speed);
    playing.began = context.currentTime;
    if (to < span.offset) this.sound(pieceFrom(to));
    const frame = () => playing === this.playing && (this.onChange(), requestAnimationFrame(frame));
    frame();
  }

  stop() {
    this.playing?.node?.stop();
    this.playing = null;
  }
}
