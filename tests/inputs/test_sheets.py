"""CSV files and workbooks, as people save them."""

import csv
import datetime as dt
import io
import tempfile
from pathlib import Path

import pandas as pd
import pytest
import shapely
from hypothesis import given, settings
from hypothesis import strategies as st

from geockm.errors import InputError
from tests.inputs.helpers import demands, read, refusal, workbook, write

CLEAN = "id,name,lon,lat,demand\nA,Sülz,6.92,50.91,12\nB,Köln,6.95,50.93,3.5\nC,Nippes,6.96,50.96,7\n"
GERMAN = CLEAN.replace(",", ";").replace(".", ",")


def assert_is_clean(areas):
    assert areas.ids.tolist() == ["A", "B", "C"]
    assert areas.names.tolist() == ["Sülz", "Köln", "Nippes"]
    assert demands(areas) == [12, 3.5, 7]
    assert areas.frame.geometry.x.tolist() == [6.92, 6.95, 6.96]
    assert areas.frame.crs == "EPSG:4326"


SAVED_AS = {
    "german": GERMAN,
    "tabs": CLEAN.replace(",", "\t"),
    "bars": CLEAN.replace(",", "|"),
    "crlf": CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "no final line end": CLEAN.strip(),
    "space after separator": CLEAN.replace(",", ", ").replace("Köln", '"Köln"'),
    "trailing separator": CLEAN.replace("\n", ",\n"),
    "trailing separator on data only": CLEAN.replace("\n", ",\n").replace("demand,", "demand"),
    "sep line": "sep=;\n" + GERMAN,
    "title": "Rounds, north\n\n# Exported: 2024-01-31\n" + GERMAN,
    "title on two lines": '"Rounds\nlon,lat"\n' + CLEAN,
    "padded with NUL": CLEAN.replace("B,", "B\0,"),
    "group names": "Details,,Geometry,,\n" + CLEAN,
    "empty rows": CLEAN.replace("\nB", "\n\n,,,,\n  \nB") + ",,,,\n\n",
    "header case": CLEAN.replace("id,name,lon,lat,demand", "ID,Name,Longitude ,LATITUDE, Demand\xa0"),
    "padded values": CLEAN.replace(",7", ", 7\xa0").replace("B,", " B ,"),
    "decomposed accents": CLEAN.replace("ü", "u\u0308"),
    "total": CLEAN + "Total,,,,22.5\n",
    "stale total": GERMAN + ";Summe;;;21\n",
    "total of coordinates too": CLEAN + "Total,,20.83,152.8,22.5\n",
    "unlabelled total": CLEAN + ",,,,22.5\n",
    "total and notes": CLEAN + "Total,,,,22.5\n\nCounted in May\nAsk Ann for more\nSource: council, 2024\n",
}


@pytest.mark.parametrize("text", SAVED_AS.values(), ids=SAVED_AS)
def test_a_csv_reads_like_the_clean_one(tmp_path, text):
    assert_is_clean(read(write(tmp_path, text)))


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-le", "cp1252"])
def test_encodings_need_no_option(tmp_path, encoding):
    areas = read(write(tmp_path, CLEAN, "AREAS.CSV", encoding))
    assert_is_clean(areas)
    assert any("--encoding" in notice for notice in areas.notices) == (encoding != "utf-8-sig")


@pytest.mark.parametrize(
    ("name", "encoding"),
    [("境港市", "utf-8"), ("境港市", "cp932"), ("Alto da Nação", "cp1252"), ("Москва", "cp1251")],
)
def test_one_foreign_name_far_down_a_table_of_numbers_is_read_right(tmp_path, name, encoding):
    text = "name,lon,lat,demand\n" + "Area,13.41234,52.51234,1\n" * 10_000 + f"{name},13.4,52.5,1\n"
    assert read(write(tmp_path, text, encoding=encoding)).names.iloc[-1] == name


@pytest.mark.parametrize("names", [["Tromsø", "Bodø", "Ålesund"], ["Malmö", "Västerås"], ["Forlì", "Cantù"]])
def test_a_small_western_table_is_not_taken_for_a_baltic_one(tmp_path, names):
    text = "name,lon,lat,demand\n" + "".join(f"{name},13.4,52.5,1\n" for name in names)
    assert read(write(tmp_path, text, encoding="cp1252")).names.tolist() == names


