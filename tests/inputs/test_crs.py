"""Where the coordinates are, and what they mean."""

import pytest
import shapely
from pyproj import CRS

from tests.inputs.helpers import demands, feature, geojson, read, refusal, write
from tests.support import UTM, grid

BERLIN = [(13.40, 52.50), (13.41, 52.51), (13.42, 52.50), (13.43, 52.52)]


def table(folder, xy, header="lon,lat"):
    return write(folder, f"{header},demand\n" + "".join(f"{x},{y},1\n" for x, y in xy))


@pytest.mark.parametrize(
    "header",
    [
        "LON,LAT",
        "geo_lng,geo_lat",
        "Longitude (deg),Latitude (deg)",
        "Länge,Breite",
        "longitud,latitud",
        "経度,緯度",
    ],
)
def test_longitude_and_latitude_mean_wgs84(tmp_path, header):
    frame = read(table(tmp_path, BERLIN, header)).frame
    assert frame.crs == "EPSG:4326"
    assert frame.geometry[0] == shapely.Point(13.4, 52.5)


@pytest.mark.parametrize(
    "header", ["X,Y", "POINT_X,POINT_Y", "xcoord,ycoord", "KOORX,KOORY", "Easting,Northing"]
)
def test_other_coordinates_are_planar_unless_they_could_be_degrees(tmp_path, header):
    areas = read(table(tmp_path, [(500_000, 4_000_000)], header))
    assert areas.frame.crs is None
    assert areas.frame.geometry[0] == shapely.Point(500_000, 4_000_000)
    assert "planar" in areas.notices[0]
    path = table(tmp_path, BERLIN, header)
    assert "--crs EPSG:4326" in refusal(path)
    assert "--crs planar" in refusal(path)
    assert read(path, crs="planar").notices == read(path, crs=4326).notices == ()


def test_words_that_merely_hold_an_x_and_a_y_are_no_coordinates(tmp_path):
    path = table(tmp_path, BERLIN, "max,may")
    assert "No columns give coordinates" in refusal(path)
    assert read(path, x="MAX", y="may", crs=4326).frame.geometry[0] == shapely.Point(13.4, 52.5)
    assert "go together" in refusal(path, x="max")


def test_of_two_pairs_the_crs_chooses(tmp_path):
    path = write(tmp_path, "x,y,lon,lat,demand\n500000,5000000,15,45.15,1\n")
    assert read(path).frame.geometry[0].x == 15
    assert read(path, crs=UTM).frame.geometry[0].x == 500_000
    assert "Several pairs" in refusal(write(tmp_path, "depot_lon,depot_lat,house_lon,house_lat\n1,2,3,4\n"))


@pytest.mark.parametrize(
    ("text", "crs"),
    [
        ("geom,demand\nSRID=3857;POINT (13 52),1\n", "EPSG:3857"),
        ("geom,demand\n0101000020A21000000000000000002A400000000000004A40,1\n", "EPSG:4258"),
        ("place,lon,lat,demand\nPoint(13 52),13,52,1\n", "EPSG:4326"),
        ("demand,WKT,WKT_CRS\n1,POINT (13 52),planar\n", None),
    ],
)
def test_a_column_of_shapes_can_state_its_crs(tmp_path, text, crs):
    frame = read(write(tmp_path, text)).frame
    assert frame.crs == crs
    assert frame.geometry[0] == shapely.Point(13, 52)
    assert set(frame) <= {"lon", "lat", "demand", "geometry"}


def test_a_shape_that_was_cut_off_is_named(tmp_path):
    assert "not a whole shape in 1 of 2 rows: row 3" in refusal(
        write(tmp_path, "wkt\nPOINT (1 2)\nPOINT (1\n")
    )


def test_a_prj_beside_a_csv_states_its_crs(tmp_path):
    write(tmp_path, CRS(UTM).to_wkt(), "areas.prj")
    assert read(table(tmp_path, [(500_000, 4_000_000)], "x,y")).frame.crs == UTM


def test_swapped_axes_are_called_so(tmp_path):
    tokyo = [(35.68, 139.76), (35.69, 139.77)]
    assert "swapped" in refusal(table(tmp_path, tokyo))
    assert "swapped" in refusal(table(tmp_path, tokyo, "x,y"))
    assert "swapped" in refusal(geojson(tmp_path, [feature(at) for at in tokyo]))
    assert "swapped in 1 of 5 rows: row 6" in refusal(table(tmp_path, [*BERLIN, (52.51, 13.41)]))


