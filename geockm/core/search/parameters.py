"""The tuning of the search. The benchmarks `territories`, `borders` and `estimator` show its effects."""

from dataclasses import dataclass

from geockm.core.kernels.metropolis import Schedule

DRAFT = Schedule((0.7, 0.22), firmness=(0.25, 10.0), stiffness=(15.0, 100.0), learning=(2.5, 2.5), depth=2)
"""Lets borders and centres wander, and ends nearly valid."""

REDRAFT = DRAFT.part(0.25, 1)
"""The same for a plan whose layout is to stay."""

REFINE = Schedule((0.35, 0.1), firmness=(0.5, 6.0), stiffness=(15.0, 60.0), learning=(1.0, 0.5))
"""Smooths the borders that a coarser level has left."""

PACK = Schedule((0.4, 0.28), (1.2, 8.0), (12.0, 12.0), (0.3, 0.3), depth=3, reach=1.0, jump=1.0)
"""Fills territories to the brim with unequal areas. The jump gathers small overloads into a few that roam."""

MEND = Schedule((0.45, 0.25), firmness=(2.0, 30.0), stiffness=(30.0, 150.0), learning=(1.5, 2.0), depth=2)
"""Mends details of a plan whose shapes are already good."""

KEEP = Schedule((0.27, 0.18), firmness=(0.6, 6.0), stiffness=(15.0, 70.0), learning=(0.2, 0.5))
"""For a replan, where the cost of a move is mostly its penalty."""

QUENCH = Schedule((0.6, 0.05), (1e6, 1e6), (1e-9, 1e-9), learning=(0.0, 0.0), depth=3, reach=1.5)
"""Takes only moves that add no violation."""


@dataclass(frozen=True)
class ObjectiveParameters:
    """What the practical objective pays in distance for each of its other qualities."""

    border: float = 0.125  # for a link of average border, in spacings for each area of a territory
    border_heat: float = 0.52  # how far borders raise the temperature; with less, they freeze as they start
    split_stretch: float = 0.15  # in about 2.5 times a territory's distance
    crossing: float = 0.1  # likewise
    spread: float = 0.05  # loads are held within this share of their mean
    price_of_evenness: float = 0.15  # unless that adds more than this share to the cost
    brimful: float = 0.98  # or the plan is fuller than this, and needs its freedom to fit at all
    lightest: float = 0.5  # of a mean load, below which a land mass is no territory by itself
    packing_loss: float = 0.01  # room that unequal areas need; a gap that leaves less stays open
    stretch_piece: float = 0.25  # of a mean load; larger pieces split fewer stretches, but pack worse
    narrow_load: float = 0.02  # what whole stretches and closed gaps may add to the heaviest of shared loads
    narrow_time: float = 0.3  # and their share of a time limit


@dataclass(frozen=True)
class EffortParameters:
    """How much work a search gets, in the kernels' steps. More gives better plans, later."""

    fast: float = 1.1e4  # for each area
    normal: float = 1.25e5
    thorough: float = 1.25e6
    distance: float = 1.4  # times that for the distance alone, where tenths of a percent count
    territories: int = 100  # with more there is more to choose, so the work grows with their root
    choice: tuple[float, float] = (0.45, 1.5)  # within these factors
    least_areas: int = 150  # smaller inputs get about as much as this, since it costs so little
    most_areas: int = 9500  # the work levels off at this size, so that a country does not take all day
    tries: int = 3  # a search that misses its goal is tried again, for this multiple of its work
    retried_areas: tuple[int, int] = (300, 4000)  # but at least and at most for the work of these sizes
    equal: float = 0.35  # share for the practical shapes of equal areas, which no packing spoils
    evening: float = 0.3  # share for evening out the loads
    polishing: float = 0.25  # share that polishing gets, however much the count took
    enough: tuple[float, float] = (0.001, 0.006)  # least gain for a whole budget, without borders and with
    memory: tuple[int, int] = (6, 200)  # as judged by the latest passes: so many, and so many territories
    sweep: int = 25  # the work of one sweep, for each area
    per_second: float = 1e8  # on one core; it only sizes the steps under a time limit
    per_call: int = 10_000_000  # less lets an interrupt through sooner
    overhead: int = 20_000  # what the Python around a call is worth
    per_region: int = 60_000  # less is not worth making a region for


