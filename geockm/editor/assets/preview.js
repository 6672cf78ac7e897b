// What a move would do to the loads. Sums show at once; days and faults follow from the server's judge.

const MOST_GIVERS = 3;
// Milliseconds that the pointer rests before the server is asked.
const REST = 120;

// The territory that takes `areas`, and those that give them.
const concerned = (target, areas) =>
  [...new Set([target, ...areas.map(({ territory }) => territory)])].filter(Boolean);

// A territory's loads after the move. A day is null until it is `judged`.
function loadsAfter(plan, territory, { target, areas }, judged) {
  const at = judged?.names.indexOf(territory.name);
  const changing = areas.filter((area) => territory === target || area.territory === territory);
  return territory.loads.map(({ load, capacity, timed }, i) => {
    const column = plan.loads[i];
    if (at >= 0) return loadOf(column, judged.loads[i].amounts[at], judged.loads[i].capacities[at]);
    if (territory !== target && changing.length === territory.size) return loadOf(column, 0, capacity);
    if (timed) return null;
    const change = changing.reduce((sum, { demands }) => sum + demands[i], 0);
    return loadOf(column, Math.max(0, territory === target ? load + change : load - change), capacity);
  });
}

function previewCard(plan, move, judged) {
  const { target, areas } = move;
  const territories = concerned(target, areas);
  const parts = territories.slice(0, 1 + MOST_GIVERS).flatMap((territory) => {
    const rows = loadsAfter(plan, territory, move, judged).flatMap((after, i) => {
      const before = territory.loads[i];
      const figures = [
        `${loadText({ ...before, capacity: null }).replace(" min", "")} → `,
        ...(after ? gauge(after) : ["…"]),
      ];
      return plan.loads[i].listed ? [[loadName(plan, before), ...figures]] : [];
    });
    return [territoryTitle(territory), element("dl", {}, ...definitions(rows))];
  });
  const more = territories.length - 1 - MOST_GIVERS;
  return element(
    "div",
    { className: "card preview" },
    element("h2", {}, `Move ${areas.length === 1 ? areaTitle(areas[0]) : counted(areas.length, "area")}`),
    ...parts,
    more > 0 ? element("p", {}, `and ${counted(more, "other")}`) : null,
    ...(judged?.faults ?? []).slice(0, 2).map((message) => element("p", { className: "fault" }, message)),
  );
}

// Returns the function that says which move is being considered, if any. `onjudged` gets the verdict on it.
function consultant(connection, onjudged) {
  let [wanted, timer, asking] = [];

  async function ask() {
    if (!wanted || asking) return;
    const move = (asking = wanted);
    const rows = move.areas.map(({ row }) => row);
    const judged = await connection.ask("preview", { territory: move.target.name, rows });
    asking = null;
    if (move !== wanted) timer = setTimeout(ask, REST);
    else if (judged) onjudged(judged);
  }

  return (move) => {
    wanted = move;
    clearTimeout(timer);
    timer = setTimeout(ask, REST);
  };
}
