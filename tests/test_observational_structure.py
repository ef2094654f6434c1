"""The learners against bnlearn, against enumeration, and on contradictory input."""

from itertools import combinations, product

import networkx as nx
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

from mra.data.sachs import sachs_cells
from mra.observational.correlation import partial_correlation
from mra.observational.independence import critical_correlation, p_value
from mra.observational.linear import LinearNetwork
from mra.observational.orientation import orient
from mra.observational.structure import ALGORITHMS, Learner

LETTERS = "abcdefghijkl"
# bnlearn 5.1 at alpha 0.01 on table(seed), for all seeds below 24 on which it gave no warning and
# the same answer with the columns reversed. An undirected edge stands both ways.
BNLEARN = {
    (0, "gs"): "ac bc bd ca cb db",
    (0, "iamb"): "ac bc bd ca cb db",
    (1, "gs"): "ab ba bc bd be cb cd ce db dc de eb ec ed",
    (1, "iamb"): "ab ba bc bd be cb cd ce db dc de eb ec ed",
    (2, "gs"): "ac ad af bc be bf ca cb cf da de eb ed fa fb fc",
    (2, "iamb"): "ac ad af bc be bf ca cb cf da de eb ed fa fb fc",
    (3, "gs"): "ac ae bf bg ca cd dc de ea ed fb gb",
    (3, "iamb"): "ac ae bf bg ca cd dc de ea ed fb gb",
    (4, "gs"): "ae af bf cb df ea gc hc",
    (4, "iamb"): "ae af bf cb df ea gc hc",
    (5, "gs"): "ad ah bd cd cf ci de df di fg ge gh",
    (5, "iamb"): "ad ah bd cd cf ci de df di fg ge gh",
    (6, "iamb"): "ab ai ba bc cb cd dc dg eg eh fj gd ge gi he ia ig jf",
    (7, "gs"): "ac ad bd be bg bh ca ce ck dk gb gj hf ih ij jk",
    (7, "iamb"): "ac ad bd be bg bh ca ce ck dk gb gj hf ih ij jk",
    (8, "gs"): "ah ce ch dg eh fd fk he hi if je jk kl",
    (8, "iamb"): "ah ce ch dg eh fd fk he hi if je jk kl",
    (9, "gs"): "cd dc",
    (9, "iamb"): "cd dc",
    (10, "gs"): "bc be cb cd ce dc de ea",
    (10, "iamb"): "bc be cb cd ce dc de ea",
    (11, "gs"): "ae af bd bf ce db",
    (11, "iamb"): "ae af bd bf ce db",
    (12, "iamb"): "af be ce cf dg gd",
    (14, "gs"): "ad bf cd dg dh gb hb hi",
    (14, "iamb"): "ad bf cd dg dh gb hb hi",
    (15, "iamb"): "ah bc cg de dg ed ef fe fh fj jc jf",
    (17, "gs"): "ab ag ai ba bi ci de dg dk ed ef ej fe fg ik je jl kl",
    (17, "iamb"): "ab ag ai ba bi ci de dg dk ed ef ej fe fg ik je jl kl",
    (18, "gs"): "ab ca da db",
    (18, "iamb"): "ab ca da db",
    (19, "gs"): "ab ba bc be cb cd dc eb",
    (19, "iamb"): "ab ba bc be cb cd dc eb",
    (20, "gs"): "ae af bc cb cd ce dc df ea ec ef fa fd fe",
    (20, "iamb"): "ae af bc cb cd ce dc df ea ec ef fa fd fe",
    (21, "gs"): "bf cd cg dc ef eg gc ge",
    (21, "iamb"): "ae bf cd cg dc ea eg fb gc ge",
    (22, "gs"): "ac ae af bd bg bh ca db ea eg eh fa fg",
    (22, "iamb"): "ac ae af bd bg bh ca db ea eg eh fa fg",
}


def table(seed):
    rng = np.random.RandomState(seed)  # its stream is frozen across NumPy versions
    nodes, rows = 4 + seed % 9, (100, 400, 2000)[seed % 3]
    weights = np.tril(rng.uniform(0.3, 1, (nodes, nodes)) * rng.choice([-1, 1], (nodes, nodes)), -1)
    weights *= rng.random_sample((nodes, nodes)) < 3 / nodes
    return rng.standard_normal((rows, nodes)) @ np.linalg.inv(np.eye(nodes) - weights).T


def learned(values, **options):
    return Learner(**options).learn(np.cov(values.T), len(values))


def spell(mask):
    return {LETTERS[i] + LETTERS[j] for i, j in np.argwhere(mask)}


def mask_of(words, nodes):
    mask = np.zeros((1, nodes, nodes), dtype=bool)
    for tail, head in words.split():
        mask[0, LETTERS.index(tail), LETTERS.index(head)] = True
    return mask


@pytest.mark.parametrize(("seed", "algorithm"), BNLEARN)
def test_arcs_match_bnlearn(seed, algorithm):
    networks = learned(table(seed), algorithm=algorithm)
    arcs = spell(networks.adjacent[0] & ~networks.arrows[0].T)
    assert arcs == set(BNLEARN[seed, algorithm].split())


