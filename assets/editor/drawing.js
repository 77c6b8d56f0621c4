// A canvas that is sharp on any screen, and takes its ink and font from the page's theme.

export class Drawing {
  constructor(canvas) {
    this.canvas = canvas;
    this.context = canvas.getContext("2d");
  }

  /** Clear it, at the width that the page gives it. */
  begin(height) {
    const { canvas, context } = this;
    this.width = canvas.clientWidth;
    canvas.style.height = `${height}px`;
    canvas.width = this.width * devicePixelRatio;
    canvas.height = height * devicePixelRatio;
    context.scale(devicePixelRatio, devicePixelRatio);
    const style = getComputedStyle(canvas);
    this.ink = style.color;
    context.font = `12px ${style.fontFamily}`;
    context.textBaseline = "middle";
  }

  fill(colour, alpha, ...box) {
    Object.assign(this.context, { fillStyle: colour, globalAlpha: alpha }).fillRect(...box);
  }

  text(text, x, y, textAlign = "left", alpha = 1, width = undefined) {
    Object.assign(this.context, { fillStyle: this.ink, globalAlpha: alpha, textAlign });
    this.context.fillText(text, x, y, width);
  }
}
