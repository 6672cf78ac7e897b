// What the map says about an area or a territory, when it is pointed at or chosen.

function card(plan, { area, territory }) {
  const parts = [...(area ? aboutArea(plan, area) : []), ...aboutTerritory(plan, territory)];
  return element("div", { className: "card" }, ...parts);
}

const areaTitle = (area) => area.name || `Area ${area.id}`;
const territoryTitle = ({ colour, name }) => element("h3", {}, swatch(colour), `Territory ${name}`);

function aboutArea(plan, area) {
  const facts = [
    area.name && ["id", area.id],
    ...plan.demands.map(({ name }, column) => [name, number(area.demands[column])]),
    area.stop && ["stop", `${number(area.stop)} of ${number(area.territory.size)}`],
    Number.isFinite(area.arrival) && ["reached after", `${number(area.arrival)} min`],
  ];
  return [
    element("h2", {}, areaTitle(area)),
    element("dl", {}, ...definitions(facts.filter(Boolean))),
    area.move && element("p", {}, moveText(area.move)),
  ];
}

function aboutTerritory(plan, territory) {
  if (!territory) return [element("h3", {}, "No territory")];
  const facts = [
    ...territory.loads.map((load) => [loadName(plan, load), loadText(load)]),
    ["areas", number(territory.size)],
    territory.postmen > 1 && ["postmen", number(territory.postmen)],
    territory.walk && ["on the round", metres(territory.walk)],
    territory.commute && ["depot trips", metres(territory.commute)],
    territory.group && [plan.grouping, territory.group],
  ];
  return [
    territoryTitle(territory),
    element("dl", {}, ...definitions(facts.filter(Boolean))),
    ...territory.faults.map((message) => element("p", { className: "fault" }, message)),
  ];
}

const loadName = (plan, { name, timed }) => (timed || plan.demands.length > 1 ? name : "load");

// The card of what is chosen. It is pinned to its spot on the map, except on a small screen, where it
// would cover the map and so stands in the panel.
function choiceCard(map, onclose) {
  const popup = L.popup({ maxWidth: 260 });
  const box = byId("chosen");
  let waiting = false;
  return {
    show(content, spot) {
      map.closePopup();
      waiting = Boolean(content && spot && !SMALL_SCREEN.matches);
      if (waiting) popup.setLatLng(spot).setContent(content);
      box.hidden = !content;
      const close = button("×", onclose, { title: "Close", className: "close" });
      if (content) box.replaceChildren(close, waiting ? content.cloneNode(true) : content);
    },
    // Once the map has come to rest.
    pin() {
      if (!waiting) return;
      waiting = false;
      popup.options.maxHeight = map.getSize().y / 2;
      popup.openOn(map);
    },
    pinned: () => popup.isOpen(),
  };
}
