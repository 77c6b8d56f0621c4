// The stretches that have audio, laid end to end. A position counts seconds along them.

import { placeOf, timeOf } from "../editor/clock.js";

export class Axis {
  constructor(stretches) {
    this.seconds = 0;
    this.stretches = stretches.map(([timeline, onset, offset]) => (
      { timeline, onset, offset, start: this.seconds, end: (this.seconds += offset - onset) }
    ));
  }

  within(from, to) {
    return this.stretches.filter(({ start, end }) => start < to && end > from);
  }

  /** The audio between two positions, as spans of its clocks. */
  spans(from, to) {
    return this.within(from, to).map(({ timeline, onset, start, end }) => (
      { timeline, onset: onset + Math.max(0, from - start), offset: onset + Math.min(to, end) - start }
    ));
  }

  at(position) {
    return this.stretches.find(({ end }) => position < end);
  }

  describe(from, to) {
    const spans = this.spans(from, to);
    const [first, last] = [spans[0], spans.at(-1)];
    const [begins, ends] = [placeOf(first.timeline, first.onset), placeOf(last.timeline, last.offset)];
    const until = `${ends === begins ? "" : `${ends}, `}${timeOf(last.timeline, last.offset)}`;
    return `${begins}, ${timeOf(first.timeline, first.onset)}${to - from > 1 ? ` to ${until}` : ""}`;
  }
}
