"""The edges of a fitted table, as intervals and as a network."""

from dataclasses import replace

import networkx as nx
import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from mra.bench.result import CALLED, SMALL, Fit
from mra.plots.bench import MAX_ROWS, label_rows
from mra.plots.network import MAX_LABELLED_EDGES, draw_graph, signed_edge
from mra.plots.style import (
    BLUE,
    GREY,
    INK,
    PALE,
    RED,
    panels,
    short,
)

MAX_DRAWN_NODES = 14


def forest(result: Fit) -> Figure:
    """The most probable edges that the data had a say on."""
    edges = result.verdicts
    edges = edges[~edges["verdict"].isin(["forbidden", "undetermined"])].head(MAX_ROWS)
    figure, ax = panels(height=0.9 + 0.25 * len(edges))
    ax.axvspan(-SMALL, SMALL, color=PALE, alpha=0.6, lw=0)
    ax.axvline(0, color=GREY, lw=0.8)
    # One vast interval must not flatten the rest: it runs off the axis, with an arrowhead.
    ends = edges[["lower", "upper"]].abs().max(axis=1)
    reach = max(1.0, min(ends.max(), 2.5 * edges["coefficient"].abs().quantile(0.95)))
    for row, edge in enumerate(edges.itertuples()):
        tone = GREY if edge.verdict not in CALLED else BLUE if edge.coefficient > 0 else RED
        ax.plot(np.clip([edge.lower, edge.upper], -reach, reach), [row, row], color=tone)
        ax.plot(edge.coefficient, row, "o", color=tone)
        for end, head, beyond in ((-reach, "<", -edge.lower), (reach, ">", edge.upper)):
            if beyond > reach:
                ax.plot(end, row, head, color=tone)
    names = [f"{short(e.source)} → {short(e.target)}" for e in edges.itertuples()]
    label_rows(ax, names, [f"{e.probability:.2f}  {e.verdict}" for e in edges.itertuples()])
    ax.set(xlim=(-1.04 * reach, 1.04 * reach), xlabel="local response coefficient")
    ax.annotate("probability", (1.02, 1.01), xycoords="axes fraction", color=GREY, size=9)
    return figure


def drawn_edges(result: Fit) -> pd.DataFrame:
    """The called edges, most probable first, for as long as their nodes fit in one drawing."""
    called = result.verdicts[result.verdicts["verdict"].isin(CALLED)]
    ends = pd.Series(called[["source", "target"]].to_numpy().ravel())
    return called[(~ends.duplicated()).cumsum().to_numpy()[1::2] <= MAX_DRAWN_NODES]


def network(result: Fit) -> Figure:
    edges, nodes = drawn_edges(result), result.nodes
    if len(nodes) > MAX_DRAWN_NODES:  # neighbours in the network become neighbours on the circle
        nodes = list(nx.dfs_preorder_nodes(nx.from_pandas_edgelist(edges))) or nodes[:2]
    labelled = len(edges) <= MAX_LABELLED_EDGES and len(nodes) <= 8
    arrows = [
        replace(
            signed_edge(edge.source, edge.target, edge.coefficient, labelled=labelled),
            line="dashed" if edge.verdict == "likely" else "solid",
        )
        for edge in edges.itertuples()
    ]
    figure, ax = panels(height=3.0 if len(nodes) <= 5 else 4.6)
    draw_graph(ax, nodes, arrows, font_size=10 if len(nodes) <= 8 else 8.5)
    return figure


def edge_against_strength(edges: pd.DataFrame, truth: float) -> Figure:
    """One edge from several experiments: the MEASURES, and the `left` of its source."""
    figure, ax = panels(height=2.6)
    ax.axhline(0, color=GREY, lw=0.8)
    ax.axhline(truth, color=INK, lw=1, ls="--", label="the truth")
    for edge in edges.itertuples():
        tone, x = RED if edge.verdict in CALLED else GREY, 100 * (1 - edge.left)
        ax.plot([x, x], [edge.lower, edge.upper], color=tone)
        ax.plot(x, edge.coefficient, "o", color=tone)
        ax.annotate(
            edge.verdict, (x, 1), xycoords=("data", "axes fraction"), ha="center", color=tone
        )
    name = f"{edges['source'].iloc[0]} → {edges['target'].iloc[0]}"
    ax.set(xlabel=f"knockdown of {edges['source'].iloc[0]} (%)", ylabel=name, xlim=(0, 100))
    ax.legend(loc="lower right")
    return figure
