// Turns the page's columns of data into territories, areas, faults and moves that refer to each other.

function readPlan({ assignment, ...data }) {
  const areas = unpack(data.areas.shapes).map((shape, row) =>
    Object.assign(shape, {
      row,
      id: data.areas.ids[row],
      name: data.areas.names[row] ?? "",
      demands: data.demands.map(({ values }) => values[row]),
    }),
  );
  const plan = {
    ...data,
    areas,
    named: new Map(),
    streets: unpack(data.streets),
    barriers: unpack(data.barriers),
    depots: unpack(data.depots),
  };
  assign(plan, assignment);
  const { territories } = plan;
  return Object.assign(plan, {
    whole: around([...territories, ...areas, ...plan.depots]),
    // How wide a territory typically is, which decides how heavy its outline is.
    reach: median(territories.map(breadth)),
    // How far apart areas typically lie, which decides how large a dot is and when borders show.
    spacing:
      median(territories.map((territory) => breadth(territory) / Math.sqrt(territory.size))) ||
      median(areas.filter(located).map(breadth)),
  });
}

// Gives the areas their territories. One that keeps its name stays the same object, and keeps its
// outline and round unless `drawings` has new ones.
function assign(plan, { heading, loads, drawings, owners, stops, arrivals, ...data }) {
  const territories = data.territories.names.map((name, order) =>
    Object.assign(plan.named.get(name) ?? {}, {
      name,
      order,
      colour: data.territories.colours[order],
      size: data.territories.sizes[order],
      postmen: data.territories.postmen[order],
      group: data.territories.groups?.[order],
      walk: data.territories.walks?.[order],
      commute: data.territories.commutes?.[order],
      faults: [],
    }),
  );
  const named = new Map(territories.map((territory) => [territory.name, territory]));
  const [outlines, routes] = [unpack(drawings.outlines), unpack(drawings.routes)];
  drawings.names.forEach((name, i) =>
    Object.assign(named.get(name), outlines[i], { anchor: drawings.anchors[i], route: routes[i] }),
  );
  weigh(territories, loads);
  for (const area of plan.areas) {
    area.territory = territories[owners[area.row]];
    area.stop = stops?.[area.row];
    area.arrival = arrivals?.[area.row];
    area.move = null;
  }

  const pick = (rows) => rows.map((row) => plan.areas[row]);
  const faults = data.faults.map((fault) => ({
    message: fault.message,
    territory: territories[fault.territory],
    areas: pick(fault.areas),
  }));
  for (const { territory, message } of faults) territory?.faults.push(message);
  const moves = data.moves?.map((move) => ({
    ...move,
    from: named.get(move.before),
    areas: pick(move.areas),
  }));
  for (const move of moves ?? []) for (const area of move.areas) area.move = move;
  const changed = plan.areas.filter((area) => area.move);

  Object.assign(plan, {
    heading,
    loads,
    territories,
    named,
    faults,
    moves,
    flagged: pick(data.flagged),
    moved: changed.filter(({ move }) => move.before),
    added: changed.filter(({ move }) => !move.before),
    crossings: unpack(data.crossings),
    rounds: territories.filter(({ route }) => located(route)),
  });
}

// Gives each territory its loads, a day being one of them, and its utilisation.
function weigh(territories, columns) {
  for (const column of columns) {
    column.heaviest = column.amounts.reduce((a, b) => Math.max(a, b), 0);
    column.limited = column.capacities.some((capacity) => capacity !== null);
  }
  // A load without a limit only matters where none has one, and then the day matters most.
  const fallback = columns.some(({ timed }) => timed) ? ({ timed }) => timed : () => true;
  const limits = columns.some(({ limited }) => limited);
  for (const column of columns) {
    column.counts = limits ? column.limited : fallback(column);
    column.listed = column.counts || fallback(column);
  }
  territories.forEach((territory, i) => {
    territory.loads = columns.map((column) => loadOf(column, column.amounts[i], column.capacities[i]));
    territory.utilisation = Math.max(
      ...territory.loads.map(({ share }, c) => (columns[c].counts ? share : 0)),
    );
  });
}

const loadOf = ({ name, timed, heaviest }, load, capacity) => ({
  name,
  timed,
  load,
  capacity,
  share: load / (capacity ?? heaviest) || 0,
});

// The areas of a territory in walking order.
const stopsOf = (plan, territory) =>
  plan.areas.filter((area) => area.territory === territory && area.stop).sort((a, b) => a.stop - b.stop);

const median = (values) => Float64Array.from(values).sort()[values.length >> 1] ?? 0;
