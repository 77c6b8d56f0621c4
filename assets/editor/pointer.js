// The mouse on the canvas. A click hears; a drag draws, or moves an event, an edge or the view.

import { draw, move, resize } from "./editing.js";
import { GUTTER } from "./lanes.js";

const GRIP = 6;
const WOBBLE = 4;

/** In a lane, any of its events can be taken hold of. On the sound, only the selected one's edges. */
function under(editor, x, y) {
  const { scene, selected, content } = editor;
  const [row, lane, time] = [scene.row(y), scene.lanes.at(y), scene.time(x)];
  if (row === "overview" || row === "axis" || x < GUTTER - GRIP) return { row, lane };
  const events = content.events
    .filter((event) => (lane === undefined ? event === selected : event.name === lane))
    .sort((a, b) => (b === selected) - (a === selected) || a.offset - a.onset - (b.offset - b.onset));
  for (const event of events.filter(({ is_tag }) => !is_tag)) {
    const [toOnset, toOffset] = [event.onset, event.offset].map((edge) => Math.abs(scene.x(edge) - x));
    if (Math.min(toOnset, toOffset) <= GRIP) return { row, lane, event, edge: toOnset < toOffset ? "onset" : "offset" };
  }
  return { row, lane, event: lane && events.find((event) => event.onset <= time && time <= event.offset) };
}

function dragged(editor, press, x) {
  const { scene, view } = editor;
  const [from, to] = [scene.time(press.x), scene.time(x)];
  if (press.edge) return resize(press.event, press.edge, to, view.extent);
  if (press.event && !press.event.is_tag && !editor.isOnActivities) return move(press.event, to - from, view.extent);
  const name = press.lane ?? editor.brush;
  return name && from !== to ? draw({ name, onset: Math.min(from, to), offset: Math.max(from, to) }) : null;
}

function follow(editor, press, x) {
  const { scene, view } = editor;
  if (press.row === "overview") editor.look(() => view.centre(scene.time(x, { from: view.extent.onset, to: view.extent.offset })));
  else if (press.row === "axis") editor.look(() => view.look(press.from + ((press.x - x) / (scene.width - GUTTER)) * view.length, view.length));
  else press.change = dragged(editor, press, x);
  editor.update();
}

function clicked(editor, press) {
  const time = editor.scene.time(press.x);
  if (press.x < GUTTER - GRIP) editor.choose(press.lane, true);
  else if (press.row === "overview") follow(editor, press, press.x);
  else if (press.row === "axis") editor.player.stop(), (editor.cursor = time);
  else if (press.event) editor.select(press.event);
  else editor.playFrom(time);
}

export function followPointer(editor, canvas) {
  canvas.addEventListener("pointerdown", ({ button, pointerId, shiftKey, offsetX: x, offsetY: y }) => {
    if (button !== 0 || !editor.content) return;
    canvas.setPointerCapture(pointerId);
    editor.press = { x, from: editor.view.from, ...under(editor, x, y), ...(shiftKey && { event: null, edge: null }) };
  });

  canvas.addEventListener("pointermove", ({ offsetX: x, offsetY: y }) => {
    const { press } = editor;
    if (press) {
      press.moved ||= Math.abs(x - press.x) > WOBBLE;
      if (press.moved) follow(editor, press, x);
    } else if (editor.content) {
      const { row, edge, event } = under(editor, x, y);
      const grabs = event || row === "overview" || row === "axis";
      canvas.style.cursor = x < GUTTER - GRIP ? "pointer" : edge ? "ew-resize" : grabs ? "grab" : "crosshair";
    }
  });

  canvas.addEventListener("pointerup", () => {
    const { press } = editor;
    editor.update({ press: null });
    if (press?.moved) editor.commit(press.change);
    else if (press) clicked(editor, press);
  });

  canvas.addEventListener("pointercancel", () => (editor.press = null));

  canvas.addEventListener("wheel", (event) => {
    if (editor.scene.row(event.offsetY) === "lanes") return; // there, it scrolls the page
    event.preventDefault();
    editor.look((view) => view.scroll(event, editor.scene.time(event.offsetX)));
  }, { passive: false });
}
