"""A plan with rounds that can be timed by hand."""

from tests.outputs.pictured import lines
from tests.support import points


def high_street():
    """Eight doors on three stretches of one street, and the options under which 100 m or a door is a minute.

    depot ... 100 200 300 + 400 500 + 600 700 800    Ann has the first three, and Bo the others.
    """
    doors = points(
        [(x, 10) for x in range(100, 900, 100)],
        name=[f"{number} High Street" for number in range(1, 9)],
        territory=["Ann"] * 3 + ["Bo"] * 5,
    )
    along = [(0, 0), (350, 0)], [(350, 0), (550, 0)], [(550, 0), (900, 0)]
    streets = lines(*along, [(350, 0), (350, -100)], [(550, 0), (550, -100)])
    return doors, {"streets": streets, "depot": points([(0, 0)]), "door": 60, "speed": 6, "day": 30}
