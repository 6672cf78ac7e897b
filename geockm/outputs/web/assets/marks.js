// What is drawn besides territories and areas, from the bottom up. The key can switch each off.
// A mark has the name of the plan's list that it draws, and is offered only if that is not empty.

const polygonsOf = (shapes) => shapes.filter(({ dimension }) => dimension === POLYGON);
const inView = (view, shapes) => shapes.filter(({ box }) => meet(box, view.box));

const MARKS = {
  streets: { caption: "Streets" },
  barriers: {
    caption: "Barriers",
    paint({ layer }, { barriers, inks }) {
      layer(polygonsOf(barriers), { fill: inks.barrier, alpha: 0.2 });
      layer(barriers, { stroke: inks.barrier, width: 2.5 });
    },
  },
  crossings: {
    caption: "Crossings",
    paint({ layer, view }, plan) {
      const width = borderWidth(plan, view) + 0.7;
      layer(plan.crossings, { stroke: "white", width: 2 * width });
      layer(plan.crossings, { stroke: plan.inks.ink, width, dash: [width, 2 * width] });
    },
  },
  moved: {
    caption: "Moved",
    paint({ layer, context, view }, { moved, inks }) {
      layer(polygonsOf(moved), { fill: hatching(context, inks.ink), alpha: 0.55 });
      layer(moved, { stroke: inks.ink, width: 1.5 });
      const room = spacer();
      for (const area of inView(view, moved)) {
        if (area.move.from && room(pixel(view, spotOn(area)), 12, 12)) arrow(context, view, area, inks.ink);
      }
    },
  },
  added: {
    caption: "New",
    paint({ layer, context, view }, { added, inks }) {
      layer(added, { stroke: inks.ink, width: 1.5 });
      const room = spacer();
      for (const at of inView(view, added).map((area) => pixel(view, spotOn(area)))) {
        if (room(at, 6, 6)) badge(context, at, "+", { fill: "white", ink: inks.ink, radius: 6.5 });
      }
    },
  },
  faults: {
    caption: "Faults",
    paint({ layer, context }, { territories, flagged, inks }) {
      layer(flagged, { fill: hatching(context, inks.fault), stroke: inks.fault, width: 1.5 });
      const faulty = territories.filter(({ faults }) => faults.length);
      highlight(layer, faulty, inks.fault, 2.5);
    },
  },
  rounds: {
    caption: "Chosen round",
    paint({ context, view, chosen }, plan) {
      if (plan.rounds.includes(chosen)) paintRound(context, view, plan, chosen);
    },
  },
  depots: {
    caption: "Depot",
    paint({ context, view }, { depots, inks }) {
      for (const depot of inView(view, depots)) {
        stamp(context, pixel(view, spotOn(depot)), 0, HOUSE, { fill: inks.ink, stroke: "white", width: 2 });
      }
    },
  },
};

const HOUSE = new Path2D("M0-12L12-1H8V9H-8V-1H-12Z");

// Returns a function that claims the room around a pixel, unless some of it is taken.
function spacer() {
  const taken = [];
  return ([x, y], halfWidth, halfHeight, insist = false) => {
    const box = [x - halfWidth, y - halfHeight, x + halfWidth, y + halfHeight];
    return (insist || !taken.some((other) => meet(box, other))) && taken.push(box);
  };
}

function stamp(context, [x, y], angle, path, { fill, stroke, width = 1 }) {
  context.save();
  context.translate(x, y);
  context.rotate(angle);
  context.setLineDash([]);
  Object.assign(context, { globalAlpha: 1, fillStyle: fill, strokeStyle: stroke, lineWidth: 2 * width });
  context.stroke(path);
  context.fill(path);
  context.restore();
}

// A few letters on a pill.
function badge(context, at, text, { fill, ink, edge = ink, radius = 8 }) {
  context.font = `700 ${Math.min(11, 1.8 * radius)}px system-ui, sans-serif`;
  const half = Math.max(radius, context.measureText(text).width / 2 + (text.length > 1 ? radius / 2 : 0));
  const pill = new Path2D();
  pill.roundRect(-half, -radius, 2 * half, 2 * radius, radius);
  stamp(context, at, 0, pill, { fill, stroke: edge });
  Object.assign(context, { globalAlpha: 1, fillStyle: ink, textAlign: "center", textBaseline: "middle" });
  context.fillText(text, at[0], at[1] + 0.5);
}

// Points at a moved area from the side of the territory that it left, and bears that one's colour.
function arrow(context, view, area, ink) {
  const [x, y] = pixel(view, spotOn(area));
  const [fromX, fromY] = pixel(view, area.move.from.anchor);
  const length = Math.min(Math.hypot(x - fromX, y - fromY) * 0.6, 34);
  if (length < 12) return;
  const shape = new Path2D(`M0 0L-10 6V2H${-length}V-2H-10V-6Z`);
  const style = { fill: area.move.from.colour, stroke: ink };
  stamp(context, [x, y], Math.atan2(y - fromY, x - fromX), shape, style);
}
