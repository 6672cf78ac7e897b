// The bar above the map, and the line below it that says how things stand.

const GONE = "The editor has stopped, or does not answer. Nothing can be changed or saved here.";
const ENDED = "The editor has ended, and this tab can be closed.";
const KEPT = "Run geockm edit on this plan again, and it offers the unsaved edits.";

// `act` sends an action, and `signal` one that is valid at any time.
function toolbar(plan, settings, { act, signal, ontool }) {
  const offer = byId("offer");
  let [last, serial, farewell] = [null, null, GONE];

  function say(text, troubled = false) {
    Object.assign(byId("message"), { textContent: text, className: troubled ? "troubled" : "" });
  }

  function useTool(tool) {
    byId("toolbar").querySelector(`[value=${tool}]`).checked = true;
    settings.tool = tool;
    ontool();
  }

  function showRepair(repair) {
    byId("repairing").hidden = !repair;
    if (!repair) return;
    byId("stage").textContent = repair.cancelled ? "Cancelling" : repair.stage;
    if (repair.share === null) byId("share").removeAttribute("value");
    else byId("share").value = repair.share;
  }

  // `status` is null while the server is gone.
  function show(status) {
    last = status ?? last;
    const idle = Boolean(status) && !status.repair;
    const risk = status ? status.risk : `${farewell} ${last.unsaved && !last.risk ? KEPT : ""}`;
    byId("alarm").hidden = !risk;
    if (byId("alarm").textContent !== risk) byId("alarm").textContent = risk;
    for (const way of ["undo", "redo"]) {
      byId(way).disabled = !idle || !status[way];
      byId(way).title =
        `${byId(way).ariaLabel}${last[way] && `: ${last[way]}`} (Ctrl+${way === "undo" ? "Z" : "Y"})`;
    }
    byId("repair").disabled = byId("save").disabled = !idle;
    byId("quit").disabled = !status;
    byId("standing").textContent = last.unsaved ? "Unsaved edits" : last.written ? "Saved" : "No edits";
    byId("save").classList.toggle("due", last.unsaved);
    showRepair(status?.repair);
    if (last.message.serial !== serial) say(last.message.text, last.message.troubled);
    serial = last.message.serial;
    offer.querySelector("p").textContent = last.offer;
    if (!status?.offer) offer.close();
    else if (!offer.open) offer.showModal();
  }

  const press = (id) => () => byId(id).click();
  for (const action of ["undo", "redo", "restore", "discard"]) byId(action).onclick = () => act(action);
  for (const [action, doing] of [
    ["repair", ""],
    ["save", "Saving…"],
  ]) {
    byId(action).onclick = () => {
      say(doing);
      act(action);
    };
  }
  byId("save").title = `Save as ${plan.output} (Ctrl+S)`;
  byId("cancel").onclick = () => signal("cancel");
  byId("quit").onclick = async () => {
    if (!(await signal("quit"))) return;
    farewell = ENDED;
    show(null);
  };
  byId("message").onclick = () => getSelection().isCollapsed && say("");
  for (const radio of byId("toolbar").querySelectorAll("input")) radio.onchange = () => useTool(radio.value);
  byId("stretches").parentNode.hidden = !plan.stretches;
  byId("stretches").onchange = ({ target }) => {
    settings.wholeStretches = target.checked;
    ontool();
  };
  offer.oncancel = (event) => event.preventDefault();
  shortcuts({
    c: () => useTool("click"),
    b: () => useTool("brush"),
    l: () => useTool("lasso"),
    m: () => document.querySelector(".folium-map").focus(),
    t: press("new"),
    r: press("repair"),
    f2: press("rename"),
    "ctrl+z": () => act("undo"),
    "ctrl+y": () => act("redo"),
    "ctrl+shift+z": () => act("redo"),
    "ctrl+s": press("save"),
  });
  return { show, say };
}
