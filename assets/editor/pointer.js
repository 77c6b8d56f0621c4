// The mouse on the canvas: click to hear, drag an edge to move it, drag elsewhere to draw.

import { SHORTEST, draw, resize, withEdge } from "./editing.js";

const GRIP = 6;
const WOBBLE = 4;

function under(editor, x, y) {
  const { view, selected } = editor;
  const lane = view.lane(y);
  // On the spectrogram, where events lie over each other, the selected one comes first.
  const events = editor.content.events
    .filter((event) => (lane === undefined ? !event.is_tag : event.name === lane))
    .sort((a, b) => (b === selected) - (a === selected));
  for (const event of events.filter(({ is_tag }) => !is_tag)) {
    const [toOnset, toOffset] = [event.onset, event.offset].map((t) => Math.abs(view.x(t) - x));
    if (Math.min(toOnset, toOffset) <= GRIP) {
      return { lane, event, edge: toOnset < toOffset ? "onset" : "offset" };
    }
  }
  const time = view.time(x);
  return { lane, event: events.find((event) => event.onset <= time && time <= event.offset) };
}

function dragged(editor, press, x) {
  const { view, clip, content } = editor;
  if (press.edge) {
    return resize(content.events, press.event, withEdge(press.event, press.edge, view.time(x), clip));
  }
  const [onset, offset] = [view.time(press.x), view.time(x)].sort((a, b) => a - b);
  const name = press.lane ?? editor.brush;
  return name && offset - onset >= SHORTEST ? draw(content.events, { name, onset, offset }) : null;
}

export function followPointer(editor, canvas) {
  canvas.addEventListener("pointerdown", ({ button, pointerId, offsetX: x, offsetY: y }) => {
    if (button !== 0 || !editor.content) return;
    canvas.setPointerCapture(pointerId);
    editor.press = { x, ...under(editor, x, y) };
  });

  canvas.addEventListener("pointermove", ({ offsetX: x, offsetY: y }) => {
    const { press } = editor;
    if (press) {
      press.moved ||= Math.abs(x - press.x) > WOBBLE;
      if (press.moved) press.change = dragged(editor, press, x);
      editor.paint();
    } else if (editor.content) {
      const { edge, event } = under(editor, x, y);
      canvas.style.cursor = edge ? "ew-resize" : event ? "pointer" : "crosshair";
    }
  });

  canvas.addEventListener("pointerup", () => {
    const { press } = editor;
    editor.press = null;
    if (!press) return;
    if (press.moved) editor.commit(press.change);
    else if (press.lane && editor.view.isOverNames(press.x)) editor.toggleTag(press.lane);
    else if (press.event) editor.select(press.event);
    else editor.playFrom(editor.view.time(press.x));
  });

  canvas.addEventListener("pointercancel", () => (editor.press = null));
}
