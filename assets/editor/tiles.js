// The pictures of a recording, in tiles that are fetched as the view comes to them.

import { Recent, get, spanOf } from "./api.js";

const WIDTH = 512;
const AT_ONCE = 2;
const MOST_KEPT = 24;

export class Tiles {
  constructor(onLoad) {
    Object.assign(this, { onLoad, recent: new Recent(32), loaded: new Map(), waiting: 0, source: {} });
  }

  /** Of a dataset, and maybe of a node and a channel. */
  tune(source) {
    this.source = source;
    this.loaded = new Map();
  }

  fetch(span, width) {
    return this.recent.ask({ ...this.source, ...spanOf(span), width }, async (query) => {
      const reply = await get("picture", query);
      const bytes = await reply.arrayBuffer();
      const [wave, levels] = [new Float32Array(bytes, 0, 2 * width), new Uint8Array(bytes, 8 * width)];
      return { ...spanOf(span), width, wave, levels, bins: levels.length / width, rate: +reply.headers.get("X-Rate") };
    });
  }

  /** What there is for a view, the sharpest last. What it lacks is asked for. */
  covering(extent, { from, to }, pixels, atHand = []) {
    const perColumn = ({ onset, offset, width }) => (offset - onset) / width;
    const perPixel = (to - from) / pixels;
    const sharp = atHand.find((tile) => tile.onset <= from && tile.offset >= to && perColumn(tile) <= 1.6 * perPixel);
    if (sharp) return [sharp];
    const length = 2 ** Math.round(Math.log2(perPixel * WIDTH));
    const wanted = [];
    for (let index = Math.floor((from - extent.onset) / length); extent.onset + index * length < to; index++) {
      const onset = extent.onset + index * length;
      wanted.push(this.want({ timeline: extent.timeline, onset, offset: Math.min(onset + length, extent.offset) }, length));
    }
    if (wanted.every(Boolean)) return wanted;
    const near = (tile) => tile?.timeline === extent.timeline && tile.onset < to && tile.offset > from;
    return [...atHand, ...this.loaded.values()].filter(near).sort((a, b) => perColumn(b) - perColumn(a));
  }

  want(span, length) {
    const { loaded } = this;
    const key = `${span.onset} ${length} ${span.timeline}`;
    if (!loaded.has(key) && this.waiting < AT_ONCE) {
      loaded.set(key, null);
      this.waiting++;
      this.fetch(span, Math.ceil((WIDTH * (span.offset - span.onset)) / length))
        .then((tile) => loaded.set(key, tile), () => setTimeout(() => loaded.delete(key), 3000))
        .finally(() => (this.waiting--, this.onLoad()));
      if (loaded.size > MOST_KEPT) loaded.delete(loaded.keys().next().value);
    }
    return loaded.get(key);
  }
}
