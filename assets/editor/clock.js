// Times in words. A timeline that starts with a slash is a clock, which recordings share.

const WALL = "/wall clock";
// The wall clock has no time zone, so it is shown as UTC, which shifts nothing.
const DAY = new Intl.DateTimeFormat("en-GB", { timeZone: "UTC", dateStyle: "full" });

export const isClock = (timeline) => timeline.startsWith("/");

export function timeOf(timeline, time) {
  if (timeline === WALL) {
    return new Date(Math.round(time * 10) * 100).toISOString().slice(11, 21).replace(/\.0$/, "");
  }
  if (time < 60) return `${+time.toFixed(1)} s`;
  const seconds = `${+(time % 60).toFixed(1)}`.replace(/^\d\b/, "0$&");
  return `${Math.floor(time / 60)}:${seconds}`;
}

/** The file, the session or the day. */
export function placeOf(timeline, time) {
  return timeline === WALL ? DAY.format(time * 1000) : timeline.replace(/^\//, "");
}
