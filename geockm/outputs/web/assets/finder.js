// Finds areas by id or name, and territories by name, whatever the case or the accents.

const MOST_MATCHES = 8;

const plain = (text) =>
  text
    .normalize("NFKD")
    .replace(/[\u0300-\u036f]/g, "")
    .toLowerCase()
    .trim();

function finder(plan, choose) {
  const [box, list] = [byId("search"), byId("results")];
  box.placeholder = plan.complete ? "Find an area by id or name" : "Find a territory";
  let index;
  let active = 0;

  function matches(query) {
    index ??= [
      ...plan.areas.map((area) => ({
        area,
        territory: area.territory,
        words: [plain(area.id), plain(area.name)],
      })),
      ...plan.territories.map((territory) => ({
        territory,
        words: [plain(territory.name), plain(`Territory ${territory.name}`)],
      })),
    ];
    const found = index.filter(({ words }) => words.some((word) => word.includes(query)));
    const rank = ({ words }) =>
      words.includes(query) ? 0 : words.some((word) => word.startsWith(query)) ? 1 : 2;
    return [0, 1, 2]
      .flatMap((wanted) => found.filter((match) => rank(match) === wanted))
      .slice(0, MOST_MATCHES);
  }

  function option({ area, territory }, i) {
    const title = area ? [area.id, area.name].join(" ") : `Territory ${territory.name}`;
    const where = !area ? "" : !located(area) ? "no geometry" : (territory?.name ?? "no territory");
    const onclick = () => {
      open(false);
      choose({ area, territory });
    };
    const place = element("small", {}, territory ? swatch(territory.colour) : null, where);
    return element("li", { id: `match-${i}`, role: "option", onclick }, element("span", {}, title), place);
  }

  function open(wanted) {
    list.hidden = !wanted;
    box.ariaExpanded = String(wanted);
  }

  function activate(i) {
    active = (i + list.children.length) % list.children.length;
    for (const item of list.children) item.ariaSelected = String(item === list.children[active]);
    box.setAttribute("aria-activedescendant", `match-${active}`);
  }

  box.oninput = box.onfocus = () => {
    const query = plain(box.value);
    open(query !== "");
    if (!query) return;
    const options = matches(query).map(option);
    list.replaceChildren(
      ...(options.length ? options : [element("li", { className: "none" }, "Nothing found")]),
    );
    activate(0);
  };
  box.onblur = () => open(false);
  list.onmousedown = (event) => event.preventDefault(); // or the box would lose the focus before the click
  box.onkeydown = (event) => {
    const act = {
      ArrowDown: () => activate(active + 1),
      ArrowUp: () => activate(active - 1),
      Enter: () => list.children[active].click(),
      Escape: () => open(false),
    }[event.key];
    if (!act || list.hidden || event.isComposing) return;
    L.DomEvent.stop(event);
    act();
  };
}
