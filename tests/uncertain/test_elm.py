import gc
import pickle
import socket
from contextlib import contextmanager

import numpy as np
import pytest
from threadpoolctl import threadpool_limits

from tests.support import easy_rows
from workbench import CBWEDELM, DELM, ELM, WEDELM, Experiment, Hyperplane, Uncertain
from workbench.algorithms.elm import partitions
from workbench.algorithms.elm.network import HiddenLayer, Network, solve
from workbench.algorithms.elm.partitions import Partitions
from workbench.core import cluster
from workbench.core.block import Block
from workbench.core.errors import WorkbenchError
from workbench.core.folders import resource
from workbench.core.schema import Schema
from workbench.experiments.saving.files import load_experiment, save_experiment

SCHEMA = Schema.numeric(4, 3)
_random = np.random.default_rng(0)
_X = _random.normal(size=(701, 4)) * [1, 10, 0.1, 1] + 5
ROWS = Block.of(SCHEMA, _X, (_X[:, 0] > 5) + 1 * (_X[:, 1] > 9), _random.random(701) + 0.01)
LAYER = HiddenLayer.draw(SCHEMA, 25, ROWS.X, seed=1)


def one_piece(layer, rows, c):
    """H and β, straight from the formula."""
    H = 1 / (1 + np.exp(-((rows.X - layer.mean) * layer.scale @ layer.weights + layer.bias)))
    weighted, T = H.T * rows.w, np.eye(3)[rows.y]
    return H, np.linalg.solve(weighted @ H + np.eye(H.shape[1]) / c, weighted @ T).T


@contextmanager
def local_cluster(workers):
    distributed = pytest.importorskip("distributed")
    with distributed.LocalCluster(
        n_workers=workers,
        threads_per_worker=1,
        processes=False,
        protocol="tcp",
        host="127.0.0.1",
        dashboard_address=None,
        worker_dashboard_address="127.0.0.1:0",
        scheduler_kwargs={"dashboard": False, "dashboard_address": "127.0.0.1:0"},
    ) as local:
        yield local.scheduler_address
        gc.collect()  # the models go, and their connection with them


@pytest.mark.parametrize("count", [1, 2, 7, 64, 1000])
def test_any_partitioning_gives_the_one_piece_solution(count):
    H, expected = one_piece(LAYER, ROWS, 100)
    beta = solve(Partitions(count).sums(LAYER, 3, ROWS), 100)
    np.testing.assert_allclose(beta, expected, atol=1e-7)
    outputs = np.clip(H @ expected.T, 0, 1)
    outputs /= outputs.sum(axis=1, keepdims=True)
    np.testing.assert_allclose(Network(LAYER, beta).predict(ROWS.X), outputs, atol=1e-7)


def test_the_online_form_is_the_solution_over_all_rows_so_far():
    model = ELM(hidden=10, chunk_size=1).build(SCHEMA)
    model.learn(ROWS)
    expected = one_piece(model.network.layer, ROWS[:-1], 100)[1]  # the last opens the next chunk
    np.testing.assert_allclose(model.network.beta, expected, atol=1e-7)


def test_threads_change_nothing(monkeypatch):
    outputs = []
    for threads in (1, 3):
        monkeypatch.setenv("WORKBENCH_THREADS", str(threads))
        with threadpool_limits(threads):
            outputs.append(DELM().build(SCHEMA).test_then_train(ROWS))
    np.testing.assert_array_equal(*outputs)


def test_dask_gives_what_threads_give():
    with local_cluster(2) as address:
        beta = solve(Partitions(5, address).sums(LAYER, 3, ROWS), 100)
        np.testing.assert_allclose(beta, one_piece(LAYER, ROWS, 100)[1], atol=1e-7)
        learner = CBWEDELM(chunk_size=150, partitions=3)
        model = learner.replace(scheduler=address).build(SCHEMA)
        first = model.test_then_train(ROWS[:200])
        model = pickle.loads(pickle.dumps(model))
        outputs = np.concatenate([first, model.test_then_train(ROWS[200:])])
        del model
    np.testing.assert_array_equal(outputs, learner.build(SCHEMA).test_then_train(ROWS))


def test_a_scheduler_without_workers_is_a_clear_error(monkeypatch):
    monkeypatch.setattr(partitions, "CONNECT_SECONDS", 0.2)
    with local_cluster(0) as address, pytest.raises(WorkbenchError, match="has no workers"):
        DELM(scheduler=address).build(SCHEMA).learn(ROWS)


