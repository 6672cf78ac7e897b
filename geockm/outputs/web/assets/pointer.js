// The mouse or finger on the map: a card follows the pointer, and a click chooses what is under it.

const OTHERS_ELEMENTS = ".leaflet-interactive, .leaflet-popup, .leaflet-control";

// The area and the territory at a pixel of the map.
function under({ grid, plan }, point, pointerType) {
  const cell = grid.cellAtPixel(point);
  const find = (shapes) => shapeAt(shapes, cell, grid.scale(), pointerType === "touch" ? 16 : 8);
  const area = find(plan.areas);
  return { area, territory: area ? area.territory : find(plan.territories) };
}

const BESIDE_POINTER = { direction: "auto", offset: [18, 0] };
const hoverCard = () => L.tooltip({ ...BESIDE_POINTER, opacity: 1 });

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
    tooltip.setLatLng(map.mouseEventToLatLng(event)).addTo(map);
  }

  for (const type of ["pointermove", "pointerleave"]) map.getContainer().addEventListener(type, hover);
  map.on("zoomstart click", hover);
  map.on("click", ({ originalEvent, latlng }) => choose({ ...underEvent(originalEvent), at: latlng }));
}
