"""A saved plan in real QGIS: how it looks, and what QGIS does to the file."""

import geopandas as gpd
import pytest
import shapely

from geockm import record
from geockm.errors import OutputError
from geockm.outputs.cartography.colours import BARRIER, FAULT, INK, STREET, mix, territory_colours
from geockm.outputs.saving import fingerprint
from geockm.outputs.saving.plan_files import write_plan
from tests.outputs.handmade import plan_of, save, with_rounds
from tests.support import EAST, NORTH, UTM, grid, square

SPOTS = [(EAST + x, NORTH + 50) for x in (50, 150, 250)]
SHAPES = {
    "Polygon": [square(x, 0) for x in (0, 100, 200)],
    "Point": list(shapely.points(SPOTS)),
    "LineString": [shapely.LineString([(x - 50, y - 50), (x + 50, y + 50)]) for x, y in SPOTS],
}
NAMES = ("Zoë's <b>", "Zoë's <b>", 'a\\"境')


def saved(folder, shapes, labels):
    plan = plan_of(gpd.GeoDataFrame({"geom": 0}, range(len(shapes)), geometry=shapes, crs=UTM), labels)
    write_plan(plan, folder / "plan.gpkg", force=False)
    colour = dict(zip(plan.territories["territory"], territory_colours(plan), strict=True))
    return f"{folder / 'plan.gpkg'}|layername=", [colour[label] for label in labels]


def looks_like(pixel, colour):
    """Whether the pixel is this colour, more or less thinned with white."""
    ink = [255 - value for value in bytes.fromhex(colour[1:])]
    share = (765 - sum(pixel)) / sum(ink)
    return share > 0.5 and list(pixel) == pytest.approx([255 - share * value for value in ink], abs=25)


@pytest.mark.parametrize("family", SHAPES)
@pytest.mark.parametrize("labels", [(1, 1, 2), NAMES])
def test_areas_open_in_the_colours_of_the_map(qgis, tmp_path, family, labels):
    layer, colours = saved(tmp_path, SHAPES[family], labels)
    assert qgis("colours", layer + "areas") == colours
    assert all(
        map(looks_like, qgis("draw", [layer + "areas"], spots=SPOTS[1:2])["spots"], colours[1:2], strict=True)
    )


@pytest.mark.parametrize("labels", [(1, 1, 2), NAMES])
def test_territories_open_coloured_and_labelled(qgis, tmp_path, labels):
    layer, colours = saved(tmp_path, SHAPES["Polygon"], labels)
    assert qgis("colours", layer + "territories") == colours[1:]
    drawn = qgis("draw", [layer + "territories", layer + "areas"])
    assert (drawn["labels"], drawn["bold"]) == (sorted(map(str, labels[1:])), True)


@pytest.mark.parametrize("labels", [(1, 2, 3), NAMES])
def test_each_kind_of_shape_in_a_mixed_layer_is_drawn(qgis, tmp_path, labels):
    layer, colours = saved(tmp_path, [shapes[i] for i, shapes in enumerate(SHAPES.values())], labels)
    drawn = qgis("draw", [f"{layer}areas|geometrytype={family}" for family in SHAPES], spots=SPOTS)
    assert list(map(looks_like, drawn["spots"], colours, strict=True)) == [True] * 3


@pytest.mark.parametrize("name", [int, "Round {}".format])
def test_thousands_of_territories_keep_their_colours(qgis, tmp_path, name):
    layer, colours = saved(tmp_path, list(grid(*[[1] * 50] * 40).geometry), list(map(name, range(1, 2001))))
    assert qgis("colours", layer + "areas") == colours


@pytest.mark.parametrize(("labels", "new"), [((1, 1, 2), 99), (NAMES, "Newcomer")])
def test_an_area_given_to_another_or_a_new_territory_stays_visible(qgis, tmp_path, labels, new):
    layer, colours = saved(tmp_path, SHAPES["Polygon"], labels)
    qgis("edit", layer + "areas", {1: labels[2], 2: new, 3: None})
    assert qgis("colours", layer + "areas") == [colours[2], FAULT, FAULT]
    for order in (["areas", "territories"], ["territories", "areas"]):
        (pixel,) = qgis("draw", [layer + name for name in order], spots=[(EAST + 170, NORTH + 20)])["spots"]
        assert pixel[0] > max(pixel[1:]) + 50


def test_routes_open_in_their_territories_colours_with_arrows(qgis, tmp_path):
    plan = plan_of(**with_rounds())
    write_plan(plan, path := tmp_path / "plan.gpkg", force=False)
    routes = f"{path}|layername=routes"
    assert qgis("colours", routes) == [mix(colour, INK, 0.35) for colour in territory_colours(plan)]
    assert qgis("symbol_parts", routes) == ["MarkerLine", "SimpleMarker arrowhead", "SimpleLine"]


def test_the_carried_layers_open_in_the_colours_of_the_map(qgis, tmp_path):
    save(path := tmp_path / "plan.gpkg", **with_rounds())
    layers = ["streets", "depots", "barriers|geometrytype=Polygon", "barriers|geometrytype=LineString"]
    colours = [qgis("colours", f"{path}|layername={layer}") for layer in layers]
    assert colours == [[STREET], [INK], [BARRIER], [BARRIER]]


def test_a_plan_that_qgis_only_opened_is_replaced_but_not_one_that_it_edits(qgis, tmp_path):
    save(path := tmp_path / "plan.gpkg")
    areas = f"{path}|layername=areas"
    qgis("draw", [areas, f"{path}|layername=territories"])
    qgis("edit", areas, {1: 2}, save=False)
    with pytest.raises(OutputError, match="being edited in QGIS"):
        save(path, force=True)
    qgis("close_all")
    assert save(path).notices == ()

    qgis("edit", areas, {1: 2})
    with pytest.raises(OutputError, match="has been edited"):
        save(path)


@pytest.mark.parametrize("suffix", [".gpkg", ".geojson"])
def test_a_plan_remembers_its_limits_after_an_edit_in_qgis(qgis, tmp_path, suffix):
    save(path := tmp_path / f"plan{suffix}", options={"capacity": 30})
    qgis("edit", f"{path}|layername=areas", {1: 2})
    assert (fingerprint.state(path), record.recall(path)) == ("edited", {"capacity": 30})
