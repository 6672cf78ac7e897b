// The web map with the means to edit. The chosen territory is the one that areas are moved into.

MARKS.byHand = {
  caption: "Placed by hand",
  paint({ context, view }, plan) {
    const size = clamp(dotRadius(plan, view) - 1, 1.5, 3.5);
    const pin = new Path2D(`M0 ${-size}L${size} 0L0 ${size}L${-size} 0Z`);
    for (const area of inView(view, plan.byHand)) {
      stamp(context, pixel(view, spotOn(area)), 0, pin, {
        fill: plan.inks.ink,
        stroke: "white",
        width: size / 3,
      });
    }
  },
};

function editPlan(map) {
  const { status, ...data } = pageData();
  const plan = readPlan(data);
  const note = ({ byHand, freePostmen }) =>
    Object.assign(plan, { byHand: byHand.map((row) => plan.areas[row]), freePostmen });
  note(data);
  document.title = `Editing ${plan.heading.title}`;
  document.documentElement.classList.add("editing");
  byId("panel").querySelector("header").after(byId("bench"));
  byId("lists").prepend(byId("notices"));
  section(
    "notices",
    plan.notices.length && counted(plan.notices.length, "note"),
    plan.notices,
    (text) => text,
  );
  map.invalidateSize();

  const settings = { tool: "click", wholeStretches: true };
  const viewer = openViewer(map, plan, { faded: 0.6, framing: { margin: 0.2, detour: 1 }, amend, describe });
  const { state } = viewer;

  // Looking at areas leaves the chosen territory as it is, so that they can be moved into it.
  function amend(choice, { territory }) {
    const looking = choice.area || (choice.areas?.length && !choice.territory && choice.stepping !== false);
    return looking && (territory || choice.stepped) ? { ...choice, territory } : choice;
  }

  function describe(_, subject, target) {
    const { area } = subject;
    const node = card(plan, subject);
    if (area && target && area.territory !== target && located(area)) {
      node.append(button(`Move to ${target.name}`, () => hand.offer(area), { className: "action" }));
    }
    return node;
  }

  const connection = connect(data.revision, {
    onupdate(update) {
      assign(plan, update.assignment);
      note(update);
      const { territory } = state;
      viewer.refresh(plan.named.get(territory?.name) ?? (territory?.size === 0 ? territory : null));
      if (plan.moves && !SMALL_SCREEN.matches) byId("moves").scrollIntoView({ block: "nearest" });
      map.fire("revised");
    },
    onstatus: (status) => bar.show(status),
  });

  // Tells whether it was done.
  const attempt = (request, failure) =>
    request.then(
      () => true,
      (error) => bar.say(`${failure} ${error.message}`.trim(), true),
    );
  const act = (action, details) =>
    attempt(connection.send(action, details), action === "save" ? "Not saved." : "");

  async function take({ target, areas }) {
    const territories = concerned(target, areas).slice(1, 1 + MOST_GIVERS);
    if (!(await act("take", { territory: target.name, rows: areas.map(({ row }) => row) }))) return;
    const { territory } = areas[0];
    if (state.territory === target && territory !== target) viewer.choose({ territory, still: true });
    const figures = [territory, ...territories].map(({ name, loads }) => {
      const listed = loads.filter((_, i) => plan.loads[i].listed).map(loadText);
      return plan.named.has(name) ? `Territory ${name}: ${listed.join(", ")}.` : `Territory ${name} is gone.`;
    });
    bar.say(`Moved ${counted(areas.length, "area")}. ${figures.join(" ")}`);
  }

  const hand = handOn(viewer, connection, settings, take);
  const adjustPointer = listenToPointer(map, hand);
  listenToKeys(viewer, hand);
  const showBench = bench(viewer, connection, act);
  const bar = toolbar(plan, settings, {
    act,
    signal: (action) => attempt(connection.signal(action), ""),
    ontool() {
      hand.reset();
      adjustPointer();
    },
  });

  map.on("choice", () => {
    showBench();
    adjustPointer();
  });
  map.on("settled", () => hand.reset({ keepStroke: hand.draws() }));
  // One thing at a time: the stroke, the choice, the view.
  shortcuts({
    escape: () => (hand.isDrawing() ? hand.reset() : state.territory ? viewer.choose({}) : viewer.showAll()),
  });
  showBench();
  bar.show(status);
  return viewer.layer;
}
