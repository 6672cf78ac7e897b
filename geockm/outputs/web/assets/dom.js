// Building elements. Text only ever becomes a text node, never markup.

const byId = (id) => document.getElementById(id);

function element(tag, properties = {}, ...children) {
  const { style, ...rest } = properties;
  const node = Object.assign(document.createElement(tag), rest);
  Object.assign(node.style, style);
  node.append(...children.filter((child) => child !== null));
  return node;
}

const button = (text, onclick, properties = {}) =>
  element("button", { type: "button", onclick, ariaLabel: properties.title, ...properties }, text);

const swatch = (colour) => element("i", { className: "swatch", style: { background: colour } });

const definitions = (pairs) =>
  pairs.map(([term, ...value]) => element("div", {}, element("dt", {}, term), element("dd", {}, ...value)));

// A load as text above its bar.
function gauge(load) {
  const level = element("i", { style: { width: `${Math.round(100 * Math.min(load.share, 1))}%` } });
  return [loadText(load), element("span", { className: overloaded(load.share) ? "bar over" : "bar" }, level)];
}

// Phones, upright or on their side. The style sheets use the same query.
const SMALL_SCREEN = matchMedia("screen and (max-width: 640px), screen and (max-height: 480px)");

const ROWS_AT_ONCE = 200;

// For each list that is not yet built to its end, the function that builds more of it.
const unfinished = new Map();
const endWatcher = new IntersectionObserver((ends) => {
  for (const { isIntersecting, target } of ends) if (isIntersecting) unfinished.get(target.parentNode)?.();
});

// Fills a list. The rest of a long one is built as the reader scrolls to its end. Rows that `build`
// returns again stay in place, and so keep the focus.
function fill(list, items, build, atLeast = 0) {
  function show(count) {
    if (list.lastChild) endWatcher.unobserve(list.lastChild);
    const rows = items.slice(0, count).map(build);
    const wanted = new Set(rows);
    for (const row of [...list.children]) if (!wanted.has(row)) row.remove();
    let next = list.firstChild;
    for (const row of rows) {
      if (row === next) next = row.nextSibling;
      else list.insertBefore(row, next);
    }
    if (count >= items.length) return unfinished.delete(list);
    unfinished.set(list, (more = count) => show(count + more));
    endWatcher.observe(list.lastChild);
  }
  show(Math.max(ROWS_AT_ONCE, atLeast));
}
