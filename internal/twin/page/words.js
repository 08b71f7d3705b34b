// Figures and times as text.

export const number = (value) => value.toLocaleString("en");
export const count = (value, noun) => `${number(value)} ${noun}${value === 1 ? "" : "s"}`;
export const day = (time) => time.slice(0, 10);
export const clock = (time) => time.slice(11, 19);
export const sentences = (...parts) => parts.filter(Boolean).join(" ");

export function duration(seconds) {
  if (seconds < 120) return `${Math.floor(seconds)} s`;
  if (seconds < 7200) return `${Math.floor(seconds / 60)} min`;
  return `${Math.floor(seconds / 3600)} h`;
}