def test_projected_numbers_are_not_taken_for_degrees(tmp_path):
    assert "out of range in 1 of 1" in refusal(table(tmp_path, [(500_000, 4_000_000)]))
    assert "out of range" in refusal(grid([1]).set_crs(4326, allow_override=True))
    areas = read(geojson(tmp_path, [feature((500_000, 4_000_000))]))
    assert areas.frame.crs is None
    assert "planar" in areas.notices[0]


def test_one_typing_error_does_not_make_a_file_planar(tmp_path):
    xy = [*BERLIN, (13.4, 5251)]
    assert "out of range in 1 of 5 rows: row 5" in refusal(geojson(tmp_path, [feature(at) for at in xy]))
    assert "could be degrees" in refusal(table(tmp_path, xy, "x,y"))


def test_geojson_may_name_its_crs(tmp_path):
    crs = {"type": "name", "properties": {"name": "urn:ogc:def:crs:EPSG::32633"}}
    assert read(geojson(tmp_path, [feature((500_000, 4_000_000))], crs=crs)).frame.crs == UTM


def test_an_override_is_reported_and_moves_nothing():
    areas = read(grid([1]), crs="EPSG:32634")
    assert areas.frame.crs == "EPSG:32634"
    assert areas.frame.geometry[0] == grid([1]).geometry[0]
    assert "UTM zone 33N" in areas.notices[0]
    assert read(grid([1]), crs=UTM).notices == ()
    assert "not a known CRS" in refusal(grid([1]), crs="EPSG:0")


def test_degrees_labelled_as_metres_are_refused(tmp_path):
    assert "look like degrees" in refusal(table(tmp_path, BERLIN, "x,y"), crs=UTM)


def test_a_failed_geocode_is_caught(tmp_path):
    path = table(tmp_path, [*BERLIN, (0, 0)])
    assert "failed geocode leaves it, in 1 of 5 rows: row 6" in refusal(path)
    assert read(path, allow_missing=True).located.tolist() == [True] * 4 + [False]
    assert "failed geocode" in refusal(table(tmp_path, [(0, 0), (500_000, 4_000_000)], "x,y"))


@pytest.mark.parametrize(("xy", "crs"), [([(0, 0), (0.01, 0)], 4326), ([(0, 0), (11_000, 0)], "planar")])
def test_the_origin_among_other_points_is_a_place(tmp_path, xy, crs):
    assert read(table(tmp_path, xy, "x,y"), crs=crs).located.all()


@pytest.mark.parametrize(
    ("name", "cell", "point"),
    [
        ("place", "52.5, 13.4", (13.4, 52.5)),
        ("place", "(52.5,13.4)", (13.4, 52.5)),
        ("place", "[52.5 -13.4]", (-13.4, 52.5)),
        ("place", "52,5; 13,4", (13.4, 52.5)),
        ("place", "139.7,35.6,0", (139.7, 35.6)),
        ("Geocode Lng/Lat", "-75.16,39.93", (-75.16, 39.93)),
        ("lonlat", "13.4, 52.5", (13.4, 52.5)),
        ("lat, lon", "13.4, 52.5", (52.5, 13.4)),
    ],
)
def test_both_coordinates_may_be_in_one_column(tmp_path, name, cell, point):
    areas = read(write(tmp_path, f'Title\n"{name}",demand\n"{cell}","3,5"\n'))
    assert areas.frame.geometry.tolist() == [shapely.Point(point)]
    assert areas.frame.crs == "EPSG:4326"
    assert areas.frame[name].tolist() == [cell]
    assert bool(areas.notices) == (name == "place")


def test_a_table_of_pairs_has_its_header_and_notes_found(tmp_path):
    text = 'name,at,demand\n"Two\nlines",%s,1\nB,"52.5, 13.4",2\nC,"52.6, 13.4",4\nSource: council\n'
    assert demands(read(write(tmp_path, text % '"52.4, 13.4"'))) == [1, 2, 4]
    assert "The first holds 'unknown'" in refusal(write(tmp_path, text % "unknown"), "count")


def test_one_stray_pair_does_not_turn_the_others_round(tmp_path):
    path = write(tmp_path, "place;demand\n57.1, -2.2;1\n57.2, -2.1;1\n99.999999, 0.0;1\n")
    assert read(path, allow_missing=True).frame.geometry[0] == shapely.Point(-2.2, 57.1)


def test_pairs_that_are_broken_or_ambiguous_get_their_cause(tmp_path):
    assert "row 4. The first holds 'n/a'" in refusal(
        write(tmp_path, "at;demand\n1.5, 2.5;1\n1.5, 2.5;1\nn/a;1\n")
    )
    path = write(tmp_path, "from;to;demand\n52.5, 13.4;48.1, 11.5;1\n")
    assert "Several columns give coordinates" in refusal(path)
    assert read(path, x="to", y="to").frame.geometry[0] == shapely.Point(11.5, 48.1)
