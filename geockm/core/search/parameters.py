"""The tuning of the search. The benchmarks `territories`, `borders` and `estimator` show its effects."""

from dataclasses import dataclass

from geockm.core.kernels.metropolis import Schedule

DRAFT = Schedule(
    (0.8, 0.13), firmness=(0.05, 0.8), stiffness=(0.2, 3.5), learning=(0.1, 0.08), depth=0, surge=2.0
)
"""Lets borders and centres wander. Its limits are so soft that shapes form as if any load would fit."""

WIDE_DRAFT = DRAFT._replace(stiffness=(1.5, 20.0), learning=(0.5, 1.0))
"""For very large inputs, whose few sweeps must carry prices across hundreds of territories."""

EQUAL_DRAFT = Schedule((0.7, 0.22), (0.25, 10.0), stiffness=(15.0, 100.0), learning=(2.5, 2.5), depth=0)
"""For equal areas without contiguity. Firm limits hinder them little, and even out far villages."""

REFINE = Schedule((0.35, 0.1), firmness=(0.5, 6.0), stiffness=(15.0, 100.0), learning=(2.0, 1.0))
"""Smooths the borders that a coarser level has left."""

MEND = Schedule((0.5, 0.22), firmness=(0.6, 10.0), stiffness=(24.0, 100.0), learning=(2.5, 2.5), depth=2)
"""Holds loads close to their limits, and forces them through narrow places."""

KEEP = Schedule((0.27, 0.18), firmness=(0.6, 6.0), stiffness=(15.0, 70.0), learning=(0.2, 0.5))
"""For a replan, where the cost of a move is mostly its penalty."""

QUENCH = Schedule((0.6, 0.05), (1e6, 1e6), (1e-9, 1e-9), learning=(0.0, 0.0), depth=3, reach=1.5)
"""Takes only moves that add no violation."""


@dataclass(frozen=True)
class ObjectiveParameters:
    """What the practical objective pays in distance for each of its other qualities."""

    border: float = 0.12  # for a link of average border, in spacings for each area of a territory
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

    fast: float = 9e3  # for each area
    normal: float = 1.1e5
    thorough: float = 1.1e6
    distance: float = 1.7  # times that for the distance alone, where tenths of a percent count
    territories: int = 100  # with more there is more to choose, so the work grows with their root
    choice: tuple[float, float] = (0.45, 1.5)  # within these factors
    least_areas: int = 150  # smaller inputs get about as much as this, since it costs so little
    most_areas: int = 6500  # the work levels off at this size, so that a country does not take all day
    tries: int = 3  # a search that misses its goal is tried again, for this multiple of its work
    retried_areas: tuple[int, int] = (300, 4000)  # but at least and at most for the work of these sizes
    equal: float = 0.35  # share for the practical shapes of equal areas, which no packing spoils
    evening: float = 0.3  # share for evening out the loads
    polishing: float = 0.25  # share that polishing gets, however much the count took
    sweep: int = 25  # the work of one sweep, for each area
    per_second: float = 1e8  # on one core; it only sizes the steps under a time limit
    per_call: int = 10_000_000  # less lets an interrupt through sooner
    overhead: int = 20_000  # what the Python around a call is worth
    per_region: int = 60_000  # less is not worth making a region for


