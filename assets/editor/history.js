// The log of corrections, in which any one can be reverted or restored.

import { getJson, spanOf } from "./api.js";
import { placeOf, timeOf } from "./clock.js";
import { element } from "./panel.js";

const PAGE = 50;
const VERBS = {
  accept: "accepted", reject: "rejected", relabel: "relabelled as", draw: "drew", resize: "resized", move: "moved",
  split: "split", merge: "merged", finish: "finished the clip, with", unsure: "was unsure", note: "noted",
};

function inWords({ action, marks, note, refers, timeline }) {
  if (action === "undo") return `undid ${refers}`;
  const shown = marks.filter((mark) => mark[3] || action === "reject");
  const [[name, onset, offset] = []] = shown;
  const what = action === "finish"
    ? [...new Set(shown.map((mark) => mark[0]))].join(", ") || "nothing"
    : name && `${name}, ${timeOf(timeline, onset, 2)} to ${timeOf(timeline, offset, 2)}`;
  return [VERBS[action], note && `“${note}”`, what, refers && `(${refers} again)`].filter(Boolean).join(" ");
}

export class History {
  constructor(root, editor) {
    Object.assign(this, { root, editor, rows: root.querySelector("tbody"), only: root.querySelector("[type=checkbox]") });
    const [author, older] = [root.querySelector(".author"), root.querySelector(".older")];
    Object.assign(this, { author, older, edits: [] });
    author.addEventListener("change", () => (editor.ledger.author = author.value));
    this.only.addEventListener("change", () => this.refresh());
    older.addEventListener("click", () => this.refresh(this.edits.at(-1).number));
  }

  toggle() {
    this.root.hidden ^= true;
    this.author.value = this.editor.ledger.author;
    this.refresh();
  }

  async refresh(before) {
    const { editor } = this;
    if (this.root.hidden) return;
    const query = { dataset: editor.data.dataset, before, ...(this.only.checked && spanOf(editor.clip)) };
    const asking = (this.asking = getJson("history", query).catch(() => null));
    const edits = await asking;
    if (!edits || asking !== this.asking) return;
    this.edits = before ? [...this.edits, ...edits] : edits;
    this.older.hidden = edits.length < PAGE;
    const rows = this.edits.filter((edit) => edit.action !== "hold").map((edit) => this.row(edit));
    this.rows.replaceChildren(...(rows.length ? rows : ["There are no corrections yet."]));
  }

  row(edit) {
    const { editor } = this;
    const button = (title, act) => element("button", { onclick: () => (act(), editor.visit([edit])) }, title);
    const change = edit.undone
      ? button("Restore", () => editor.ledger.restore(edit))
      : button("Revert", () => editor.ledger.revert(edit));
    const cells = [
      `${edit.number}`,
      new Date(edit.made * 1000).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "medium" }),
      edit.author,
      inWords(edit) + (edit.undone === "hold" ? " (held back)" : ""),
      button(`${placeOf(edit.timeline, edit.onset).split("/").at(-1)}, ${timeOf(edit.timeline, edit.onset)}`, () => {}),
      edit.action === "undo" ? "" : change,
    ];
    return element("tr", { className: edit.undone ? "undone" : "" }, ...cells.map((cell) => element("td", {}, cell)));
  }
}
