import runpy

import geopandas as gpd
import pandas as pd
from geopandas.testing import assert_geodataframe_equal

from tests.support import SAMPLE


def test_the_sample_town_is_what_its_generator_writes(tmp_path):
    runpy.run_path(str(SAMPLE.with_name("generate.py")))["main"](tmp_path)
    for name in ("areas.geojson", "areas.shp", "streets.geojson", "river.geojson", "depot.geojson"):
        made, kept = gpd.read_file(tmp_path / name), gpd.read_file(SAMPLE.with_name(name))
        assert_geodataframe_equal(made, kept, check_less_precise=True)
    for name in ("addresses.csv", "roster.csv"):
        pd.testing.assert_frame_equal(pd.read_csv(tmp_path / name), pd.read_csv(SAMPLE.with_name(name)))
