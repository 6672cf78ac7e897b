// The mouse or finger on the map: a card follows the pointer, and a click chooses what is under it.

const OTHERS_ELEMENTS = ".leaflet-interactive, .leaflet-popup, .leaflet-control";

// `shown` tells whether the plan's layer is on, and `told` whether a popup already describes a shape.
function followPointer(map, grid, plan, { point, choose, shown, told }) {
  const tooltip = L.tooltip({ direction: "auto", offset: [14, 0], opacity: 1 });
  let described;

  function under(event) {
    if (!shown() || event.target.closest(OTHERS_ELEMENTS)) return {};
    const cell = grid.cellAt(map.mouseEventToLatLng(event));
    const find = (shapes) => shapeAt(shapes, cell, grid.scale(), event.pointerType === "touch" ? 16 : 8);
    const area = find(plan.areas);
    return { area, territory: area ? area.territory : find(plan.territories) };
  }

  function hover(event) {
    const hovering = event.type === "pointermove" && event.pointerType !== "touch" && !event.buttons;
    const found = hovering ? under(event) : {};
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
  map.on("click", ({ originalEvent, latlng }) => choose(under(originalEvent), latlng));
}
