// Moves the map to what is to be seen.

// A choice gets a `margin`, as a share of the map. The way to the depot is shown too, if that takes at most
// `detour` times the room.
function cameraOn(map, grid, plan, { margin = plan.rounds.length ? 0.08 : 0.16, detour = 1.7 } = {}) {
  function frame(shape, padding, animate = !matchMedia("(prefers-reduced-motion)").matches) {
    const { x, y } = map.getSize();
    const maxZoom = grid.zoomFor(Math.min(x, y) / (2 * plan.spacing || 2 ** 15));
    const options = { padding: [x * padding, y * padding], maxZoom, animate, duration: 0.35 };
    // Unlike an animated fitBounds, a flight gives way to the next one.
    map.flyToBounds(grid.bounds(shape), options);
  }

  // Not the setters: they would start a zoom of their own, and Leaflet ignores a view that is set during one.
  map.options.minZoom = grid.zoomFor(16 / Math.max(breadth(plan.whole), 2 ** 15));
  map.options.maxZoom = Math.ceil(grid.zoomFor(4));

  return {
    showAll: (animate) => frame(plan.whole, 0.04, animate),
    // Returns whether there is anything to show.
    show({ territory, areas }, animate) {
      const shapes = territory ? [territory, ...areas] : areas;
      const whole = around(territory?.route ? [...shapes, territory.route] : shapes);
      const shown = breadth(whole) > detour * breadth(around(shapes)) ? around(shapes) : whole;
      if (located(shown)) frame(shown, onPaper() ? 0.06 : margin, animate);
      return located(shown);
    },
    // An area among its neighbours. The map stays still while that is so already.
    closeUp(area) {
      const [x, y] = spotOn(area);
      const reach = Math.max(breadth(area), 4 * plan.spacing);
      const near = 2 * reach * grid.scale() > Math.min(map.getSize().x, map.getSize().y) / 3;
      if (
        near &&
        map
          .getBounds()
          .pad(-0.15)
          .contains(grid.place([x, y]))
      )
        return false;
      frame({ box: [x - reach, y - reach, x + reach, y + reach] }, 0.05);
      return true;
    },
  };
}
