"""The three aims of a first valid plan: the fewest territories, balanced loads, or the lightest heaviest."""

from functools import partial

import numpy as np

from geockm.core.kernels.state import Board
from geockm.core.problem import TOLERANCE
from geockm.core.search.annealing import DRAFT, KEEP, SKETCH, SWEEP, cool, shape
from geockm.core.search.budget import Budget
from geockm.core.search.coarsening import GRAIN
from geockm.core.search.instance import Job
from geockm.core.search.load_limits import Crew
from geockm.core.search.regions import across_regions, best
from geockm.core.search.repair import pack, repair, resize, shrink
from geockm.core.search.states import Terrain, lay, violation

_LARGE = 30_000
"""Beyond this many areas, one draft is made region by region instead of two side by side."""

_REGION = 500
"""The most territories in a region of a draft."""


def first_valid(job: Job, budget: Budget) -> Board | None:
    """A valid plan that meets the job's aim as well as can be found."""
    if job.problem.shares_work:
        return _lightest(job, budget)
    if job.problem.balance is not None:
        return _balanced(job, budget)
    return _fewest(job, budget)


def _fewest(job: Job, budget: Budget) -> Board | None:
    """Draft a plan at the goal, add the territories that it needs to be valid, then try to drop them."""
    attempts = 1 if _by_region(job) else 2
    while True:
        found = budget.map(partial(_attempt, job), range(attempts), budget.work / 2 / attempts)
        if any(found):
            return shrink(best([board for board in found if board]), job.goal, 0.7, budget)
        if budget.used >= 1:
            return None


def _attempt(job: Job, number: int, budget: Budget) -> Board | None:
    board = _draft(job, job.crew, job.goal, budget, natural=number > 0)
    if job.goal + 1 in job.counts and job.problem.home is None and not _by_region(job):
        board, cornered = pack(board, 0.4 * budget.work, budget)
        # When the room is short everywhere, a new draft spreads one more territory's better than a split.
        if not cornered and violation(board) < 1:
            board = _draft(job, job.crew, job.goal + 1, budget)
    return repair(board, job.crew, job.counts[-1], budget)


def _by_region(job: Job) -> bool:
    return len(job.terrain.xy) > _LARGE and job.goal >= 16


def _draft(job: Job, crew: Crew, count: int, budget: Budget, natural: bool = False) -> Board:
    """A plan with so many territories that is compact and nearly valid, for about half of the budget."""
    board = job.start(crew, count, budget, natural)
    if job.problem.home is not None:
        return cool(board, KEEP, min(budget.work / 2, 400 * SWEEP * len(board.label)), budget)
    if not _by_region(job):
        # Kept hot for long, territories of a few areas drift into uneven sizes; polishing serves them better.
        work = min(budget.work / 2, 300 * len(board.label) / count * SWEEP * len(board.label))
        is_short = work < 250 * SWEEP * min(len(board.label), GRAIN * count)
        return shape(board, SKETCH if is_short else DRAFT, work, budget)

    def settle(part: Board, share: Budget) -> Board:
        part = shape(part, DRAFT, share.work * 0.7, share)
        if crew.has_roster or len(job.counts) == 1:
            return part
        # Less than one territory's overload may yet find room in another region.
        return repair(part, crew, len(part.label), share, bearable=1) or part

    return across_regions(board, min(_REGION, count / 2), settle, budget.work, budget)


def _under(crew: Crew, count: int, board: Board, budget: Budget) -> Board | None:
    """A valid plan with so many territories under other limits, starting from this one."""
    account = crew.rows(board.territory["name"])[1]
    account["price"] = board.account["price"]
    board = resize(lay(Terrain.of(board), board.label, board.territory, account), crew, count, budget)
    return repair(cool(board, DRAFT.heated(0.6), budget.work / 3, budget), crew, count, budget)


def _balanced(job: Job, budget: Budget) -> Board | None:
    """The band depends on the number of territories, so each number is tried by itself."""
    if len(job.counts) == 1:
        crew = job.crew.within(*job.problem.band(job.goal) / job.unit[0])
        board: Board | None = budget.within(0.4, partial(_draft, job, crew, job.goal))
    else:
        board = budget.within(0.5, partial(_fewest, job))
    if board is None:
        return None
    first = len(board.territory)
    for step in (0, 0, 1, 2, 3, 5, 8, 13):
        count = min(first + step * max(1, first // 200), job.counts[-1])
        crew = job.crew.within(*job.problem.band(count) / job.unit[0])
        if found := budget.within(0.15, partial(_under, crew, count, board)):
            return found
    return None


def _lightest(job: Job, budget: Budget) -> Board | None:
    """Search for the lightest limit on the heaviest load that still gives a valid plan."""
    demand = job.terrain.demand[:, 0]
    low, high = job.problem.band(job.goal) / job.unit[0]
    floor = max(demand.sum() / job.goal, demand.max())
    if not (job.problem.demand[:, 0] % 1).any():
        floor = np.ceil(floor * job.unit[0] * (1 - TOLERANCE)) / job.unit[0]
    # The last tenth of one area's demand would cost much in shape, and is not pursued.
    step = min(0.1 * demand.mean(), 0.002 * floor) + 1e-12
    failed, limit, found = floor, min(floor + step, high), None
    board = budget.within(0.4, partial(_draft, job, job.crew.within(low, limit), job.goal))
    for _ in range(16):
        if valid := budget.within(0.08, partial(_under, job.crew.within(low, limit), job.goal, board)):
            found = board = valid
        else:
            failed = limit
        reached = np.inf if found is None else found.account["load"][:, 0].max()
        if reached - failed <= 1.001 * step or failed >= high or (found and budget.used > 0.9):
            break
        limit = min(floor + 4 * max(failed - floor, step), (failed + reached) / 2, high)
    return found
