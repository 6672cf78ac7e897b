// Shapes in grid cells: unpacking them, tracing them on a canvas, and finding the one under the pointer.
// A box is [west, south, east, north]. A view turns cells into pixels: x * scale + left, top - y * scale.

const [POINT, LINE, POLYGON] = [0, 1, 2];
const NO_BOX = [Infinity, Infinity, -Infinity, -Infinity];

function unpack({ dimensions, runs, sizes, steps }) {
  const xy = Float64Array.from(steps);
  for (let i = 2; i < xy.length; i++) xy[i] += xy[i - 2];
  let [run, end] = [0, 0];
  return dimensions.map((dimension, index) => {
    const starts = [end];
    for (let n = 0; n < runs[index]; n++) starts.push((end += 2 * sizes[run++]));
    const box = [...NO_BOX];
    for (let i = starts[0]; i < end; i++) {
      box[i % 2] = Math.min(box[i % 2], xy[i]);
      box[2 + (i % 2)] = Math.max(box[2 + (i % 2)], xy[i]);
    }
    return { dimension, xy, starts, box };
  });
}

const clamp = (value, low, high) => Math.min(high, Math.max(low, value));
const located = ({ box }) => box[0] <= box[2];
const middle = ({ box }) => [(box[0] + box[2]) / 2, (box[1] + box[3]) / 2];
const breadth = ({ box }) => Math.max(box[2] - box[0], box[3] - box[1]);
const meet = (a, b) => a[0] <= b[2] && b[0] <= a[2] && a[1] <= b[3] && b[1] <= a[3];
const pixel = (view, [x, y]) => [x * view.scale + view.left, view.top - y * view.scale];

function around(shapes) {
  const widen = (all, { box }) => all.map((edge, side) => (side < 2 ? Math.min : Math.max)(edge, box[side]));
  return { box: shapes.reduce(widen, NO_BOX) };
}

// Starts a new path along a shape. Points, and shapes too small to see, become dots.
function trace(context, view, shape, radius = 1) {
  const { dimension, xy, starts } = shape;
  const { scale, left, top } = view;
  context.beginPath();
  if (dimension !== POINT && breadth(shape) * scale < 2) {
    const [x, y] = pixel(view, middle(shape));
    return context.rect(x - 1, y - 1, 2, 2);
  }
  for (let run = 1; run < starts.length; run++) {
    const [first, last] = [starts[run - 1], starts[run] - 2];
    let [penX, penY] = [xy[first] * scale + left, top - xy[first + 1] * scale];
    context.moveTo(dimension === POINT ? penX + radius : penX, penY);
    if (dimension === POINT) context.arc(penX, penY, radius, 0, 2 * Math.PI);
    for (let i = first + 2; i <= last; i += 2) {
      const x = xy[i] * scale + left;
      const y = top - xy[i + 1] * scale;
      if (i === last || Math.abs(x - penX) + Math.abs(y - penY) > 1) context.lineTo((penX = x), (penY = y));
    }
  }
}

const probe = document.createElement("canvas").getContext("2d");

// The smallest shape at a cell or else, within `reach` pixels, the one that is nearest.
function shapeAt(shapes, [x, y], scale, reach) {
  const view = { scale, left: -x * scale, top: y * scale };
  const margin = reach / scale;
  const near = [x - margin, y - margin, x + margin, y + margin];
  let [best, least] = [null, Infinity];
  probe.lineWidth = 2 * reach;
  for (const shape of shapes) {
    if (!meet(shape.box, near)) continue;
    trace(probe, view, shape);
    const inside = shape.dimension === POLYGON && probe.isPointInPath(0, 0, "evenodd");
    if (!inside && shape.dimension !== POINT && !probe.isPointInStroke(0, 0)) continue;
    const rank = inside ? -1 / breadth(shape) : Math.hypot(...pixel(view, spotOn(shape)));
    if (rank < least) [best, least] = [shape, rank];
  }
  return best;
}

const SCAN_LINES = 9;

// A cell that lies on a shape, and well inside a polygon. The middle of its box may be in another one.
const spotOn = (shape) => (shape.spot ??= findSpot(shape));

function findSpot(shape) {
  const { dimension, xy, starts, box } = shape;
  const edges = edgesOf(shape);
  if (dimension === POINT || !edges.length) return [xy[starts[0]], xy[starts[0] + 1]];
  const [ax, ay, bx, by] = edges[(edges.length - 1) >> 1];
  let [best, clearance] = [[(ax + bx) / 2, (ay + by) / 2], 0];
  for (let line = 1; dimension === POLYGON && line <= SCAN_LINES; line++) {
    const y = box[1] + ((box[3] - box[1]) * line) / (SCAN_LINES + 1);
    const cuts = crossingsAt(edges, y);
    for (let i = 1; i < cuts.length; i += 2) {
      const spot = [(cuts[i - 1] + cuts[i]) / 2, y];
      const room = edges.reduce((least, edge) => Math.min(least, distanceTo(edge, spot)), Infinity);
      if (room > clearance) [best, clearance] = [spot, room];
    }
  }
  return best;
}

// Each edge as [x, y, next x, next y].
function edgesOf({ xy, starts }) {
  const edges = [];
  for (let run = 1; run < starts.length; run++) {
    for (let i = starts[run - 1]; i + 2 < starts[run]; i += 2) edges.push(xy.subarray(i, i + 4));
  }
  return edges;
}

// Where edges cross a level line, from west to east. A ring's inside lies between each pair.
const crossingsAt = (edges, y) =>
  edges
    .filter((edge) => edge[1] > y !== edge[3] > y)
    .map(([ax, ay, bx, by]) => ax + ((y - ay) * (bx - ax)) / (by - ay))
    .sort((a, b) => a - b);

function distanceTo([ax, ay, bx, by], [x, y]) {
  const [dx, dy] = [bx - ax, by - ay];
  const along = clamp(((x - ax) * dx + (y - ay) * dy) / (dx * dx + dy * dy) || 0, 0, 1);
  return Math.hypot(ax + along * dx - x, ay + along * dy - y);
}
