// What each stroke says, as marks for the server, and what marks do to the events on show.
// Pure functions: nothing here draws or fetches. A tag is an event that spans its clip.

export const SHORTEST = 0.001;
const SLIVER = 0.5;
const NEW_LENGTH = 0.5;

const rounded = (time) => Math.round(time * 1e6) / 1e6;
const present = ({ name, onset, offset, is_tag = false }) => (
  [name, onset, Math.max(offset, onset + SHORTEST / 2), true, is_tag]
);
const absent = (event) => present(event).with(3, false);
const isImported = ({ kind }) => kind === "truth" || kind === "partial";

export const isGuess = ({ kind }) => kind === "predictions" || kind === "inferred";
export const overlap = (a, b) => a.onset < b.offset && b.onset < a.offset;
export const inOrder = (events) => events.toSorted((a, b) => a.onset - b.onset);
export const within = (event, { onset, offset }) => (
  { ...event, onset: Math.max(event.onset, onset), offset: Math.min(event.offset, offset) }
);

function without(event, { onset, offset }) {
  if (!overlap(event, { onset, offset })) return [event];
  const shortest = isGuess(event) ? SLIVER : 1e-9;
  const ends = [{ ...event, offset: onset }, { ...event, onset: offset }];
  return ends.filter((end) => end.offset - end.onset >= shortest);
}

/** The events as the server will have them once it has these marks. It has the last word. */
export function applied(events, marks, exclusive = false) {
  for (const [name, onset, offset, isPresent, is_tag] of marks.toSorted((a, b) => a[3] - b[3])) {
    const mark = { name, onset, offset, is_tag, kind: "corrections", score: null };
    const joins = (event) => isPresent && !is_tag && !event.is_tag && event.kind === mark.kind
      && event.name === name && event.onset <= offset && onset <= event.offset;
    for (const event of events.filter(joins)) {
      Object.assign(mark, { onset: Math.min(mark.onset, event.onset), offset: Math.max(mark.offset, event.offset) });
    }
    events = events.flatMap((event) => {
      if (event.name !== name && !(exclusive && isPresent)) return [event];
      if (isPresent && event.is_tag && overlap(event, mark)) return [];
      return isPresent && is_tag ? [event] : without(event, mark);
    });
    if (isPresent) events = [...events, mark];
  }
  return inOrder(events);
}

/** The model's first event in a clip from a time on, or else its first at all. */
export function nextUnheard(events, clip, from = -Infinity) {
  const unheard = events.filter((event) => isGuess(event) && overlap(event, clip));
  return unheard.find((event) => event.onset >= from) ?? unheard[0] ?? null;
}

const replace = (action, old, fresh) => ({ action, marks: [absent(old), present(fresh)], selected: fresh });

export const accept = (event) => ({ action: "accept", marks: isImported(event) ? [] : [present(event)] });
export const reject = (event) => ({ action: "reject", marks: [absent(event)] });
export const draw = (event) => ({ action: "draw", marks: [present(event)], selected: event });
export const relabel = (event, name) => (
  name === event.name ? { ...accept(event), selected: event } : replace("relabel", event, { ...event, name })
);

export function drawAt(name, time, { offset }) {
  const onset = Math.min(time, offset - SHORTEST);
  return draw({ name, onset, offset: Math.min(rounded(onset + NEW_LENGTH), offset) });
}

/** Move one edge to a time, within the recording and short of the other edge. */
export function resize(event, edge, time, extent) {
  const moved = edge === "onset" ? Math.min(time, event.offset - SHORTEST) : Math.max(time, event.onset + SHORTEST);
  return replace("resize", event, within({ ...event, [edge]: rounded(moved) }, extent));
}

export function move(event, by, extent) {
  const shift = Math.min(Math.max(by, extent.onset - event.onset), extent.offset - event.offset);
  const moved = { ...event, onset: rounded(event.onset + shift), offset: rounded(event.offset + shift) };
  return replace("move", event, within(moved, extent));
}

/** In two, with a gap between them, since corrections that touch are one event. */
export function split(event, time, gap) {
  const [first, second] = [{ ...event, offset: rounded(time - gap / 2) }, { ...event, onset: rounded(time + gap / 2) }];
  if (first.offset <= event.onset || second.onset >= event.offset) return null;
  return { action: "split", marks: [absent(event), present(first), present(second)], selected: second };
}

/** With the next event of its class or, if it is the last, with the one before. */
export function merge(events, event) {
  const same = inOrder(events).filter((other) => other.name === event.name && !other.is_tag);
  const other = same[same.indexOf(event) + 1] ?? same.at(-2);
  if (!other) return null;
  const whole = { ...event, onset: Math.min(event.onset, other.onset), offset: Math.max(event.offset, other.offset) };
  return { action: "merge", marks: [present(whole)], selected: whole };
}

/** Say that a class sounds somewhere in the clip, or take that back. Its events say more already. */
export function toggleTag(events, { onset, offset }, name) {
  const tag = { name, onset, offset, is_tag: true };
  const old = events.filter((event) => event.name === name && overlap(event, tag));
  if (!old.length) return draw(tag);
  return old.every((event) => event.is_tag) ? reject(tag) : null;
}

function gaps(clip, name, events) {
  const own = events.filter((event) => event.name === name);
  return own.reduce((left, event) => left.flatMap((gap) => without(gap, event)), [{ ...clip, name }]);
}

/** The events and tags shown in the clip are right, and the rest of it holds none of these classes. */
export function finish(shown, { onset, offset }, classes) {
  const clip = { onset, offset };
  const inside = shown.filter((event) => overlap(event, clip)).map((event) => within(event, clip));
  const timed = new Set(inside.filter((event) => !event.is_tag).map((event) => event.name));
  const events = inside.filter((event) => !event.is_tag || !timed.has(event.name));
  const is_tag = events.length > 0 && !timed.size;
  // Imported events are left as given, with their overlaps and their parts in other clips.
  const kept = events.filter((event) => isImported(event) || event.is_tag);
  const empty = classes.flatMap((name) => gaps(clip, name, kept)).map((gap) => ({ ...gap, is_tag }));
  const confirmed = events.filter((event) => !isImported(event));
  return { action: "finish", marks: [...empty.map(absent), ...confirmed.map(present)] };
}

/** The clip has this class and no other. Of a sound, events that are there already say when. */
export function oneLabel(shown, clip, classes, name, exclusive) {
  const { onset, offset } = clip;
  const own = exclusive ? [] : shown.filter((x) => x.name === name && overlap(x, clip) && !x.is_tag && !isGuess(x));
  const change = finish(own.length ? own : [{ name, onset, offset, is_tag: !exclusive }], clip, classes);
  return exclusive ? { ...change, marks: change.marks.filter((mark) => mark[3]) } : change;
}
