// Which areas a brush stroke or a lasso takes. A stroke is a list of cells.

// In pixels. Polygons are taken as soon as they are touched, so they get a fine brush.
const brushRadius = (plan) => (plan.tiled ? 5 : 13);

const boxOf = (cells, margin = 0) =>
  around(cells.map(([x, y]) => ({ box: [x - margin, y - margin, x + margin, y + margin] }))).box;

const encloses = (edges, [x, y]) => crossingsAt(edges, y).filter((cut) => cut < x).length % 2 === 1;

// The areas within `radius` cells of the line between two cells.
function brushed(areas, from, to, radius) {
  const box = boxOf([from, to], radius);
  const steps = Math.ceil(Math.hypot(to[0] - from[0], to[1] - from[1]) / radius) || 1;
  const dabs = Array.from({ length: steps + 1 }, (_, i) =>
    from.map((at, axis) => at + ((to[axis] - at) * i) / steps),
  );
  return areas.filter((area) => {
    if (!meet(area.box, box)) return false;
    if (area.dimension === POINT) return distanceTo([...from, ...to], spotOn(area)) <= radius;
    const near = dabs.filter((dab) => meet(area.box, boxOf([dab], radius)));
    const edges = near.length ? edgesOf(area) : [];
    return near.some(
      (dab) =>
        (area.dimension === POLYGON && encloses(edges, dab)) ||
        edges.some((edge) => distanceTo(edge, dab) <= radius),
    );
  });
}

// The areas whose middle lies in a loop.
function lassoed(areas, loop) {
  const box = boxOf(loop);
  const edges = loop.map((cell, i) => [...loop.at(i - 1), ...cell]);
  return areas.filter((area) => meet(area.box, box) && encloses(edges, spotOn(area)));
}

// Returns a function that adds to some areas all others on their stretches of street.
function stretchFiller({ areas, stretches }) {
  const doors = new Map();
  stretches?.forEach((stretch, row) => {
    if (stretch >= 0) (doors.get(stretch) ?? doors.set(stretch, []).get(stretch)).push(areas[row]);
  });
  return (some) => [...new Set(some.map((area) => doors.get(stretches?.[area.row]) ?? [area]))].flat();
}
