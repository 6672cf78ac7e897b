// The part of the panel for the chosen territory: its loads, and what can be done to it as a whole.

// Asks for a name until `accept` takes it without an error, or the planner gives up.
function askName(heading, suggestion, offered, accept) {
  const dialog = byId("naming");
  const box = dialog.querySelector("input");
  const complaint = dialog.querySelector("[role=alert]");
  dialog.querySelector("h2").textContent = heading;
  byId("postmen").replaceChildren(...offered.map((value) => element("option", { value })));
  [box.value, complaint.textContent] = [suggestion, ""];
  dialog.querySelector("[value=cancel]").onclick = () => dialog.close();
  dialog.querySelector("form").onsubmit = async (event) => {
    event.preventDefault();
    try {
      await accept(box.value);
      dialog.close();
    } catch (error) {
      complaint.textContent = error.message;
    }
  };
  dialog.showModal();
  box.select();
}

// A territory exists on the server only once it has an area.
function emptyTerritory(plan, typed) {
  const name = typed.trim();
  if (!name) throw new Error("Give it a name.");
  const twin = plan.territories.find((other) => other.name.toLowerCase() === name.toLowerCase());
  if (twin) throw new Error(`There is already a territory ${twin.name}. Choose another name.`);
  const loads = plan.loads.map((column) =>
    loadOf(column, 0, new Set(column.capacities).size === 1 ? column.capacities[0] : null),
  );
  return { name, colour: plan.inks.unassigned, box: NO_BOX, size: 0, loads, faults: [] };
}

// Returns the function that shows the chosen territory.
function bench({ plan, state, choose }, connection, act) {
  const member = () => plan.areas.find(({ territory }) => territory === state.territory);

  byId("new").onclick = () => {
    const highest = plan.territories.reduce(
      (most, { name }) => Math.max(most, /^\d{1,9}$/.test(name) ? +name : 0),
      0,
    );
    askName("New territory", plan.freePostmen[0] ?? String(highest + 1), plan.freePostmen, (name) =>
      choose({ territory: emptyTerritory(plan, name) }),
    );
  };
  byId("rename").onclick = () => {
    const [territory, area] = [state.territory.name, member()];
    askName(`Rename ${territory}`, territory, plan.freePostmen, async (name) => {
      await connection.send("rename", { territory, name });
      choose({ territory: area.territory, still: true });
    });
  };
  for (const action of ["dissolve", "release"]) {
    byId(action).onclick = () => act(action, { territory: state.territory.name });
  }
  byId("done").onclick = () => choose({});

  return () => {
    const { territory } = state;
    byId("bench").classList.toggle("idle", !territory);
    byId("rename").disabled = byId("dissolve").disabled = !territory?.size;
    byId("release").disabled = !plan.byHand.some((area) => area.territory === territory);
    if (!territory) return byId("target").replaceChildren();
    const loads = territory.loads.filter((_, i) => plan.loads[i].listed);
    const figures = definitions(loads.map((load) => [loadName(plan, load), ...gauge(load)]));
    byId("target").replaceChildren(territoryTitle(territory), element("dl", {}, ...figures));
  };
}
