"""What a planner does in QGIS. This runs in QGIS's own Python, and answers one call per line of input."""

import json
import os
import sys
import traceback

import qgis.utils
from qgis import core
from qgis.PyQt.QtCore import QSize

kept_open = []


def open_layer(uri):
    layer = core.QgsVectorLayer(uri, "layer", "ogr")
    assert layer.isValid(), uri
    return layer


def colours(uri):
    """The colour in which each feature is drawn, in the style that the layer opens with."""
    layer, context = open_layer(uri), core.QgsRenderContext()
    context.expressionContext().appendScopes(core.QgsExpressionContextUtils.globalProjectLayerScopes(layer))
    renderer, found = layer.renderer().clone(), []
    renderer.startRender(context, layer.fields())
    for feature in layer.getFeatures():
        context.expressionContext().setFeature(feature)
        found += [symbol.color().name() for symbol in renderer.symbolsForFeature(feature, context)]
    renderer.stopRender(context)
    return found


def draw(uris, path=None, size=(600, 400), spots=(), crs=None):
    """Draw the layers, the first on top. Return the labels, and the colour at each spot."""
    layers, settings = [open_layer(uri) for uri in uris], core.QgsMapSettings()
    settings.setLayers(layers)
    settings.setDestinationCrs(core.QgsCoordinateReferenceSystem(crs) if crs else layers[0].crs())
    settings.setOutputSize(QSize(*size))
    settings.setExtent(settings.fullExtent())
    job = core.QgsMapRendererSequentialJob(settings)
    job.start()
    job.waitForFinished()
    image, labels = job.renderedImage(), job.takeLabelingResults()
    if path:
        image.save(path)
    pixels = [settings.mapToPixel().transform(x, y) for x, y in spots]
    return {
        "labels": sorted(label.labelText for label in labels.labelsWithinRect(settings.visibleExtent())),
        "bold": all(label.labelFont.bold() for label in labels.labelsWithinRect(settings.visibleExtent())),
        "spots": [image.pixelColor(int(pixel.x()), int(pixel.y())).getRgb()[:3] for pixel in pixels],
    }


def symbol_parts(uri):
    """What the layer's first symbol is made of."""
    layer, parts = open_layer(uri), []
    symbol = layer.renderer().symbols(core.QgsRenderContext())[0]
    for part in symbol.symbolLayers():
        parts.append(part.layerType())
        if part.subSymbol():
            marker = part.subSymbol().symbolLayer(0)
            parts.append(f"{marker.layerType()} {marker.properties()['name']}")
    return parts


def edit(uri, changes=None, save=True):
    """Switch editing on and give features other territories. Unless saved, the layer stays in editing."""
    layer = open_layer(uri)
    assert layer.startEditing()
    change(layer, changes or {})
    if save:
        assert layer.commitChanges()
    else:
        kept_open.append(layer)


def change(layer, territories):
    for feature, territory in territories.items():
        assert layer.changeAttributeValue(int(feature), layer.fields().indexOf("territory"), territory)


def close_all():
    for layer in kept_open:
        layer.rollBack()
    kept_open.clear()
    core.QgsProject.instance().clear()


def flags():
    """The command's options that each algorithm can pass."""
    algorithms = core.QgsApplication.processingRegistry().providerById("geockm").algorithms()
    return {algorithm.name(): [option.flag for option in algorithm.options] for algorithm in algorithms}


class Feedback(core.QgsProcessingFeedback):
    def __init__(self, cancel):
        super().__init__()
        self.errors, self.stages, self.cancels = [], [], cancel

    def reportError(self, error, _fatal=False):  # noqa: N802 - QGIS's name
        self.errors.append(error)

    def setProgressText(self, text):  # noqa: N802 - QGIS's name
        self.stages.append(text)
        if self.cancels:
            self.cancel()


def run(name, values, selected=None, unsaved=None, cancel=False):
    """Run an algorithm as its dialog does, on a layer of the project."""
    from processing.gui.Postprocessing import handleAlgorithmResults

    project, layer = core.QgsProject.instance(), open_layer(values["INPUT"])
    project.addMapLayer(layer)
    if unsaved:
        layer.startEditing()
        change(layer, unsaved)
    layer.selectByIds(selected or [])
    values["INPUT"] = core.QgsProcessingFeatureSourceDefinition(layer.id(), bool(selected))
    context, feedback = core.QgsProcessingContext(), Feedback(cancel)
    context.setProject(project)
    context.setInvalidGeometryCheck(core.QgsFeatureRequest.InvalidGeometryCheck.GeometryAbortOnInvalid)
    algorithm = core.QgsApplication.processingRegistry().createAlgorithmById(f"geockm:{name}")
    results, is_done = algorithm.run(values, context, feedback)
    if is_done:
        handleAlgorithmResults(algorithm, context, feedback, parameters=values)
    layer.rollBack()
    project.removeMapLayer(layer)
    added = {
        added.name(): [added.renderer().type(), added.labelsEnabled(), added.featureCount()]
        for added in project.mapLayers().values()
    }
    project.clear()
    return {"results": results, "errors": feedback.errors, "stages": feedback.stages, "added": added}


def main():
    answers, sys.stdout = sys.stdout, sys.stderr
    application = core.QgsApplication([], True)
    application.initQgis()
    qgis.utils.plugin_paths = [os.environ["QGIS_PLUGINPATH"]]
    qgis.utils.updateAvailablePlugins()
    assert qgis.utils.loadPlugin("geockm_qgis")
    assert qgis.utils.startProcessingPlugin("geockm_qgis")
    for line in sys.stdin:
        function, arguments, keywords = json.loads(line)
        try:
            answer = [globals()[function](*arguments, **keywords), None]
        except Exception:  # noqa: BLE001 - the test that called reports it
            answer = [None, traceback.format_exc()]
        answers.write(json.dumps(answer, default=str) + "\n")
        answers.flush()
    os._exit(0)  # QGIS may crash while Python takes it apart


if __name__ == "__main__":
    main()
