"""What ties areas to named territories and to each other: a roster, locks, an earlier plan."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from geockm import inputs
from geockm.core.problem import NONE, Ints
from geockm.errors import InputError, NoPlanError, first_few
from geockm.options import Options
from geockm.pipeline.job import Job


@dataclass(frozen=True)
class Ties:
    """Territories that have a name before the search. A code is a position in `names`, or NONE.

    Attributes
    ----------
    names
        The roster's names, in its order, and then all others.
    owner
        Per name, the one group that may use it, or NONE.
    before
        Per area, the code of the territory that it has in the plan that the run starts from.
    lock, home
        Per area, the code of the territory that it must have, and of the one that it should keep.
    together
        Per area, a number that it shares with the areas that it must stay with, or NONE.
    """

    names: pd.Index
    owner: Ints
    before: Ints | None
    lock: Ints | None
    home: Ints | None
    together: Ints | None


def read_ties(job: Job, options: Options, homes: pd.Series | None, *, handover: bool) -> Ties:
    """Gather the ties of a job, and refuse those that contradict each other.

    With `handover`, a territory whose name is not on the roster goes to a postman who has none.
    """
    crew = pd.Index([] if job.roster is None else job.roster.names, dtype="str")
    locks = _locks(job, options, crew)
    names, lock = _coded(crew, locks)
    names, before = _coded(names, homes)
    lock, home = (None if codes is None else _located(job, codes) for codes in (lock, before))
    owner = np.full(len(names), NONE, np.int32)
    for codes in (home, lock):
        if codes is not None:
            _give_to_majority(owner, codes, job.group)
    if job.roster is not None:
        _share_out_crew(job, job.roster, owner)
    if lock is not None:
        _refuse_strays(job, lock, owner, names, "--lock or the roster's base puts territory")
    if handover and home is not None and job.roster is not None:
        home = _hand_over(job, job.roster, home, lock, owner)
    return Ties(names, owner, before, lock, home, _together(job, options))


def require_ids(areas: inputs.Areas, purpose: str) -> pd.Index:
    """The ids to join on. Row numbers will not do, as they change when rows are added or sorted."""
    if areas.id_column is None:
        raise InputError(
            f"{purpose} joins by id, but {areas.path or 'the frame'} has no column 'id' with a different "
            "value in every row. Name such a column with --id."
        )
    return pd.Index(areas.values(areas.id_column))


def owners(owner: Ints, codes: Ints) -> Ints:
    """The group that owns each code, and NONE for NONE."""
    return np.append(owner, np.int32(NONE))[codes]


def _coded(names: pd.Index, keys: pd.Series | None) -> tuple[pd.Index, Ints | None]:
    """The `names` followed by the other values of `keys`, and the code of each key."""
    if keys is None:
        return names, None
    keys = _spelt_as(names, keys)
    names = names.append(pd.Index(keys.dropna().unique())).unique()
    return names, names.get_indexer(keys).astype(np.int32)


def _spelt_as(names: pd.Index, keys: pd.Series) -> pd.Series:
    """The keys, with ``ann`` as ``Ann`` where another file has that name."""
    if names.empty:
        return keys
    usual = pd.Series(names, names.str.lower())
    spelt = keys.str.lower().map(usual[~usual.index.duplicated()])
    return keys.where(keys.isin(names) | spelt.isna(), spelt)


def _located(job: Job, codes: np.ndarray) -> Ints:
    return np.where(job.areas.located, codes, NONE).astype(np.int32)


def _locks(job: Job, options: Options, crew: pd.Index) -> pd.Series | None:
    """Per area, the name of the territory that --lock or a postman's base holds it in."""
    locks = None
    if options.lock is not None:
        locks = _spelt_as(crew, job.areas.values(options.lock).reset_index(drop=True))
    if job.roster is None:
        return locks
    if locks is not None and len(unknown := locks[locks.notna() & ~locks.isin(crew)].unique()):
        raise _contradiction(
            f"--lock names {first_few(unknown, len(unknown))}, whom --roster does not list. "
            "Add them to the roster, or change the locks."
        )
    if (bases := job.roster.base.set_axis(crew).dropna()).empty:
        return locks
    rows = require_ids(job.areas, "The roster's base").get_indexer(bases)
    if len(lost := bases[(rows == NONE) | ~job.areas.located[rows]]):
        listed = first_few((f"{base} for {name}" for name, base in lost.items()), len(lost))
        raise InputError(
            f"No area with a geometry has the id of the roster's base {listed}. Correct the base."
        )
    if locks is None:
        locks = pd.Series(index=range(len(job.group)), dtype="str")
    claims = pd.concat([locks.iloc[rows].dropna(), pd.Series(bases.index, rows)]).groupby(level=0).unique()
    for row, claimants in claims[claims.map(len) > 1].items():
        raise _contradiction(
            f"the base in --roster{' and --lock give' if options.lock else ' gives'} "
            f"{job.areas.describe([row])} to {' and '.join(claimants)}. Leave it to one of them."
        )
    locks.iloc[rows] = bases.index
    return locks


