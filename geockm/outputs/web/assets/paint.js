// How the plan looks.

const SMALLEST_DOT = 1.5;
// Doors along streets lie closer than their spacing suggests, and leave room for the round.
const dotRadius = (plan, view) =>
  clamp((plan.spacing * view.scale) / (plan.rounds.length ? 10 : 6), SMALLEST_DOT, 6);
const borderWidth = (plan, view) => clamp(0.4 + (plan.reach * view.scale) / 130, 0.5, 2);
const lineWidth = (radius) => 1 + radius / 2;

// Draws the shapes that are in view. `fill`, `stroke` and `alpha` may be functions of the shape.
function draw(context, view, shapes, { fill, stroke, alpha = 1, width = 1, radius, dash = [] }) {
  const of = (option, shape) => (typeof option === "function" ? option(shape) : option);
  context.setLineDash(dash);
  for (const shape of shapes) {
    if (!meet(shape.box, view.box)) continue;
    context.globalAlpha = of(alpha, shape);
    if (shape.dimension === POINT && radius <= SMALLEST_DOT && !stroke) {
      // So small a square looks like a dot, and tens of thousands are drawn several times faster.
      context.fillStyle = of(fill, shape);
      for (let i = shape.starts[0]; i < shape.starts.at(-1); i += 2) {
        context.fillRect(
          shape.xy[i] * view.scale + view.left - 1.3,
          view.top - shape.xy[i + 1] * view.scale - 1.3,
          2.6,
          2.6,
        );
      }
      continue;
    }
    trace(context, view, shape, radius);
    if (fill && shape.dimension === LINE) {
      // A line has no inside, so its fill is a broad stroke.
      context.strokeStyle = of(fill, shape);
      context.lineWidth = lineWidth(radius);
      context.stroke();
      continue;
    }
    if (fill) {
      context.fillStyle = of(fill, shape);
      context.fill(shape.dimension === POINT ? "nonzero" : "evenodd");
    }
    if (stroke) {
      context.strokeStyle = of(stroke, shape);
      context.lineWidth = width;
      context.stroke();
    }
  }
}

function hatching(context, colour) {
  const tile = element("canvas", { width: 7, height: 7 }).getContext("2d");
  tile.strokeStyle = colour;
  tile.lineWidth = 1.2;
  tile.stroke(new Path2D("M-1 8L8-1M-1 1L1-1M6 8L8 6"));
  return context.createPattern(tile.canvas, "repeat");
}

function paintPlan(context, view, plan, { colouring, territory: chosen, hidden, faded }) {
  const { inks, tiled, territories, areas } = plan;
  const layer = (shapes, style) => draw(context, view, shapes, { radius: dotRadius(plan, view), ...style });
  const fade = (alpha) => (shape) =>
    !chosen || (shape.territory ?? shape) === chosen ? alpha : alpha * faded;
  const spacing = plan.spacing * view.scale;
  const { ofTerritory, ofArea } = colouring;
  const fill = ofArea ?? ((area) => (area.territory ? ofTerritory(area.territory) : inks.unassigned));
  const strength = colouring.legend ? 0.8 : 0.6;

  if (ofTerritory) layer(territories, { fill: ofTerritory, alpha: fade(tiled ? strength : 0.2) });
  if (tiled) {
    const ownFill = areas.filter((area) => ofArea || !area.territory || area.dimension !== POLYGON);
    layer(ownFill, { fill, alpha: fade(strength) });
    // White borders are calm, but too faint to work by once a territory is chosen.
    const stroke = (area) => (chosen && area.territory === chosen ? `${inks.ink}80` : "white");
    if (spacing > 7) layer(areas, { stroke, width: 0.8, alpha: clamp((spacing - 5) / 25, 0, 0.7) });
  }
  if (!hidden.has("streets"))
    layer(plan.streets, { stroke: inks.street, width: clamp(spacing / 20, 0.6, 2), alpha: 0.7 });
  const border = borderWidth(plan, view);
  layer(territories, {
    stroke: inks.ink,
    width: tiled ? border : border * 0.6,
    alpha: fade(tiled ? 0.9 : 0.7),
  });
  if (!tiled) {
    const edged = spacing > 10 || colouring.legend;
    layer(
      areas.filter(({ dimension }) => dimension === LINE),
      { stroke: inks.ink, width: lineWidth(dotRadius(plan, view)) + 1.2, alpha: fade(0.5) },
    );
    layer(areas, { fill, stroke: edged && `${inks.ink}99`, width: 0.6, alpha: fade(1) });
  }
  if (chosen) highlight(layer, [chosen], inks.ink, plan.rounds.length ? 1.2 : 2.5);
  for (const [name, { paint }] of Object.entries(MARKS)) {
    if (paint && !hidden.has(name)) paint({ layer, context, view, chosen }, plan);
  }
}

function highlight(layer, shapes, colour, width) {
  layer(shapes, { stroke: "white", width: width + 3 });
  layer(shapes, { stroke: colour, width });
}

// The areas that are chosen or under the pointer. They have a canvas of their own, which is quick to repaint.
function paintPointed(context, view, plan, shapes) {
  const layer = (some, style) => draw(context, view, some, { radius: dotRadius(plan, view) + 3, ...style });
  highlight(layer, shapes, plan.inks.ink, 2);
}
