// The planner's hand on the map: it aims, clicks and draws strokes, whichever device moves it.
// Positions are the map's pixels. `settings` has the `tool` and `wholeStretches`; `take` makes a move.

function handOn(viewer, connection, settings, take) {
  const { map, grid, plan, state, rings } = viewer;
  const withStretches = stretchFiller(plan);
  const tooltip = hoverCard();
  map.on("overpaint", paint);
  // Moves that the server has not yet confirmed stay in sight.
  const sent = new Set();
  let [at, device, stroke, move, cutOff, described] = [null, "mouse", null, null, [], null];

  const consult = consultant(connection, (judged) => {
    cutOff = judged.cutOff.map((row) => plan.areas[row]);
    tooltip.setContent(previewCard(plan, move, judged));
    if (at) placeCard(map, tooltip, at, device === "touch");
    rings.repaint();
  });

  function consider(hit) {
    const target = state.territory;
    const all = settings.wholeStretches ? withStretches(hit) : hit;
    const areas = target ? all.filter(({ territory }) => territory !== target) : [];
    if (move?.target === target && move.areas.length === areas.length && move.areas[0] === areas[0]) return;
    [move, cutOff, described] = [areas.length ? { target, areas } : null, [], move ? null : described];
    consult(move);
    if (move) tooltip.setContent(previewCard(plan, move));
  }

  function aim(point, by = device) {
    [at, device] = [point, by];
    const found = at && !stroke ? under(viewer, at, device) : {};
    const cell = at && grid.cellAtPixel(at);
    const brush = (from) => brushed(plan.areas, from, cell, brushRadius(plan) / grid.scale());
    if (stroke && at) {
      if (settings.tool === "lasso") stroke.hit = new Set(lassoed(plan.areas, [...stroke.cells, cell]));
      else for (const area of brush(stroke.cells.at(-1) ?? cell)) stroke.hit.add(area);
      stroke.cells.push(cell);
    }
    if (stroke) consider([...stroke.hit]);
    else if (at && settings.tool === "brush") consider(brush(cell));
    else consider(found.area && settings.tool === "click" ? [found.area] : []);

    const shape = move ? null : (found.area ?? found.territory ?? null);
    state.pointed = shape;
    if (shape && shape !== described) tooltip.setContent(card(plan, found));
    described = shape;
    if (at && (move || (shape && !viewer.told(shape)))) placeCard(map, tooltip, at, device === "touch");
    else tooltip.remove();
    rings.repaint();
  }

  async function commit() {
    const made = move;
    stroke = null;
    consider([]);
    tooltip.remove();
    if (made) sent.add(made);
    rings.repaint();
    if (!made) return;
    await take(made);
    sent.delete(made);
    rings.repaint();
  }

  function pick() {
    const { territory } = under(viewer, at, device);
    const small = territory && breadth(territory) * grid.scale() < SMALLEST_TO_EDIT;
    viewer.choose({ territory, still: !small });
  }

  function paint({ context, view }) {
    const layer = (shapes, style) =>
      draw(context, view, shapes, { radius: dotRadius(plan, view) + 1.5, ...style });
    const { ink, fault } = plan.inks;
    for (const { target, areas } of move ? [...sent, move] : sent) {
      layer(areas, { fill: target.colour, alpha: 0.85 });
      layer(areas, { stroke: ink, width: 1.5 });
    }
    layer(cutOff, { fill: hatching(context, fault), stroke: fault, width: 1.5 });
    if (stroke?.cells.length && settings.tool === "lasso") {
      const loop = [...stroke.cells, stroke.cells[0]].map((cell) => pixel(view, cell));
      follow(context, loop, { colour: ink, width: 1.5, dash: [4, 4] });
    }
    if (!at) return;
    const cursor = new Path2D(device === "keys" ? "M-16 0h11M16 0h-11M0-16v11M0 16v-11" : "");
    if (settings.tool === "brush" && state.territory) {
      cursor.moveTo(brushRadius(plan), 0);
      cursor.arc(0, 0, brushRadius(plan), 0, 2 * Math.PI);
    }
    context.translate(at.x, at.y);
    context.setLineDash([]);
    Object.assign(context, { globalAlpha: 1, strokeStyle: "white", lineWidth: 4 }).stroke(cursor);
    Object.assign(context, { strokeStyle: ink, lineWidth: 1.8 }).stroke(cursor);
  }

  return {
    aim,
    pick,
    commit,
    offer(area) {
      consider([area]);
      commit();
    },
    position: () => at,
    isDrawing: () => stroke !== null,
    // Whether a press begins a stroke, and so does not drag the map.
    draws: () => Boolean(state.territory) && settings.tool !== "click",
    click: () => (state.territory ? commit() : pick()),
    press(point, by) {
      stroke = { cells: [], hit: new Set() };
      aim(point, by);
    },
    // Drops a stroke, and whatever was worked out for a plan or a choice that has changed.
    reset({ keepStroke = false } = {}) {
      if (!keepStroke) stroke = null;
      move = described = null;
      aim(device === "touch" && !stroke ? null : at);
    },
  };
}

// A territory of fewer pixels across is zoomed to when it is chosen on the map.
const SMALLEST_TO_EDIT = 70;