def test_an_unreachable_scheduler_is_a_clear_error(monkeypatch):
    pytest.importorskip("distributed")
    monkeypatch.setattr(cluster, "CONNECT_SECONDS", 0.2)
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{closed.getsockname()[1]}"
        with pytest.raises(WorkbenchError, match=f"Cannot reach a Dask scheduler at {address}"):
            Experiment(stream="Hyperplane", learners=[DELM(scheduler=address)], rows=99).run()


def test_opening_a_file_and_building_its_models_connects_nowhere(tmp_path, monkeypatch):
    monkeypatch.setattr(partitions, "connect", pytest.fail)
    learner = WEDELM(scheduler="tcp://127.0.0.1:1")
    save_experiment(Experiment(stream="Hyperplane", learners=[learner]), tmp_path / "e.toml")
    (opened,) = load_experiment(tmp_path / "e.toml").learners
    assert opened == learner
    np.testing.assert_allclose(opened.build(SCHEMA).predict(ROWS), 1 / 3)


@pytest.mark.parametrize("settings", [{"hidden": 1}, {"c": 1e9}, {"c": 1e-9}], ids=str)
def test_extreme_settings_give_probabilities(settings):
    schema, rows = easy_rows(300)
    rows = rows.with_inputs(rows.X.round() * [0, 0, 0, 1, 1]).with_weights(np.full(300, 1e9))
    outputs = ELM(**settings).build(schema).test_then_train(rows)
    np.testing.assert_allclose(outputs.sum(axis=1), 1)


def test_weights_are_the_margin_over_guessing_and_useless_members_go():
    model = WEDELM(chunk_size=200, size=3).build(SCHEMA)
    model.learn(ROWS[:401])
    chunk = ROWS[200:400]
    shares = np.bincount(chunk.y, chunk.w) / chunk.w.sum()
    belief = model.team.members[0].predict(chunk.X)[np.arange(200), chunk.y]
    expected = np.sum(shares * (1 - shares) ** 2) - np.average((1 - belief) ** 2, weights=chunk.w)
    assert model.team.weights[0] == pytest.approx(expected)
    assert len(model.team.members) == 2
    model.learn(ROWS[401:601].with_targets((ROWS.y[401:601] + 1) % 3))
    assert (len(model.team.members), model.counters()) == (1, {"members_trained": 3})


def test_the_buffer_restores_planes_that_class_tables_cannot_tell_apart():
    stream = Uncertain(Hyperplane(concepts=3, period=10_300))  # changes fall within chunks
    learners = [WEDELM(hidden=32), CBWEDELM(hidden=32)]
    plain, buffered = Experiment(stream=stream, learners=learners, rows=92_700).run().learners
    assert [e.detail for e in buffered.events if e.kind != "stored"] == list("123123123")
    assert buffered.metrics["members_trained"] <= 3 * 10 < plain.metrics["members_trained"]
    assert buffered.metrics["accuracy"] > plain.metrics["accuracy"]


def test_nothing_is_trained_while_the_concept_holds():
    learner = CBWEDELM(hidden=32, size=3)
    result = Experiment(stream=Hyperplane(concepts=1), learners=[learner], rows=60_000).run()
    assert result.learners[0].metrics["members_trained"] == 2 * 3  # the team, and its one renewal


def test_the_ready_experiment_is_the_published_setting():
    path = resource("examples", "recurring-concepts-in-an-uncertain-stream.toml")
    experiment = load_experiment(path)
    assert experiment.stream == Uncertain(Hyperplane(concepts=5, period=500_000))
    assert [type(learner) for learner in experiment.learners] == [WEDELM, CBWEDELM]
    assert experiment.rows == 4_000_000


@pytest.mark.parametrize("learner", [ELM(), DELM(), WEDELM(), CBWEDELM()], ids=repr)
def test_a_small_training_set_is_learned_to_its_last_row(learner):
    schema = Schema.numeric(1)
    y = np.arange(150) >= 135  # the second class comes only at the end
    rows = Block.of(schema, y[:, None] + np.linspace(0, 0.1, 150)[:, None], y)
    model = learner.build(schema)
    list(model.fit(rows))
    np.testing.assert_array_equal(model.predict(rows).argmax(axis=1), y)


@pytest.mark.parametrize("learner", [ELM(), WEDELM()], ids=repr)
def test_values_near_the_largest_float_are_learned_like_any(learner):
    X, schema = np.random.default_rng(0).uniform(-1, 1, (1500, 2)), Schema.numeric(2)
    rows = (Block.of(schema, X * [unit, 1], X[:, 0] > 0) for unit in (1, 2.0**1022))
    plain, huge = (learner.build(schema).test_then_train(block) for block in rows)
    np.testing.assert_allclose(huge[10:], plain[10:], atol=1e-6)
