// What each stroke does to a clip's events, and the marks that say so to the server.
// A tag is handled as an event that spans the clip. Pure functions: nothing here draws or fetches.

export const SHORTEST = 0.02;

const present = ({ name, onset, offset, is_tag = false }) => (
  [name, onset, Math.max(offset, onset + 0.0005), true, is_tag]
);
const absent = (event) => present(event).with(3, false);
const isImported = ({ kind }) => kind === "truth" || kind === "partial";
const heard = (event) => ({ ...event, kind: "corrections", score: null });

export const inOrder = (events) => events.toSorted((a, b) => a.onset - b.onset);

function replace(action, events, old, fresh) {
  const selected = fresh && heard(fresh);
  const stays = old?.is_tag && old.name === fresh?.name;
  return {
    action,
    marks: [old && !stays && absent(old), fresh && present(fresh)].filter(Boolean),
    events: inOrder([...events.filter((event) => event !== old), selected].filter(Boolean)),
    selected,
  };
}

/** The model's first event from a time on, or else its first at all. */
export function nextUnheard(events, from = 0) {
  const unheard = events.filter((event) => event.kind === "predictions");
  return unheard.find((event) => event.onset >= from) ?? unheard[0] ?? null;
}

const advanced = (change, from) => ({ ...change, selected: nextUnheard(change.events, from.onset) });

export const accept = (events, event) => advanced(
  isImported(event) ? { action: "accept", marks: [], events } : replace("accept", events, event, event),
  event,
);
export const reject = (events, event) => advanced(replace("reject", events, event, null), event);
export const relabel = (events, event, name) => replace("relabel", events, event, { ...event, name });
export const draw = (events, event) => replace("draw", events, null, event);
export const resize = (events, event, fresh) => replace("resize", events, event, fresh);

/** Say that a class sounds somewhere in the clip, or take that back. Its events say more already. */
export function toggleTag(events, { onset, offset }, name) {
  const old = events.find((event) => event.name === name);
  if (old) return old.is_tag ? reject(events, old) : null;
  return draw(events, { name, onset, offset, is_tag: true });
}

/** One activity, in place of all that the clip had. */
export const wholeClip = (events, { onset, offset }, name) => draw([], { name, onset, offset });

function gaps(clip, name, events) {
  const found = [];
  let onset = clip.onset;
  for (const event of [...inOrder(events), { name, onset: clip.offset, offset: clip.offset }]) {
    if (event.name !== name) continue;
    if (event.onset > onset) found.push({ name, onset, offset: event.onset });
    onset = Math.max(onset, event.offset);
  }
  return found;
}

/** The events and tags shown are right, and the rest of the clip holds none of these classes. */
export function finish(shown, clip, classes) {
  const timed = new Set(shown.filter((event) => !event.is_tag).map((event) => event.name));
  const events = shown.filter((event) => !event.is_tag || !timed.has(event.name));
  const is_tag = events.length > 0 && !timed.size;
  // Imported events are left as given, with their overlaps and their parts in other clips.
  const imported = events.filter(isImported);
  const confirmed = events.filter((event) => !isImported(event));
  const kept = events.filter((event) => isImported(event) || event.is_tag);
  const empty = classes.flatMap((name) => gaps(clip, name, kept)).map((gap) => ({ ...gap, is_tag }));
  return {
    action: "finish",
    marks: [...empty.map(absent), ...confirmed.map(present)],
    events: inOrder([...imported, ...confirmed.map(heard)]),
    selected: null,
  };
}

/** An event with one edge moved, within the clip and short of its other edge. */
export function withEdge(event, edge, time, clip) {
  const moved = edge === "onset"
    ? Math.min(time, event.offset - SHORTEST)
    : Math.max(time, event.onset + SHORTEST);
  return { ...event, [edge]: Math.min(Math.max(moved, clip.onset), clip.offset) };
}