@dataclass(frozen=True)
class DraftParameters:
    """The first plan. More care here leaves less to repair and to polish."""

    share: float = 0.12  # of the budget, for the annealing
    least: tuple[int, float] = (400, 0.5)  # but at least so many sweeps, up to this share
    sweeps: int = 50  # and at most so many for each area of a territory, or small ones drift apart in size
    reshape: float = 0.25  # of the budget, for moving whole territories
    smallest: int = 8  # areas of a territory, below which that gains nothing
    tolerance: float = 30.0  # what it counts for an area too many, in costs of moving one
    region: int = 15_000  # areas; smaller regions suit the cache, but pass load on more slowly
    territories: int = 16  # the fewest in a region; with fewer, whole drafts are made side by side
    epochs: int = 24  # how often the regions are cut anew
    light: float = 0.1  # prices push any area as if it had this share of a mean one, or parks bar the way
    fullest: float = 0.98  # by distance alone, spare territories go to sparse ground until others are so full
    ward_sample: int = 2000  # areas that Ward's method sees, as its time grows with their square
    precision: float = 0.002  # share of the heaviest load that is not worth what it would cost in shape
    per_limit: float = 0.12  # of the budget, for each balance or heaviest load that is tried


@dataclass(frozen=True)
class ReplanParameters:
    """What a moved area costs. More moves fewer, but leaves worse shapes."""

    move_penalty: float = 4.0  # in mean distances of the widest territory, so that no saving outweighs it
    growth: float = 0.015  # with this share of new postmen, borders are redrawn and not just mended
    redraw_penalty: float = 0.3  # then it is this many mean distances over the root of that share
    precision: float = 0.03  # work is shared again only until the heaviest load is this close to the mean


@dataclass(frozen=True)
class CoarseningParameters:
    """Merging areas lets large territories take shape in few moves, but leaves rough borders."""

    grain: int = 48  # areas that a territory is coarsened down to
    paired: float = 0.42  # pairs for each area in one pass; the dearest stay apart, so outliers keep a say
    bond: float = 0.5  # how much sooner areas are merged whose link is dear to cut
    worthwhile: float = 0.7  # a level that keeps a larger share of the areas is not made
    coarse_share: float = 0.65  # of the work; the rest refines


@dataclass(frozen=True)
class AuctionParameters:
    """How boldly violated territories bid. Bolder bids end sooner, with rougher borders."""

    step: float = 0.25  # what a bid adds to the bidder's weight, in its cost of moving one area
    growth: float = 0.006  # and as a share of that weight
    boldness: float = 0.1  # which rises by up to this much where areas fit readily
    opening: float = 6.0  # the highest weight to begin with, in the unit of `step`
    ceiling: float = 4000.0  # a bid this many times the highest opening weight is taken for a dead end
    jump: float = 0.35  # areas added to any violation, so that one exchange that ends it beats many
    overtime: float = 8.0  # while the violation falls, the auction may take this multiple of its work
    ruin: float = 1.3  # but one that has raised the cost by this factor will hardly end
    many: int = 200  # unless there are no more territories than this, where a few may account for it


@dataclass(frozen=True)
class RepairParameters:
    """Adding territories sooner gives a valid plan sooner, but more of them must then be dropped."""

    share: float = 0.4  # of the budget, for the first packing; the n-th gets an n-th of that
    auction: float = 0.1  # of a packing, for each of its auctions
    annealing: float = 0.35  # and for annealing between them
    sweeps: int = 40  # which is left out if that pays for fewer sweeps,
    harmless: float = 1.03  # if the first raised the cost by less than this factor,
    hopeless: tuple[float, float] = (2.0, 0.05)  # or beyond this violation, and this for each territory
    progress: float = 0.1  # capacities that a failed auction must have shed to be kept
    brim: float = 1.5  # while packing, no territory keeps more than this multiple of the mean room
    splits: float = 0.6  # new territories for each capacity of overload
    patience: int = 6  # failures after which more are split at once, or no more are dropped
    drop_until: float = 0.8  # share of the budget after which the count is left as it is
    drop_share: float = 0.08  # of the budget, for each pass that drops a territory in every region
    drop_region: tuple[float, float] = (10.0, 1.5)  # its territories, and their growth after a poor pass


OBJECTIVE, EFFORT, DRAFTING = ObjectiveParameters(), EffortParameters(), DraftParameters()
REPLAN, COARSENING = ReplanParameters(), CoarseningParameters()
AUCTION, REPAIR = AuctionParameters(), RepairParameters()
