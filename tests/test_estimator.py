import doctest

import numpy as np
import pytest
from sklearn.neighbors import kneighbors_graph
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import parametrize_with_checks

import geockm.estimator
from geockm.errors import InputError, NoPlanError
from geockm.estimator import CapacitatedKMeans

EXPECTED_FAILURES = {
    "check_sample_weight_equivalence_on_dense_data": (
        "a weight is a demand that cannot be divided, while repeated rows may go to different clusters"
    ),
}
LINE = [[0], [1], [10], [11]]
CLOUD = np.random.default_rng(0).normal(size=(200, 3))


@parametrize_with_checks(
    [CapacitatedKMeans(effort="fast")], expected_failed_checks=lambda _: EXPECTED_FAILURES
)
def test_it_passes_scikit_learns_checks(estimator, check, monkeypatch):
    monkeypatch.setenv("SCIPY_ARRAY_API", "1")  # or one check is skipped
    check(estimator)


def test_it_finds_the_fewest_clusters_in_any_dimension():
    model = CapacitatedKMeans(capacity=25, effort="fast").fit(CLOUD)
    assert model.n_clusters_ == model.lower_bound_ == 8
    assert np.bincount(model.labels_).tolist() == model.loads_.tolist() == [25] * 8
    offsets = CLOUD - model.cluster_centers_[model.labels_]
    assert model.inertia_ == pytest.approx((offsets**2).sum())
    assert model.distance_ == pytest.approx(np.linalg.norm(offsets, axis=1).sum())


def test_without_a_capacity_the_clusters_share_the_weight():
    assert CapacitatedKMeans(n_clusters=5, effort="fast").fit(CLOUD).loads_.tolist() == [40] * 5


def test_weights_reach_it_through_a_pipeline():
    pipeline = make_pipeline(StandardScaler(), CapacitatedKMeans(capacity=10))
    labels = pipeline.fit_predict(LINE, capacitatedkmeans__sample_weight=[4, 4, 6, 6])
    assert np.bincount(labels, [4, 4, 6, 6]).tolist() == [10, 10]


@pytest.mark.parametrize("links", [np.eye(4, k=1), lambda x: kneighbors_graph(x, 1)])
def test_connectivity_keeps_clusters_in_one_piece(links):
    model = CapacitatedKMeans(capacity=10, connectivity=links).fit(LINE, sample_weight=[4, 4, 6, 6])
    assert model.n_clusters_ == model.lower_bound_ == 3


def test_too_few_clusters_are_impossible():
    with pytest.raises(NoPlanError, match="Impossible: at least 2"):
        CapacitatedKMeans(capacity=3, n_clusters=1).fit(LINE)


def test_a_sample_above_the_capacity_is_named():
    with pytest.raises(InputError, match="in rows 2"):
        CapacitatedKMeans(capacity=5).fit(LINE, sample_weight=[1, 1, 6, 1])


@pytest.mark.parametrize("wrong", [{"capacity": -1}, {"n_clusters": 2.5}, {"effort": "quick"}])
def test_a_wrong_parameter_is_named(wrong):
    with pytest.raises(ValueError, match=f"{next(iter(wrong))} must be"):
        CapacitatedKMeans(**wrong).fit(LINE)


def test_its_example_gives_what_is_shown():
    assert doctest.testmod(geockm.estimator) == (0, 2)
