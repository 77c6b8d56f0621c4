// Fetches clips before they are asked for, so that the ear never waits.

const AHEAD = 2;
const SHADES = [[12, 10, 35], [70, 20, 105], [165, 45, 100], [240, 120, 35], [252, 245, 175]];
const SCALE = Array.from({ length: 256 }, (_, grey) => {
  const at = (grey / 256) * (SHADES.length - 1);
  const [low, high] = SHADES.slice(Math.floor(at));
  return low.map((value, channel) => value + (high[channel] - value) * (at % 1));
});

export async function coloured(blob) {
  const grey = await createImageBitmap(blob);
  const canvas = new OffscreenCanvas(grey.width, grey.height);
  const context = canvas.getContext("2d", { willReadFrequently: true });
  context.drawImage(grey, 0, 0);
  const image = context.getImageData(0, 0, grey.width, grey.height);
  for (let at = 0; at < image.data.length; at += 4) image.data.set(SCALE[image.data[at]], at);
  context.putImageData(image, 0, 0);
  return canvas;
}

export async function get(route, query) {
  const response = await fetch(`/api/${route}?${new URLSearchParams(query)}`).catch(() => {
    throw new Error("The server cannot be reached. Your corrections are kept in this browser.");
  });
  if (!response.ok) throw new Error((await response.json()).error);
  return response;
}

export class Loader {
  constructor({ dataset, layer }, player, outbox) {
    this.query = layer ? { dataset, layer } : { dataset };
    this.player = player;
    this.outbox = outbox;
    this.cache = new Map();
  }

  get(route, { timeline, onset, offset }) {
    return get(route, { ...this.query, timeline, onset, offset });
  }

  async labels(clip) {
    // The server's answer would lack the edits that are still on their way.
    await this.outbox.sent;
    const { labels, ticks } = await (await this.get("labels", clip)).json();
    return { events: labels, ticks };
  }

  async fetchClip(clip) {
    const [labels, sound, picture] = await Promise.all([
      this.labels(clip),
      this.get("audio", clip).then(async (reply) => this.player.decode(await reply.arrayBuffer())),
      this.get("spectrogram", clip).then(async (reply) => coloured(await reply.blob())),
    ]);
    return { ...labels, sound, picture };
  }

  /** The content of one clip of the queue. Its neighbours are fetched too, and the rest dropped. */
  load(clips, index) {
    const near = [...clips.slice(index, index + AHEAD + 1), ...clips.slice(0, index).slice(-1)];
    this.cache = new Map(near.map((clip) => [clip, this.cache.get(clip) ?? this.fetchClip(clip)]));
    for (const [clip, content] of this.cache) content.catch(() => this.cache.delete(clip));
    return this.cache.get(clips[index]);
  }
}
