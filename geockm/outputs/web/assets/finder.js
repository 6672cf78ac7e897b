// Finds territories, groups and areas by name or id, however they are typed.

// Letters that Unicode does not take apart into a plain one and an accent.
const PLAIN_LETTERS = {
  ł: "l",
  ø: "o",
  đ: "d",
  ð: "d",
  ħ: "h",
  ı: "i",
  ß: "ss",
  æ: "ae",
  œ: "oe",
  þ: "th",
  ς: "σ",
};

// The words of a text, without case, accents, apostrophes or punctuation.
function wordsOf(text) {
  const plain = text
    .replace(/['‘’ʼ`´]/g, "")
    .normalize("NFKD")
    .toLowerCase()
    .replace(/[^\0-\x7f]/g, (letter) => PLAIN_LETTERS[letter] ?? letter)
    .replace(/[\u0300-\u036f]/g, "");
  return plain.match(/[\p{L}\p{M}\p{N}]+/gu) ?? text.match(/\S+/g) ?? [];
}

const [EXACT, WHOLE_WORDS, BEGINNINGS, ANYWHERE, NO_MATCH] = [0, 1, 2, 3, 9];

// How well the words `asked`, in any order, match something that goes by each of `names`.
function closeness(asked, { names, words, letters }) {
  if (!asked.every((word) => letters.includes(word))) return NO_MATCH;
  const isAll = (name) => name.length === asked.length && name.every((word) => asked.includes(word));
  if (names.some((name) => isAll(name) || name.join("") === asked.join(""))) return EXACT;
  if (asked.every((word) => words.includes(word))) return WHOLE_WORDS;
  return asked.every((start) => words.some((word) => word.startsWith(start))) ? BEGINNINGS : ANYWHERE;
}

function entry(choice, title, ...texts) {
  const names = texts.map(wordsOf);
  return { choice, title, names, words: names.flat(), letters: names.map((name) => name.join("")).join(" ") };
}

function finder(plan, choose) {
  const [box, popover, list] = [byId("search"), byId("matches"), byId("results")];
  box.placeholder = plan.complete ? "Find a territory or an area" : "Find a territory";
  let areas;
  let active = 0;

  function matches(asked) {
    areas ??= plan.areas.map((area) => entry({ area }, `${area.id} ${area.name}`, area.id, area.name));
    const territories = plan.territories.map((territory) => {
      const title = `Territory ${territory.name}`;
      // Or every "t" would list them all.
      return entry({ territory }, title, territory.name, asked.includes("territory") ? title : "");
    });
    const groups = groupsOf(plan).map((group) => {
      const title = `${plan.grouping} ${group.name}`;
      return entry(
        { areas: group.territories, stepping: false },
        title,
        group.name,
        asked.length > 1 ? title : "",
      );
    });
    // There are few postmen and many streets, so only an area that matches exactly goes before one.
    const ranked = [...territories, ...groups, ...areas].map((found) => {
      const close = closeness(asked, found);
      return { ...found, rank: found.choice.area || close >= ANYWHERE ? close : close / ANYWHERE };
    });
    return ranked.filter(({ rank }) => rank !== NO_MATCH).sort((a, b) => a.rank - b.rank);
  }

  function option({ choice, title }, i) {
    const { area, territory = area?.territory, areas: members } = choice;
    let where = members ? counted(members.length, "territory", "territories") : "";
    if (area) where = located(area) ? (territory?.name ?? "no territory") : "no position";
    const onclick = () => {
      open(false);
      if (SMALL_SCREEN.matches) box.blur(); // or the phone's keyboard would hide the find
      choose({ ...choice, territory });
    };
    const place = element("small", {}, territory ? swatch(territory.colour) : null, where);
    return element("li", { id: `match-${i}`, role: "option", onclick }, element("span", {}, title), place);
  }

  function open(wanted) {
    popover.hidden = !wanted;
    box.ariaExpanded = String(wanted);
  }

  function activate(i) {
    active = (i + list.children.length) % list.children.length;
    for (const item of list.children) item.ariaSelected = String(item === list.children[active]);
    list.children[active]?.scrollIntoView({ block: "nearest" });
    box.setAttribute("aria-activedescendant", `match-${active}`);
  }

  box.oninput = box.onfocus = () => {
    const asked = wordsOf(box.value);
    open(asked.length > 0);
    if (!asked.length) return;
    const found = matches(asked);
    byId("tally").textContent = found.length ? counted(found.length, "match", "matches") : "Nothing found";
    fill(list, found, (match, i) => (match.option ??= option(match, i)));
    activate(0);
  };
  box.onblur = () => open(false);
  popover.onmousedown = (event) => event.preventDefault(); // or the box would lose the focus before the click
  box.onkeydown = (event) => {
    const act = {
      ArrowDown: () => activate(active + 1),
      ArrowUp: () => activate(active - 1),
      Enter: () => list.children[active]?.click(),
      Escape: () => open(false),
    }[event.key];
    if (!act || popover.hidden || event.isComposing) return;
    L.DomEvent.stop(event);
    act();
  };
}
