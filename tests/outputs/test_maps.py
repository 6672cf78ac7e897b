"""Map files, the still picture and sweep's chart."""

import re
from itertools import combinations

import numpy as np
import pandas as pd
import pytest
import shapely
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.colors import to_rgb
from matplotlib.figure import Figure

from geockm.errors import InputError, OutputError
from geockm.outputs.cartography.colours import mix, territory_colours
from geockm.outputs.cartography.map_layers import MapLayers, runs
from geockm.outputs.maps import check_map_target, write_map
from geockm.outputs.printing.chart import write_chart
from geockm.outputs.web import grid as web_grid
from tests.outputs.pictured import KINDS, ODD_TEXTS, as_points, in_degrees, judged, town
from tests.support import grid

STARTS = {".html": b"<!DOCTYPE html>", ".png": b"\x89PNG", ".svg": b"<?xml", ".PDF": b"%PDF"}


def plotted(plan):
    figure = Figure(figsize=(9, 9))
    FigureCanvasAgg(figure)
    ax = plan.plot(ax=figure.add_subplot())
    figure.canvas.draw()
    return ax


@pytest.mark.parametrize("suffix", STARTS)
def test_a_map_is_written_by_its_suffix_and_the_same_again(tmp_path, suffix):
    path = tmp_path / f"map{suffix}"
    assert write_map(judged(), path) == []
    first = path.read_bytes()
    write_map(judged(), path)
    assert first.startswith(STARTS[suffix])
    assert path.read_bytes() == first


def test_someone_elses_file_is_kept(tmp_path):
    path = tmp_path / "map.html"
    path.write_text("mine")
    with pytest.raises(OutputError, match="--force"):
        write_map(judged(), path)
    assert path.read_text() == "mine"


@pytest.mark.parametrize(
    ("name", "tiles", "error", "cause"),
    [
        ("map.gif", None, OutputError, r"\.html, \.png, \.svg or \.pdf"),
        ("map.html", "atlas", InputError, "--tiles none"),
        ("map.html", "MapBox", InputError, "needs a key"),
    ],
)
def test_a_map_that_cannot_be_made_is_refused_with_the_remedy(tmp_path, name, tiles, error, cause):
    with pytest.raises(error, match=cause):
        check_map_target(tmp_path / name, sources=(), force=False, tiles=tiles)


def test_the_page_holds_no_other_column_and_no_folder(tmp_path):
    source = tmp_path / "private-folder" / "town.gpkg"
    source.parent.mkdir()
    town(tenant=["Mrs Secret"] * 6).to_file(source)
    page = judged(source).explore().get_root().render()
    assert "Mill Lane" in page
    assert not re.search("Secret|tenant|private-folder", page)


def test_too_many_vertices_are_thinned_but_no_shape_is_lost(monkeypatch):
    monkeypatch.setattr(web_grid, "MOST_VERTICES", 1000)
    shapes = np.array([shapely.Point(0, 0).buffer(5000, quad_segs=2000), shapely.box(0, 0, 0.01, 0.01)])
    encoded = web_grid.Grid(shapely.total_bounds(shapes)).encode(shapes)
    assert encoded["runs"] == [1, 1]
    assert 100 < sum(encoded["sizes"]) <= 1000


def test_any_shape_comes_apart_into_runs():
    holed = "POLYGON ((0 0, 9 0, 0 9, 0 0), (1 1, 2 1, 1 2, 1 1))"
    nested = "GEOMETRYCOLLECTION (POINT (0 0), MULTILINESTRING ((0 0, 1 1), (2 2, 3 3, 4 4)))"
    found = runs(shapely.from_wkt(["MULTIPOINT Z (1 2 3, 4 5 6)", None, holed, "POLYGON EMPTY", nested]))
    assert found.shape.tolist() == [0, 0, 2, 2, 4, 4]
    assert found.size.tolist() == [1, 1, 4, 4, 2, 3]
    assert found.xy[:2].tolist() == [[1, 2], [4, 5]]


