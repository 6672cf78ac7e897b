"""Short ways to write a file and read it as areas."""

import json

import openpyxl
import pytest

from geockm.errors import InputError
from geockm.inputs import read_areas
from geockm.options import Reading


def read(source, *demands, **reading):
    return read_areas(source, Reading(**reading), demands or ["demand"])


def refusal(source, *demands, **reading):
    with pytest.raises(InputError) as caught:
        read(source, *demands, **reading)
    return str(caught.value)


def demands(areas):
    return areas.demand.iloc[:, 0].tolist()


def write(folder, text, name="areas.csv", encoding="utf-8"):
    path = folder / name
    path.write_bytes(text.encode(encoding))
    return path


def feature(at=(13.4, 52.5), demand=1, members=None, **properties):
    point = {"type": "Point", "coordinates": at}
    return {"type": "Feature", "geometry": point, "properties": {"demand": demand, **properties}} | (
        members or {}
    )


def geojson(folder, features, name="areas.geojson", encoding="utf-8", **members):
    collection = {"type": "FeatureCollection", **members, "features": features}
    return write(folder, json.dumps(collection, ensure_ascii=False), name, encoding)


def workbook(folder, **sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(folder / "areas.xlsx")
    return folder / "areas.xlsx"
