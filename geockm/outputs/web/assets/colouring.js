// The ways to colour the map. Each gives a territory's colour, perhaps an area's own, and its legend.

// ColorBrewer's YlGnBu by Cynthia Brewer: it darkens steadily, so it reads without colour vision too.
const RAMP = ["#ffffcc", "#c7e9b4", "#7fcdbb", "#41b6c4", "#1d91c0", "#225ea8"];
// Finer toward the top, where the territories of a tight plan are.
const UTILISATIONS = [0.5, 0.75, 0.9, 0.95, 0.99];

function colourings(plan) {
  const demands = plan.complete ? plan.demands.map((_, column) => byDemand(plan, column)) : [];
  const groups = plan.grouping === null ? [] : [byGroup(plan)];
  return [
    { name: "Territory", ofTerritory: ({ colour }) => colour },
    ...groups,
    byUtilisation(plan),
    ...demands,
  ];
}

const MOST_GROUPS_IN_KEY = 8;

function byGroup({ grouping, groupColours }) {
  const colours = new Map(groupColours);
  const listed = colours.size <= MOST_GROUPS_IN_KEY ? groupColours : [];
  return {
    name: grouping,
    caption: listed.length ? grouping : undefined,
    ofTerritory: ({ group }) => colours.get(group),
    legend: listed.map(([name, colour]) => [colour, name]).reverse(),
    grouped: true,
  };
}

function byUtilisation({ territories, loads, inks }) {
  const counting = loads.filter(({ counts }) => counts);
  const [{ limited, timed }] = counting;
  const [what, limit, most] = timed ? ["Day", "limit", "longest"] : ["Load", "capacity", "heaviest"];
  const caption =
    counting.length > 1
      ? `Share of the ${limited ? "limit" : "heaviest"}: the highest of ${counting.map(({ name }) => name).join(", ")} counts`
      : `${what} as a share of the ${limited ? limit : most}`;
  const { colour, legend } = classes(UTILISATIONS, percent);
  if (territories.some(({ utilisation }) => overloaded(utilisation))) legend.push([inks.fault, "over 100%"]);
  return {
    name: limited ? "Utilisation" : what,
    caption,
    ofTerritory: ({ utilisation }) => (overloaded(utilisation) ? inks.fault : colour(utilisation)),
    legend,
  };
}

function byDemand({ demands }, column) {
  // Demands are skewed, so each class gets about as many areas, not as wide a range.
  const sorted = Float64Array.from(demands[column].values).sort();
  const quantiles = RAMP.slice(1).map((_, i) => sorted[Math.floor(((i + 1) * sorted.length) / RAMP.length)]);
  const rounded = [...quantiles].map((value) => Number(value.toPrecision(value < 100 ? 2 : 3)));
  const breaks = [...new Set(rounded)].filter((value) => value > sorted[0]);
  if (!breaks.length && sorted.at(-1) > sorted[0]) breaks.push(sorted.find((value) => value > sorted[0]));
  const { colour, legend } = classes(breaks, number);
  return {
    name: demands.length > 1 ? demands[column].name : "Demand",
    caption: `${demands[column].name} per area`,
    ofArea: (area) => colour(area.demands[column]),
    legend: breaks.length ? legend : [[colour(0), number(sorted[0])]],
  };
}

// Colours for the classes that rising `breaks` divide the numbers into.
function classes(breaks, word) {
  const shade = (i) => RAMP[breaks.length ? Math.round((i * (RAMP.length - 1)) / breaks.length) : 3];
  return {
    colour: (value) => shade(breaks.filter((limit) => limit <= value + 1e-9).length),
    legend: [
      [shade(0), `under ${word(breaks[0])}`],
      ...breaks.map((limit, i) => [shade(i + 1), `from ${word(limit)}`]),
    ],
  };
}
