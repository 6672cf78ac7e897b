"""The default QGIS styles of a plan's two layers, as QML, in the colours of the map."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from typing import NamedTuple
from xml.etree.ElementTree import Element, SubElement, tostring

from geockm.outputs.cartography.colours import FAULT, INK, mix, territory_colours
from geockm.plan_data import PlanData

_LONGEST_LEGEND = 200
"""With more territories than this, those of one colour share an entry, so that QGIS stays quick."""


class _Entry(NamedTuple):
    """A line of the legend. With no `territories`, it is for all that no other line names."""

    label: str
    colour: str
    territories: Sequence[str]


def layer_styles(plan: PlanData, families: Collection[str]) -> dict[str, str]:
    """The QML of each layer. `families` are the kinds of shape among the areas."""
    legend = _legend(plan)
    if len(families) == 1 and "GeometryCollection" not in families:
        areas = _by_category(legend, *families)
    else:
        areas = _by_rule(legend)
    return {"areas": _qml(areas), "territories": _qml(_by_category(legend, "Outline"), _labels())}


def _legend(plan: PlanData) -> list[_Entry]:
    pairs = list(zip(map(str, plan.territories["territory"]), territory_colours(plan), strict=True))
    if len(pairs) <= _LONGEST_LEGEND:
        entries = [_Entry(name, colour, [name]) for name, colour in pairs]
    else:
        sharing = defaultdict(list)
        for name, colour in pairs:
            sharing[colour].append(name)
        entries = [_Entry(f"{', '.join(names[:3])}…", colour, names) for colour, names in sharing.items()]
    return [*entries, _Entry("new or none", FAULT, [])]


def _by_category(legend: list[_Entry], family: str) -> Element:
    renderer = Element("renderer-v2", type="categorizedSymbol", attr="territory")
    renderer.set("symbollevels", str(int(family == "LineString")))  # so that streets join at junctions
    categories, symbols = SubElement(renderer, "categories"), SubElement(renderer, "symbols")
    for number, (label, colour, territories) in enumerate(legend):
        category = SubElement(categories, "category", label=label, symbol=str(number), render="true")
        if len(territories) > 1:
            category.extend([Element("val", value=name, type="string") for name in territories])
        else:
            category.set("value", "".join(territories))
        symbols.append(_symbol(str(number), family, colour))
    return renderer


def _by_rule(legend: list[_Entry]) -> Element:
    """For a layer of mixed shapes, which QGIS opens once for each kind, all with this one style."""
    renderer = Element("renderer-v2", type="RuleRenderer")
    root, symbols = SubElement(renderer, "rules"), SubElement(renderer, "symbols")
    for family, kind in (("Polygon", "Polygon"), ("LineString", "Line"), ("Point", "Point")):
        group = SubElement(root, "rule", label=f"{kind}s", filter=f"geometry_type($geometry) = '{kind}'")
        for label, colour, territories in legend:
            name = str(len(symbols))
            chosen = f"to_string(territory) IN ({', '.join(map(_literal, territories))})"
            SubElement(group, "rule", label=label, symbol=name, filter=chosen if territories else "ELSE")
            symbols.append(_symbol(name, family, colour))
    return renderer


def _literal(text: str) -> str:
    """`text` as a string in a QGIS expression."""
    return "'{}'".format(text.replace("\\", "\\\\").replace("'", "''"))


def _symbol(name: str, family: str, colour: str) -> Element:
    """The symbol for areas of a family, or for the territories' outlines. Sizes are millimetres."""
    edge = mix(colour, INK, 0.5)  # keeps pale colours and tiny buildings visible
    if family == "Point":
        kind, layers = "marker", [_filled(_rgba(colour), _rgba(edge), 0.15) | {"size": "1.7"}]
    elif family == "LineString":
        kind, layers = "line", [_stroke(edge, 0.95), _stroke(colour, 0.65)]
    # Areas and outlines let each other show through, so either may lie on top.
    elif family == "Polygon":
        kind, layers = "fill", [_filled(_rgba(colour, 1 if colour == FAULT else 0.6), _rgba(edge, 0.6), 0.12)]
    else:
        kind, layers = "fill", [_filled(_rgba(colour, 0.18), _rgba(INK), 0.36)]
    symbol = Element("symbol", type=kind, name=name)
    for level, options in enumerate(layers):
        # Only the top layer takes the colour that a user picks for the symbol.
        traits = {
            "class": f"Simple{kind.title()}",
            "pass": str(level),
            "locked": str(int(level < len(layers) - 1)),
        }
        listed = SubElement(SubElement(symbol, "layer", traits), "Option", type="Map")
        for option, value in (options | {"joinstyle": "round"}).items():
            SubElement(listed, "Option", name=option, type="QString", value=value)
    return symbol


def _filled(inside: str, edge: str, width: float) -> dict[str, str]:
    return {"color": inside, "outline_color": edge, "outline_width": str(width)}


def _stroke(colour: str, width: float) -> dict[str, str]:
    return {"line_color": _rgba(colour), "line_width": str(width), "capstyle": "round"}


def _labels() -> Element:
    labeling = Element("labeling", type="simple")
    settings = SubElement(labeling, "settings")
    # Qt 5 and Qt 6 number their weights differently. Both take -1 for the default.
    bold = {"fontWeight": "-1", "forcedBold": "1"}
    text = SubElement(
        settings, "text-style", bold, fieldName="territory", fontSize="11", textColor=_rgba(INK)
    )
    SubElement(text, "text-buffer", bufferDraw="1", bufferSize="1", bufferColor=_rgba("#ffffff"))
    SubElement(settings, "placement", placement="4")  # level, and inside the outline
    # A territory is labelled once it is 6 mm across, even if its name is wider.
    SubElement(settings, "rendering", minFeatureSize="6", obstacle="0")
    return labeling


def _qml(renderer: Element, labeling: Element | None = None) -> str:
    style = Element("qgis", version="3.28", labelsEnabled=str(int(labeling is not None)))
    style.extend([renderer] if labeling is None else [renderer, labeling])
    return tostring(style, encoding="unicode")


def _rgba(colour: str, opacity: float = 1) -> str:
    return ",".join(map(str, [*bytes.fromhex(colour[1:]), round(255 * opacity)]))
