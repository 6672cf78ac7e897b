"""`Plan.explore()` as a folium map: in a notebook, and with the user's own layers."""

import folium

from tests.outputs.pictured import judged


def middle(plan):
    west, south, east, north = plan.areas.to_crs(4326).total_bounds
    return [(south + north) / 2, (west + east) / 2]


def test_it_shows_in_a_notebook_also_when_loaded_hidden(visit):
    plan = judged()
    cell = plan.explore(tiles="none")._repr_html_()
    page = visit(plan, f'<meta charset="utf-8"><div id="cell" hidden>{cell}</div>').page
    page.evaluate("document.getElementById('cell').hidden = false")
    labels = page.frame_locator("iframe").locator(".label span")
    labels.first.wait_for()
    assert sorted(labels.all_text_contents()) == ["1", "2", "3"]


def test_markers_popups_and_a_layer_control_work_without_a_network(visit):
    plan = judged()
    page = plan.explore(tiles="none")
    depots = folium.FeatureGroup("Depots").add_to(page)
    folium.Marker(middle(plan), popup="<b>Main</b> depot").add_to(depots)
    folium.LayerControl(collapsed=False).add_to(page)
    page.keep_in_front(depots)
    seen = visit(plan, page)
    assert seen.page.evaluate("document.querySelector('img.leaflet-marker-icon').naturalWidth") > 0
    seen.page.click("img.leaflet-marker-icon")
    assert seen.texts(".leaflet-popup b") == ["Main"]
    seen.page.locator(".leaflet-control-layers").get_by_label("Territories").uncheck()
    assert seen.texts(".label") == []
    seen.page.click("#territories tbody tr >> nth=0")
    seen.page.locator(".leaflet-control-layers").get_by_label("Territories").check()
    assert "1" in seen.texts(".label")
    assert seen.requests == []


def test_a_users_layer_takes_its_own_clicks(visit):
    plan = judged()
    page = plan.explore(tiles="none")
    folium.GeoJson(plan.areas.iloc[:1], popup=folium.GeoJsonPopup(["name"])).add_to(page)
    seen = visit(plan, page)
    seen.page.mouse.click(*seen.spot(0))
    assert "Mill Lane" in seen.page.text_content(".leaflet-popup table")
    assert seen.texts("[aria-current]") == []


def test_an_icon_asks_for_its_library_and_is_a_plain_pin_without_it(visit):
    plan = judged()
    page = plan.explore(tiles="none")
    folium.Marker(middle(plan), icon=folium.Icon("red")).add_to(page)
    seen = visit(plan, page)
    assert any("awesome-markers.js" in url for url in seen.requests)
    assert seen.page.locator("img.leaflet-marker-icon").is_visible()
