// What review.py runs in the page.

window.editor = () => [...document.querySelectorAll("*")].map((x) => x.shadowRoot?.querySelector(".editor")).find(Boolean);
window.press = (key) => document.body.dispatchEvent(new KeyboardEvent("keydown", { key, bubbles: true }));
window.frame = () => new Promise(requestAnimationFrame);
const start = AudioBufferSourceNode.prototype.start;
AudioBufferSourceNode.prototype.start = function (when, from, length) {
  window.sound = { buffer: this.buffer, from, at: performance.now() };
  start.call(this, when, from, length);
};

// From the key until the next clip is playing, and the frame that holds its picture has been drawn.
window.nextClips = async ([count, every]) => {
  const [root, waits, first] = [editor(), [], performance.now()];
  for (let index = 1; index <= count; index++) {
    await new Promise((go) => setTimeout(go, first + index * every - performance.now()));
    const start = performance.now();
    press("Enter");
    do await frame(); while (root.ariaBusy === "true" || !(window.sound?.at >= start));
    await new Promise((go) => setTimeout(go));
    waits.push(performance.now() - start);
  }
  return waits;
};

window.pan = async () => {
  const [canvas, gaps] = [editor().querySelector("canvas"), []];
  const { left, top } = canvas.getBoundingClientRect();
  for (let index = 0, last = await frame(); index < 240; index++) {
    canvas.dispatchEvent(new WheelEvent("wheel", { deltaX: 25, clientX: left + 400, clientY: top + 100 }));
    const now = await frame();
    gaps.push(now - last);
    last = now;
  }
  return gaps;
};

// Where the brightest columns are drawn, in seconds into a view of ten.
window.drawnClick = () => {
  const canvas = editor().querySelector("canvas");
  const row = canvas.getContext("2d").getImageData(150, 100, canvas.width - 150, 1).data;
  const green = Array.from({ length: row.length / 4 }, (_, x) => (x > 100 ? row[4 * x + 1] : 0));
  const bright = green.flatMap((value, x) => (value > 0.95 * Math.max(...green) ? [x] : []));
  return (10 * (bright[0] + bright.at(-1) + 1)) / 2 / green.length;
};

// When the loudest sample is played, in seconds from the start of playing.
window.playedClick = () => {
  const samples = sound.buffer.getChannelData(0).map(Math.abs);
  return samples.reduce((best, value, at) => (value > samples[best] ? at : best), 0) / sound.buffer.sampleRate - sound.from;
};

window.drawEvents = async (count) => {
  for (let index = 0; index < count; index++) {
    press("a");
    await new Promise((go) => setTimeout(go));
  }
};
