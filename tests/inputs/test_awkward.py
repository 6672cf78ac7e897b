"""Published files that are awkward to read, with the answers worked out from their raw bytes."""

import pytest

from tests.inputs.helpers import read

FILES = [
    ("blockgroups.zip", "HOUSEHOLDS", {"crs": 4326}, 663, 332_955, (0, "BKG_KEY", "060750179029")),
    ("no_prj_metres/G_utm.shp", "TotPop90", {}, 159, 6_478_216, None),
    ("feet/streets.shp", "Length", {}, 293, 104_414.09, None),
    ("web_mercator/Soho_Network.shp", "count", {}, 118, 118, None),
    ("invalid_polygons/tokyomet262.shp", "count", {}, 262, 262, (0, "GEOCODE", "08203")),
    ("olinda1_latin1.zip", "V014", {}, 470, 377_779, (49, "NM_BAIR", "Alto da Nação")),
    ("shift_jis/sakaiminato.shp", "SETAI", {}, 51, 13_094, (0, "MOJI", "浜ノ町")),
    ("cycle_hire_osm.geojson", "capacity", {"allow_missing": True}, 532, 10_120, None),
    ("zero-len-line.zip", "count", {"allow_missing": True}, 3, 3, None),
    ("z_lines/storms_xyz.shp", "count", {"crs": 4326}, 71, 71, None),
    ("antimeridian/naturalearth_lowres.shp", "pop_est", {}, 177, 7_654_092_021.3, None),
    ("naturschutz.kml", "HECTARES", {}, 19, 2_538.083, (0, "KüRZEL", "N")),
    ("londonBoroughs.json", "count", {}, 33, 33, (0, "id", "Kingston upon Thames")),
    ("Oregon.gpkg", "count", {"layer": "roads"}, 121, 121, None),
    ("wahllokale.csv", "count", {"crs": 3857}, 800, 800, (0, "AD_NUMMER", "00288001900")),
    ("wahllokale_semikolon.csv", "Stimmbezirke", {}, 249, 800, (1, "Stadtteil", "Sülz")),
]


@pytest.mark.parametrize("case", FILES, ids=[case[0] for case in FILES])
def test_an_awkward_file_gives_its_known_answers(shared, case):
    name, demand, options, rows, total, cell = case
    areas = read(shared / "data" / "awkward" / name, demand, **options)
    assert len(areas.frame) == rows
    assert areas.demand[demand].sum() == pytest.approx(total, abs=0.005)
    assert (areas.frame.crs is None) == name.startswith("no_prj")
    if cell:
        assert areas.frame.loc[cell[:2]] == cell[2]


@pytest.mark.parametrize(
    ("name", "demand", "options", "total"),
    [
        ("column_names.kml", "世帯数", {}, 120),
        ("no_header.csv", "count", {"crs": 27700, "x": "column_3", "y": "column_4"}, 12),
        ("near_zero.csv", "count", {"allow_missing": True}, 12),
        ("no_position.csv", "count", {"allow_missing": True}, 12),
        ("one_column.csv", "count", {}, 12),
        ("folders.kml", "count", {}, 12),
        ("addresses.csv.gz", "count", {}, 12),
        ("waypoints.gpx", "count", {}, 12),
        ("customers.xls", "KG", {}, 120),
    ],
)
def test_a_planners_file_gives_its_twelve_areas(shared, name, demand, options, total):
    areas = read(shared / "data" / "cases" / name, demand, **options)
    assert areas.located.sum() == 12
    assert areas.demand[demand][areas.located].sum() == total
