// The top of the panel, and its lists of faults and moves.

function summary(plan, choose) {
  document.title ||= `${plan.title}: ${plan.headline}`;
  for (const id of ["title", "headline", "verdict"]) byId(id).textContent = plan[id];
  byId("verdict").className = plan.standing;
  byId("facts").append(...definitions(plan.facts));
  byId("notes").append(...plan.notes.map((note) => element("p", {}, note)));

  if (plan.faults.length) {
    section("faults", counted(plan.faults.length, "fault"), plan.faults, ({ message, territory, areas }) => {
      const singled = areas.length === territory?.size ? [] : areas;
      return element("button", { onclick: () => choose({ territory, areas: singled }) }, message);
    });
  }
  if (plan.moves) {
    const total = plan.moves.reduce((sum, { size }) => sum + size, 0);
    section("moves", `${counted(total, "area")} moved`, plan.moves, ({ before, after, size, areas }) =>
      element(
        "button",
        { onclick: () => choose({ areas }) },
        element("span", {}, element("bdi", {}, before || "new"), " → ", element("bdi", {}, after)),
        element("small", {}, counted(size, "area")),
      ),
    );
  }
}

function section(id, heading, items, build) {
  const [title, list] = byId(id).children;
  byId(id).hidden = false;
  title.textContent = heading;
  fill(list, items, (item) => element("li", {}, build(item)));
}

function colourSwitch(choices, onchange) {
  const options = choices.map((choice, i) => {
    const radio = element("input", {
      type: "radio",
      name: "colouring",
      checked: !i,
      onchange: () => onchange(choice),
    });
    return element("label", { title: choice.caption ?? "" }, radio, element("span", {}, choice.name));
  });
  byId("colourings").append(...options);
}
