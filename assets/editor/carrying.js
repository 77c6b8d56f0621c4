// Offers to carry a verdict over to near-identical sounds and to the neighbouring clips.

import { post } from "./api.js";

const VERBS = { accept: "accepts", reject: "rejects", relabel: "relabels", draw: "marks" };
const counted = (count, noun) => count && `${count} ${noun}${count > 1 ? "s" : ""}`;

/** The edits that would do so, and the offer in words; or null. */
export async function offerFor({ dataset, layer }, timeline, { action, marks }) {
  if (!layer || !VERBS[action] || !marks.length) return null;
  const [name, onset, offset, , isTag] = marks[0];
  const judged = [timeline, onset, offset, name, true, isTag];
  const { beside, alike } = await post("carry", dataset, [layer, judged, action === "draw"]);
  const edits = [...beside, ...alike].map(([timeline, onset, offset]) => (
    { timeline, onset, offset, action: "infer", marks: marks.map((mark) => mark.with(1, onset).with(2, offset)) }
  ));
  const where = [counted(alike.length, "near-identical sound"), counted(beside.length, "neighbouring clip")];
  return edits.length ? { edits, words: `D also ${VERBS[action]} ${where.filter(Boolean).join(" and ")}.` } : null;
}