@dataclass(frozen=True)
class DraftParameters:
    """The first plan. More care here leaves less to repair and to polish."""

    share: float = 0.15  # of the budget, for the annealing
    least: tuple[int, float] = (150, 0.5)  # but at least so many sweeps, up to this share
    sweeps: int = 50  # and at most so many for each area of a territory, or small ones drift apart in size
    region: int = 15_000  # areas; smaller regions suit the cache, but pass load on more slowly
    territories: int = 16  # the fewest in a region; with fewer, whole drafts are made side by side
    pairs: int = 3  # the most pairs of those, if each still gets its least sweeps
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
    growth: float = 0.015  # with this share of postmen more or fewer, borders are redrawn and not just mended
    redraw_penalty: float = 0.3  # then it is this many mean distances over the root of that share
    precision: float = 0.2  # work is shared again only until the heaviest load is this close to the mean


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
class PackingParameters:
    """Making a plan valid without adding a territory. Shares are of the work for one packing."""

    fitting: float = 0.25  # share for each pass of beam searches
    regions: tuple[float, float, float] = (8, 1.5, 150)  # territories in later passes: first, growth, limit
    widespread: float = 0.1  # with fewer of the territories violated, the pass on the whole plan is left out
    overreach: float = 0.05  # only auctions are held if more of the violation lies beyond the radius
    short: int = 10  # sweeps that the auction in such a region is worth
    auction: float = 0.1  # share for each auction on the whole plan
    harmless: float = 1.06  # all but the last give up once it has raised the cost by this factor
    annealing: float = 0.35  # share for that
    sweeps: int = 40  # which is left out if it pays for fewer sweeps,
    hopeless: tuple[float, float] = (2.0, 0.05)  # or beyond this violation, and this for each territory
    brim: float = 3.0  # meanwhile no territory may keep more than this multiple of the mean room
    progress: float = 0.1  # capacities that a failed auction must have shed to be kept


@dataclass(frozen=True)
class RepairParameters:
    """Adding territories sooner gives a valid plan sooner, but more of them must then be dropped."""

    share: float = 0.4  # of the budget, for the first packing; the n-th gets an n-th of that
    splits: float = 0.3  # new territories for each capacity of overload, up to one for each violated one
    bearable: float = 0.004  # capacities of overload, for each territory, that a region leaves to the whole
    patience: int = 6  # failures after which more are split at once, or no more are dropped
    drop_until: float = 0.8  # share of a budget of its own after which dropping territories ends
    drop_share: float = 0.08  # of the budget, for each pass that drops a territory in every region
    drop_region: tuple[float, float] = (10.0, 1.5)  # its territories, and their growth after a poor pass


@dataclass(frozen=True)
class FitParameters:
    """The beam search. Prices are in the mean cost of moving one area."""

    stiffness: float = 8.0  # against load pushed onto a waiting territory; with less, overloads pile up
    scarcity: float = 1.0  # for a gap e times as narrow; with less, the room is gone before the last turns
    ample: float = 0.3  # of a mean area: room for each territory, beyond which more hardly helps
    violation: float = 15.0  # for any, and again for each area of it
    toll: tuple[float, float] = (1.0, 0.4)  # less tries more sets, in vain
    per_plan: int = 5000  # about the work of one turn for one plan in the beam
    hardest: int = 3  # and how many times that a hard turn may take
    width: tuple[int, int] = (3, 60)  # the fewest and most plans in it


@dataclass(frozen=True)
class PolishParameters:
    """Redrawing the regions of a valid plan."""

    opening: tuple[int, float] = (40, 0.05)  # sweeps of quenching to begin with, up to this share of the work
    passes: int = 4  # the fewest passes that the work is divided among
    annealing: float = 0.6  # of a region's work; the beam search gets the rest
    auction: float = 0.25  # and besides
    quench: float = 0.15  # likewise, for equal areas, which get no beam search
    curiosity: float = (
        0.03  # a recipe that gains nothing is still tried, as if with this share of the best yield
    )
    enough: float = 0.0005  # the least gain for a whole budget, as a share of the cost
    memory: tuple[int, int] = (8, 200)  # as judged by the latest passes: so many, and so many territories


OBJECTIVE, EFFORT, DRAFTING = ObjectiveParameters(), EffortParameters(), DraftParameters()
REPLAN, COARSENING = ReplanParameters(), CoarseningParameters()
AUCTION, FITTING = AuctionParameters(), FitParameters()
PACKING, REPAIR, POLISHING = PackingParameters(), RepairParameters(), PolishParameters()
