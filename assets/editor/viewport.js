// Which part of a recording is in view.

export class Viewport {
  constructor(extent, narrowest, from = extent.onset, to = extent.offset) {
    Object.assign(this, { extent, narrowest, from, to });
  }

  get length() {
    return this.to - this.from;
  }

  look(from, length) {
    const { onset, offset } = this.extent;
    const shown = Math.min(Math.max(length, this.narrowest), offset - onset);
    this.from = Math.max(Math.min(from, offset - shown), onset);
    this.to = Math.min(this.from + shown, offset);
  }

  /** Around a time, which stays where it is on the screen; or around the middle, if it is not in view. */
  zoom(factor, around) {
    const centre = around >= this.from && around <= this.to ? around : (this.from + this.to) / 2;
    const length = Math.max(this.length * factor, this.narrowest);
    this.look(centre - ((centre - this.from) * length) / this.length, length);
  }

  pan(share) {
    this.look(this.from + share * this.length, this.length);
  }

  centre(time) {
    this.look(time - this.length / 2, this.length);
  }

  /** Scrolling zooms around the pointer, and scrolling sideways or with Shift moves. */
  scroll({ deltaX, deltaY, shiftKey }, around) {
    if (shiftKey || Math.abs(deltaX) > Math.abs(deltaY)) this.pan((deltaX || deltaY) / 1000);
    else this.zoom(Math.exp(deltaY / 300), around);
  }
}
