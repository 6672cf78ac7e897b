// The top of the panel, and its lists of faults and moves.

function summary(plan, choose) {
  const { heading, faults, moves } = plan;
  document.title ||= `${heading.title}: ${heading.headline}`;
  for (const id of ["title", "headline", "verdict"]) byId(id).textContent = heading[id];
  byId("verdict").className = heading.standing;
  byId("facts").replaceChildren(...definitions(heading.facts));
  byId("notes").replaceChildren(...plan.notes.map((note) => element("p", {}, note)));

  section(
    "faults",
    faults.length && counted(faults.length, "fault"),
    faults,
    ({ message, territory, areas }) => button(message, () => choose({ territory, areas })),
  );
  section(
    "moves",
    moves && movesHeading(moves),
    movesToList(moves ?? []),
    ({ before, after, size, areas }) => {
      const ends = after ? [element("bdi", {}, before || "new"), " → ", element("bdi", {}, after)] : ["All"];
      const row = [element("span", {}, ...ends), element("small", {}, counted(size, "area"))];
      return element("button", { onclick: () => choose({ areas }) }, ...row);
    },
  );
}

const areasIn = (moves) => moves.reduce((sum, { size }) => sum + size, 0);

function movesHeading(moves) {
  const added = areasIn(moves.filter(({ before }) => !before));
  return `${counted(areasIn(moves) - added, "area")} moved${added ? `, ${number(added)} new` : ""}`;
}

const movesToList = (moves) =>
  moves.length > 1 ? [{ size: areasIn(moves), areas: moves.flatMap(({ areas }) => areas) }, ...moves] : moves;

function section(id, heading, items, build) {
  const [title, list] = byId(id).children;
  const rows = new Map();
  byId(id).hidden = !heading;
  title.textContent = heading;
  fill(list, items, (item) => rows.get(item) ?? rows.set(item, element("li", {}, build(item))).get(item));
}

function colourSwitch(choices, onchange) {
  const options = choices.map((choice, i) => {
    const radio = element("input", {
      type: "radio",
      name: "colouring",
      checked: !i,
      onchange: () => onchange(i),
    });
    return element("label", { title: choice.caption ?? "" }, radio, element("span", {}, choice.name));
  });
  byId("colourings").append(...options);
}
