// The controls that lie on the map: its key, the stepper, and the button that shows the whole plan.

function control(map, position, node) {
  L.DomEvent.disableClickPropagation(node);
  Object.assign(L.control({ position }), { onAdd: () => node }).addTo(map);
  return node;
}

// Returns a function that shows the colouring's legend and a switch for each mark that the plan has.
function mapKey(map, plan, state, repaint) {
  const legend = element("div");
  const switches = Object.entries(MARKS).map(([name, { caption }]) => {
    const onchange = () => {
      if (!state.hidden.delete(name)) state.hidden.add(name);
      repaint();
    };
    const box = element("input", { type: "checkbox", checked: true, onchange });
    return [name, element("label", {}, box, element("i", { className: `sign ${name}` }), caption)];
  });
  // On a small screen the switches are folded away. Not in <details>, with which Chromium prints one page only.
  const folder = element("div");
  const handle = button("Key", () => (handle.ariaExpanded = String(handle.ariaExpanded !== "true")));
  handle.ariaExpanded = "false";
  const box = control(map, "bottomright", element("div", { id: "key" }, legend, handle, folder));
  return () => {
    const { caption, legend: steps = [] } = state.colouring;
    const rows = steps.map(([colour, text]) => element("p", {}, swatch(colour), text)).reverse();
    legend.replaceChildren(...(caption ? [element("h2", {}, caption), ...rows] : []));
    const offered = switches.filter(([name]) => plan[name].length).map(([, label]) => label);
    folder.replaceChildren(...offered);
    handle.hidden = !offered.length;
    box.hidden = !caption && !offered.length;
  };
}

// Leads through a list of areas, one by one: those of a fault, of a move or of a round.
function stepper(map, visit) {
  let [areas, noun, at] = [[], "", -1];
  const place = element("output");
  const box = element(
    "div",
    { id: "stepper", role: "group", ariaLabel: "Step through the areas", hidden: true },
    button("‹", () => step(-1), { title: "Previous area (P)" }),
    place,
    button("›", () => step(1), { title: "Next area (N)" }),
  );
  control(map, "bottomleft", box);

  function step(by) {
    if (!areas.length) return;
    at = at < 0 && by < 0 ? areas.length - 1 : (at + by + areas.length) % areas.length;
    tell();
    visit(areas[at]);
  }

  function tell() {
    box.hidden = !areas.length;
    place.value =
      at < 0 ? counted(areas.length, noun) : `${number(at + 1)} of ${counted(areas.length, noun)}`;
  }

  function offer(some, called, current) {
    [areas, noun, at] = [some, called, some.indexOf(current)];
    tell();
  }
  return { step, offer, isOnAreas: () => noun === "area" };
}

function homeButton(map, onclick) {
  const title = "Show the whole plan (Esc)";
  control(map, "topleft", button("", onclick, { id: "home", className: "leaflet-bar", title }));
}

// Runs the action that a key stands for, unless it is being typed into a box or a dialog.
// This listens before Leaflet does, which would keep Escape to itself.
function shortcuts(actions) {
  const listen = (event) => {
    const chord = (event.ctrlKey || event.metaKey ? "ctrl+" : "") + (event.shiftKey ? "shift+" : "");
    const name = chord + event.key?.toLowerCase();
    const action = actions[name];
    const typing =
      event.key === "Escape" ? "#search[aria-expanded=true]" : "#search, input[type=text], textarea";
    if (!action || event.altKey || event.target.closest?.(name === "ctrl+s" ? "dialog" : `dialog, ${typing}`))
      return;
    event.preventDefault();
    action();
  };
  addEventListener("keydown", listen, { capture: true });
}
