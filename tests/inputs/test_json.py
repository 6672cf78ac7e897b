"""GeoJSON: its ids, encodings and faults."""

import pytest
import shapely

from tests.inputs.helpers import demands, feature, geojson, read, refusal, write


@pytest.mark.parametrize(
    ("ids", "column"), [([7, 3], "id"), ([0, 1], "id"), (["b", "a"], "id"), ([7, 7], None)]
)
def test_geojson_feature_ids_are_kept_if_they_are_sound(tmp_path, ids, column):
    areas = read(geojson(tmp_path, [feature(demand=n, members={"id": key}) for n, key in enumerate(ids)]))
    assert areas.id_column == column
    assert demands(areas) == [0, 1]
    assert areas.frame["id"].tolist() == ids
    assert column or "duplicates" in areas.notices[0]


@pytest.mark.parametrize("own", [[9, 8], ["x", "y"]])
@pytest.mark.parametrize(
    ("ids", "name"), [([7, 3], "id"), (["b", "a"], "id"), (["b", 3], "id"), ([7, 3], "ID")]
)
def test_a_feature_id_survives_beside_a_property_id(tmp_path, own, ids, name):
    features = [feature(members={"id": key}, **{name: value}) for key, value in zip(ids, own, strict=True)]
    areas = read(geojson(tmp_path, features))
    assert areas.frame[name].tolist() == own
    assert areas.values("feature_id").tolist() == list(map(str, ids))
    assert areas.id_column == name


def test_a_feature_id_that_repeats_the_property_is_not_kept_twice(tmp_path):
    assert list(read(geojson(tmp_path, [feature(members={"id": 7}, id=7)])).frame) == [
        "demand",
        "id",
        "geometry",
    ]


def test_properties_named_like_a_features_members_are_not_counted_as_features(tmp_path):
    features = [feature(demand=3, geometry="point", properties=12), feature(demand=4)]
    assert demands(read(geojson(tmp_path, features))) == [3, 4]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_geojson_in_any_encoding_keeps_its_properties(tmp_path, encoding):
    features = [feature(demand="12", name="Köln", geometry="flat", wkb_geometry=1), feature(demand=3.5)]
    areas = read(geojson(tmp_path, features, encoding=encoding))
    assert demands(areas) == [12, 3.5]
    assert areas.frame.loc[0, ["name", "geometry", "wkb_geometry"]].tolist() == ["Köln", "flat", 1]
    assert areas.frame.geometry[0] == shapely.Point(13.4, 52.5)


def test_an_integer_past_64_bits_keeps_its_digits(tmp_path):
    frame = read(geojson(tmp_path, [feature(code=2**64 + 1, note=f'{{"code": {2**64}}}')])).frame
    assert frame.loc[0, ["code", "note"]].tolist() == [str(2**64 + 1), f'{{"code": {2**64}}}']


def test_a_vertex_that_is_no_number_leaves_no_shape(tmp_path):
    line = {"type": "LineString", "coordinates": [[13, 52], [float("nan"), 52], [14, 52]]}
    assert "missing in 1 of 2" in refusal(geojson(tmp_path, [feature(), feature(members={"geometry": line})]))


def test_properties_may_look_like_geojson_themselves(tmp_path):
    assert demands(read(geojson(tmp_path, [feature(found=feature(("13.4", "52.5")))]))) == [1]


def test_an_unclosed_ring_is_closed(tmp_path):
    ring = {"type": "Polygon", "coordinates": [[[13, 52], [14, 52], [14, 53], [13, 53]]]}
    assert read(geojson(tmp_path, [feature(members={"geometry": ring})])).frame.geometry[0].area == 1


def test_broken_geojson_gets_its_cause(tmp_path):
    assert "Only 1 of 2 features" in refusal(
        geojson(tmp_path, [feature(), feature(members={"type": "feature"})])
    )
    assert "text in quotes" in refusal(geojson(tmp_path, [feature(("13.4", "52.5"))]))
    assert "no rows" in refusal(geojson(tmp_path, []))
    assert "line 2" in refusal(
        write(tmp_path, '{"type": "FeatureCollection",\n"features": [{', "cut.geojson")
    )
