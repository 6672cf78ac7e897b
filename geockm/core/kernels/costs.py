"""What a territory costs, and the sums that make the estimate of a move cheap."""

import math

from geockm.core.kernels.compiling import inline, kernel, routine
from geockm.core.kernels.state import EMPTY, SearchState, list_area
from geockm.core.problem import NONE


@inline
def cost_in(state: SearchState, a: int, t: int) -> tuple[float, float]:
    """The cost, to first order in the centre's shift, and the overreach that area `a` brings to `t`.

    cost = mass · (|xy - centre| + (xy - centre) · pull + move penalty if away from home)
    """
    area, rules = state.area[a], state.rules[0]
    square = lean = 0.0
    for j in range(state.xy.shape[1]):
        offset = state.xy[a, j] - state.axis[t, j].centre
        square += offset * offset
        lean += offset * state.axis[t, j].pull
    distance = math.sqrt(square)
    move_penalty = rules.move_penalty if area.home != state.territory[t].name else 0.0
    beyond = distance + area.extent - rules.radius
    return area.mass * (distance + lean + move_penalty), beyond / rules.radius if beyond > 0 else 0.0


@inline
def estimate_shift(state: SearchState, a: int, giver: int, taker: int) -> tuple[float, float, float]:
    """What moving area `a` alone adds to the cost, and its overreach before and after."""
    before, overreach_before = cost_in(state, a, giver)
    after, overreach_after = cost_in(state, a, taker)
    area, cost = state.area[a], after - before
    for link in range(area.first, area.last if state.rules[0].border_heat else 0):
        owner = state.label[state.adjacent[link]]
        cost += state.cut_cost[link] * (int(owner == giver) - int(owner == taker))
    return cost, overreach_before, overreach_after


@inline
def link_cost(cut_cost: float, is_cut: bool) -> float:
    """What a link costs the territory at one of its ends."""
    return max(cut_cost if is_cut else -cut_cost, 0.0) / 2


@inline
def shadow_price(state: SearchState, t: int, j: int) -> float:
    """What the prices of `t` ask for one more unit of demand `j`."""
    account, stiffness = state.account[t, j], state.territory[t].stiffness
    above = max(account.price + stiffness * (account.load - account.high), 0.0)
    return float(above + min(account.price + stiffness * (account.load - account.low), 0.0))


@inline
def penalty_after(
    state: SearchState, t: int, leaving: int, joining: int, overreach: float
) -> tuple[float, float]:
    """The penalty and violation of `t` if one bundle left and one joined.

    The penalty is an augmented Lagrangian, which lets load flow towards low prices, plus an exact
    penalty, which holds it at the limit. With `over` the load beyond its limit, on either side:

    penalty = Σ max(price + stiffness · over, 0)² / (2 · stiffness) + weight · violation
    """
    territory = state.territory[t]
    violation, squares = overreach, 0.0
    for j in range(state.demand.shape[1]):
        account = state.account[t, j]
        load = account.load - state.bundle_demand[leaving, j] + state.bundle_demand[joining, j]
        over, under = load - account.high, account.low - load
        violation += max(over, under, 0.0)
        price = max(
            account.price + territory.stiffness * over, territory.stiffness * under - account.price, 0.0
        )
        squares += price * price
    violation += state.rules[0].jump if violation > 0 else 0.0
    return squares / (2 * territory.stiffness) + territory.weight * violation, violation


@inline
def update_penalty(state: SearchState, t: int) -> None:
    """Bring the penalty and violation of `t` up to date with its loads."""
    territory = state.territory[t]
    territory.penalty, territory.violation = penalty_after(state, t, EMPTY, EMPTY, territory.overreach)


@inline
def typical_load(state: SearchState, t: int) -> float:
    """The first demand that `t` is meant to carry: 1, unless its limit or its load says otherwise."""
    account = state.account[t, 0]
    return float(min(account.high, max(account.load, 1.0)))


@routine
def measure(state: SearchState, t: int) -> None:
    """Work out the centre, loads and cost of `t` from its areas.

    cost = Σ mass · (|xy - centre| + move penalty if away from home) + border
    """
    territory, rules = state.territory[t], state.rules[0]
    dimensions, demands = state.xy.shape[1], state.demand.shape[1]
    for j in range(dimensions):
        state.axis[t, j].centre = state.axis[t, j].pull = 0.0
    for j in range(demands):
        state.account[t, j].load = 0.0
    rules.work += territory.count + 3
    mass = spacing = away = cost = overreach = 0.0
    a = territory.head
    while a != NONE:
        area = state.area[a]
        mass += area.mass
        spacing += area.spacing
        away += area.mass * (area.home != territory.name)
        for j in range(dimensions):
            state.axis[t, j].centre += area.mass * state.xy[a, j]
        for j in range(demands):
            state.account[t, j].load += state.demand[a, j]
        a = area.next
    for j in range(dimensions):
        state.axis[t, j].centre /= mass
    a = territory.head
    while a != NONE:
        area = state.area[a]
        square = 0.0
        for j in range(dimensions):
            square += (state.xy[a, j] - state.axis[t, j].centre) ** 2
        distance = math.sqrt(square)
        cost += area.mass * distance
        overreach += max(distance + area.extent - rules.radius, 0.0)
        share = area.mass / (mass * distance + 1e-12)
        for j in range(dimensions):
            state.axis[t, j].pull += share * (state.axis[t, j].centre - state.xy[a, j])
        a = area.next
    territory.cost = cost + rules.move_penalty * away + territory.border
    per_area = (cost + spacing) / territory.count + rules.border_heat * territory.border
    territory.scale = per_area / math.sqrt(territory.count) + rules.move_penalty * mass / territory.count
    territory.unit = territory.scale * territory.count / typical_load(state, t)
    territory.overreach = overreach / rules.radius
    update_penalty(state, t)


@kernel
def measure_all(state: SearchState) -> None:
    """List and measure every territory from the labels."""
    for t in range(len(state.territory)):
        territory = state.territory[t]
        territory.head, territory.count, territory.slot, territory.border = NONE, 0, NONE, 0.0
    for a in range(len(state.label) - 1, -1, -1):
        list_area(state, a, state.label[a])
        for link in range(state.area[a].first, state.area[a].last):
            is_cut = state.label[state.adjacent[link]] != state.label[a]
            state.territory[state.label[a]].border += link_cost(state.cut_cost[link], is_cut)
    for t in range(len(state.territory)):
        measure(state, t)
