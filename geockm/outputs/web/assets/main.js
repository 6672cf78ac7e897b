// Puts the plan on a Leaflet map and connects the map with the panel.

// Around Leaflet's pane for tiles, and below those for overlays and markers, where a user's layers go.
const PANES = { background: 150, plan: 350, labels: 360 };

// Returns the plan's layer.
function showPlan(map) {
  const viewer = openViewer(map, readPlan(pageData()));
  followPointer(viewer);
  shortcuts({ escape: () => viewer.showAll() });
  return viewer.layer;
}

const pageData = () => JSON.parse(byId("geockm-plan").textContent);

// The map with its panel, but deaf to the pointer. The map fires "choice" after each choice,
// "settled" when it is at rest and painted, and "overpaint" whenever `rings` is painted.
// The rest is `faded` around a chosen territory, and `framing` is for the camera.
// `amend` may change a choice before it is made, and `describe` makes its card.
function openViewer(map, plan, { faded = 0.35, framing, amend = (choice) => choice, describe = card } = {}) {
  for (const [name, ink] of Object.entries(plan.inks)) document.body.style.setProperty(`--${name}`, ink);
  for (const [pane, z] of Object.entries(PANES)) map.createPane(pane).style.zIndex = z;

  const grid = gridOn(map, plan.grid);
  const camera = cameraOn(map, grid, plan, framing);
  const state = { colouring: null, hidden: new Set(), territory: null, areas: [], pointed: null, faded };
  const picture = canvasOver(map, grid, 0.2, (context, view) => paintPlan(context, view, plan, state));
  const rings = canvasOver(map, grid, 0, (context, view) => {
    paintPointed(context, view, plan, state.pointed ? [...state.areas, state.pointed] : state.areas);
    map.fire("overpaint", { context, view });
  });
  const tags = nameTags(map, grid, plan);
  const layer = L.layerGroup([picture, rings, tags]);
  const cards = choiceCard(map, () =>
    choose({ territory: state.areas.length ? state.territory : null, still: true }),
  );
  let colouring = 0;

  function repaint() {
    if (!map.hasLayer(layer) || !map.getSize().y) return;
    picture.repaint();
    rings.repaint();
    tags.repaint(state);
  }

  function point(shape) {
    if (state.pointed === shape) return;
    state.pointed = shape;
    rings.repaint();
  }

  // Chooses a territory, one area, several, or nothing, and shows it. `at` is where the map was clicked.
  // The map stays `still` if told to, and the stepper goes on with its list if `stepped`.
  function choose(choice) {
    const { territory = null, area, areas = area ? [area] : [], at, ...how } = amend(choice, state);
    const still = how.still || (at && (!territory || territory === state.territory));
    Object.assign(state, { territory, areas });
    // A list of faults or moves stays in view while it is being followed.
    list.mark(territory, !("stepped" in how) && (area || !areas.length));
    if (!how.stepped) {
      const listed = !area && areas.length && how.stepping !== false;
      steps.offer(listed ? areas : stopsOf(plan, territory), listed ? "area" : "stop", area);
    }
    const subject = { area, territory: area ? area.territory : territory };
    const spot = at ?? (area && located(area) ? grid.place(spotOn(area)) : null);
    cards.show(area || territory ? describe(plan, subject, territory) : null, spot);
    map.fire("choice");
    const moving = !still && (how.stepped ? located(area) && camera.closeUp(area) : camera.show(state));
    if (!moving) settle();
  }

  function settle() {
    repaint();
    cards.pin();
    map.fire("settled");
  }

  function showAll(animate) {
    choose({});
    camera.showAll(animate);
  }

  function recolour() {
    state.colouring = colourings(plan)[colouring];
    showKey();
  }

  // Shows the plan as it now is, with a territory chosen or none.
  function refresh(territory) {
    summary(plan, choose);
    list.refresh();
    recolour();
    choose({ territory, still: true, stepped: steps.isOnAreas() });
  }

  const showKey = mapKey(map, plan, state, repaint);
  const list = territoryList(plan, choose, point);
  finder(plan, choose);
  colourSwitch(colourings(plan), (chosen) => {
    colouring = chosen;
    recolour();
    repaint();
  });
  homeButton(map, () => showAll());
  // Leaflet's scale cannot show less than a metre.
  if (breadth(plan.whole) * plan.grid.cell > 10) L.control.scale({ imperial: false }).addTo(map);
  const steps = stepper(map, (area) => choose({ area, territory: area.territory, stepped: true }));
  shortcuts({ n: () => steps.step(1), p: () => steps.step(-1) });
  printable(
    map,
    () => (state.territory && camera.show({ ...state, areas: [] }, false)) || camera.showAll(false),
  );

  refresh();
  showAll(false);
  // A notebook may load the page while it is hidden.
  if (!map.getSize().y) map.once("resize", () => showAll(false));
  map.on("moveend", settle);
  layer.on("add", repaint);
  if (plan.background) addEventListener("load", () => setTimeout(() => addBackground(map, plan.background)));
  const told = (shape) => cards.pinned() && shape === (state.areas[0] ?? state.territory);
  return { map, plan, grid, state, layer, rings, point, choose, showAll, refresh, told };
}
