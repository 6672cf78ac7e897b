// Ties the grid to the Leaflet map, and lays canvases over it.
// One canvas for all shapes opens and zooms many times faster than a Leaflet layer for each.

function gridOn(map, { origin, cell }) {
  const { crs } = map.options;
  const place = ([x, y]) => crs.unproject(L.point(origin[0] + x * cell, origin[1] + y * cell));
  const scale = () => cell * crs.scale(map.getZoom()) * Math.abs(unitAtZoomZero);
  const unitAtZoomZero =
    crs.transformation.transform(L.point(1, 0)).x - crs.transformation.transform(L.point(0, 0)).x;
  const cellAt = (latlng) => {
    const { x, y } = crs.project(latlng);
    return [(x - origin[0]) / cell, (y - origin[1]) / cell];
  };
  return {
    cellAt,
    cellAtPixel: (point) => cellAt(map.containerPointToLatLng(point)),
    place,
    scale,
    bounds: ({ box }) => L.latLngBounds(place(box.slice(0, 2)), place(box.slice(2))),
    zoomFor: (pixelsPerCell) => map.getZoom() + Math.log2(pixelsPerCell / scale()),
  };
}

// A canvas that covers the map, and `margin` of its size beyond each edge so that a drag shows no blank.
// One without a margin is for fleeting marks, which are not printed.
function canvasOver(map, grid, margin, paint) {
  const canvas = element("canvas", { className: margin ? "" : "fleeting" });
  // As an overlay with bounds, Leaflet moves and stretches the canvas until it is painted again.
  const layer = L.svgOverlay(canvas, map.getBounds(), { pane: "plan" });
  layer.repaint = () => {
    const extra = map.getSize().multiplyBy(margin).round();
    const size = map.getSize().add(extra).add(extra);
    const corners = [extra.multiplyBy(-1), size.subtract(extra)].map((point) =>
      map.containerPointToLatLng(point),
    );
    const [[west, north], [east, south]] = corners.map(grid.cellAt);
    const scale = grid.scale();
    const sharpness = onPaper() ? PRINT_SHARPNESS : Math.min(devicePixelRatio, 2);
    const [width, height] = [size.x, size.y].map((length) => Math.round(length * sharpness));
    if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
    layer.setBounds(L.latLngBounds(corners));
    const context = canvas.getContext("2d");
    context.save();
    context.clearRect(0, 0, width, height);
    context.scale(sharpness, sharpness);
    context.lineJoin = context.lineCap = "round";
    const screen = [extra.x, extra.y, size.x - extra.x, size.y - extra.y];
    paint(context, {
      scale,
      left: -west * scale,
      top: north * scale,
      box: [west, south, east, north],
      screen,
    });
    context.restore();
  };
  return layer;
}
