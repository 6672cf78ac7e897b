"""How QGIS draws each kind of thing in a plan, as the symbols of a QML style. Sizes are millimetres."""

from xml.etree.ElementTree import Element

from geockm.outputs.cartography.colours import BARRIER, FAULT, INK, STREET, mix

_WHITE = "#ffffff"


def area(family: str, colour: str) -> Element:
    """An area whose shape is a ``Point``, ``LineString`` or ``Polygon``."""
    edge = mix(colour, INK, 0.5)  # keeps pale colours and tiny buildings visible
    if family == "Point":
        return _symbol("marker", _marker("circle", 1.7, colour, edge))
    if family == "LineString":
        return _symbol("line", _stroke(edge, 0.95), _stroke(colour, 0.65))
    # Areas and outlines let each other show through, so either may lie on top.
    return _symbol("fill", _fill(rgba(colour, 1 if colour == FAULT else 0.6), rgba(edge, 0.6), 0.12))


def territory(_family: str, colour: str) -> Element:
    """A territory's outline."""
    return _symbol("fill", _fill(rgba(colour, 0.18), rgba(INK), 0.36))


def route(_family: str, colour: str) -> Element:
    """A round, with arrows. It is not offset to one side, since QGIS then drops parts that double back."""
    dark = mix(colour, INK, 0.35)
    arrows = _layer("MarkerLine", placement="interval", interval="14", offset_along_line="5", rotate="1")
    arrows.append(_symbol("marker", _marker("arrowhead", 2.2, dark, dark, width=0.5)))
    return _symbol("line", arrows, _stroke(dark, 0.5))


def street(family: str) -> Element:
    """A street, in the background."""
    return _plain(family, STREET, 0.2)


def barrier(family: str) -> Element:
    """A river, railway or other barrier."""
    return _plain(family, BARRIER, 0.7)


def depot(_family: str) -> Element:
    """A depot."""
    return _symbol("marker", _marker("square", 3.6, INK, _WHITE))


def rgba(colour: str, opacity: float = 1) -> str:
    """A hex colour as QML writes it."""
    return ",".join(map(str, [*bytes.fromhex(colour[1:]), round(255 * opacity)]))


def option(value: object, **name: str) -> Element:
    """A text, number or truth value, or a dictionary of any of these, as QML writes it."""
    if isinstance(value, dict):
        listed = Element("Option", name, type="Map")
        listed.extend([option(member, name=key) for key, member in value.items()])
        return listed
    if isinstance(value, str):
        return Element("Option", name, type="QString", value=value)
    return Element("Option", name, type=type(value).__name__, value=str(value).lower())


def _plain(family: str, colour: str, width: float) -> Element:
    if family == "Point":
        return _symbol("marker", _marker("circle", 1, colour, colour))
    if family == "LineString":
        return _symbol("line", _stroke(colour, width))
    return _symbol("fill", _fill(rgba(colour, 0.25), rgba(colour), width / 2))


def _marker(shape: str, size: float, colour: str, edge: str, width: float = 0.15) -> Element:
    look = {"color": rgba(colour), "outline_color": rgba(edge), "outline_width": str(width)}
    return _layer("SimpleMarker", name=shape, size=str(size), **look)


def _stroke(colour: str, width: float) -> Element:
    return _layer("SimpleLine", line_color=rgba(colour), line_width=str(width), capstyle="round")


def _fill(inside: str, edge: str, width: float) -> Element:
    return _layer("SimpleFill", color=inside, outline_color=edge, outline_width=str(width))


def _layer(kind: str, **options: str) -> Element:
    layer = Element("layer", {"class": kind})
    layer.append(option(options | {"joinstyle": "round"}))
    return layer


def _symbol(kind: str, *layers: Element) -> Element:
    symbol = Element("symbol", type=kind, name="0")
    for level, layer in enumerate(layers):
        # Only the top layer takes the colour that a user picks for the symbol.
        layer.attrib |= {"pass": str(level), "locked": str(int(level < len(layers) - 1))}
    symbol.extend(layers)
    return symbol