@pytest.mark.parametrize(
    ("last", "expected"), [("Total Garage,13.6,52.7,7", [3, 4, 7]), ("Total of all,26.9,105.1,7", [3, 4])]
)
def test_a_name_that_starts_like_a_total_is_one_only_if_its_position_is_a_sum(tmp_path, last, expected):
    text = f"name,lon,lat,demand\nA,13.4,52.5,3\nB,13.5,52.6,4\n{last}\n"
    assert demands(read(write(tmp_path, text))) == expected


def test_a_row_with_a_shape_is_no_total(tmp_path):
    text = "name,outline,demand\nAisne,POINT (3 49),30\nOise,POINT (2 49),40\nSomme,POINT (2 50),70\n"
    assert demands(read(write(tmp_path, text), crs=4326)) == [30, 40, 70]


@pytest.mark.parametrize(
    ("text", "columns"),
    [
        ('"AB 1",,5,447100,1141000\n"Long name",x,6,447138,1141000\n', {"x": "column_4", "y": "column_5"}),
        ("1;;5;447100,5;1141000\n2;;6;447138,5;1141000\n", {"x": "column_4", "y": "column_5"}),
        ("Export\n\n1,POINT (447100 1141000),5\nb,POINT (447138 1141000),6\n", {}),
        ('a,"447100.5, 1141000.5",5\nb,"447138.5, 1141000.5",6\n', {}),
    ],
)
def test_a_table_without_a_header_keeps_its_first_row(tmp_path, text, columns):
    path = write(tmp_path, text)
    assert demands(read(path, "column_3", crs=27700, **columns)) == [5, 6]
    assert "no header, so its columns go by number: column_1 (" in refusal(path, crs=27700)
    rows = list(csv.reader(text.replace(";", "\t").splitlines(), delimiter="\t" if ";" in text else ","))
    assert demands(read(workbook(tmp_path, data=rows), "column_3", crs=27700, **columns)) == [5, 6]


def test_a_header_may_name_columns_by_numbers(tmp_path):
    text = "Title\noutline,2023,2024\n,1,2\nPOINT (1000 0),3,4\n"
    assert demands(read(write(tmp_path, text), "2024", allow_missing=True)) == [2, 4]


def test_a_named_encoding_is_obeyed_or_refused(tmp_path):
    path = write(tmp_path, CLEAN, encoding="cp850")
    assert_is_clean(read(path, encoding="cp850"))
    assert "not utf-8" in refusal(path, encoding="utf-8")
    assert "klingon is not known" in refusal(path, encoding="klingon")


def test_a_row_that_is_left_out_is_reported(tmp_path):
    (notice,) = read(write(tmp_path, SAVED_AS["total"]), allow_missing=True).notices
    assert "row 5 ('Total')" in notice


def test_a_row_of_bare_sums_is_a_total(tmp_path):
    rows = "".join(f"{1000 + x},{2000 + x},{x}\n" for x in range(1, 7))
    assert demands(read(write(tmp_path, f"x,y,demand\n{rows}6021,12021,21\n"))) == [1, 2, 3, 4, 5, 6]


def test_a_total_may_have_the_mean_of_the_positions(tmp_path):
    rows = "".join(f"a,{1000 + x},{2000 + x},{x}\n" for x in range(1, 7))
    assert len(read(write(tmp_path, f"name,x,y,demand\n{rows}Total,1003.5,2003.5,21\n")).frame) == 6
    assert len(read(write(tmp_path, f"name,x,y,demand\n{rows}Somme,1003,2004,21\n")).frame) == 7


@pytest.mark.parametrize(
    "last", ["D,Total petrol station,6.97,50.97,5", "D,Big,6.97,50.97,22.5", "D,Somme,6.97,50.97,22.5"]
)
def test_a_real_last_row_is_no_total(tmp_path, last):
    assert len(read(write(tmp_path, f"{CLEAN}{last}\n")).frame) == 4


