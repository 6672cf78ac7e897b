// The mouse or finger on the map: a card follows the pointer, and a click chooses what is under it.

const OTHERS_ELEMENTS = ".leaflet-interactive, .leaflet-popup, .leaflet-control";

// The area and the territory at a pixel of the map.
function under({ grid, plan }, point, pointerType) {
  const cell = grid.cellAtPixel(point);
  const find = (shapes) => shapeAt(shapes, cell, grid.scale(), pointerType === "touch" ? 16 : 8);
  const area = find(plan.areas);
  return { area, territory: area ? area.territory : find(plan.territories) };
}

const hoverCard = () => L.tooltip({ opacity: 1 });

// Shows a hover card at a pixel: above a finger, which would hide it, and else beside, within the map.
function placeCard(map, tooltip, at, byFinger = false) {
  Object.assign(
    tooltip.options,
    byFinger ? { direction: "top", offset: [0, -36] } : { direction: "auto", offset: [18, 0] },
  );
  tooltip.setLatLng(map.containerPointToLatLng(at)).addTo(map);
  const { offsetWidth: width, offsetHeight: height } = tooltip.getElement();
  const { x, y } = map.getSize();
  const inside = byFinger
    ? [clamp(at.x, width / 2, x - width / 2), Math.max(at.y, height + 42)]
    : [at.x, clamp(at.y, height / 2, y - height / 2)];
  tooltip.setLatLng(map.containerPointToLatLng(inside));
}

function followPointer(viewer) {
  const { map, plan, layer, point, choose, told } = viewer;
  const tooltip = hoverCard();
  let described;

  const underEvent = (event) =>
    map.hasLayer(layer) && !event.target.closest(OTHERS_ELEMENTS)
      ? under(viewer, map.mouseEventToContainerPoint(event), event.pointerType)
      : {};

  function hover(event) {
    const hovering = event.type === "pointermove" && event.pointerType !== "touch" && !event.buttons;
    const found = hovering ? underEvent(event) : {};
    const shape = found.area ?? found.territory ?? null;
    point(shape);
    map.getContainer().classList.toggle("pointing", shape !== null);
    if (!shape || told(shape)) return tooltip.remove();
    if (shape !== described) tooltip.setContent(card(plan, found));
    described = shape;
    placeCard(map, tooltip, map.mouseEventToContainerPoint(event));
  }

  for (const type of ["pointermove", "pointerleave"]) map.getContainer().addEventListener(type, hover);
  map.on("zoomstart click", hover);
  map.on("click", ({ originalEvent, latlng }) => choose({ ...underEvent(originalEvent), at: latlng }));
}
