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
    const [across, down] = [this.width, height].map((size) => Math.round(size * devicePixelRatio));
    if (canvas.width !== across || canvas.height !== down) Object.assign(canvas, { width: across, height: down });
    canvas.style.height = `${height}px`;
    context.reset();
    context.scale(devicePixelRatio, devicePixelRatio);
    const style = getComputedStyle(canvas);
    this.ink = style.color;
    context.font = `12px ${style.fontFamily}`;
    context.textBaseline = "middle";
  }

  /** Draw only to the right of the names. */
  beyond(gutter, draw) {
    const { context } = this;
    context.save();
    context.beginPath();
    context.rect(gutter, 0, this.width, this.canvas.height);
    context.clip();
    draw();
    context.restore();
  }

  /** The part of a tile's picture that is in view, with its ends at these places. */
  picture(canvas, left, right, top, height) {
    const [from, to] = [Math.max(left, 0), Math.min(right, this.width)];
    const perPixel = canvas.width / (right - left);
    this.context.globalAlpha = 1;
    if (to > from) this.context.drawImage(canvas, (from - left) * perPixel, 0, (to - from) * perPixel, canvas.height, from, top, to - from, height);
  }

  fill(colour, alpha, ...box) {
    Object.assign(this.context, { fillStyle: colour, globalAlpha: alpha }).fillRect(...box);
  }

  text(text, x, y, textAlign = "left", alpha = 1, width = undefined) {
    Object.assign(this.context, { fillStyle: this.ink, globalAlpha: alpha, textAlign });
    this.context.fillText(text, x, y, width);
  }
}