@pytest.mark.parametrize("last", ["D,Hill Farm,,,5", "D,Hill Farm,,,22.5", "\nD,Hill Farm,,,", "D"])
def test_a_last_row_without_coordinates_is_no_note(tmp_path, last):
    assert "missing in 1 of 4 rows: id D" in refusal(write(tmp_path, f"{CLEAN}{last}\n"), "count")


def test_text_that_only_looks_like_a_number_stays_text(tmp_path):
    path = write(
        tmp_path,
        "id,x,y,demand,code,big,whole,share,version\n"
        "007,1000,0,1,1E5,9007199254740993,3,0.5,1.10\n"
        "07,1001,0,1,NA,,,2,1.1\n"
        "7,1002,0,1,None,1,-4,1.25,2\n",
    )
    frame = read(path).frame
    assert frame["id"].tolist() == ["007", "07", "7"]
    assert frame["code"].tolist() == ["1E5", "NA", "None"]
    assert frame["big"][0] == "9007199254740993"
    assert frame["version"].tolist() == ["1.10", "1.1", "2"]
    assert frame["whole"].tolist() == [3, pd.NA, -4]
    assert frame["share"].tolist() == [0.5, 2, 1.25]
    assert frame["demand"].dtype == "int64"


def test_decimals_become_numbers_in_a_file_of_several_blocks(tmp_path):
    text = "x,y,demand,share,note\n" + f"1000,0,1,0.5,{'a' * 1000}\n" * 1500
    assert read(write(tmp_path, text)).frame["share"].sum() == 750


def test_columns_with_no_name_or_the_same_name_are_kept(tmp_path):
    areas = read(write(tmp_path, ",x,y,demand,note,note,\n0,1000,0,1,a,b,\n"))
    assert list(areas.frame) == ["column_1", "x", "y", "demand", "note_1", "note_2", "geometry"]
    assert "'column_1', 'note_1', 'note_2'" in areas.notices[0]


def test_of_two_demand_columns_neither_is_picked(tmp_path):
    assert "'demand_1', 'demand_2'" in refusal(write(tmp_path, "x,y,demand,demand\n1000,0,1,2\n"))
    assert "could mean any" in refusal(write(tmp_path, "x,y,Demand,DEMAND\n1000,0,1,2\n"))


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "empty"),
        ("\n\n", "empty"),
        ("x,y,demand\n", "no rows"),
        (CLEAN.replace("Köln", "Köln, Dom"), "Row 3 has more values"),
        ('x,y,demand,name\n1000,0,1,"Oaks\n1001,0,1,Elms\n', "Row 2 has a quote"),
        ('x,y,demand,name\n1000,0,1,"Oaks\n1001,0,1,"Elms\n1002,0,1,Ash\n', "Row 2 has a quote"),
        ("street;demand\nMill Lane;3\n", "--x and --y. The columns are: 'street', 'demand'"),
        ("Title\n\nlon,lat,demand\n13,52,1\n\n13,52,-1\n", "row 6"),
    ],
)
def test_a_broken_table_gets_its_cause(tmp_path, text, cause):
    assert cause in refusal(write(tmp_path, text))


def test_a_shape_may_be_longer_than_any_buffer(tmp_path):
    shape = shapely.box(500_000, 0, 500_100, 100).segmentize(0.0071)
    assert len(shape.wkt) > 1 << 20
    areas = read(write(tmp_path, f'demand,outline\n1,"{shape.wkt}"\n'))
    assert areas.frame.geometry[0].equals_exact(shape, 1e-6)
    assert csv.field_size_limit() == 131_072


def test_only_a_saved_plan_loses_its_guard_on_formulas(tmp_path):
    assert read(write(tmp_path, "x,y,demand,name,territory\n1000,0,1,'=1+1,1\n")).names[0] == "=1+1"
    assert read(write(tmp_path, "x,y,demand,name\n1000,0,1,'=1+1\n")).names[0] == "'=1+1"


HEADER = ["id", "name", "lon", "lat", "demand"]
CELLS = [
    ["A", "Sülz", 6.92, 50.91, 12],
    ["B", "Köln", "6,95", 50.93, "3,5"],
    ["C", "Nippes", 6.96, 50.96, " 7"],
]


