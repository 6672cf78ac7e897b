// The controls that lie on the map: its key, and the button that shows the whole plan.

function control(map, position, node) {
  L.DomEvent.disableClickPropagation(node);
  Object.assign(L.control({ position }), { onAdd: () => node }).addTo(map);
  return node;
}

// Returns a function that shows a colouring's legend.
function key(map, plan, toggle) {
  const legend = element("div");
  const switches = Object.entries(MARKS)
    .filter(([name]) => plan[name].length)
    .map(([name, { caption }]) =>
      element(
        "label",
        {},
        element("input", { type: "checkbox", checked: true, onchange: () => toggle(name) }),
        element("i", { className: `sign ${name}` }),
        caption,
      ),
    );
  const box = control(map, "bottomright", element("div", { id: "key" }, legend, ...switches));
  return ({ caption, legend: steps = [] }) => {
    const rows = steps.map(([colour, text]) => element("p", {}, swatch(colour), text)).reverse();
    legend.replaceChildren(...(caption ? [element("h2", {}, caption), ...rows] : []));
    box.hidden = !caption && !switches.length;
  };
}

function homeButton(map, onclick) {
  const title = "Show the whole plan (Esc)";
  control(
    map,
    "topleft",
    element("button", { id: "home", className: "leaflet-bar", title, ariaLabel: title, onclick }),
  );
}
