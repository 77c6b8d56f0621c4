// The mouse on the Timeline.

const WOBBLE = 4;

export function followPointer(timeline, canvas) {
  const { chart } = timeline;
  let press = null;
  canvas.addEventListener("pointerdown", ({ button, pointerId, offsetX: x, offsetY: y }) => {
    if (button !== 0) return;
    canvas.setPointerCapture(pointerId);
    press = { x, row: chart.row(y), position: chart.position(x), from: timeline.view.from };
  });

  canvas.addEventListener("pointermove", ({ offsetX: x, offsetY: y }) => {
    const moves = ["days", "times"].includes(press?.row ?? chart.row(y));
    canvas.style.cursor = moves ? "grab" : "crosshair";
    if (!press) return timeline.hover(chart.position(x));
    press.moved ||= Math.abs(x - press.x) > WOBBLE;
    if (!press.moved) return;
    if (moves) timeline.view.look(press.from + (press.x - x) * chart.perPixel, timeline.view.length);
    else timeline.select(...[press.position, chart.position(x)].sort((a, b) => a - b).map(Math.round));
    timeline.update();
  });

  canvas.addEventListener("pointerup", () => {
    if (press && !press.moved) timeline.run(press.row === "days" ? "showDay" : "listenFrom", press.position);
    press = null;
  });

  canvas.addEventListener("dblclick", ({ offsetX: x, offsetY: y }) => timeline.selectSpell(chart.row(y), chart.position(x)));
  canvas.addEventListener("pointercancel", () => (press = null));
  canvas.addEventListener("pointerleave", () => timeline.hover(null));

  canvas.addEventListener("wheel", (event) => {
    event.preventDefault();
    timeline.view.scroll(event, chart.position(event.offsetX));
    timeline.update();
  }, { passive: false });
}
