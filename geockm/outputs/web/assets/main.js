// Puts the plan on a Leaflet map and connects the map with the panel. Returns the plan's layer.

function main(map) {
  const plan = readPlan(JSON.parse(byId("geockm-plan").textContent));
  for (const [name, ink] of Object.entries(plan.inks)) document.documentElement.style.setProperty(`--${name}`, ink);
  // Below Leaflet's own panes for tiles and overlays, where a user's layers go.
  for (const [pane, z] of Object.entries({ background: 150, plan: 350, labels: 360 })) map.createPane(pane).style.zIndex = z;

  const grid = gridOn(map, plan.grid);
  const choices = colourings(plan);
  const state = { colouring: choices[0], hidden: new Set(), territory: null, areas: [], pointed: null };
  const picture = sheet(map, grid, 0.2, (context, view) => paintPlan(context, view, plan, state));
  const pointer = sheet(map, grid, 0, (context, view) =>
    paintPointed(context, view, plan, state.pointed ? [...state.areas, state.pointed] : state.areas),
  );
  const names = labels(map, grid, plan);
  const layer = L.layerGroup([picture, pointer, names]);
  const tooltip = L.tooltip({ direction: "auto", offset: [14, 0], opacity: 1 });
  const popup = L.popup({ maxWidth: 260 });
  const openPopup = () => popup.openOn(map);

  function repaint() {
    if (!map.hasLayer(layer) || !map.getSize().y) return;
    picture.repaint();
    pointer.repaint();
    names.repaint(state.territory);
  }

  function point(shape) {
    if (state.pointed === shape) return;
    state.pointed = shape;
    pointer.repaint();
  }

  function frame(shape, padding, animate = !matchMedia("(prefers-reduced-motion)").matches) {
    const { x, y } = map.getSize();
    const maxZoom = grid.zoomFor(Math.min(x, y) / (2 * plan.spacing || 2 ** 15));
    // Unlike an animated fitBounds, a flight gives way to the next one.
    map.flyToBounds(grid.bounds(shape), { padding: [x * padding, y * padding], maxZoom, animate, duration: 0.35 });
  }

  // Chooses a territory, one area, several, or nothing, and shows it. `at` is where the map was clicked.
  function choose({ territory = null, area, areas = area ? [area] : [] }, at) {
    const chosen = around(territory ? [territory, ...areas] : areas);
    const moving = located(chosen) && !(at && (!territory || territory === state.territory));
    Object.assign(state, { territory, areas });
    markRow(territory);
    map.closePopup().closeTooltip(tooltip).off("moveend", openPopup);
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

  // What is under a mouse event, unless that is one of the user's own layers.
  function under({ latlng, originalEvent: { target, pointerType } }) {
    if (!map.hasLayer(layer) || target.closest(".leaflet-interactive, .leaflet-popup, .leaflet-control")) return {};
    const find = (shapes) => shapeAt(shapes, grid.cellAt(latlng), grid.scale(), pointerType === "touch" ? 16 : 8);
    const area = find(plan.areas);
    return { area, territory: area ? area.territory : find(plan.territories) };
  }

  function hover(event) {
    const found = event.type === "mousemove" && !event.originalEvent.buttons ? under(event) : {};
    const shape = found.area ?? found.territory ?? null;
    if (shape && shape !== state.pointed) tooltip.setContent(card(plan, found));
    point(shape);
    map.getContainer().classList.toggle("pointing", shape !== null);
    if (shape && !(popup.isOpen() && state.areas[0] === shape)) tooltip.setLatLng(event.latlng).addTo(map);
    else tooltip.remove();
  }

  const showLegend = key(map, plan, (name) => {
    if (!state.hidden.delete(name)) state.hidden.add(name);
    repaint();
  });
  const colourBy = (colouring) => {
    showLegend((state.colouring = colouring));
    repaint();
  };
  const markRow = table(plan, choose, point);
  summary(plan, choose);
  search(plan, choose);
  colourSwitch(choices, colourBy);
  colourBy(choices[0]);
  homeButton(map, () => showAll());
  L.control.scale({ imperial: false }).addTo(map);
  addEventListener("keydown", ({ key }) => key === "Escape" && showAll());

  // Not the setters: they would start a zoom of their own, and Leaflet ignores a view that is set during one.
  map.options.minZoom = grid.zoomFor(16 / Math.max(breadth(plan.whole), 2 ** 15));
  map.options.maxZoom = Math.ceil(grid.zoomFor(4));
  showAll(false);
  if (!map.getSize().y) map.once("resize", () => showAll(false)); // a notebook may load the page while it is hidden
  map.on({ moveend: repaint, click: (event) => choose(under(event), event.latlng) });
  if (matchMedia("(hover: hover)").matches) map.on("mousemove mouseout zoomstart", hover);
  layer.on("add", repaint);
  if (plan.background) addEventListener("load", () => setTimeout(() => addBackground(map, plan.background)));
  return layer;
}
