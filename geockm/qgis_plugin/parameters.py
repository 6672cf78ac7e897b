"""The dialogs' fields, each of which stands for the command's option of the same name."""

from __future__ import annotations

from typing import Any, NamedTuple

from qgis.core import (
    NULL,
    QgsCoordinateReferenceSystem,
    QgsProcessing,
    QgsProcessingAlgorithm,
    QgsProcessingContext,
    QgsProcessingParameterBoolean,
    QgsProcessingParameterDefinition,
    QgsProcessingParameterEnum,
    QgsProcessingParameterFeatureSource,
    QgsProcessingParameterField,
    QgsProcessingParameterNumber,
    QgsProcessingParameterPoint,
    QgsProcessingParameterString,
)

_LAYER_TYPES = {
    "shapes": [QgsProcessing.SourceType.TypeVectorAnyGeometry],
    "lines": [QgsProcessing.SourceType.TypeVectorLine],
    "points": [QgsProcessing.SourceType.TypeVectorPoint],
    "table": [QgsProcessing.SourceType.TypeVector],
}
_NUMBER_TYPES = {
    "number": QgsProcessingParameterNumber.Type.Double,
    "whole": QgsProcessingParameterNumber.Type.Integer,
}


class Option(NamedTuple):
    """A field of a dialog.

    Its `kind` is a word, or the choices. It stands for the option of its own name, or for `same_as`. A column
    is one of the layer `parent`. A choice `has_default`, which is the first, or else starts empty.
    """

    name: str
    label: str
    kind: str | tuple[str, ...]
    advanced: bool = True
    same_as: str = ""
    parent: str = "INPUT"
    has_default: bool = True

    @property
    def flag(self) -> str:
        """The command's option."""
        return "--" + (self.same_as or self.name).lower().replace("_", "-")

    @property
    def is_layer(self) -> bool:
        """Whether the value is a layer, which the command needs as a file."""
        return self.kind in _LAYER_TYPES

    def parameter(self) -> QgsProcessingParameterDefinition:
        """The field, for QGIS."""
        name, label, kind, *_ = self
        if isinstance(kind, tuple):
            start = {"defaultValue": 0} if self.has_default else {"optional": True}
            field = QgsProcessingParameterEnum(name, label, list(kind), **start)
        elif kind in _LAYER_TYPES:
            field = QgsProcessingParameterFeatureSource(
                name, label, _LAYER_TYPES[kind], optional=name != "INPUT"
            )
        elif kind in _NUMBER_TYPES:
            field = QgsProcessingParameterNumber(name, label, _NUMBER_TYPES[kind], optional=True, minValue=0)
        elif kind in ("column", "columns"):
            field = QgsProcessingParameterField(
                name, label, None, self.parent, allowMultiple=kind == "columns", optional=True
            )
        elif kind == "position":
            field = QgsProcessingParameterPoint(name, label, optional=True)
        elif kind == "switch":
            field = QgsProcessingParameterBoolean(name, label, defaultValue=False)
        else:
            field = QgsProcessingParameterString(name, label, optional=True)
        if self.advanced:
            field.setFlags(field.flags() | QgsProcessingParameterDefinition.Flag.FlagAdvanced)
        return field

    def is_given(self, values: dict[str, Any]) -> bool:
        """Whether the field was filled in."""
        return values.get(self.name) not in (None, "", NULL)

    def arguments(
        self, algorithm: QgsProcessingAlgorithm, values: dict[str, Any], context: QgsProcessingContext
    ) -> list[str]:
        """What to tell the command. A default goes unsaid, so that what a plan remembers holds."""
        if not self.is_given(values):
            return []
        asked = values, self.name, context
        if self.kind == "switch":
            return [self.flag] if algorithm.parameterAsBoolean(*asked) else []
        if isinstance(self.kind, tuple):
            choice = algorithm.parameterAsEnum(*asked)
            parts = [self.kind[choice]] if choice or not self.has_default else []
        elif self.kind == "whole":
            parts = [str(algorithm.parameterAsInt(*asked))]
        elif self.kind == "position":
            point = algorithm.parameterAsPoint(*asked, QgsCoordinateReferenceSystem("EPSG:4326"))
            parts = [f"{point.x():.7f},{point.y():.7f}"]
        elif self.kind == "columns":  # QGIS 3.32 renamed the method
            parts = (getattr(algorithm, "parameterAsStrings", None) or algorithm.parameterAsFields)(*asked)
        else:
            text = algorithm.parameterAsString(*asked)
            parts = [part.strip() for part in text.split(";")] if self.kind == "texts" else [text]
        return [f"{self.flag}={part}" for part in parts if part]


