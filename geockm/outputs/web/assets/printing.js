// Lays the page out for paper, and back again: the map below the heading, then every list in full.

// Canvas pixels per CSS pixel, which makes about 190 to the inch. With 3, Chromium prints 1% too small.
const PRINT_SHARPNESS = 2;

const onPaper = () => document.documentElement.classList.contains("paper");

// `refit` shows the chosen round or the whole plan, at once.
function printable(map, refit) {
  const container = map.getContainer();
  const home = new Comment();
  let screen;

  function lay(paper) {
    if (paper === onPaper()) return;
    document.documentElement.classList.toggle("paper", paper);
    if (paper) {
      const closed = [...document.querySelectorAll("#lists details:not([open])")];
      screen = { centre: map.getCenter(), zoom: map.getZoom(), closed };
      container.before(home);
      byId("lists").before(container);
      for (const extend of [...unfinished.values()]) extend(Infinity);
    } else home.replaceWith(container);
    for (const list of screen.closed) list.open = paper;
    map.stop().invalidateSize({ pan: false });
    if (paper) refit();
    else map.setView(screen.centre, screen.zoom, { animate: false });
  }

  // The events come before the page is measured, but a preview in the developer tools sends none.
  addEventListener("beforeprint", () => lay(true));
  addEventListener("afterprint", () => lay(false));
  matchMedia("print").addEventListener("change", ({ matches }) => lay(matches));
}
