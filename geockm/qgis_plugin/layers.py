"""Layers to the command as files, and its results back to the project."""

from __future__ import annotations

import json
import re
from itertools import count
from pathlib import Path

from osgeo import gdal  # type: ignore[import-not-found] # it comes with QGIS
from qgis.core import (
    QgsFeatureRequest,
    QgsProcessingAlgorithm,
    QgsProcessingContext,
    QgsProcessingException,
    QgsProcessingFeatureSource,
    QgsProcessingFeatureSourceDefinition,
    QgsProcessingFeedback,
    QgsProviderRegistry,
    QgsVectorFileWriter,
    QgsVectorLayer,
)


class Input:
    """A layer as the user sees it: with its selection, filter, joins, CRS and unsaved edits."""

    def __init__(
        self, algorithm: QgsProcessingAlgorithm, name: str, value: object, context: QgsProcessingContext
    ) -> None:
        self.source = algorithm.parameterAsSource({name: value}, name, context)
        if self.source is None:
            raise QgsProcessingException(algorithm.invalidSourceError({name: value}, name))
        whole = value.source if isinstance(value, QgsProcessingFeatureSourceDefinition) else value
        layer = algorithm.parameterAsVectorLayer({name: whole}, name, context)
        origin = QgsProviderRegistry.instance().decodeUri(layer.providerType(), layer.source())
        path = origin.get("path")
        self.file = Path(path).resolve() if path and Path(path).is_file() else None
        self.key = _key(layer)
        self.may_be_plan = (
            str(path).lower().endswith(".gpkg") and (origin.get("layerName") or "areas") == "areas"
        )

    def export(self, folder: Path, context: QgsProcessingContext, feedback: QgsProcessingFeedback) -> Path:
        """Save a copy in `folder`, under the original's name, by which a plan remembers its streets."""
        folder.mkdir()
        path = folder / f"{self.file.stem if self.file else folder.name}.gpkg"
        options = QgsVectorFileWriter.SaveVectorOptions()
        options.driverName, options.layerName = "GPKG", "areas" if self.may_be_plan else folder.name
        options.layerOptions = [f"FID={self.key}", "GEOMETRY_NAME=geockm_shape", "SPATIAL_INDEX=NO"]
        source = self.source
        writer = QgsVectorFileWriter.create(
            str(path),
            source.fields(),
            source.wkbType(),
            source.sourceCrs(),
            context.transformContext(),
            options,
        )
        unchecked = QgsProcessingFeatureSource.Flag.FlagSkipGeometryValidityChecks  # geockm copes with them
        for feature in source.getFeatures(QgsFeatureRequest(), unchecked):
            if feedback.isCanceled() or _has_failed(writer) or not writer.addFeature(feature):
                break
        if _has_failed(writer):
            raise QgsProcessingException(f"Cannot pass {source.sourceName()} on: {writer.errorMessage()}")
        del writer  # the only way to close the file
        if self.file and self.may_be_plan:
            _copy_memory(self.file, path)
        return path


def names_in(path: Path) -> set[str]:
    """The names of a GeoPackage's layers."""
    plan = gdal.OpenEx(str(path), gdal.OF_VECTOR)
    return {plan.GetLayer(number).GetName() for number in range(plan.GetLayerCount())}


def load(uris: dict[str, str], context: QgsProcessingContext) -> None:
    """Have layers of a saved plan added to the project, the last on top, in the styles saved with them."""
    for height, (name, uri) in enumerate(uris.items()):
        layer = QgsVectorLayer(uri, name, "ogr")
        context.temporaryLayerStore().addMapLayer(layer)
        details = QgsProcessingContext.LayerDetails(name, context.project(), name.upper())
        details.forceName, details.layerSortKey = True, height
        context.addLayerToLoadOnCompletion(layer.id(), details)


def _key(layer: QgsVectorLayer) -> str:
    """The name for the copy's key. A field of that name would have to be unique, and would order the rows."""
    names = [name.lower() for name in layer.fields().names()]
    has_new_rows = layer.isEditable() and bool(layer.editBuffer().addedFeatures())
    own = "".join(names[field] for field in layer.primaryKeyAttributes())
    if re.fullmatch(r"fid(_\d+)?", own) and not has_new_rows:
        return own
    return next(name for name in map("fid_{}".format, count(2)) if name not in names)


def _has_failed(writer: QgsVectorFileWriter) -> bool:
    return bool(writer.hasError() != QgsVectorFileWriter.WriterError.NoError)


def _copy_memory(original: Path, copy: Path) -> None:
    """Let the copy of a saved plan remember the same limits, and carry the same streets and the like."""
    plan = gdal.OpenEx(str(original), gdal.OF_VECTOR)
    areas = plan.GetLayerByName("areas")
    if areas is None or not (record := areas.GetMetadataItem("geockm")):
        return
    saved = gdal.OpenEx(str(copy), gdal.OF_VECTOR | gdal.OF_UPDATE)
    saved.GetLayer(0).SetMetadataItem("geockm", record)
    for name in json.loads(record).get("carries", ()):
        if (carried := plan.GetLayerByName(name)) is not None:
            saved.CopyLayer(carried, name, ["SPATIAL_INDEX=NO"])
