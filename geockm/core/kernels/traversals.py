"""Passes over the graph of areas that numpy cannot vectorise."""

from geockm.core.kernels.compiling import kernel
from geockm.core.kernels.state import Records
from geockm.core.problem import NONE, Floats, Ints


@kernel
def flood(area: Records, adjacent: Ints, label: Ints, queue: Ints) -> None:
    """Give each area without a label that of the labelled area fewest links away, if there is one."""
    done = queued = 0
    for a in range(len(label)):
        if label[a] != NONE:
            queue[queued] = a
            queued += 1
    while done < queued:
        a = queue[done]
        done += 1
        for link in range(area[a].first, area[a].last):
            b = adjacent[link]
            if label[b] == NONE:
                label[b] = label[a]
                queue[queued] = b
                queued += 1


@kernel
def restrict(area: Records, adjacent: Ints, region: Ints, inside: int, kept: Ints) -> int:
    """Write to `kept` the positions of the links of `area` that stay in the region `inside`; count them."""
    end = 0
    for a in range(len(area)):
        first = end
        for link in range(area[a].first, area[a].last):
            if region[adjacent[link]] == inside:
                kept[end] = link
                end += 1
        area[a].first, area[a].last = first, end
    return end


@kernel
def match(ends: Ints, mate: Ints, most: int) -> None:
    """Pair off the two ends of up to `most` links, in order, where both are still their own mates."""
    for link in range(len(ends)):
        a, b = ends[link, 0], ends[link, 1]
        if most and mate[a] == a and mate[b] == b:
            mate[a], mate[b] = b, a
            most -= 1


@kernel
def add_territory(before: Floats, sets: Ints, costs: Floats, after: Floats, choice: Ints) -> None:
    """Lower `after` to the cheapest cover of each set of areas by one of `sets` and a cover in `before`.

    Sets are bit masks, and `before` and `after` are indexed by them.
    """
    for i in range(len(sets)):
        free = (len(before) - 1) ^ sets[i]
        rest = free
        while True:
            cost = before[rest] + costs[i]
            if cost < after[rest | sets[i]]:
                after[rest | sets[i]], choice[rest | sets[i]] = cost, sets[i]
            if rest == 0:
                break
            rest = (rest - 1) & free