def _give_to_majority(owner: Ints, codes: Ints, group: Ints) -> None:
    """Make each code's owner the group that has most of its areas."""
    pairs = pd.DataFrame({"code": codes, "group": group})[codes != NONE]
    most = pairs.value_counts().reset_index().drop_duplicates("code")
    owner[most["code"]] = most["group"]


def _share_out_crew(job: Job, roster: inputs.Roster, owner: Ints) -> None:
    """Put each postman in the group that the roster names, else leave them where their areas are."""
    crew = owner[: len(roster.names)]
    if job.by is None:
        crew[:] = 0
        return
    stated = pd.Series(None, roster.names.index, "str") if roster.group is None else roster.group
    # A roster may list the postmen of offices that are not in this input. They stay free.
    crew[:] = np.where(stated.isna(), crew, job.groups.get_indexer(_spelt_as(job.groups, stated)))
    if len(adrift := roster.names[stated.isna() & (crew == NONE)]):
        raise InputError(
            f"With --by, each postman works in one group, but --roster does not say in which for "
            f"{first_few(adrift, len(adrift))}. Give it a column {job.by!r}, or give each postman a base."
        )
    if len(unstaffed := job.groups.delete(crew[crew != NONE])):
        raise _contradiction(
            f"--roster has nobody for {job.by} {first_few(unstaffed, len(unstaffed))}. Add postmen there."
        )


def _refuse_strays(job: Job, codes: Ints, owner: Ints, names: pd.Index, what: str) -> None:
    if len(strays := np.flatnonzero((codes != NONE) & (owners(owner, codes) != job.group))):
        code = codes[strays[0]]
        raise _contradiction(
            f"{what} {names[code]} in more than one group of --by {job.by} "
            f"({job.areas.describe(strays[codes[strays] == code])} in {job.groups[job.group[strays[0]]]}, "
            "the rest elsewhere). Use each value within one group only."
        )


def _together(job: Job, options: Options) -> Ints | None:
    if options.together is None:
        return None
    codes, values = pd.factorize(job.areas.values(options.together))
    together, owner = _located(job, codes), np.full(len(values), NONE, np.int32)
    _give_to_majority(owner, together, job.group)
    _refuse_strays(job, together, owner, values, f"--together has {options.together}")
    return together


def _hand_over(job: Job, roster: inputs.Roster, home: Ints, lock: Ints | None, owner: Ints) -> Ints:
    """Pass territories that nobody on the roster holds to free postmen, the heaviest to the strongest."""
    crew = len(roster.names)
    held = np.concatenate([home[owners(owner, home) == job.group], [] if lock is None else lock])
    load = np.bincount(home + 1, job.demand().iloc[:, 0], len(owner) + 1)[1:]
    table = pd.DataFrame(
        {"owner": owner, "size": np.append(roster.capacity[:, 0], load[crew:])}
    ).reset_index()
    table = table[table["owner"] != NONE].sort_values("size", ascending=False, kind="stable")
    orphans, free = (
        part.assign(rank=part.groupby("owner").cumcount())
        for part in (table[table.index >= crew], table[(table.index < crew) & ~table.index.isin(held)])
    )
    pairs = orphans.merge(free, on=["owner", "rank"], suffixes=("", "_heir"))
    heir = np.append(np.where(np.arange(len(owner)) < crew, np.arange(len(owner)), NONE), NONE).astype(
        np.int32
    )
    heir[pairs["index"]] = pairs["index_heir"]
    return heir[home]


def _contradiction(text: str) -> NoPlanError:
    return NoPlanError(f"A valid plan is impossible: {text}", proven=True)
