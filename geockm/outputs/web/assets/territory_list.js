// The sortable list of territories. Returns a function that marks the chosen one.

function territoryList(plan, choose, point) {
  const { tHead } = byId("territories");
  const columns = [
    ["Territory", ({ order }) => order],
    ["Areas", ({ size }) => size],
    ...plan.demands.map(({ name }, i) => [
      plan.demands.length > 1 ? name : "Load",
      ({ loads }) => loads[i].load,
    ]),
  ];
  if (plan.territories.some(({ name }) => isNaN(name))) columns[0][1] = ({ name }) => name;
  const collator = new Intl.Collator(undefined, { numeric: true });
  const rows = new Map();
  let chosen;

  function show(territories) {
    const body = element("tbody", { onkeydown: step, onmouseleave: () => point(null) });
    byId("territories").tBodies[0].replaceWith(body);
    fill(body, territories, (territory) => {
      if (!rows.has(territory)) rows.set(territory, tableRow(territory, choose, point));
      return rows.get(territory);
    });
    mark(chosen);
  }

  function sort(heading, value) {
    const sign = heading.ariaSort === "ascending" ? -1 : 1;
    for (const other of tHead.rows[0].cells) other.ariaSort = null;
    heading.ariaSort = sign > 0 ? "ascending" : "descending";
    const compare = (a, b) => (typeof a === "string" ? collator.compare(a, b) : a - b);
    show([...plan.territories].sort((a, b) => sign * compare(value(a), value(b))));
  }

  // The list is one stop for the Tab key; the arrows move within it.
  function mark(territory) {
    chosen = territory;
    const body = byId("territories").tBodies[0];
    const stop = rows.get(territory)?.isConnected ? rows.get(territory) : body.rows[0];
    for (const [other, row] of rows) {
      row.ariaCurrent = other === territory ? "true" : null;
      row.tabIndex = row === stop ? 0 : -1;
    }
  }

  for (const [name, value] of columns) {
    const heading = element("th", { scope: "col" });
    heading.append(element("button", { title: name, onclick: () => sort(heading, value) }, name));
    tHead.rows[0].append(heading);
  }
  sort(tHead.rows[0].cells[0], columns[0][1]);

  return (territory) => {
    mark(territory);
    // On a phone the whole panel scrolls, and the reader would lose the search box.
    if (getComputedStyle(byId("lists")).overflowY === "auto")
      rows.get(territory)?.scrollIntoView({ block: "nearest" });
  };
}

function tableRow(territory, choose, point) {
  const crew = territory.postmen > 1 ? element("small", {}, ` ${territory.postmen} postmen`) : null;
  return element(
    "tr",
    {
      className: territory.faults.length ? "fault" : "",
      tabIndex: -1,
      onclick: () => choose({ territory }),
      onmouseenter: () => point(territory),
    },
    element("td", { title: territory.name }, swatch(territory.colour), territory.name, crew),
    element("td", {}, number(territory.size)),
    ...territory.loads.map((load) => {
      const level = element("i", { style: { width: percent(Math.min(load.share, 1)) } });
      const bar = element("span", { className: overloaded(load.share) ? "bar over" : "bar" }, level);
      return element("td", { className: "load" }, loadText(load), bar);
    }),
  );
}

function step(event) {
  const row = event.target;
  const next = {
    ArrowDown: row.nextElementSibling,
    ArrowUp: row.previousElementSibling,
    Home: row.parentNode.firstChild,
    End: row.parentNode.lastChild,
    Enter: row,
    " ": row,
  }[event.key];
  if (!next) return;
  event.preventDefault();
  next.focus();
  next.click();
}
