// The round of the chosen territory: its way from the depot, its direction, and its stops.

// In pixels. The line keeps to the right, so that a street that is walked both ways shows both.
const KERB = 2.6;
const CHEVRON_SPACING = 64;
const CHEVRON = new Path2D("M5 0L-4 4.5L-1.5 0L-4-4.5Z");

function paintRound(context, view, plan, territory) {
  const { xy, starts } = territory.route;
  const path = [];
  for (let i = starts[0]; i < starts.at(-1); i += 2) path.push(pixel(view, [xy[i], xy[i + 1]]));
  const stops = stopsOf(plan, territory).map((area) => pixel(view, spotOn(area)));
  const [first, last] = plan.depots.length && stops.length ? servedPart(path, stops) : [0, path.length - 1];
  const [out, served, back] = [path.slice(0, first + 1), path.slice(first, last + 1), path.slice(last)];
  const { ink, round } = plan.inks;

  for (const leg of [out, back]) follow(context, keptRight(leg), { colour: ink, width: 1.6, dash: [5, 5] });
  follow(context, keptRight(served), { colour: round, width: 2.2 });
  const room = spacer();
  const ends = [
    [path[first], "Start"],
    [path[last], "End"],
  ].filter(([at]) => room(at, 21, 9));
  room(pixel(view, territory.anchor), 12, 10, true); // for its name tag
  numberStops(context, view, stops, room, round, (breadth(territory) * view.scale) / PIXELS_PER_NUMBER);
  for (const [leg, colour] of [
    [served, round],
    [out, ink],
    [back, ink],
  ]) {
    for (const [at, angle] of along(keptRight(leg), CHEVRON_SPACING, view.screen)) {
      if (room(at, 5, 5)) stamp(context, at, angle, CHEVRON, { fill: colour, stroke: "white" });
    }
  }
  for (const [at, text] of ends) badge(context, at, text, { fill: round, ink: "white", radius: 9 });

  // A depot that is out of sight is named where the way from it comes into view.
  const [left, top, right, bottom] = view.screen;
  const entry = along(out, 10, [left + 50, top + 60, right - 50, bottom - 40]).next().value;
  if (entry && !within(view.screen, path[0]))
    badge(context, entry[0], "From depot", { fill: ink, ink: "white" });
}

const within = (box, [x, y]) => meet(box, [x, y, x, y]);

// The vertices of the path at which the first and the last stop are served.
function servedPart(path, stops) {
  const nearest = ([x, y], pick) => {
    const gaps = path.map(([px, py]) => Math.hypot(px - x, py - y));
    return pick.call(
      gaps,
      gaps.reduce((a, b) => Math.min(a, b)),
    );
  };
  const first = nearest(stops[0], [].indexOf);
  return [first, Math.max(first, nearest(stops.at(-1), [].lastIndexOf))];
}

function keptRight(path) {
  const shifted = [];
  let from = path[0];
  path.forEach((to, i) => {
    const [dx, dy] = [to[0] - from[0], to[1] - from[1]];
    const length = Math.hypot(dx, dy);
    // Shorter steps would only add jitter.
    if (length < (i < path.length - 1 ? 2 * KERB : 0.1)) return;
    const [sideX, sideY] = [(-dy * KERB) / length, (dx * KERB) / length];
    const [trimX, trimY] = [dx, dy].map((step) => step * Math.min(KERB / length, 0.4));
    shifted.push(
      [from[0] + sideX + trimX, from[1] + sideY + trimY],
      [to[0] + sideX - trimX, to[1] + sideY - trimY],
    );
    from = to;
  });
  return shifted;
}

function follow(context, path, { colour, width, dash = [] }) {
  context.beginPath();
  for (const [x, y] of path) context.lineTo(x, y);
  context.setLineDash([]);
  Object.assign(context, { globalAlpha: 0.85, strokeStyle: "white", lineWidth: width + 2 }).stroke();
  context.setLineDash(dash);
  Object.assign(context, { globalAlpha: 1, strokeStyle: colour, lineWidth: width }).stroke();
}

// Every so many pixels along a path, the position and the heading, as far as they lie in `box`.
function* along(path, spacing, box) {
  let ahead = spacing / 2;
  for (let i = 1; i < path.length; i++) {
    const [[x, y], [toX, toY]] = [path[i - 1], path[i]];
    const length = Math.hypot(toX - x, toY - y);
    for (; ahead < length; ahead += spacing) {
      const at = [x + ((toX - x) * ahead) / length, y + ((toY - y) * ahead) / length];
      if (within(box, at)) yield [at, Math.atan2(toY - y, toX - x)];
    }
    ahead -= length;
  }
}

// A round gets one number for so many pixels of its breadth, up to a limit.
const [PIXELS_PER_NUMBER, MOST_STOP_NUMBERS] = [24, 40];

// Numbers every stop, or every fifth, tenth and so on where more are in view than can be read.
function numberStops(context, view, stops, room, ink, most) {
  const seen = stops.filter((at) => within(view.screen, at)).length;
  const every = [1, 5, 10, 20, 50].find((step) => seen / step <= Math.min(most, MOST_STOP_NUMBERS)) ?? 100;
  stops.forEach((at, i) => {
    const text = String(i + 1);
    if ((i + 1) % every || !within(view.screen, at) || !room(at, 4 + 3.5 * text.length, 8)) return;
    badge(context, at, text, { fill: "white", ink, radius: 7 });
  });
}
