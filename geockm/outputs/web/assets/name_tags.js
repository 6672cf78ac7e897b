// The territories' names: as many as fit without touching, the chosen, the faulty and the largest first.

const MOST_TAGS = 250;
// In pixels. A longer name takes more lines, each with some slack since they break between words.
const [TAG_WIDTH, TAG_LINE, WORD_SLACK] = [150, 15, 24];
const MOST_TAG_LINES = 4;

function nameTags(map, grid, plan) {
  const layer = L.layerGroup();
  const ruler = element("canvas").getContext("2d");
  ruler.font = `600 12px ${getComputedStyle(byId("panel")).fontFamily}`;

  layer.repaint = ({ territory: chosen, colouring, areas }) => {
    layer.clearLayers();
    const ranked = [...(colouring.grouped ? groupsOf(plan) : plan.territories)].sort(
      (a, b) => b.faults.length - a.faults.length || breadth(b) - breadth(a),
    );
    const { x: width, y: height } = map.getSize();
    const [west, north] = grid.cellAtPixel([0, 0]);
    const scale = grid.scale();
    const view = { scale, left: -west * scale, top: north * scale };
    // Small territories get bare numbers, since a badge would hide them.
    const bare = plan.reach * scale < 80 && !colouring.grouped;
    // The room around a tag. On paper, bare ones are in smaller type than they are measured in.
    const [sideways, upright] = !bare ? [12, 6] : onPaper() ? [-1.5, -3] : [4, 1.5];
    map.getPane("labels").classList.toggle("bare", bare);
    // Among hundreds of territories, tags on the small ones would only blur the picture.
    const least = ranked.length > MOST_TAGS ? 40 : onPaper() ? 0 : 22;
    const room = spacer();
    if (areas.length === 1 && located(areas[0])) room(pixel(view, spotOn(areas[0])), 6, 6);
    for (const territory of chosen && located(chosen) ? [chosen, ...ranked] : ranked) {
      const at = pixel(view, territory.anchor);
      const wanted = territory === chosen || territory.faults.length || breadth(territory) * scale > least;
      if (!wanted || !within([0, 0, width, height], at)) continue;
      const length = ruler.measureText(territory.name).width;
      const lines = Math.min(Math.ceil(length / TAG_WIDTH), MOST_TAG_LINES);
      const breadthOfTag = lines > 1 ? Math.min(length / lines + WORD_SLACK, TAG_WIDTH) : length;
      const taken = room(at, breadthOfTag / 2 + sideways, (lines * TAG_LINE) / 2 + upright);
      if (taken) layer.addLayer(nameTag(grid, territory, chosen, breadthOfTag));
      if (taken >= MOST_TAGS) break;
    }
  };
  return layer;
}

// Each group of territories as a shape, anchored in its most central territory.
function groupsOf(plan) {
  const members = new Map(plan.groupColours.map(([name]) => [name, []]));
  for (const territory of plan.territories) members.get(territory.group)?.push(territory);
  return [...members]
    .filter(([, territories]) => territories.length)
    .map(([name, territories]) => {
      const shape = around(territories);
      const [x, y] = middle(shape);
      const offCentre = ({ anchor }) => Math.hypot(anchor[0] - x, anchor[1] - y);
      const { anchor } = territories.reduce((a, b) => (offCentre(b) < offCentre(a) ? b : a));
      return { ...shape, name, territories, anchor, faults: [] };
    });
}

function nameTag(grid, territory, chosen, width) {
  const text = element("span", { style: { maxWidth: `${width + 1}px` } }, territory.name);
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
