// An edit in words.

import { timeOf } from "./clock.js";

const VERBS = {
  accept: "accepted", reject: "rejected", relabel: "relabelled as", draw: "drew", resize: "resized", move: "moved",
  split: "split", merge: "merged", finish: "finished the clip, with", unsure: "was unsure", note: "noted",
  restore: "restored an edit", infer: "inferred",
};

export function inWords({ action, marks = [], note, refers, timeline }) {
  if (action === "undo") return `undid ${refers}`;
  const shown = marks.filter((mark) => mark[3] || action === "reject" || (action === "infer" && marks.length === 1));
  const [[name, onset, offset] = []] = shown;
  const what = action === "finish"
    ? [...new Set(shown.map((mark) => mark[0]))].join(", ") || "nothing"
    : name && `${name}, ${timeOf(timeline, onset, 2)} to ${timeOf(timeline, offset, 2)}`;
  const isDenial = action === "infer" && !marks.some((mark) => mark[3]);
  return [VERBS[action], isDenial && "no", note && `“${note}”`, what, refers && `(${refers} again)`].filter(Boolean).join(" ");
}
