// What the map says about an area or a territory, when it is pointed at or chosen.

function card(plan, { area, territory }) {
  const parts = [];
  if (area) {
    const demands = plan.demands.map(({ name }, column) => [name, number(area.demands[column])]);
    parts.push(
      element("h2", {}, area.name || `Area ${area.id}`),
      element("dl", {}, ...definitions(area.name ? [["id", area.id], ...demands] : demands)),
      area.move ? element("p", {}, moveText(area.move)) : null,
    );
  }
  if (!territory) return element("div", { className: "card" }, ...parts, element("h3", {}, "No territory"));
  const crew = territory.postmen > 1 ? [["postmen", number(territory.postmen)]] : [];
  const loads = territory.loads.map((load) => [
    territory.loads.length > 1 ? load.name : "load",
    loadText(load),
  ]);
  return element(
    "div",
    { className: "card" },
    ...parts,
    element("h3", {}, swatch(territory.colour), `Territory ${territory.name}`),
    element("dl", {}, ...definitions([...loads, ["areas", number(territory.size)], ...crew])),
    ...territory.faults.map((message) => element("p", { className: "fault" }, message)),
  );
}

const moveText = ({ before, after }) => (before ? `Moved from ${before} to ${after}` : `New in ${after}`);
