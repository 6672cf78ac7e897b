"""The tuning of the search. The benchmarks `territories`, `literature` and `estimator` show its effects."""

from dataclasses import dataclass

from geockm.core.kernels.metropolis import Schedule

DRAFT = Schedule(temperature=(0.7, 0.2), firmness=(0.3, 30.0), stiffness=(10.0, 200.0), learning=(1.5, 3.5))
"""Lets borders and centres wander, and ends nearly valid."""

MEND = Schedule(temperature=(0.45, 0.2), firmness=(2.0, 40.0), stiffness=(50.0, 300.0), learning=(3.0, 5.0))
"""Mends details of a plan whose shapes are already good."""

PACK = Schedule((0.8, 0.55), firmness=(5.0, 75.0), stiffness=(100.0, 500.0), learning=(3.0, 4.0), partners=7)
"""Stays warm under a hard penalty, to fill territories to the brim with unequal areas."""

KEEP = Schedule((0.27, 0.18), firmness=(0.6, 6.0), stiffness=(15.0, 70.0), learning=(0.2, 0.5), partners=14)
"""For a replan, where the cost of a move is mostly its penalty."""

REFINE = Schedule((0.3, 0.05), firmness=(0.5, 4.0), stiffness=(15.0, 60.0), learning=(1.5, 0.4), partners=1)
"""Smooths the borders that a coarser level has left."""

QUENCH = Schedule((0.25, 0.02), firmness=(1e6, 1e6), stiffness=(1e-9, 1e-9), learning=(0.0, 0.0), partners=6)
"""Takes only moves that add no violation."""


@dataclass(frozen=True)
class EffortParameters:
    """How much work a search gets, in the kernels' steps. More gives better plans, later."""

    fast: float = 1.2e4  # for each area
    normal: float = 1.7e5
    thorough: float = 1.7e6
    most_areas: int = 22_000  # the work levels off at this size, so that a country does not take all day
    least_areas: int = 400  # a smaller input that misses its goal is tried again for the work of this size
    sweep: int = 25  # the work of one sweep, for each area
    per_second: float = 1.5e8  # on one core; it only sizes the steps under a time limit
    per_call: int = 20_000_000  # less lets an interrupt through sooner
    overhead: int = 20_000  # what the Python around a call is worth
    per_region: int = 100_000  # less is not worth making a region for


@dataclass(frozen=True)
class DraftParameters:
    """The first plan. More care here leaves less to repair and to polish."""

    sweeps: int = 300  # for each area of a territory; kept hot for longer, small ones drift into uneven sizes
    large: int = 30_000  # areas beyond which one draft by regions is better than two side by side
    region: int = 500  # territories; smaller regions suit the cache, but cannot share room
    fullest: float = 0.98  # spare territories go to sparse ground until the others are this full
    ward_sample: int = 2000  # areas that Ward's method sees, as its time grows with their square
    precision: float = 0.002  # share of the heaviest load that is not worth what it would cost in shape
    move_penalty: float = 4.0  # in mean distances of the widest territory, so that no saving outweighs it


@dataclass(frozen=True)
class CoarseningParameters:
    """Merging areas lets large territories take shape in few moves, but leaves rough borders."""

    grain: int = 48  # areas that a territory is coarsened down to
    paired: float = 0.42  # pairs for each area in one pass; the dearest stay apart, so outliers keep a say
    coarse_share: float = 0.65  # of the work; the rest refines


@dataclass(frozen=True)
class AuctionParameters:
    """How boldly violated territories bid. Bolder bids end sooner, with rougher borders."""

    step: float = 0.07  # what a bid adds to the bidder's weight, in its cost of moving one area
    growth: tuple[float, float] = (0.006, 0.1)  # and as a share of that weight, at least and at most
    opening: float = 40.0  # the highest weight to begin with, in the unit of `step`
    ceiling: float = 1000.0  # a bid this many times the highest opening weight is taken for a dead end
    jump: float = 0.07  # areas added to any violation, or the tiniest would call forth the highest bids
    harmless: float = 1.02  # while the cost is below this multiple of the first, the auction may run on
    overtime: float = 8.0  # for up to this multiple of its work


@dataclass(frozen=True)
class RepairParameters:
    """Adding territories sooner gives a valid plan sooner, but more of them must then be dropped."""

    share: float = 0.4  # of the budget, for the first packing; the n-th gets an n-th of that
    splits: float = 0.6  # new territories for each capacity of overload
    patience: int = 6  # packings after which ever more of the violated territories are split at once
    drop_until: float = 0.7  # share of the budget after which the count is left as it is
    drop_share: float = 0.08  # of the budget, for each pass that drops a territory in every region


EFFORT, DRAFTING, COARSENING = EffortParameters(), DraftParameters(), CoarseningParameters()
AUCTION, REPAIR = AuctionParameters(), RepairParameters()
