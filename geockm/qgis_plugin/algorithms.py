"""The algorithms: each turns its dialog into a command, and the summary into results."""

# ruff: noqa: N802 - QGIS names these methods

from __future__ import annotations

import tempfile
from pathlib import Path
from typing import Any

from qgis.core import (
    QgsProcessingAlgorithm,
    QgsProcessingContext,
    QgsProcessingFeedback,
    QgsProcessingOutputBoolean,
    QgsProcessingOutputNumber,
    QgsProcessingOutputVectorLayer,
    QgsProcessingParameterFileDestination,
)

from . import command, layers
from .parameters import ABSENT, FORGET, FROM, INPUT, LIMITS, ONLY, SEARCH, TERRITORY, Option

Values = dict[str, Any]

_PLAN: Values = {"name": "OUTPUT", "description": "Plan", "fileFilter": "GeoPackage (*.gpkg)"}
_MAP = {
    "name": "MAP",
    "description": "Web map",
    "fileFilter": "HTML (*.html)",
    "optional": True,
    "createByDefault": False,
}
_PAGES = {"name": "OUTPUT", "description": "Handouts", "fileFilter": "PDF (*.pdf);;GPX for a phone (*.gpx)"}

_LAYERS = ("areas", "routes", "territories", "depots")
"""What is added to the project, from the bottom up, if the plan has it."""


class _Command(QgsProcessingAlgorithm):
    """One of geockm's commands. A subclass has the command's name, and its docstring is its help."""

    title: str
    options: tuple[Option, ...]
    destinations: tuple[Values, ...] = (_PLAN, _MAP)
    figures: tuple[str, ...] = (
        "postmen",
        "lower_bound",
        "distance",
        "border_m",
        "walk_m",
        "depot_m",
        "max_minutes",
    )

    def __init__(self) -> None:
        super().__init__()
        self.saved: dict[str, str] = {}

    def name(self) -> str:
        return type(self).__name__.lower()

    def displayName(self) -> str:
        return self.title

    def shortHelpString(self) -> str:
        return "\n".join(" ".join(paragraph.split()) for paragraph in str(self.__doc__).split("\n\n"))

    def icon(self) -> object:
        return self.provider().icon()

    def createInstance(self) -> _Command:
        return type(self)()

    def initAlgorithm(self, _configuration: object = None) -> None:
        for option in self.options:
            self.addParameter(option.parameter())
        for destination in self.destinations:
            self.addParameter(QgsProcessingParameterFileDestination(**destination))
        for name in _LAYERS if _MAP in self.destinations else ():
            self.addOutput(QgsProcessingOutputVectorLayer(f"{name.upper()}_LAYER", name.capitalize()))
        for name in self.figures:
            self.addOutput(QgsProcessingOutputNumber(name.upper(), name.replace("_", " ").capitalize()))
        self.addOutput(QgsProcessingOutputBoolean("VALID", "Keeps every limit"))

    def prepareAlgorithm(self, values: Values, context: QgsProcessingContext, _feedback: object) -> bool:
        """Read the dialog, in the main thread, to which the project's layers belong."""
        names = [destination["name"] for destination in self.destinations]
        files = {name: self.parameterAsFileOutput(values, name, context) for name in names}
        self.files = {name: Path(path).resolve() for name, path in files.items() if path}
        self.arguments = [self.name(), *(f"--{name.lower()}={path}" for name, path in self.files.items())]
        self.arguments += ["--no-map"] if "MAP" in files and not files["MAP"] else []
        self.inputs = {}
        for option in self.options:
            if not option.is_layer:
                self.arguments += option.arguments(self, values, context)
            elif option is INPUT or option.is_given(values):
                self.inputs[option] = layers.Input(self, option.name, values.get(option.name), context)
        return True

    def processAlgorithm(
        self, _values: Values, context: QgsProcessingContext, feedback: QgsProcessingFeedback
    ) -> Values:
        with tempfile.TemporaryDirectory(prefix="geockm-") as folder:
            words = {option.flag: f"“{option.label.split(',')[0]}”" for option in reversed(self.options)}
            for option, given in self.inputs.items():
                copy = given.export(Path(folder, option.name.lower()), context, feedback)
                self.arguments.append(str(copy) if option is INPUT else f"{option.flag}={copy}")
                words[str(copy)] = given.source.sourceName()
            original = self.inputs[INPUT].file  # the streets of a plan in format 1 are looked for beside it
            originals = [str(given.file) for given in self.inputs.values() if given.file]
            summary = command.run(
                self.arguments, original.parent if original else Path(folder), originals, words, feedback
            )
        if not summary:
            return {}
        self._report(summary, feedback)
        results = {name.upper(): summary.get(name) for name in (*self.figures, "valid")}
        results.update({name: str(path) for name, path in self.files.items()})
        if (plan := self.files.get("OUTPUT")) and plan.suffix.lower() == ".gpkg":
            written = layers.names_in(plan)
            self.saved = {name: f"{plan}|layername={name}" for name in _LAYERS if name in written}
        return {**results, **{f"{name.upper()}_LAYER": uri for name, uri in self.saved.items()}}

    def postProcessAlgorithm(self, context: QgsProcessingContext, _feedback: object) -> Values:
        layers.load(self.saved, context)
        return {}

    def _report(self, summary: Values, feedback: QgsProcessingFeedback) -> None:
        for notice in summary["notices"]:
            feedback.pushWarning(notice)
        for fault in summary.get("faults", ()):
            feedback.reportError(fault["message"])
        figures = "Postmen: {postmen:,}. Lower bound: {lower_bound:,}.".format(**summary)
        feedback.pushInfo(f"{figures} This is the proven minimum." if summary["is_minimal"] else figures)


class Assign(_Command):
    """Splits polygons, points or lines among the fewest postmen.

    Each gets one compact territory in one piece, whose load is at most the capacity. With a number of
    territories and no capacity, the work is shared evenly.

    With streets each postman also gets a round, which the working day can limit.
    """

    title = "Assign areas to territories"
    options = (INPUT, *LIMITS, *SEARCH)


class Check(_Command):
    """Judges any layer that gives each area a territory, unsaved edits included.

    The log lists what is overloaded, split or unassigned, and the result has fresh outlines and loads. A
    plan that geockm saved remembers its limits.
    """

    title = "Check a plan"
    options = (INPUT, TERRITORY, *LIMITS, FORGET)
    destinations = (_PLAN | {"optional": True}, _MAP)


class Replan(_Command):
    """Makes a plan valid again, and moves as few areas as it can.

    Territories keep their names, and the field moved_from shows what moved. A plan that geockm saved
    remembers its limits.
    """

    title = "Replan, changing little"
    options = (INPUT, TERRITORY, FROM, *LIMITS, FORGET, *SEARCH)
    figures = (*_Command.figures, "moved_areas", "moved_demand")


class Cover(_Command):
    """Shares out absent postmen's rounds for a day.

    Everyone else keeps their areas, and the field moved_from shows the pieces that they take as well.
    """

    title = "Cover for absent postmen"
    options = (INPUT, ABSENT, TERRITORY, *LIMITS, FORGET)
    figures = Replan.figures


class Handouts(_Command):
    """Prints a page for each postman, from a plan as you see it, unsaved edits included.

    With streets, the page shows the round and lists the areas in walking order. A file that ends in .gpx
    gets the rounds as tracks for a phone.
    """

    title = "Print handouts"
    options = (*Check.options, ONLY)
    destinations = (_PAGES,)
