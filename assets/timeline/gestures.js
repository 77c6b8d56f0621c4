// The keys, the buttons and the mouse.

const KEYS = {
  " ": "play",
  d: "nextDisagreement",
  a: "showAll",
  "+": "zoomIn",
  "=": "zoomIn",
  "-": "zoomOut",
  arrowleft: "earlier",
  arrowright: "later",
  escape: "deselect",
};
const WOBBLE = 4;

export function bindKeys(timeline, root) {
  const input = root.querySelector("[type=text]");
  root.addEventListener("keydown", (event) => {
    event.stopPropagation(); // or Streamlit takes R and C for its own shortcuts
    const key = event.key.toLowerCase();
    if (event.target === input && key === "enter") {
      timeline.addClass(input.value.trim());
      input.value = "";
      root.focus();
    }
    if (event.target !== root || event.altKey) return;
    const control = event.ctrlKey || event.metaKey;
    const command = control ? key === "z" && !event.shiftKey && "undo" : KEYS[key];
    if (command) {
      event.preventDefault();
      timeline[command]();
    } else if (!control && !event.repeat && /^\d$/.test(key)) timeline.correct((+key + 9) % 10);
  });
  root.addEventListener("click", ({ target }) => {
    const { do: command, number } = target.closest("button")?.dataset ?? {};
    if (!command) return;
    timeline[command](+number);
    root.focus();
  });
  root.addEventListener("change", ({ target }) => {
    if (target === input) return;
    timeline.tune();
    root.focus();
  });
}

export function followPointer(timeline, canvas) {
  const { chart } = timeline;
  let press = null;
  canvas.addEventListener("pointerdown", ({ button, pointerId, offsetX: x, offsetY: y }) => {
    if (button !== 0) return;
    canvas.setPointerCapture(pointerId);
    press = { x, row: chart.row(y), position: chart.position(x), from: timeline.from };
  });

  canvas.addEventListener("pointermove", ({ offsetX: x, offsetY: y }) => {
    const moves = ["days", "times"].includes(press?.row ?? chart.row(y));
    canvas.style.cursor = moves ? "grab" : "crosshair";
    if (!press) return timeline.hover(chart.position(x));
    press.moved ||= Math.abs(x - press.x) > WOBBLE;
    if (!press.moved) return;
    if (moves) timeline.look(press.from + (press.x - x) * chart.perPixel, timeline.to - timeline.from);
    else timeline.select(...[press.position, chart.position(x)].sort((a, b) => a - b).map(Math.round));
  });

  canvas.addEventListener("pointerup", () => {
    if (press && !press.moved) timeline[press.row === "days" ? "showDay" : "listenFrom"](press.position);
    press = null;
  });

  canvas.addEventListener("dblclick", ({ offsetX: x, offsetY: y }) => (
    timeline.selectSpell(chart.row(y), chart.position(x))
  ));
  canvas.addEventListener("pointercancel", () => (press = null));
  canvas.addEventListener("pointerleave", () => timeline.hover(null));

  canvas.addEventListener("wheel", (event) => {
    event.preventDefault();
    const { deltaX, deltaY, offsetX } = event;
    if (Math.abs(deltaX) > Math.abs(deltaY)) timeline.pan(deltaX / chart.width);
    else timeline.zoom(Math.exp(deltaY / 300), chart.position(offsetX));
  }, { passive: false });
}
