// Turns the page's columns of data into territories, areas, faults and moves that refer to each other.

function readPlan(data) {
  const territories = readTerritories(data);
  const areas = unpack(data.areas.shapes).map((shape, i) =>
    Object.assign(shape, {
      id: data.areas.ids[i],
      name: data.areas.names[i] ?? "",
      demands: data.demands.map(({ values }) => values[i]),
      territory: territories[data.areas.owners[i]],
    }),
  );
  const pick = (positions) => positions.map((i) => areas[i]);

  const faults = data.faults.map((fault) => ({
    message: fault.message,
    territory: territories[fault.territory],
    areas: pick(fault.areas),
  }));
  for (const { territory, message } of faults) territory?.faults.push(message);

  const named = new Map(data.moves ? territories.map((territory) => [territory.name, territory]) : []);
  const moves = data.moves?.map((move) => ({
    ...move,
    from: named.get(move.before),
    areas: pick(move.areas),
  }));
  for (const move of moves ?? []) for (const area of move.areas) area.move = move;

  const whole = around([...territories, ...areas]);
  const breadths = areas.filter(located).map(breadth);
  return {
    ...data,
    territories,
    areas,
    faults,
    moves,
    whole,
    flagged: pick(data.areas.flagged),
    moved: areas.filter((area) => area.move),
    crossings: unpack(data.crossings),
    streets: unpack(data.streets),
    barriers: unpack(data.barriers),
    // How wide a territory typically is, which decides how heavy its outline is.
    reach: median(territories.map(breadth)),
    // How far apart areas typically lie, which decides how large a dot is and when borders show.
    spacing:
      median(territories.map((territory) => breadth(territory) / Math.sqrt(territory.size))) ||
      median(breadths),
  };
}

function readTerritories({ territories, demands }) {
  const heaviest = demands.map(({ loads }) => loads.reduce((a, b) => Math.max(a, b), 0));
  return unpack(territories.shapes).map((shape, i) => {
    const loads = demands.map(({ name, loads, capacities }, d) => ({
      name,
      load: loads[i],
      capacity: capacities[i],
      share: loads[i] / (capacities[i] ?? heaviest[d]) || 0,
    }));
    const limited = loads.filter(({ capacity }) => capacity !== null);
    return Object.assign(shape, {
      order: i,
      name: territories.names[i],
      colour: territories.colours[i],
      size: territories.sizes[i],
      postmen: territories.postmen[i],
      anchor: territories.anchors[i],
      loads,
      utilisation: Math.max(...(limited.length ? limited : loads).map(({ share }) => share)),
      faults: [],
    });
  });
}

const median = (values) => Float64Array.from(values).sort()[values.length >> 1] ?? 0;
const overloaded = (share) => share > 1 + 1e-9;
