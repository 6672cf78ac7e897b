// Puts the plan on a Leaflet map and connects the map with the panel.

// Around Leaflet's pane for tiles, and below those for overlays and markers, where a user's layers go.
const PANES = { background: 150, plan: 350, labels: 360 };

// Returns the plan's layer.
function main(map) {
  const plan = readPlan(JSON.parse(byId("geockm-plan").textContent));
  for (const [name, ink] of Object.entries(plan.inks)) document.body.style.setProperty(`--${name}`, ink);
  for (const [pane, z] of Object.entries(PANES)) map.createPane(pane).style.zIndex = z;

  const grid = gridOn(map, plan.grid);
  const choices = colourings(plan);
  const state = { colouring: choices[0], hidden: new Set(), territory: null, areas: [], pointed: null };
  const picture = canvasOver(map, grid, 0.2, (context, view) => paintPlan(context, view, plan, state));
  const rings = canvasOver(map, grid, 0, (context, view) =>
    paintPointed(context, view, plan, state.pointed ? [...state.areas, state.pointed] : state.areas),
  );
  const names = nameTags(map, grid, plan);
  const layer = L.layerGroup([picture, rings, names]);
  const popup = L.popup({ maxWidth: 260 });
  const openPopup = () => popup.openOn(map);

  function repaint() {
    if (!map.hasLayer(layer) || !map.getSize().y) return;
    picture.repaint();
    rings.repaint();
    names.repaint(state.territory);
  }

  function point(shape) {
    if (state.pointed === shape) return;
    state.pointed = shape;
    rings.repaint();
  }

  function frame(shape, padding, animate = !matchMedia("(prefers-reduced-motion)").matches) {
    const { x, y } = map.getSize();
    const maxZoom = grid.zoomFor(Math.min(x, y) / (2 * plan.spacing || 2 ** 15));
    // Unlike an animated fitBounds, a flight gives way to the next one.
    map.flyToBounds(grid.bounds(shape), {
      padding: [x * padding, y * padding],
      maxZoom,
      animate,
      duration: 0.35,
    });
  }

  // Chooses a territory, one area, several, or nothing, and shows it. `at` is where the map was clicked.
  function choose({ territory = null, area, areas = area ? [area] : [] }, at) {
    const chosen = around(territory ? [territory, ...areas] : areas);
    const moving = located(chosen) && !(at && (!territory || territory === state.territory));
    Object.assign(state, { territory, areas });
    markRow(territory);
    map.closePopup().off("moveend", openPopup);
    if (area ? located(area) : at && territory) {
      popup.setLatLng(at ?? grid.place(middle(area))).setContent(card(plan, { area, territory }));
      if (moving) map.once("moveend", openPopup);
      else openPopup();
    }
    if (moving) frame(chosen, 0.16);
    else repaint();
  }

  function showAll(animate) {
    choose({});
    frame(plan.whole, 0.04, animate);
  }

  const showLegend = key(map, plan, (name) => {
    if (!state.hidden.delete(name)) state.hidden.add(name);
    repaint();
  });
  const colourBy = (colouring) => {
    showLegend((state.colouring = colouring));
    repaint();
  };
  const markRow = territoryList(plan, choose, point);
  summary(plan, choose);
  finder(plan, choose);
  colourSwitch(choices, colourBy);
  colourBy(choices[0]);
  followPointer(map, grid, plan, {
    point,
    choose,
    shown: () => map.hasLayer(layer),
    told: (shape) => popup.isOpen() && shape === (state.areas[0] ?? state.territory),
  });
  homeButton(map, () => showAll());
  // Leaflet's scale cannot show less than a metre.
  if (breadth(plan.whole) * plan.grid.cell > 10) L.control.scale({ imperial: false }).addTo(map);
  addEventListener("keydown", ({ key }) => key === "Escape" && showAll());

  // Not the setters: they would start a zoom of their own, and Leaflet ignores a view that is set during one.
  map.options.minZoom = grid.zoomFor(16 / Math.max(breadth(plan.whole), 2 ** 15));
  map.options.maxZoom = Math.ceil(grid.zoomFor(4));
  showAll(false);
  // A notebook may load the page while it is hidden.
  if (!map.getSize().y) map.once("resize", () => showAll(false));
  map.on("moveend", repaint);
  layer.on("add", repaint);
  if (plan.background) addEventListener("load", () => setTimeout(() => addBackground(map, plan.background)));
  return layer;
}
