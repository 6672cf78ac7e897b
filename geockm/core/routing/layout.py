"""From a plan with its order to the arrays that the kernels work on, and back."""

import threading

import numpy as np

from geockm.core import graph
from geockm.core.problem import NONE, Floats, Ints
from geockm.core.routing.kernels import paths, tours
from geockm.core.routing.rounds import Routed, numbered
from geockm.core.routing.street_map import depot_metres, street_map
from geockm.core.routing.tasks import Tasks
from geockm.core.routing.travel import Travel
from geockm.core.routing.tuning import TASKS


class Layout:
    """Rounds of tasks that are free of every limit, until some are set in `tours`.

    Parameters
    ----------
    plan
        Its labels go from 0 without holes. Areas without a stop are fitted in.
    xy
        Per area, the position by which compactness is measured.
    demand
        Per area, its loads other than minutes.
    links
        Pairs of neighbouring areas, if tasks may change rounds.
    """

    def __init__(
        self,
        travel: Travel,
        tasks: Tasks,
        plan: Routed,
        *,
        xy: Floats,
        demand: Floats,
        links: Ints | None,
    ) -> None:
        self.travel, self.tasks, self._desks = travel, tasks, threading.local()
        self._streets = street_map(travel.streets)
        (row, stop), trading = plan, links is not None
        count, rounds = tasks.count, int(row.max()) + 1
        every = count + rounds * travel.has_depot

        port = np.zeros(2 * every, tours.PORT)
        port["post"] = port["turn"] = NONE
        port["mate"] = np.arange(len(port)) ^ 1
        real, node = port[: 2 * count], travel.node[tasks.ends]
        real["x"], real["y"] = travel.streets.xy[node].T
        real["post"], real["ride"] = (
            self._streets.post[node],
            depot_metres(travel)[tasks.ends] * travel.depot_pace,
        )

        task = np.zeros(every, tours.TASK)
        task["tied"] = np.arange(every)
        task["label"], task["home"] = np.r_[row[tasks.first], :rounds][:every], NONE
        centre = graph.means(tasks.of, xy)
        task["x"][:count], task["y"][:count], task["size"][:count] = *centre.T, np.diff(tasks.start)
        np.maximum.at(task["extent"], tasks.of, graph.lengths(xy - centre[tasks.of]))
        neighbours = graph.as_matrix(np.empty((0, 2), int) if links is None else tasks.of[links], every)
        task["first"], task["last"] = neighbours.indptr[:-1], neighbours.indptr[1:]
        self.links = np.transpose(neighbours.nonzero()).astype(np.int64, order="C")

        loads = graph.sums(tasks.of, np.c_[travel.door_minutes, demand], every)
        steps = np.c_[tasks.areas[:-1], tasks.areas[1:]][np.diff(tasks.of[tasks.areas]) == 0]
        inner = self._streets.metres(travel.node[steps])
        loads[:, 0] += np.bincount(tasks.of[steps[:, 0]], inner, every) * travel.pace
        account = np.zeros((rounds, loads.shape[1]), tours.ACCOUNT)
        account["heavy"] = account["high"] = account["ceiling"] = np.inf
        rules = np.zeros(1, tours.RULES)
        rules["pace"], rules["radius"], rules["stiffness"], rules["trading"] = travel.pace, np.inf, 1, trading

        near, metres = self._nearest(real["post"], task["label"][:count].repeat(2) * (not trading))
        memo = np.zeros((2 * count, TASKS.memo), tours.MEMO)
        self.tours = tours.Tours(
            port,
            task,
            np.zeros(rounds, tours.ROUND),
            account,
            loads,
            near,
            metres * travel.pace,
            neighbours.indices.astype(np.int64),
            np.zeros(0, tours.BOND),
            memo,
            rules,
            self._streets.chains,
        )
        self.typical_leg = (np.nan_to_num(metres[:, : TASKS.typical], posinf=0).mean() or 1) * travel.pace
        self._thread(stop)

    @property
    def desk(self) -> tours.Desk:
        """The calling thread's scratch space."""
        if not hasattr(self._desks, "desk"):
            queue, moved = np.empty((2, len(self.tours.task)), np.int64)
            shift = np.zeros((2, self.tours.demand.shape[1]))
            self._desks.desk = tours.Desk(self._streets.frontier(), queue, moved, shift)
        return self._desks.desk  # type: ignore[no-any-return]

    def keep_order(self, home: Ints, stop: Ints) -> None:
        """Have areas keep this order for as long as they are in the round `home`."""
        self.tours.port["turn"][: 2 * self.tasks.count] = stop[self.tasks.ends]
        self.tours.task["home"][: self.tasks.count] = home[self.tasks.first]
        self.tours.rules["ordered"] = (stop != NONE).any()

    def bind(self, pairs: Ints, minutes: Floats) -> None:
        """Make it worth so many minutes that each of these pairs of tasks shares a round."""
        task = self.tours.task
        matrix = graph.as_matrix(pairs, len(task), minutes)
        bond = np.zeros(matrix.nnz, tours.BOND)
        bond["other"], bond["minutes"] = matrix.indices, matrix.data
        task["first_bond"], task["last_bond"] = matrix.indptr[:-1], matrix.indptr[1:]
        self.tours = self.tours._replace(bond=bond)

    def snapshot(self) -> Ints:
        """Per task, its round and the rank of its first port."""
        return np.array([self.tours.task["label"], self.tours.port["rank"][::2]])

    def read(self, snapshot: Ints) -> Routed:
        """The plan as it was at a snapshot."""
        row, rank = snapshot[:, self.tasks.of]
        place = np.argsort(self.tasks.areas)
        return Routed(row, numbered(row, np.lexsort((np.where(rank & 1, -place, place), rank, row))))

    def _nearest(self, post: Ints, group: Ints) -> tuple[Ints, Floats]:
        """Per port, ports nearby and their metres. Where there are too few, the rest is its own task's."""
        others = np.bincount(group)[group] - 2
        metres = np.where(np.arange(TASKS.near) < others[:, None], np.inf, -np.inf)
        near = np.full(metres.shape, NONE)
        chains = self._streets.chains
        along = np.argsort(post, kind="stable")
        start = np.searchsorted(chains.post["chain"][post[along]], np.arange(len(chains.chain) + 1))
        ports = paths.Ports(post.copy(), group, along, start)
        paths.find_nearest(chains, self._streets.frontier(), ports, near, metres)
        return np.where(near == NONE, np.arange(len(post))[:, None] ^ 1, near), np.abs(metres)

    def _thread(self, stop: Ints) -> None:
        """Give the ports their mates."""
        port, label, count = self.tours.port, self.tours.task["label"], self.tasks.count
        ends = np.r_[stop[self.tasks.ends], np.zeros(len(port) - 2 * count)].reshape(-1, 2)
        placed = ends[:, 0] != NONE
        placed[np.unique(label, return_index=True)[1]] |= np.bincount(label, placed) == 0
        order = np.flatnonzero(placed)
        order = order[np.lexsort((ends[order, 0], label[order]))]
        entering = 2 * order + (ends[order, 0] > ends[order, 1])
        first = np.flatnonzero(np.diff(label[order], prepend=NONE))
        following = np.roll(entering, -1)
        following[np.roll(first, -1) - 1] = self.tours.round["anchor"] = entering[first]
        port["mate"][entering ^ 1], port["mate"][following] = following, entering ^ 1
        # In random order, the first tasks sketch the whole round, and the later ones fill it in.
        tours.thread(self.tours, self.desk, np.random.default_rng(0).permutation(np.flatnonzero(~placed)))
        tours.measure(self.tours)
