// The keys, the buttons and the words around the canvas.

import { placeOf } from "./clock.js";

const KEYS = {
  " ": "play",
  e: "playSelected",
  arrowup: "accept",
  arrowdown: "reject",
  delete: "reject",
  backspace: "reject",
  j: "earlier",
  k: "later",
  escape: "deselect",
  enter: "finish",
  n: "next",
  p: "previous",
};
const CONTROL_KEYS = { z: "undo", enter: "finish" };
// Held down, any other key would pass verdicts on sounds that nobody has heard.
const REPEATING = ["next", "previous", "earlier", "later"];
const SOURCES = { corrections: "confirmed by ear", truth: "imported", partial: "imported" };

export function bindControls(editor, root) {
  const [input, slider, select] = ["[type=text]", "[type=range]", "select"].map(
    (selector) => root.querySelector(selector),
  );
  const numbered = (digit) => editor.classes[(+digit + 9) % 10];
  root.addEventListener("keydown", (event) => {
    event.stopPropagation(); // or Streamlit takes R and C for its own shortcuts
    const key = event.key.toLowerCase();
    if (event.target === input && key === "enter") {
      editor.addClass(input.value.trim());
      input.value = "";
      root.focus();
    }
    if (event.target !== root || event.altKey) return;
    const control = event.ctrlKey || event.metaKey;
    const command = control ? !event.shiftKey && CONTROL_KEYS[key] : KEYS[key];
    if (command) {
      event.preventDefault();
      if (!event.repeat || REPEATING.includes(command)) editor[command]();
    } else if (!control && /^\d$/.test(key)) editor.relabel(numbered(key));
    else if (!control && event.shiftKey && !event.repeat && /^Digit/.test(event.code)) {
      editor.toggleTag(numbered(event.code.at(-1)));
    }
  });
  for (const button of root.querySelectorAll("button")) {
    button.addEventListener("click", () => {
      editor[button.dataset.do]();
      root.focus();
    });
  }
  slider.addEventListener("change", () => editor.open(slider.valueAsNumber));
  slider.addEventListener("pointerup", () => root.focus());
  select.addEventListener("change", () => {
    editor.relabel(select.value);
    select.selectedIndex = 0;
    root.focus();
  });
}

export function listClasses(root, classes) {
  const options = classes.map((name) => new Option(name, name));
  root.querySelector("select").replaceChildren(new Option("Relabel as…", ""), ...options);
}

function describeSelection({ selected, content, classes, clips, clip, isOnActivities }) {
  if (!content) return "";
  if (isOnActivities && !classes.length) return "Add your activities below, such as cooking.";
  if (!classes.length) return "Add a class below, then drag along its lane where you hear it.";
  if (selected) {
    const { name, onset, offset, kind, score, is_tag } = selected;
    const source = SOURCES[kind] ?? `the model's${score ? `, score ${score.toFixed(2)}` : ""}`;
    const [from, to] = [onset, offset].map((time) => (time - isOnActivities * clip.onset).toFixed(2));
    const when = is_tag ? "somewhere in this clip" : `${from} to ${to} s`;
    return `${name}, ${when} (${source})`;
  }
  if (clips.every((clip) => clip.finished)) return "All these clips are done. Train a student next.";
  if (isOnActivities) return "Press an activity's number, or click its name. Then press Done.";
  return content.events.length
    ? "Draw any sound that is missing, then press Done."
    : "No events here. Draw any that you hear, then press Done.";
}

export function describeSaving(outbox) {
  const waiting = outbox.waiting().length;
  if (!waiting) return "Saved";
  return outbox.offline ? `${waiting} waiting for the server` : "Saving…";
}

export function showState(editor, root) {
  const { clip, clips, index, outbox, content, selected } = editor;
  const done = clips.filter((each) => each.finished).length;
  const texts = {
    file: placeOf(clip.timeline, clip.onset),
    place: `Clip ${index + 1} of ${clips.length}${clip.finished ? " ✓" : ""} · ${done} done`,
    saving: describeSaving(outbox),
    selection: describeSelection(editor),
    problem: editor.problem || outbox.refusal,
  };
  for (const [name, text] of Object.entries(texts)) root.querySelector(`.${name}`).textContent = text;
  root.querySelector(".problem").hidden = !texts.problem;
  Object.assign(root.querySelector("[type=range]"), { max: clips.length - 1, value: index });
  root.ariaBusy = !content;
  root.querySelector(".of-sounds").hidden = editor.isOnActivities;
  root.querySelector(".of-activities").hidden = !editor.isOnActivities;
  root.querySelector("select").disabled = !selected && !editor.isOnActivities;
  const enabled = {
    play: content,
    accept: selected,
    reject: selected,
    undo: editor.history.length,
    previous: index > 0,
    next: index + 1 < clips.length,
    finish: editor.canFinish,
  };
  for (const button of root.querySelectorAll("button")) button.disabled = !enabled[button.dataset.do];
}
