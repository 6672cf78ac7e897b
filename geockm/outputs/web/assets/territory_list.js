// The sortable list of territories.

function listColumns(plan) {
  const numbered = !plan.territories.some(({ name }) => isNaN(name));
  const loads = plan.loads.flatMap((column, i) => {
    if (!column.listed) return [];
    const title = column.timed ? "Day" : plan.demands.length > 1 ? column.name : "Load";
    return { title, kind: "load", value: ({ loads }) => loads[i].load, cell: ({ loads }) => gauge(loads[i]) };
  });
  const crew = ({ postmen }) => (postmen > 1 ? element("small", {}, ` ${postmen} postmen`) : null);
  const name = {
    title: "Territory",
    kind: "name",
    value: (territory) => (numbered ? territory.order : territory.name),
    cell: (territory) => [swatch(territory.colour), element("span", {}, territory.name, crew(territory))],
  };
  const plain = (title, kind, word) => ({
    title,
    kind,
    value: (territory) => territory[kind],
    cell: (territory) => [word(territory[kind])],
  });
  return [
    name,
    ...(plan.grouping === null ? [] : [plain(plan.grouping, "group", String)]),
    plain("Areas", "size", number),
    ...(plan.loads.some(({ limited }) => limited) ? [plain("Utilisation", "utilisation", percent)] : []),
    ...loads,
  ];
}

// Returns the functions that list the plan's territories anew, and that mark the chosen one.
function territoryList(plan, choose, point) {
  const table = byId("territories");
  const [headings, body] = [table.tHead.rows[0], table.tBodies[0]];
  const columns = listColumns(plan);
  const collator = new Intl.Collator(undefined, { numeric: true });
  const rows = new WeakMap();
  let [sorting, sign, chosen, listed] = [columns[0], 1, null, []];

  // A row is built again only if it would read differently.
  function rowOf(territory) {
    const { colour, size, postmen, group, loads, faults } = territory;
    const reading = JSON.stringify([colour, size, postmen, group, loads, faults.length]);
    if (rows.get(territory)?.reading !== reading) {
      const row = element(
        "tr",
        {
          className: faults.length ? "fault" : "",
          tabIndex: -1,
          onclick: () => choose({ territory }),
          onmouseenter: () => point(territory),
        },
        ...columns.map(({ kind, cell }) => element("td", { className: kind }, ...cell(territory))),
      );
      rows.set(territory, { reading, row });
    }
    return rows.get(territory).row;
  }

  function refresh() {
    const compare = (a, b) => (typeof a === "string" ? collator.compare(a, b) : a - b);
    listed = [...plan.territories].sort((a, b) => sign * compare(sorting.value(a), sorting.value(b)));
    columns.forEach((column, i) => {
      headings.cells[i].ariaSort = column !== sorting ? null : sign > 0 ? "ascending" : "descending";
    });
    show();
  }

  // The list is one stop for the Tab key; the arrows move within it.
  function show() {
    const focused = body.contains(document.activeElement);
    fill(body, listed, rowOf, Math.max(body.rows.length, listed.indexOf(chosen) + 2));
    const current = body.rows[listed.indexOf(chosen)];
    for (const row of body.querySelectorAll("[tabindex='0']"))
      Object.assign(row, { ariaCurrent: null, tabIndex: -1 });
    if (current) current.ariaCurrent = "true";
    const stop = current ?? body.rows[0];
    if (stop) stop.tabIndex = 0;
    if (focused && !body.contains(document.activeElement)) stop?.focus({ preventScroll: true });
    return current;
  }

  function mark(territory, reveal) {
    chosen = territory;
    const row = show();
    // On a phone the whole panel scrolls, and the reader would lose the search box.
    if (reveal && !SMALL_SCREEN.matches) row?.scrollIntoView({ block: "nearest" });
  }

  for (const column of columns) {
    const sort = () => {
      [sorting, sign] = [column, column === sorting ? -sign : 1];
      refresh();
    };
    headings.append(element("th", { scope: "col", className: column.kind }, button(column.title, sort)));
  }
  // What does not fit on one line gets a second for the loads.
  table.classList.toggle(
    "two-lines",
    columns.filter(({ kind }) => ["load", "group"].includes(kind)).length > 1,
  );
  Object.assign(body, { onkeydown: moveInList, onmouseleave: () => point(null) });
  return { refresh, mark };
}

function moveInList(event) {
  const row = event.target;
  if (event.key === "End") unfinished.get(row.parentNode)?.(Infinity);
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
