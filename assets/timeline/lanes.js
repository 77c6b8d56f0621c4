// What each source says of each second.

export const NONE = -1;

export class Lane {
  /** Rows are [from, to, class number, confidence]. */
  constructor(seconds, rows) {
    this.found = new Int16Array(seconds).fill(NONE);
    this.confidence = new Float32Array(seconds).fill(1);
    for (const [from, to, number, confidence] of rows) {
      this.found.fill(number, from, to);
      this.confidence.fill(confidence ?? 1, from, to);
    }
  }

  /** The positions over which the label at this one goes on, within its stretch. */
  spellAt(position, { start, end }) {
    let [from, to] = [position, position];
    while (from > start && this.found[from - 1] === this.found[position]) from--;
    while (to < end && this.found[to] === this.found[position]) to++;
    return { from, to };
  }
}

/** Whether two sources differ on a second. A correction speaks in place of the truth. */
export function disagree({ truth, teacher, student, corrections }, second) {
  const given = corrections.found[second] === NONE ? truth : corrections;
  const said = [given, teacher, student].map((lane) => lane.found[second]).filter((n) => n !== NONE);
  return said.some((number) => number !== said[0]);
}

/** Evenly spread seconds that stand for those from one position to another. */
export function sample(from, to, most = 24) {
  const count = Math.min(most, Math.ceil(to - from));
  return Array.from({ length: count }, (_, index) => Math.floor(from + ((index + 0.5) * (to - from)) / count));
}

export function commonest(numbers) {
  const counts = new Map();
  for (const number of numbers) if (number !== NONE) counts.set(number, (counts.get(number) ?? 0) + 1);
  return [...counts].reduce((best, entry) => (entry[1] > best[1] ? entry : best), [NONE, 0])[0];
}
