"""What puts geockm in the Processing Toolbox."""

# ruff: noqa: D102, N802 - QGIS names and documents these methods

from pathlib import Path

from qgis.core import QgsApplication, QgsProcessingProvider
from qgis.PyQt.QtGui import QIcon

from .algorithms import Assign, Check, Cover, Handouts, Replan


class Provider(QgsProcessingProvider):
    """The group of geockm's algorithms."""

    def id(self) -> str:
        return "geockm"

    def name(self) -> str:
        return "geockm"

    def icon(self) -> QIcon:
        return QIcon(str(Path(__file__).with_name("icon.svg")))

    def loadAlgorithms(self) -> None:
        for algorithm in (Assign, Check, Replan, Cover, Handouts):
            self.addAlgorithm(algorithm())


class Plugin:
    """Adds the provider, both in the desktop and in ``qgis_process``."""

    def initProcessing(self) -> None:
        self.provider = Provider()
        QgsApplication.processingRegistry().addProvider(self.provider)

    def initGui(self) -> None:
        self.initProcessing()

    def unload(self) -> None:
        QgsApplication.processingRegistry().removeProvider("geockm")
