// The territories' names: as many as fit without touching, the chosen, the faulty and the largest first.

const MOST_LABELS = 250;

function nameTags(map, grid, plan) {
  const layer = L.layerGroup();
  const ranked = [...plan.territories].sort(
    (a, b) => b.faults.length - a.faults.length || breadth(b) - breadth(a),
  );
  const ruler = element("canvas").getContext("2d");
  ruler.font = `600 12px ${getComputedStyle(byId("panel")).fontFamily}`;

  layer.repaint = (chosen) => {
    layer.clearLayers();
    const { x: width, y: height } = map.getSize();
    const [west, north] = grid.cellAt(map.containerPointToLatLng([0, 0]));
    const scale = grid.scale();
    const view = { scale, left: -west * scale, top: north * scale };
    // Small territories get bare numbers, since a badge would hide them.
    const bare = plan.reach * scale < 80;
    const [margin, halfHeight] = bare ? [4, 9] : [12, 14];
    map.getPane("labels").classList.toggle("bare", bare);
    // Among hundreds of territories, labels on the small ones would only blur the picture.
    const least = ranked.length > MOST_LABELS ? 40 : 22;
    const taken = [];
    for (const territory of chosen ? [chosen, ...ranked] : ranked) {
      const [x, y] = pixel(view, territory.anchor);
      const wanted = territory === chosen || territory.faults.length || breadth(territory) * scale > least;
      if (!wanted || x < 0 || y < 0 || x > width || y > height) continue;
      const half = Math.min(ruler.measureText(territory.name).width, 160) / 2 + margin;
      const box = [x - half, y - halfHeight, x + half, y + halfHeight];
      if (taken.some((other) => meet(box, other))) continue;
      layer.addLayer(label(grid, territory, chosen));
      if (taken.push(box) === MOST_LABELS) break;
    }
  };
  return layer;
}

function label(grid, territory, chosen) {
  const text = element("span", {}, territory.name);
  text.classList.toggle("fault", territory.faults.length > 0);
  text.classList.toggle("chosen", territory === chosen);
  const icon = L.divIcon({ html: text, className: "label", iconSize: [0, 0] });
  return L.marker(grid.place(territory.anchor), {
    icon,
    pane: "labels",
    interactive: false,
    keyboard: false,
  });
}
