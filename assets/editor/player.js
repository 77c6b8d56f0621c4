// Plays one sound at a time. Times are seconds from the start of the clip.

export class Player {
  constructor(onFrame) {
    this.context = new AudioContext();
    this.onFrame = onFrame;
    this.source = null;
    this.paused = 0;
  }

  decode(bytes) {
    return this.context.decodeAudioData(bytes);
  }

  get position() {
    return this.source ? this.context.currentTime - this.origin : this.paused;
  }

  play(sound, from, to = sound.duration) {
    this.stop();
    this.context.resume();
    const source = new AudioBufferSourceNode(this.context, { buffer: sound });
    source.connect(this.context.destination);
    source.onended = () => this.source === source && this.stop();
    source.start(0, from, Math.max(0, to - from));
    this.source = source;
    this.origin = this.context.currentTime - from;
    const frame = () => {
      this.onFrame();
      if (this.source === source) requestAnimationFrame(frame);
    };
    frame();
  }

  stop(position = 0) {
    this.source?.stop();
    this.source = null;
    this.paused = position;
  }

  toggle(sound) {
    if (this.source) this.stop(this.position);
    else this.play(sound, this.paused);
  }
}
