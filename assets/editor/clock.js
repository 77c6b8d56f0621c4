// Times in words. A timeline that starts with a slash is a clock, which recordings share.

const WALL = "/wall clock";
// The wall clock has no time zone, so it is shown as UTC, which shifts nothing.
const DAY = new Intl.DateTimeFormat("en-GB", { timeZone: "UTC", dateStyle: "full" });
const STEPS = [1e-4, 2e-4, 5e-4, 0.001, 0.002, 0.005, 0.01, 0.02, 0.05, 0.1, 0.2, 0.5, 1, 2, 5, 10, 30, 60, 120, 300,
  600, 1800, 3600, 7200, 10800, 21600, 43200, 86400];

export const isClock = (timeline) => timeline.startsWith("/");

/** A round time between ticks, of at least this many seconds. */
export const roundStep = (least) => STEPS.find((step) => step >= least) ?? STEPS.at(-1);

export function timeOf(timeline, time, decimals = 0) {
  const [whole, fraction] = time.toFixed(decimals).split(".");
  const rest = fraction ? `.${fraction}` : "";
  if (timeline !== WALL && whole < 60) return `${whole}${rest} s`;
  const clock = new Date(whole * 1000).toISOString().slice(14, 19) + rest;
  const hours = Math.floor(whole / 3600);
  if (timeline === WALL) return `${`${hours % 24}`.padStart(2, "0")}:${clock}`;
  return hours ? `${hours}:${clock}` : clock.replace(/^0/, "");
}

/** The file, the session or the day. */
export function placeOf(timeline, time) {
  return timeline === WALL ? DAY.format(time * 1000) : timeline.replace(/^\//, "");
}