def test_the_table_is_found_among_sheets_titles_and_totals(tmp_path):
    rows = [["Rounds"], [], HEADER, *CELLS, ["Total", None, None, None, "=SUM(E4:E6)"]]
    assert_is_clean(
        read(workbook(tmp_path, notes=[["Read me"]], data=[[None, *row] for row in rows], empty=[]))
    )


def test_of_two_tables_one_must_be_chosen(tmp_path):
    path = workbook(tmp_path, North=[HEADER, CELLS[0]], South=[HEADER, *CELLS])
    assert "'North', 'South'. Choose one with --layer" in refusal(path)
    assert_is_clean(read(path, layer="south"))


def test_where_no_sheet_has_coordinates_the_error_lists_them_all(tmp_path):
    path = workbook(tmp_path, settings=[["speed"], [30]], orders=[["order", "e", "n"], ["a", 1, 2]])
    assert "'settings' with 'speed'; 'orders' with 'order', 'e', 'n'" in refusal(path)


def test_a_spreadsheet_is_read_by_its_content(tmp_path):
    assert_is_clean(read(write(tmp_path, SAVED_AS["tabs"], "export.xls")))
    assert_is_clean(read(workbook(tmp_path, data=[HEADER, *CELLS]).rename(tmp_path / "areas.csv")))
    assert "web page" in refusal(write(tmp_path, "<html><table></table></html>", "export.xls"))


def test_cells_keep_their_types(tmp_path):
    day = dt.datetime(2024, 1, 31)
    rows = [
        ["x", "y", 2024, "code", "day", "big"],
        [1000, 0, 1.234, "007", day, 2**53 - 1],
        [1001, 0, "2,5", 7],
    ]
    areas = read(workbook(tmp_path, data=rows), "2024")
    assert demands(areas) == [1.234, 2.5]
    assert areas.frame["code"].tolist() == ["007", 7]
    assert areas.frame["day"][0] == day
    assert areas.frame["big"].tolist() == [2**53 - 1, pd.NA]


@pytest.mark.parametrize(
    ("cell", "cause"),
    [("=1+1", "formula"), ("#DIV/0!", "#DIV/0!"), (dt.date(2024, 5, 3), "2024-05-03"), (True, "True")],
)
def test_a_cell_that_is_no_number_is_named(tmp_path, cell, cause):
    assert cause in refusal(workbook(tmp_path, data=[HEADER, CELLS[0], ["B", "", 6.9, 50.9, cell]]))


@settings(deadline=None, derandomize=True, max_examples=60)
@given(
    st.lists(st.text("ab1.,;\"'\t\n|=é境 ", max_size=6), min_size=1, max_size=5),
    st.sampled_from(",;\t"),
    st.sampled_from([csv.QUOTE_ALL, csv.QUOTE_MINIMAL]),
)
def test_any_text_comes_back_as_it_was_written(notes, separator, quoting):
    notes = ["text", *notes]
    text = io.StringIO()
    rows = [["note", "x", "y", "demand"], *([note, 1000, 0, 1] for note in notes)]
    csv.writer(text, delimiter=separator, quoting=quoting).writerows(rows)
    with tempfile.TemporaryDirectory() as folder:
        assert read(write(Path(folder), text.getvalue())).frame["note"].fillna("").tolist() == notes


@settings(deadline=None, derandomize=True, max_examples=150)
@given(
    st.lists(st.tuples(st.integers(0, len(CLEAN)), st.integers(0, 3), st.text(',;"\n\r\0 .-e9é', max_size=3)))
)
def test_a_mangled_table_gives_sound_areas_or_a_plain_message(edits):
    text = CLEAN
    for start, length, insert in edits[:4]:
        text = text[:start] + insert + text[start + length :]
    with tempfile.TemporaryDirectory() as folder:
        try:
            outcome = read(write(Path(folder), text))
        except InputError as error:
            outcome = str(error)
    if isinstance(outcome, str):
        assert "seems damaged" not in outcome  # the wording of an error that nothing foresaw
    else:
        assert outcome.located.all()
        assert min(demands(outcome)) >= 0
