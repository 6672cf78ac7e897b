"""Finding one's way in the web map: searching, stepping through lists, and groups."""

import numpy as np
import pytest
import shapely

import geockm
from tests.outputs.pictured import judged, town
from tests.support import EAST, NORTH, grid, square

POPUP = ".leaflet-popup .card"


def test_escape_after_a_click_on_the_map_closes_the_card_and_shows_all(visit):
    seen = visit(judged(grid([10] * 12, territory=np.arange(12) // 2 + 1)))
    whole = seen.zoom()
    seen.page.mouse.click(*seen.spot(4))
    assert seen.zoom() > whole + 1
    assert seen.page.is_visible(POPUP)
    seen.page.keyboard.press("Escape")
    assert seen.zoom() == pytest.approx(whole)
    seen.page.wait_for_selector(POPUP, state="detached")


@pytest.mark.parametrize("shape", ["ring", "two parts", "bent line"])
def test_the_card_of_a_found_area_points_at_that_area(visit, shape):
    around = {
        "ring": square(-100, -100, 300) - square(0, 0),
        "two parts": square(-100, 0) | square(100, 0),
        "bent line": shapely.LineString(square(-100, -100, 300).exterior.coords[:4]),
    }[shape]
    areas = grid([1, 1], id=["outer", "inner"], territory=[1, 2])
    seen = visit(judged(areas.set_geometry([around, square(0, 0)], crs=areas.crs), contiguity=False))
    seen.find("outer")
    tip = seen.page.evaluate("Object.values(map_plan._layers).find((l) => l instanceof L.Popup).getLatLng()")
    at = areas.iloc[:1].set_geometry([shapely.Point(tip["lng"], tip["lat"])], crs=4326).to_crs(areas.crs)
    assert around.distance(at.geometry.iloc[0]) < 0.1
    assert shapely.Point(EAST + 50, NORTH + 50).distance(at.geometry.iloc[0]) > 70


def test_search_takes_names_as_people_type_them(visit):
    names = ["19 Tanner Row", "9 Tanner Row", "St John’s  Walk", "Łódź", "Hauptstraße 3", "O'Hara-Nørby"]
    seen = visit(judged(town(name=names)))
    typed = {"Tanner Row 9": 1, "9,  tanner  row": 1, "st john's walk": 2, "St. Johns Walk": 2, "lodz": 3}
    for query, row in (typed | {"HAUPTSTRASSE 3": 4, "o’hara norby": 5}).items():
        seen.page.fill("#search", query)
        assert seen.texts("#results span")[0].endswith(f"{seen.plan.ids[row]} {names[row]}"), query


def test_search_lists_every_match_and_the_postman_first(visit):
    names = [f"Hana Street {number}" for number in range(30)]
    seen = visit(judged(grid([1] * 30, name=names, territory=["Bo"] * 15 + ["Novak Hana"] * 15)))
    for query in ("han", "Hana"):
        seen.page.fill("#search", query)
        assert seen.texts("#results span")[0] == "Territory Novak Hana"
        assert (seen.texts("#tally"), len(seen.texts("#results li"))) == (["31 matches"], 31)


def test_the_areas_of_a_fault_are_stepped_through(visit):
    seen = visit(judged(town(territory=[1, None, 3, 1, None, 3])))
    seen.page.click("#faults li >> text=No territory")
    assert seen.texts("#stepper output") == ["2 areas"]
    seen.page.get_by_label("Next area").click()
    assert seen.texts("#chosen h2, #stepper output") == ["Market", "1 of 2 areas"]
    for key, name in [("n", "Market Hall"), ("n", "Market"), ("p", "Market Hall")]:
        seen.page.keyboard.press(key)
        assert seen.texts(f"{POPUP} h2") == [name]


def test_moved_and_new_areas_are_marked_and_stepped_through(visit):
    areas = grid([60, 60, 60, 60, 10], territory=["Ann", "Ann", "Ann", "Bo", None])
    seen = visit(geockm.replan(areas, capacity=150))
    assert seen.texts("#moves summary, #moves li span") == [
        "1 area moved, 1 new",
        "All",
        "Ann → Bo",
        "new → Bo",
    ]
    marked = seen.count_pixels("#22303c")
    seen.page.get_by_label("New").uncheck()
    assert seen.count_pixels("#22303c") < marked - 20
    seen.page.click("#moves li >> text=All")
    for told in ("Moved from Ann to Bo", "New in Bo"):
        seen.page.keyboard.press("n")
        assert seen.texts(f"{POPUP} p") == [told]


def test_the_groups_of_by_are_listed_coloured_and_found(visit):
    seen = visit(judged(town(office=["West", "West", "East"] * 2), by="office"))
    assert seen.texts("#territories .group") == ["office", "West", "West", "East"]
    seen.page.get_by_label("office").check()
    assert seen.colour(0) == seen.colour(1) != seen.colour(2)
    assert sorted(seen.texts(".label")) == seen.texts("#key p") == ["East", "West"]
    seen.page.fill("#search", "west")
    assert seen.texts("#results li") == ["office West2 territories"]
    seen.find("Quay")
    assert "officeEast" in seen.texts(f"{POPUP} dl div")


def test_utilisation_sorts_and_says_that_the_highest_demand_counts(visit):
    seen = visit(judged(town(parcels=[1, 2, 4, 1, 2, 6]), capacity={"demand": 150, "parcels": 10}))
    seen.page.click("th >> text=Utilisation")
    assert seen.texts("td.utilisation") == ["60%", "93%", "100%"]
    seen.page.get_by_label("Utilisation").check()
    assert "the highest of demand, parcels counts" in seen.page.text_content("#key h2")


def test_no_load_reads_as_its_capacity_unless_it_is(visit):
    seen = visit(judged(grid([1500.3, 1499.996, 1500, 1500.0004], territory=[1, 2, 3, 4]), capacity=1500))
    assert seen.texts("td.load") == [
        f"{load} / 1,500" for load in ("1,500.3", "1,499.996", "1,500", "1,500.0004")
    ]
    assert seen.texts("td.utilisation") == [">100%", "99.9%", "100%", ">100%"]