INPUT = Option("INPUT", "Areas", "shapes", advanced=False)
TERRITORY = Option("TERRITORY", "Territory field, if not 'territory'", "column", advanced=False)
FROM = Option("FROM", "Earlier plan, if the areas have no territories", "table", advanced=False)
FORGET = Option("FORGET", "Ignore the limits that a plan remembers", "switch")
ABSENT = Option("ABSENT", "Absent postmen, as in 3; Hana", "texts", advanced=False)
ONLY = Option("ONLY", "Only these territories, as in 3; Hana", "texts", advanced=False)
LIMITS = (
    Option("DEMAND", "Demand field, if not 'demand'", "column", advanced=False),
    Option("COUNT", "Every area has demand 1", "switch", advanced=False),
    Option("CAPACITY", "Capacity of one postman", "number", advanced=False),
    Option("TERRITORIES", "Exact number of territories", "whole", advanced=False),
    Option("STREETS", "Streets to walk along", "lines", advanced=False),
    Option("DAY", "Working day, in minutes", "number", advanced=False),
    Option("DOOR", "Seconds at the door, for each unit of demand, or a field's name", "text", advanced=False),
    Option("DEPOT", "Depot, or one for each group", "points", advanced=False),
    Option("DEPOT_POSITION", "Depot, as a place on the map", "position", advanced=False, same_as="DEPOT"),
    Option("BARRIERS", "Barriers not to cross", "shapes", advanced=False),
    Option("BY", "Plan each group by itself", "column", advanced=False),
    Option("VOLUMES", "Volumes, if the demands are in another table or in points", "table"),
    Option("VOLUMES_DEMAND", "Demand field of the volumes", "column", same_as="DEMAND", parent="VOLUMES"),
    Option("ON", "Field that joins the volumes, as in postcode or postcode=zip", "text"),
    Option("SCALE", "Multiply every demand by", "number"),
    Option("SPEED", "Speed between stops, in km/h", "number"),
    Option("DEPOT_SPEED", "Speed to and from the depot, in km/h", "number"),
    Option("CAPACITIES", "More capacities, as in parcels=60; street_m=6000", "texts", same_as="CAPACITY"),
    Option("BALANCE", "Loads within this percentage of the mean", "number"),
    Option("MAX_RADIUS", "Largest radius in metres", "number"),
    Option("MAX_GAP", "Widest gap between neighbours in metres", "number"),
    Option("ROSTER", "Roster of postmen", "table"),
    Option("LOCK", "Field that locks areas to a territory", "column"),
    Option("TOGETHER", "Field whose areas stay together", "column"),
    Option("OVERSIZE", "An area above the capacity", ("error", "alone")),
    Option("NO_CONTIGUITY", "Territories may be in pieces", "switch"),
    Option("ID", "Id field", "column"),
    Option("LABEL", "Fields that name an area on maps", "columns"),
    Option("ALLOW_FAR", "Areas far from all others are real", "switch"),
    Option("ALLOW_MISSING", "Allow empty demands and geometries", "switch"),
    Option("FORCE", "Replace an edited or foreign file", "switch"),
)
SEARCH = (
    Option("OBJECTIVE", "Objective", ("practical", "distance"), has_default=False),
    Option("EFFORT", "Effort", ("normal", "fast", "thorough")),
    Option("TIME_LIMIT", "Search for this many seconds instead", "number"),
    Option("SEED", "Random seed", "whole"),
)
