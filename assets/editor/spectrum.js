// Turns a tile's levels into colours, for a range of frequencies and a contrast.

const SHADES = [[12, 10, 35], [70, 20, 105], [165, 45, 100], [240, 120, 35], [252, 245, 175]];
const COLOURS = Uint32Array.from({ length: 256 }, (_, grey) => {
  const at = (grey / 256) * (SHADES.length - 1);
  const [low, high] = SHADES.slice(Math.floor(at));
  const [red, green, blue] = low.map((value, part) => value + (high[part] - value) * (at % 1));
  return (255 << 24) | (blue << 16) | (green << 8) | red;
});
const DECIBEL = 1.6; // levels, as the server counts them
const KNEE = 1000; // hertz

/** How a clip is best shown: from its noise floor to its peak, and over all that it can hold. */
export function lookFor(tile, { contrast = 0, low = 0, high = Infinity } = {}) {
  tile.counts ??= tile.levels.reduce((counts, level) => (counts[level]++, counts), new Uint32Array(256));
  let below = 0;
  const peak = tile.counts.findLastIndex(Boolean);
  const floor = Math.max(peak - 80 * DECIBEL, tile.counts.findIndex((count) => (below += count) > tile.levels.length / 4));
  const range = Math.max(peak - floor, 40 * DECIBEL);
  const top = Math.min(high, tile.rate / 2);
  return {
    floor,
    ceiling: floor + range * ((15 * DECIBEL) / range) ** contrast,
    low: low < top ? low : 0,
    high: top,
    // Hearing's own scale for what can be heard, and an even one for ultrasound.
    knee: tile.rate > 48_000 ? 1e9 : KNEE,
  };
}

/** From 0 at the bottom of the picture to 1 at its top. */
export const heightOf = (hertz, { low, high, knee }) => (
  Math.log((hertz + knee) / (low + knee)) / Math.log((high + knee) / (low + knee))
);

const hertzAt = (height, { low, high, knee }) => (low + knee) * ((high + knee) / (low + knee)) ** height - knee;

export function coloured(tile, look, rows) {
  const key = JSON.stringify([look, rows]);
  if (tile.key === key) return tile.canvas;
  const { width, bins, levels, rate } = tile;
  const shades = COLOURS.map((_, level) => (
    COLOURS[Math.min(255, Math.max(0, Math.round((255 * (level - look.floor)) / (look.ceiling - look.floor))))]
  ));
  const edges = Int32Array.from({ length: rows + 1 }, (_, row) => (
    Math.min(bins - 1, Math.round((hertzAt(row / rows, look) / (rate / 2)) * (bins - 1)))
  ));
  const image = new ImageData(width, rows);
  const pixels = new Uint32Array(image.data.buffer);
  for (let column = 0; column < width; column++) {
    for (let row = 0; row < rows; row++) {
      let level = levels[column * bins + edges[row]];
      for (let bin = edges[row] + 1; bin < edges[row + 1]; bin++) level = Math.max(level, levels[column * bins + bin]);
      pixels[(rows - 1 - row) * width + column] = shades[level];
    }
  }
  tile.canvas ??= new OffscreenCanvas(width, rows);
  tile.canvas.height = rows;
  tile.canvas.getContext("2d").putImageData(image, 0, 0);
  tile.key = key;
  return tile.canvas;
}
