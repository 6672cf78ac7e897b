// How mouse, finger, pen and keyboard move the hand.

// Returns the function to call when the tool or the chosen territory has changed.
function listenToPointer(map, hand) {
  const container = map.getContainer();
  const pointOf = (event) => map.mouseEventToContainerPoint(event);
  const onMap = (event) => !event.target.closest(OTHERS_ELEMENTS);
  const on = (type, listener) => container.addEventListener(type, listener);
  let panning = false;
  const draws = () => hand.draws() && !panning;

  function adjust() {
    map.dragging[draws() ? "disable" : "enable"]();
    container.classList.toggle("drawing", draws());
  }

  on("pointerdown", (event) => {
    // A second finger means to move or zoom the map.
    if (!event.isPrimary) return hand.reset();
    if (event.button || !onMap(event) || !draws()) return;
    container.setPointerCapture(event.pointerId);
    hand.press(pointOf(event), event.pointerType);
  });
  on("pointermove", (event) => {
    const hovering = event.pointerType !== "touch" && !event.buttons && onMap(event);
    if (hovering || (hand.isDrawing() && event.buttons)) hand.aim(pointOf(event), event.pointerType);
    else if (hand.position() && !hand.isDrawing()) hand.aim(null);
  });
  on("pointerup", () => hand.isDrawing() && hand.commit());
  on("pointercancel", () => hand.reset());
  on("pointerleave", () => hand.aim(null));
  map.on("click contextmenu", ({ type, containerPoint, originalEvent }) => {
    if (hand.isDrawing() || (type === "click" && hand.draws())) return;
    hand.aim(containerPoint, originalEvent.pointerType || "mouse");
    if (type === "click") hand.click();
    else hand.pick();
  });

  // While the space bar is held, every tool drags the map.
  for (const type of ["keydown", "keyup", "blur"]) {
    addEventListener(type, (event) => {
      if (type !== "blur" && event.key !== " ") return;
      panning = type === "keydown" && container.matches(":hover") && !event.target.closest("input, dialog");
      if (panning) {
        event.preventDefault();
        container.focus();
      }
      adjust();
    });
  }
  map.doubleClickZoom.disable();
  return adjust;
}

// In pixels: a step of the crosshair, one with Shift, and how near the map's edge it may come.
const [STEP, STRIDE, EDGE] = [8, 48, 60];
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

// While the map has the keyboard's focus, the arrows move a crosshair and Enter acts there.
function listenToKeys({ map, grid, state }, hand) {
  const container = map.getContainer();
  container.ariaLabel = "Map. The arrows move a crosshair, and Enter acts there.";
  const start = () => {
    const chosen = state.areas.find(located) ?? (state.territory?.anchor && { spot: state.territory.anchor });
    const spot = chosen && grid.place(spotOn(chosen));
    return map.latLngToContainerPoint(spot && map.getBounds().contains(spot) ? spot : map.getCenter());
  };

  container.addEventListener(
    "focus",
    () => container.matches(":focus-visible") && !hand.position() && hand.aim(start(), "keys"),
  );
  // The crosshair goes to an area that is found or stepped to, so that Enter takes it.
  map.on("choice", () => {
    const focused = [container, byId("search")].includes(document.activeElement);
    if (!focused || state.areas.length !== 1) return;
    container.focus();
    map.once("settled", () => hand.aim(start(), "keys"));
  });
  container.addEventListener("blur", () => hand.isDrawing() || hand.aim(null));
  container.addEventListener("keydown", (event) => {
    if (event.target !== container || !(event.key in ARROWS || event.key === "Enter")) return;
    L.DomEvent.stop(event);
    const step = L.point(ARROWS[event.key] ?? [0, 0]).multiplyBy(event.shiftKey ? STRIDE : STEP);
    const wanted = (hand.position() ?? start()).add(step);
    const { x, y } = map.getSize();
    const inside =
      event.key === "Enter"
        ? wanted
        : L.point(clamp(wanted.x, EDGE, x - EDGE), clamp(wanted.y, EDGE, y - EDGE));
    if (!inside.equals(wanted)) map.panBy(wanted.subtract(inside), { animate: false });
    hand.aim(inside, "keys");
    if (event.key !== "Enter" || event.repeat) return;
    if (event.shiftKey) hand.pick();
    else if (hand.isDrawing()) hand.commit();
    else if (hand.draws()) hand.press(inside, "keys");
    else hand.click();
  });
}
