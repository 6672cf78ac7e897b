"""KML and KMZ, as Google Earth and My Maps save them."""

import zipfile

import pytest

from tests.inputs.helpers import demands, read, refusal, write

POINT = "<Point><coordinates>139.4,35.9,0</coordinates></Point>"


def placemark(name, data, shape=POINT):
    fields = "".join(f'<Data name="{key}"><value>{value}</value></Data>' for key, value in data.items())
    return f"<Placemark><name>{name}</name><ExtendedData>{fields}</ExtendedData>{shape}</Placemark>"


def folder(name, *inside):
    return f"<Folder><name>{name}</name>{''.join(inside)}</Folder>"


def kml(*inside, encoding="UTF-8"):
    start = f'<?xml version="1.0" encoding="{encoding}"?><kml xmlns="http://www.opengis.net/kml/2.2">'
    return f"{start}<Document><name>Rounds</name>{''.join(inside)}</Document></kml>"


@pytest.mark.parametrize("encoding", ["UTF-8", "UTF-16", "Shift_JIS"])
def test_every_column_keeps_its_name_and_values(tmp_path, encoding):
    names = ["世帯数", "投票区", "a b", "a_b", "Homes", "homes", "Name", "visibility", "geometry", "R&amp;D"]
    data = {name: value for value, name in enumerate(names, 1)} | {"code": "007"}
    areas = read(
        write(tmp_path, kml(placemark("Stop", data), encoding=encoding), "a.kml", encoding), "世帯数"
    )
    expected = {"placemark_name": "Stop"} | {
        name.replace("&amp;", "&"): value for name, value in data.items()
    }
    assert areas.frame.drop(columns=areas.frame.geometry.name).iloc[0].to_dict() == expected


@pytest.mark.parametrize("suffix", [".kml", ".kmz"])
def test_all_folders_are_one_list(tmp_path, suffix):
    stops = [placemark(n, {"demand": n}) for n in range(4)]
    text = kml(
        stops[0],
        folder("North", stops[1], folder("Hill", stops[2])),
        folder("Empty"),
        folder("South", stops[3]),
    )
    path = write(tmp_path, text, f"a{suffix}")
    if suffix == ".kmz":
        with zipfile.ZipFile(path, "w") as archive:
            archive.writestr("doc.kml", text)
            archive.writestr("images/icon.png", "")
    areas = read(path)
    assert dict(zip(areas.frame["folder"], demands(areas), strict=True)) == {
        "Rounds": 0,
        "North": 1,
        "Hill": 2,
        "South": 3,
    }
    assert demands(read(path, layer="south")) == [3]


def test_a_declared_number_is_read_as_it_was_typed(tmp_path):
    schema = '<Schema name="s" id="s"><SimpleField name="demand" type="float"/></Schema>'
    data = '<SchemaData schemaUrl="#s"><SimpleData name="demand">%s</SimpleData></SchemaData>'
    text = kml(folder("North", schema, f"<Placemark><ExtendedData>{data}</ExtendedData>{POINT}</Placemark>"))
    assert demands(read(write(tmp_path, text % "3,5", "a.kml"))) == [3.5]
    assert "'n/a'" in refusal(write(tmp_path, text % "n/a", "a.kml"))


def test_what_has_no_positions_gets_its_cause(tmp_path):
    text = kml(placemark("Stop", {"demand": 1}, "<address>1 Elm Row</address>"))
    assert "need geocoding" in refusal(write(tmp_path, text, "a.kml"))
    assert "no placemarks" in refusal(write(tmp_path, kml(), "a.kml"))
