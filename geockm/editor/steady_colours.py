"""Colours that stay put while a plan is edited. Dealing them anew would change many with each click."""

from collections.abc import Iterable, Mapping

import geopandas as gpd
import numpy as np
import shapely

from geockm.outputs.cartography.colours import PALETTE


class SteadyColours:
    """Each territory's colour by its name, including those that an undo may bring back."""

    def __init__(self, first: Mapping[str, str]) -> None:
        self._colours = dict(first)

    def of(self, names: Iterable[str]) -> list[str]:
        """The colours of these territories."""
        return [self._colours[name] for name in names]

    def follow(self, before: gpd.GeoSeries, now: gpd.GeoSeries, changed: Iterable[str]) -> None:
        """Colour the new territories, and those that a `changed` one of their colour has come to touch.

        Parameters
        ----------
        before, now
            The outlines, on an index of names. A territory that is only renamed keeps its colour.
        """
        for name in now.index[~now.index.isin(list(self._colours))]:
            same = before.index[shapely.equals_identical(before.to_numpy(), now[name])]
            self._colours[name] = self._colours[same[0]] if len(same) else self._least_near(now, name)
        for name in changed:
            alike = (np.array(self.of(now.index)) == self._colours[name]) & (now.index != name)
            for other in now.index[alike][shapely.intersects(now.to_numpy()[alike], now[name])]:
                self._colours[other] = self._least_near(now, other)

    def _least_near(self, outlines: gpd.GeoSeries, name: str) -> str:
        """The palette's colour whose nearest use is farthest from a territory."""
        others = outlines.drop(name)
        gaps = shapely.distance(shapely.envelope(others.to_numpy()), shapely.envelope(outlines[name]))
        apart = ~shapely.intersects(others.to_numpy(), outlines[name])
        used = [self._colours.get(other) for other in others.index[np.lexsort([gaps, apart])]]
        return max(PALETTE, key=lambda colour: used.index(colour) if colour in used else len(used))
