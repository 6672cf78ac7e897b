// Building elements and wording numbers. Text only ever becomes a text node, never markup.

const byId = (id) => document.getElementById(id);

function element(tag, properties = {}, ...children) {
  const { style, ...rest } = properties;
  const node = Object.assign(document.createElement(tag), rest);
  Object.assign(node.style, style);
  node.append(...children.filter((child) => child !== null));
  return node;
}

const swatch = (colour) => element("i", { className: "swatch", style: { background: colour } });

const definitions = (pairs) =>
  pairs.map(([term, value]) => element("div", {}, element("dt", {}, term), element("dd", {}, value)));

const ROWS_AT_ONCE = 2000;

// Fills a list. The rest of a very long one is built as the reader scrolls to its end.
function fill(list, items, build) {
  const watcher = new IntersectionObserver((seen) => seen.some((end) => end.isIntersecting) && extend());
  function extend() {
    watcher.disconnect();
    const built = list.children.length;
    list.append(...items.slice(built, built + ROWS_AT_ONCE).map(build));
    if (list.children.length < items.length) watcher.observe(list.lastChild);
  }
  list.replaceChildren();
  extend();
}

const FORMATS = [
  { maximumSignificantDigits: 3 },
  { maximumFractionDigits: 2 },
  { maximumFractionDigits: 0 },
].map((digits) => new Intl.NumberFormat("en", digits));
const number = (value) => FORMATS[value < 1 ? 0 : value < 1000 ? 1 : 2].format(value);
const percent = (share) => `${Math.round(100 * share)}%`;
const counted = (count, noun) => `${number(count)} ${noun}${count === 1 ? "" : "s"}`;
const loadText = ({ load, capacity }) =>
  capacity === null ? number(load) : `${number(load)} / ${number(capacity)}`;
