"""The default QGIS styles of a plan's layers, as QML, in the colours of the map."""

from collections import defaultdict
from collections.abc import Callable, Collection, Sequence
from functools import partial
from typing import NamedTuple
from xml.etree.ElementTree import Element, SubElement, tostring

from geockm.outputs.cartography.colours import FAULT, INK, territory_colours
from geockm.outputs.formats import qgis_symbols
from geockm.plan_data import PlanData

_LONGEST_LEGEND = 200
"""With more territories than this, those of one colour share an entry, so that QGIS stays quick."""

_EXPRESSION = 3  # QGIS's number for this kind of property

_FAMILIES = {"Polygon": "Polygon", "LineString": "Line", "Point": "Point"}
"""The kinds of shape, each with its name in a QGIS expression."""

_BY_TERRITORY = {
    "areas": qgis_symbols.area,
    "territories": qgis_symbols.territory,
    "routes": qgis_symbols.route,
}
_ALL_ALIKE = {"streets": qgis_symbols.street, "barriers": qgis_symbols.barrier, "depots": qgis_symbols.depot}


class Entry(NamedTuple):
    """A line of the legend. With no `territories`, it is for all that no other line names."""

    label: str
    colour: str
    territories: Sequence[str]


def legend(plan: PlanData) -> list[Entry]:
    """The legend of the layers that are coloured by territory."""
    pairs = list(zip(map(str, plan.territories["territory"]), territory_colours(plan), strict=True))
    if len(pairs) <= _LONGEST_LEGEND:
        entries = [Entry(name, colour, [name]) for name, colour in pairs]
    else:
        sharing = defaultdict(list)
        for name, colour in pairs:
            sharing[colour].append(name)
        entries = [Entry(f"{', '.join(names[:3])}…", colour, names) for colour, names in sharing.items()]
    return [*entries, Entry("new or none", FAULT, [])]


def layer_style(layer: str, families: Collection[str], entries: list[Entry]) -> str:
    """The QML of the layer with this name, among whose shapes are these `families`."""
    family, *others = families or ["LineString"]
    style = Element("qgis", version="3.28", labelsEnabled=str(int(layer == "territories")))
    if layer in _ALL_ALIKE:
        style.append(_by_family(_ALL_ALIKE[layer], [family, *others]))
    elif layer == "areas" and (others or family not in _FAMILIES):
        style.append(_by_rule(entries))
    else:
        style.append(_by_category(entries, partial(_BY_TERRITORY[layer], family), family == "LineString"))
    if layer == "territories":
        style.append(_labels())
    return tostring(style, encoding="unicode")


def _by_category(entries: list[Entry], draw: Callable[[str], Element], are_lines: bool) -> Element:
    renderer = Element("renderer-v2", type="categorizedSymbol", attr="territory")
    renderer.set("symbollevels", str(int(are_lines)))  # so that streets join at junctions
    categories, symbols = SubElement(renderer, "categories"), SubElement(renderer, "symbols")
    for label, colour, territories in entries:
        name = _add(symbols, draw(colour))
        category = SubElement(categories, "category", label=label, symbol=name, render="true")
        if len(territories) > 1:
            category.extend([Element("val", value=name, type="string") for name in territories])
        else:
            category.set("value", "".join(territories))
    return renderer


def _by_rule(entries: list[Entry]) -> Element:
    """For a layer of mixed shapes, which QGIS opens once for each kind, all with this one style."""
    renderer = Element("renderer-v2", type="RuleRenderer")
    root, symbols = SubElement(renderer, "rules"), SubElement(renderer, "symbols")
    for family in _FAMILIES:
        group = _family_rule(root, family)
        for label, colour, territories in entries:
            name = _add(symbols, qgis_symbols.area(family, colour))
            chosen = f"to_string(territory) IN ({', '.join(map(_literal, territories))})"
            SubElement(group, "rule", label=label, symbol=name, filter=chosen if territories else "ELSE")
    return renderer


def _by_family(draw: Callable[[str], Element], families: Collection[str]) -> Element:
    renderer = Element("renderer-v2", type="RuleRenderer")
    root, symbols = SubElement(renderer, "rules"), SubElement(renderer, "symbols")
    for family in _FAMILIES:
        if family in families or "GeometryCollection" in families:
            _family_rule(root, family).set("symbol", _add(symbols, draw(family)))
    return renderer


def _family_rule(root: Element, family: str) -> Element:
    kind = _FAMILIES[family]
    return SubElement(root, "rule", label=f"{kind}s", filter=f"geometry_type($geometry) = '{kind}'")


def _add(symbols: Element, symbol: Element) -> str:
    """List a symbol, and return the name by which it is used."""
    symbol.set("name", name := str(len(symbols)))
    symbols.append(symbol)
    return name


def _literal(text: str) -> str:
    """`text` as a string in a QGIS expression."""
    return "'{}'".format(text.replace("\\", "\\\\").replace("'", "''"))


def _labels() -> Element:
    labeling = Element("labeling", type="simple")
    settings = SubElement(labeling, "settings")
    # Qt 5 and Qt 6 number their weights differently. Both take -1 for the default, and bold as a property.
    font = {"fontSize": "11", "fontWeight": "-1"}
    bold = {"active": True, "type": _EXPRESSION, "expression": "true"}
    SubElement(settings, "dd_properties").append(qgis_symbols.option({"properties": {"Bold": bold}}))
    text = SubElement(settings, "text-style", font, fieldName="territory", textColor=qgis_symbols.rgba(INK))
    SubElement(text, "text-buffer", bufferDraw="1", bufferSize="1", bufferColor=qgis_symbols.rgba("#ffffff"))
    SubElement(settings, "placement", placement="4")  # level, and inside the outline
    # A territory is labelled once it is 6 mm across, even if its name is wider.
    SubElement(settings, "rendering", minFeatureSize="6", obstacle="0")
    return labeling