@pytest.mark.parametrize(
    ("columns", "r", "p"),
    [
        (["Plcg", "PIP2", "PIP3"], 0.0586568198902, 0.0870633916384),
        (["Raf", "Jnk", "Mek", "PKC", "P38"], 0.0660318905949, 0.0543030282703),
    ],
)
def test_statistics_match_bnlearn(columns, r, p):
    ours = partial_correlation(sachs_cells()[columns].cov().to_numpy())[0, 1]
    assert (ours, p_value(ours, 853, len(columns) - 2)) == pytest.approx((r, p), rel=1e-9)


def test_critical_correlation_is_the_t_quantile():
    t = stats.t.isf(0.005, 50 - 2 - 3)
    assert critical_correlation(0.01, 50, 3) == pytest.approx(t / np.sqrt(45 + t**2))
    assert critical_correlation(0.01, 10, 8) == np.inf


@pytest.mark.parametrize("algorithm", ALGORITHMS)
def test_every_traced_test_is_a_correlation_of_residuals(algorithm):
    values = table(7)
    centred = dict(zip(LETTERS, (values - values.mean(axis=0)).T, strict=False))
    trace = Learner(algorithm).trace(np.cov(values.T), len(values), list(centred))
    assert list(trace["step"].unique()) == ["grow", "shrink", "neighbours", "v-structures"]
    for test in trace.itertuples():
        fixed = np.array(
            [np.ones(len(values)), *(centred[n] for n in test.given if n in centred)]
        ).T
        pair = np.array([centred[test.node], centred[test.other]]).T
        residuals = pair - fixed @ np.linalg.lstsq(fixed, pair)[0]
        assert test.correlation == pytest.approx(np.corrcoef(residuals.T)[0, 1], abs=1e-9)


def v_structures(graph):
    return {
        (x, z, y)
        for z in graph
        for x, y in combinations(sorted(graph.predecessors(z)), 2)
        if not graph.has_edge(x, y) and not graph.has_edge(y, x)
    }


def shared_arrows(graph):
    """The arrows common to all acyclic graphs with the same skeleton and v-structures."""
    arrows, wanted = set(graph.edges), v_structures(graph)
    for edges in product(*([edge, edge[::-1]] for edge in graph.edges)):
        other = nx.DiGraph(edges)
        if v_structures(other) == wanted and nx.is_directed_acyclic_graph(other):
            arrows &= set(edges)
    return arrows


@pytest.mark.parametrize("seed", range(25))
def test_exact_covariances_give_the_equivalence_class(seed):
    rng = np.random.default_rng(seed)
    edges = np.zeros((6, 6), dtype=bool)
    edges[np.tril_indices(6, -1)] = rng.permutation(15) < rng.integers(4, 10)
    network = LinearNetwork(edges * rng.uniform(0.4, 1, (6, 6)), rng.uniform(0.5, 2, 6))
    expected = shared_arrows(nx.DiGraph(edges.T))
    for algorithm, symmetry in product(ALGORITHMS, ["and", "or"]):
        found = Learner(algorithm, symmetry=symmetry).learn(network.covariance(), 10**14)
        assert (found.adjacent[0] == edges | edges.T).all()
        assert set(map(tuple, np.argwhere(found.arrows[0]))) == expected


def oriented(skeleton, proposed, nodes):
    adjacent, arrows = mask_of(skeleton, nodes), mask_of(proposed, nodes)
    conflicts = np.zeros_like(arrows)
    orient(adjacent | adjacent.mT, arrows, conflicts)
    return spell(arrows[0]), spell(np.triu(conflicts[0]))


def test_contradicting_v_structures_are_both_withdrawn():
    assert oriented("ab bc cd", "ab cb bc dc", 4) == (set(), {"bc"})


def test_a_cycle_of_v_structures_stays_undirected():
    skeleton = "ab bc ca db ec fa"
    assert oriented(skeleton, skeleton, 6) == (set(), {"ab", "bc", "ac"})


def test_third_rule_of_meek():
    assert oriented("ab ac ad bd cd", "bd cd", 4) == ({"bd", "cd", "ad"}, set())


@settings(max_examples=150, deadline=None, derandomize=True)
@given(st.integers(0, 10**6))
def test_any_proposals_end_acyclic_whatever_the_order(seed):
    rng = np.random.default_rng(seed)
    upper = np.triu(rng.random((9, 9)) < 0.4, 1)
    adjacent, order = upper | upper.T, rng.permutation(9)
    proposed = adjacent & (rng.random((9, 9)) < 0.35)
    edges, arrows = (np.array([m, m[np.ix_(order, order)]]) for m in (adjacent, proposed))
    orient(edges, arrows, np.zeros_like(arrows))
    assert nx.is_directed_acyclic_graph(nx.DiGraph(arrows[0]))
    assert (arrows[0][np.ix_(order, order)] == arrows[1]).all()
