// The stretches that have audio, laid end to end. A position counts seconds along them.

import { placeOf, timeOf } from "../editor/clock.js";

const CLIP = 10;

export class Axis {
  constructor(stretches) {
    this.seconds = 0;
    this.stretches = stretches.map(([timeline, onset, offset]) => (
      { timeline, onset, start: this.seconds, end: (this.seconds += offset - onset) }
    ));
  }

  within(from, to) {
    return this.stretches.filter(({ start, end }) => start < to && end > from);
  }

  /** For each clock that these positions touch, its one span from the first of them to the last. */
  spans(from, to) {
    const spans = new Map();
    for (const { timeline, onset, start, end } of this.within(from, to)) {
      const own = { timeline, onset: onset + Math.max(0, from - start), ...spans.get(timeline) };
      spans.set(timeline, { ...own, offset: onset + Math.min(to, end) - start });
    }
    return [...spans.values()];
  }

  /** The clip that holds a position, with the position at which it starts. */
  clipAt(position) {
    const [stretch] = this.within(position, position + 1e-6);
    if (!stretch) return null;
    const start = position - ((position - stretch.start) % CLIP);
    const end = Math.min(Math.round(start) + CLIP, stretch.end);
    return { ...this.spans(Math.round(start), end)[0], start: Math.round(start), end };
  }

  describe(from, to) {
    const spans = this.spans(from, to);
    const [first, last] = [spans[0], spans.at(-1)];
    const [begins, ends] = [placeOf(first.timeline, first.onset), placeOf(last.timeline, last.offset)];
    const until = `${ends === begins ? "" : `${ends}, `}${timeOf(last.timeline, last.offset)}`;
    return `${begins}, ${timeOf(first.timeline, first.onset)}${to - from > 1 ? ` to ${until}` : ""}`;
  }
}
