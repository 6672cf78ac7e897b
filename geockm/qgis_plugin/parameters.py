"""The dialogs' fields, each of which stands for the command's option of the same name."""

from __future__ import annotations

from typing import Any, NamedTuple

from qgis.core import (
    QgsProcessing,
    QgsProcessingAlgorithm,
    QgsProcessingContext,
    QgsProcessingParameterBoolean,
    QgsProcessingParameterDefinition,
    QgsProcessingParameterEnum,
    QgsProcessingParameterFeatureSource,
    QgsProcessingParameterField,
    QgsProcessingParameterNumber,
    QgsProcessingParameterString,
)

_LAYER_TYPES = {
    "shapes": [QgsProcessing.SourceType.TypeVectorAnyGeometry],
    "lines": [QgsProcessing.SourceType.TypeVectorLine],
    "table": [QgsProcessing.SourceType.TypeVector],
}
_NUMBER_TYPES = {
    "number": QgsProcessingParameterNumber.Type.Double,
    "whole": QgsProcessingParameterNumber.Type.Integer,
}


class Option(NamedTuple):
    """A field of a dialog. Its `kind` is a word, or the choices, of which the first is the default."""

    name: str
    label: str
    kind: str | tuple[str, ...]
    advanced: bool = True

    @property
    def flag(self) -> str:
        """The command's option."""
        return "--capacity" if self.kind == "capacities" else "--" + self.name.lower().replace("_", "-")

    @property
    def is_layer(self) -> bool:
        """Whether the value is a layer, which the command needs as a file."""
        return self.kind in _LAYER_TYPES

    def parameter(self) -> QgsProcessingParameterDefinition:
        """The field, for QGIS."""
        name, label, kind, _ = self
        if isinstance(kind, tuple):
            field = QgsProcessingParameterEnum(name, label, list(kind), defaultValue=0)
        elif kind in _LAYER_TYPES:
            field = QgsProcessingParameterFeatureSource(
                name, label, _LAYER_TYPES[kind], optional=name != "INPUT"
            )
        elif kind in _NUMBER_TYPES:
            field = QgsProcessingParameterNumber(name, label, _NUMBER_TYPES[kind], optional=True, minValue=0)
        elif kind == "column":
            field = QgsProcessingParameterField(name, label, parentLayerParameterName="INPUT", optional=True)
        elif kind == "switch":
            field = QgsProcessingParameterBoolean(name, label, defaultValue=False)
        else:
            field = QgsProcessingParameterString(name, label, optional=True)
        if self.advanced:
            field.setFlags(field.flags() | QgsProcessingParameterDefinition.Flag.FlagAdvanced)
        return field

    def arguments(
        self, algorithm: QgsProcessingAlgorithm, values: dict[str, Any], context: QgsProcessingContext
    ) -> list[str]:
        """What to tell the command. A default goes unsaid, so that what a plan remembers holds."""
        if isinstance(self.kind, tuple):
            choice = algorithm.parameterAsEnum(values, self.name, context)
            return [f"{self.flag}={self.kind[choice]}"] if choice else []
        if self.kind == "switch":
            return [self.flag] if algorithm.parameterAsBoolean(values, self.name, context) else []
        text = algorithm.parameterAsString(values, self.name, context)
        if text and self.kind == "whole":
            text = str(algorithm.parameterAsInt(values, self.name, context))
        parts = map(str.strip, text.split(";")) if self.kind == "capacities" else [text]
        return [f"{self.flag}={part}" for part in parts if part]


INPUT = Option("INPUT", "Areas", "shapes", advanced=False)
TERRITORY = Option("TERRITORY", "Territory field, if not 'territory'", "column", advanced=False)
FROM = Option("FROM", "Earlier plan, if the areas have no territories", "table", advanced=False)
FORGET = Option("FORGET", "Ignore the limits that a plan remembers", "switch")
LIMITS = (
    Option("DEMAND", "Demand field, if not 'demand'", "column", advanced=False),
    Option("COUNT", "Every area has demand 1", "switch", advanced=False),
    Option("CAPACITY", "Capacity of one postman", "number", advanced=False),
    Option("TERRITORIES", "Exact number of territories", "whole", advanced=False),
    Option("STREETS", "Streets to walk along", "lines", advanced=False),
    Option("BARRIERS", "Barriers not to cross", "shapes", advanced=False),
    Option("BY", "Plan each group by itself", "column", advanced=False),
    Option("CAPACITIES", "More capacities, as in parcels=60; street_m=6000", "capacities"),
    Option("BALANCE", "Loads within this percentage of the mean", "number"),
    Option("MAX_RADIUS", "Largest radius in metres", "number"),
    Option("MAX_GAP", "Widest gap between neighbours in metres", "number"),
    Option("ROSTER", "Roster of postmen", "table"),
    Option("LOCK", "Field that locks areas to a territory", "column"),
    Option("TOGETHER", "Field whose areas stay together", "column"),
    Option("OVERSIZE", "An area above the capacity", ("error", "alone")),
    Option("NO_CONTIGUITY", "Territories may be in pieces", "switch"),
    Option("ID", "Id field", "column"),
    Option("ALLOW_MISSING", "Allow empty demands and geometries", "switch"),
    Option("FORCE", "Replace an edited or foreign file", "switch"),
)
SEARCH = (
    Option("EFFORT", "Effort", ("normal", "fast", "thorough")),
    Option("TIME_LIMIT", "Search for this many seconds instead", "number"),
    Option("SEED", "Random seed", "whole"),
)
