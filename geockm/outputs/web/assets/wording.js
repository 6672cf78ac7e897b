// Numbers in words. Rounding never hides on which side of its limit a figure lies.

const FORMATS = Array.from(
  { length: 13 },
  (_, decimals) => new Intl.NumberFormat("en", { maximumFractionDigits: decimals }),
);

// Five digits, as in the command's own messages.
const usualDecimals = (value) => (value > 0 ? clamp(4 - Math.floor(Math.log10(value)), 0, 12) : 0);
const number = (value) => FORMATS[usualDecimals(value)].format(value);
const counted = (count, noun, plural = `${noun}s`) => `${number(count)} ${count === 1 ? noun : plural}`;
const metres = (length) =>
  length < 1000 ? `${Math.round(length)} m` : `${FORMATS[1].format(length / 1000)} km`;

// The judge's own tolerance.
const SLACK = 1e-9;
const overloaded = (share) => share > 1 + SLACK;

// A value and its limit, with at least `decimals`, and as many more as it takes to tell them apart.
function apart(value, limit, decimals) {
  const differ = (format) => format.format(value) !== format.format(limit);
  const same = Math.abs(value - limit) <= SLACK * limit;
  const format = (!same && FORMATS.slice(decimals).find(differ)) || FORMATS[decimals];
  return [format.format(value), format.format(limit)];
}

function percent(share) {
  const rounded = Math.round(100 * share);
  if (rounded !== 100 || Math.abs(share - 1) <= SLACK) return `${number(rounded)}%`;
  return share > 1 && share < 1.001 ? ">100%" : `${Math.floor(1000 * share + SLACK) / 10}%`;
}

function loadText({ load, capacity, timed }) {
  const decimals = timed ? 0 : usualDecimals(load);
  const figures = capacity === null ? [FORMATS[decimals].format(load)] : apart(load, capacity, decimals);
  return figures.join(" / ") + (timed ? " min" : "");
}

const moveText = ({ before, after }) => (before ? `Moved from ${before} to ${after}` : `New in ${after}`);
