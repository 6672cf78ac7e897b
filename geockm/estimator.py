"""Capacity-constrained k-means as a scikit-learn estimator."""

from typing import Any, Literal, Self

import numpy as np
from joblib import effective_n_jobs
from numpy.typing import ArrayLike, NDArray
from scipy import sparse
from sklearn.base import BaseEstimator, ClassNamePrefixFeaturesOutMixin, ClusterMixin, TransformerMixin
from sklearn.metrics import pairwise_distances_argmin
from sklearn.metrics.pairwise import euclidean_distances
from sklearn.utils import check_array, check_random_state
from sklearn.utils.validation import check_is_fitted, validate_data

from geockm import core
from geockm.errors import InputError, NoPlanError
from geockm.options.rules import POSITIVE, WHOLE, choice
from geockm.phrases import first_few

_DEFAULT_CLUSTERS = 8
_RULES = {
    "capacity": POSITIVE,
    "n_clusters": WHOLE,
    "effort": choice("fast", "normal", "thorough"),
    "restarts": WHOLE,
    "select": choice("distance", "silhouette"),
    "time_limit": POSITIVE,
}


class CapacitatedKMeans(ClassNamePrefixFeaturesOutMixin, TransformerMixin, ClusterMixin, BaseEstimator):
    """The fewest compact clusters whose total sample weight stays within a capacity.

    The weights count towards the capacity only. A centre is the plain mean of its samples, and the
    search lowers the sum of their distances to it.

    Parameters
    ----------
    capacity
        The most weight in one cluster. Without it, `n_clusters` share the weight as evenly as they can.
    n_clusters
        Exactly this many clusters. By default the fewest that fit, or 8 without a capacity.
    connectivity
        Makes every cluster connected: a square matrix whose non-zero entries link samples, or a
        function that makes one from ``X``.
    effort
        How much work the search does.
    restarts
        Independent searches, of which the best is kept.
    select
        Which is best among those with the fewest clusters.
    time_limit
        Search for this many seconds instead. The result then depends on the machine.
    random_state
        The same data, parameters and seed give the same clusters, whatever `n_jobs`.
    n_jobs
        Threads to use; all cores by default.

    Attributes
    ----------
    labels_
        Each sample's cluster, from 0.
    cluster_centers_
        Shape (clusters, features).
    n_clusters_
        The number of clusters.
    loads_
        Each cluster's total weight.
    inertia_
        Sum of the squared distances from samples to their centres.
    distance_
        Sum of those distances.
    lower_bound_
        No valid clustering has fewer clusters.

    Examples
    --------
    >>> model = CapacitatedKMeans(capacity=10).fit([[0], [1], [10], [11]], sample_weight=[4, 4, 6, 6])
    >>> model.n_clusters_, model.loads_.tolist()
    (2, [10.0, 10.0])
    """

    def __init__(
        self,
        capacity: float | None = None,
        *,
        n_clusters: int | None = None,
        connectivity: Any = None,  # noqa: ANN401  # whatever scikit-learn's own clusterers take
        effort: Literal["fast", "normal", "thorough"] = "normal",
        restarts: int | None = None,
        select: Literal["distance", "silhouette"] = "distance",
        time_limit: float | None = None,
        random_state: int | np.random.RandomState | None = 0,
        n_jobs: int | None = None,
    ) -> None:
        self.capacity = capacity
        self.n_clusters = n_clusters
        self.connectivity = connectivity
        self.effort = effort
        self.restarts = restarts
        self.select = select
        self.time_limit = time_limit
        self.random_state = random_state
        self.n_jobs = n_jobs

    def fit(self, X: ArrayLike, y: None = None, sample_weight: ArrayLike | None = None) -> Self:
        """Cluster the rows of `X`, whose weights are 1 unless given. `y` is ignored.

        Raises
        ------
        InputError
            If a sample weighs more than the capacity, or there are fewer samples than `n_clusters`.
        NoPlanError
            If no valid clustering is found.
        """
        for name, rule in _RULES.items():
            if (value := getattr(self, name)) is not None:
                rule.apply(name, value)
        problem = self._problem(validate_data(self, X, dtype=np.float64), sample_weight)
        settings = core.Settings(
            effort=self.effort,
            restarts=self.restarts,
            objective="distance",
            select=self.select,
            seed=check_random_state(self.random_state).randint(2**31 - 1),
            time_limit=self.time_limit,
            jobs=effective_n_jobs(self.n_jobs or -1),
        )
        try:
            solution = core.solve(problem, settings)
        except core.UnsolvedError as error:
            outcome = "Impossible" if error.proven else "No valid clustering was found"
            remedy = "Raise capacity, or change n_clusters."
            raise NoPlanError(f"{outcome}: {error.reason}. {remedy}", error.proven) from None
        self.labels_, self.lower_bound_ = solution.labels, solution.lower_bound
        verdict = core.judge(problem, self.labels_)
        if not verdict.valid:
            raise AssertionError(f"The search returned an invalid clustering: {verdict.faults[0]}")
        self.cluster_centers_, self.distance_ = verdict.centre, verdict.distance
        self.loads_ = verdict.load[:, 0]
        self.n_clusters_ = self._n_features_out = len(verdict.labels)
        self.inertia_ = float(((problem.xy - verdict.centre[self.labels_]) ** 2).sum())
        return self

    def predict(self, X: ArrayLike) -> NDArray[np.int32]:
        """The nearest centre of each row. This ignores the capacity, so it may differ from `labels_`."""
        return np.asarray(pairwise_distances_argmin(self._fitted(X), self.cluster_centers_), np.int32)

    def transform(self, X: ArrayLike) -> NDArray[np.float64]:
        """The distance from each row to each centre."""
        return np.asarray(euclidean_distances(self._fitted(X), self.cluster_centers_))

    def _fitted(self, X: ArrayLike) -> NDArray[np.float64]:
        check_is_fitted(self)
        return np.asarray(validate_data(self, X, dtype=np.float64, reset=False))

    def _problem(self, X: NDArray[np.float64], sample_weight: ArrayLike | None) -> core.Problem:
        weight = np.ones(len(X)) if sample_weight is None else sample_weight
        if np.isscalar(weight):
            weight = np.full(len(X), weight)
        weight = check_array(
            weight, ensure_2d=False, dtype=np.float64, ensure_non_negative=True, input_name="sample_weight"
        )
        if weight.shape != (len(X),):
            raise InputError(f"sample_weight has shape {weight.shape}, but X has {len(X)} rows.")
        if not weight.any():
            raise InputError("Every sample_weight is zero. Leave it out to give each row a weight of 1.")
        capacity = np.inf if self.capacity is None else float(self.capacity)
        clusters = self.n_clusters or (min(_DEFAULT_CLUSTERS, len(X)) if self.capacity is None else None)
        if clusters is not None and clusters > len(X):
            raise InputError(f"n_samples={len(X)} should be at least n_clusters={clusters}.")
        problem = core.Problem(X, weight[:, None], np.array([capacity]), self._links(X), territories=clusters)
        if len(heavy := np.flatnonzero(problem.postmen_for(problem.demand) > 1)):
            raise InputError(
                f"sample_weight exceeds the capacity of {capacity:g} in rows {first_few(heavy, len(heavy))}. "
                f"Raise capacity to {weight.max():g}."
            )
        return problem

    def _links(self, X: NDArray[np.float64]) -> NDArray[np.int32] | None:
        if self.connectivity is None:
            return None
        matrix = self.connectivity(X) if callable(self.connectivity) else self.connectivity
        matrix = sparse.coo_array(check_array(matrix, accept_sparse=True))
        if matrix.shape != (len(X), len(X)):
            raise InputError(f"connectivity has shape {matrix.shape}, but X has {len(X)} rows.")
        return np.column_stack(matrix.nonzero()).astype(np.int32)