@pytest.mark.parametrize("kind", KINDS)
def test_a_still_has_every_colour_and_name_and_a_true_scale(kind):
    plan = KINDS[kind]()
    ax = plotted(plan)
    pixels = np.asarray(ax.figure.canvas.buffer_rgba())[..., :3] / 255
    for colour in territory_colours(plan):
        shade = colour if kind in ("points", "lines") else mix(colour, "#ffffff", 0.4)
        assert (np.abs(pixels - to_rgb(shade)).max(axis=2) < 0.01).sum() > 20
    assert sorted(text.get_text() for text in ax.texts) == ["1", "2", "3"]
    if kind not in ("points", "lines", "pole"):
        (scale,) = ax.artists
        assert scale.txt_label.get_text() == "50 m"
        share = scale.size_bar.get_window_extent().width / ax.bbox.width
        assert share == pytest.approx(50 / (300 * 1.04), rel=0.03)


def test_an_outline_has_no_seam_at_the_antimeridian():
    plan = judged(in_degrees(as_points(town()), 180, -17))
    place, _ = web_grid.projection(plan)
    assert shapely.get_num_geometries(plan.territories.geometry).tolist() == [1, 2, 1]
    assert shapely.get_num_geometries(MapLayers(plan, place).outlines).tolist() == [1, 1, 1]


def test_a_failed_geocode_is_not_drawn():
    areas = as_points(town()).to_crs(4326)
    areas.loc[5, ["geometry", "territory"]] = [shapely.Point(0, 0), None]
    assert np.ptp(plotted(judged(areas, allow_missing=True)).get_xlim()) < 0.01


def test_a_still_is_in_the_plans_coordinates():
    plan = judged()
    ax = plotted(plan)
    assert all(ax.viewLim.contains(*corner) for corner in plan.areas.total_bounds.reshape(2, 2))


def test_a_stills_labels_are_literal_and_never_overlap():
    names = [f"{ODD_TEXTS[4]}{number}" for number in range(100)]
    labels = plotted(judged(grid(*[[1] * 10] * 10, territory=names))).texts
    assert len(labels) > 10
    assert {label.get_text() for label in labels} < set(names)
    assert not any(a.get_window_extent().overlaps(b.get_window_extent()) for a, b in combinations(labels, 2))


def test_a_still_has_a_key_for_faults():
    ax = plotted(judged(capacity=100))
    assert ax.get_title("left") == "3 postmen, 1 fault"
    assert [text.get_text() for text in ax.get_legend().texts] == ["Faults"]


@pytest.mark.parametrize(
    ("swept", "limits", "shown"),
    [
        ("capacity", {"capacity": [120, 180]}, {"Lower bound", "Heaviest"}),
        ("territories", {"capacity": np.nan}, {"Heaviest"}),
        ("scale", {"capacity": 150, "scale": [1, 1.3]}, {"Lower bound", "Heaviest"}),
        (
            "day",
            {"capacity": np.nan, "day": [240, 300], "min_minutes": 9, "max_minutes": 9, "walk_m": 5},
            {"Lower bound", "Longest"},
        ),
    ],
)
def test_the_chart_runs_along_what_was_swept(tmp_path, swept, limits, shown):
    counts = {"territories": [17, 13], "postmen": [17, 13], "lower_bound": [16, 13]}
    figures = {"min_load": [90, 99], "max_load": [119, 149], "distance": 4e4, "silhouette": [0.3, None]}
    table = pd.DataFrame(counts | figures | limits)
    table.attrs["swept"] = swept
    write_chart(table, tmp_path / "chart.svg")
    texts = re.findall("<!-- (.*) -->", (tmp_path / "chart.svg").read_text("utf-8"))
    assert texts.count(swept.capitalize()) >= 4
    assert {"17", "13"} <= set(texts)
    assert set(texts) & {"Lower bound", "Heaviest", "Longest"} == shown
