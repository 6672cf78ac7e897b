"""Judge whether territories can be walked, slowly and plainly, sharing no code with geockm."""

import heapq
import math
from collections import defaultdict
from itertools import pairwise

import shapely

JUNCTION = 100.5  # metres that postmen may share, and room for another projection


def street_graph(streets, homes):
    """Each node's neighbours with their distances, and the node at which each home attaches."""
    lines = [list(line.coords) for line in streets.explode()]
    pieces = [pair for line in lines for pair in pairwise(line) if pair[0] != pair[1]]
    tree = shapely.STRtree(shapely.linestrings(pieces))
    graph, on_piece = defaultdict(dict), defaultdict(set)

    def connect(a, b):
        graph[a][b] = graph[b][a] = math.dist(a, b)

    def drop(point, piece):
        foot = shapely.shortest_line(tree.geometries[piece], point).coords[0]
        foot = next((end for end in pieces[piece] if math.dist(end, foot) < 0.01), foot)
        on_piece[piece].add(foot)
        return foot

    for end in {line[at] for line in lines for at in (0, -1)}:
        for piece in tree.query(shapely.Point(end), "dwithin", distance=1.05):
            connect(end, drop(shapely.Point(end), piece))
    doors = [drop(home, tree.nearest(home)) for home in homes]
    for piece, (start, stop) in enumerate(pieces):
        for a, b in pairwise(sorted({start, stop} | on_piece[piece], key=lambda p: math.dist(start, p))):
            connect(a, b)
    return graph, doors


def reached(graph, start, own, foreign):
    """The own doors that a walk reaches, passing foreign ones only within a short hop between its own."""
    # A walk's state is whether it has passed a foreign door since it last left an own one.
    found, queue, seen = {start}, [(0.0, False, start)], {}
    while queue:
        walked, passed, node = heapq.heappop(queue)
        if node in own:
            found.add(node)
            walked, passed = 0.0, False
        elif node in foreign:
            passed = True
        if (passed and walked > JUNCTION) or seen.get((node, passed), math.inf) <= walked:
            continue
        seen[node, passed] = walked
        for other, metres in graph[node].items():
            if not passed or walked + metres <= JUNCTION:
                heapq.heappush(queue, (walked + metres, passed, other))
    return found


def unwalkable(areas, labels, streets):
    """The territories that fall apart although their doors are on one network of streets."""
    crs = areas.estimate_utm_crs()
    streets = streets[~streets.highway.isin(["motorway", "motorway_link"])].geometry.to_crs(crs)
    shapes = areas.geometry.to_crs(crs).make_valid()
    homes = shapes.centroid.where(shapes.intersects(shapes.centroid), shapes.representative_point())
    graph, doors = street_graph(streets, homes)
    networks, left = [], set(doors)
    while left:
        networks.append(reached(graph, left.pop(), set(doors), set()))
        left -= networks[-1]
    territories = defaultdict(set)
    for label, door in zip(labels, doors, strict=True):
        territories[label].add(door)
    everyone = set(doors)
    return [
        label
        for label, own in territories.items()
        if any(
            part and reached(graph, min(part), own, everyone) != part for part in (own & n for n in networks)
        )
    ]
