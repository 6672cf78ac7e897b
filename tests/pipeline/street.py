"""One straight street, on which every round can be timed by hand."""

import geopandas as gpd
import shapely

from tests.support import EAST, NORTH, UTM, points

# Doors every 100 m from the depot. At 6 km/h that is a minute apart, and each takes ten minutes.
DOORS = points([(100 * n, 5) for n in range(1, 9)], 10, id=list("abcdefgh"))
STREET = gpd.GeoDataFrame(
    {"name": ["Mill Lane"]}, geometry=[shapely.LineString([(EAST, NORTH), (EAST + 900, NORTH)])], crs=UTM
)
DEPOT = points([(0, 0)])[["geometry"]]
LON_LAT = tuple(DEPOT.to_crs(4326).get_coordinates().iloc[0])
PACE = {"streets": STREET, "depot": LON_LAT, "door": 60, "speed": 6}
