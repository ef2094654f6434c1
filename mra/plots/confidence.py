"""Learned networks, with the confidence of each edge."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from mra.observational.confidence import HIDDEN, SOLID
from mra.plots.network import Edge, draw_graph, leading_edges
from mra.plots.style import BLUE, GREY, INK, ORANGE, RED, frame, panels, short

TRIANGLE = [(-0.9, 0.55), (0.9, 0.55), (0.0, -0.75)]
FEW_NODES, MAX_DRAWN_NODES, MAX_LABELS, MAX_BARS = 20, 60, 24, 25


def pair_name(source: str, target: str, directed: bool = False) -> str:
    return f"{source} {'→' if directed else '–'} {target}"


def _edges(table: pd.DataFrame, threshold: float = SOLID, labelled: bool = True) -> list[Edge]:
    """Solid from the threshold and dotted below, as in the paper."""
    return [
        Edge(
            row.source,
            row.target,
            head="arrow" if row.directed else "none",
            # Rounded down, so that a dotted edge never reads 80%.
            label=f"{int(100 * row.confidence + 1e-9)}%" if labelled else "",
            colour=BLUE if row.confidence >= threshold else RED,
            width=1.9 if row.confidence >= threshold else 1.3,
            line="solid" if row.confidence >= threshold else "dotted",
        )
        for row in table.itertuples()
    ]


def draw_triangle(ax: Axes, nodes: Sequence[str], edges: pd.DataFrame | np.ndarray) -> None:
    """Three nodes with a table of learned edges, or with the true (target, source) edges."""
    if isinstance(edges, pd.DataFrame):
        drawn = _edges(edges[edges["confidence"] > HIDDEN])
    else:
        drawn = [Edge(nodes[source], nodes[target]) for target, source in np.argwhere(edges)]
    draw_graph(ax, nodes, drawn, dict(zip(nodes, TRIANGLE, strict=True)), font_size=9.5)


def triangles(
    nodes: Sequence[str], cells: Mapping[tuple[str, str], pd.DataFrame | np.ndarray]
) -> Figure:
    """A grid of three-node networks; the keys are (row label, column label)."""
    rows, columns = (list(dict.fromkeys(labels)) for labels in zip(*cells, strict=True))
    figure, axes = panels(len(rows), len(columns), 0.4 + 1.35 * len(rows), squeeze=False)
    for (row, column), edges in cells.items():
        draw_triangle(axes[rows.index(row), columns.index(column)], nodes, edges)
    for ax, column in zip(axes[0], columns, strict=True):
        ax.set_title(column, loc="center")
    for ax, row in zip(axes[:, 0], rows, strict=True):
        look = {"rotation": 90, "ha": "right", "va": "center", "ma": "center", "weight": "bold"}
        ax.text(-0.03, 0.5, row, transform=ax.transAxes, size=9, **look)
    return figure


def triangle_frame(nodes: Sequence[str], titled: Mapping[str, pd.DataFrame]) -> Figure:
    """A slider's frame: learned networks side by side."""
    figure, axes = frame(len(titled), height=2.1)
    figure.subplots_adjust(left=0.02, right=0.98, bottom=0.02, top=0.78)
    for ax, (title, edges) in zip(axes, titled.items(), strict=True):
        draw_triangle(ax, nodes, edges)
        ax.set_title(title, loc="center")
    return figure


def drawable(edges: pd.DataFrame) -> pd.DataFrame:
    """The leading rows of `edges` that together join at most MAX_DRAWN_NODES nodes."""
    return leading_edges(edges, MAX_DRAWN_NODES)


def learned_network(nodes: Sequence[str], edges: pd.DataFrame, threshold: float) -> Figure:
    """Any number of nodes, placed so that confident neighbours lie close together."""
    import networkx as nx  # late, since it is slow to import

    few = len(nodes) <= FEW_NODES
    nodes = sorted(nodes if few or edges.empty else {*edges["source"], *edges["target"]})
    nodes = nodes[:MAX_DRAWN_NODES]
    graph = nx.empty_graph(nodes)
    graph.add_weighted_edges_from(
        zip(edges["source"], edges["target"], 2 - edges["confidence"], strict=True)
    )
    paths = dict(nx.all_pairs_dijkstra_path_length(graph))
    apart = max(2, 0.8 * np.sqrt(len(nodes)))  # for nodes that no path joins
    distances = {a: {b: paths[a].get(b, apart) for b in nodes} for a in nodes}
    places = np.array(list(nx.kamada_kawai_layout(graph, distances).values())).round(4)
    places = (places - places.mean(axis=0)) @ np.linalg.svd(places - places.mean(axis=0))[2].T
    height = float(np.clip(1.4 * np.sqrt(len(nodes)), 2.2, 7.5))
    places *= np.array([6, height - 0.8]) / np.maximum(np.ptp(places, axis=0), 0.3) / 2

    figure, ax = panels(height=height)
    drawn = _edges(edges, threshold, len(edges) <= MAX_LABELS and edges["confidence"].min() < 1)
    positions = dict(zip(nodes, map(tuple, places), strict=True))
    draw_graph(ax, nodes, drawn, positions, font_size=9.5 if few else 7)
    return figure


def confidence_bars(edges: pd.DataFrame, threshold: float) -> Figure:
    """The most confident pairs, and how sure each one's direction is."""
    top = edges.head(MAX_BARS)
    names = [
        pair_name(short(row.source), short(row.target), row.directed) for row in top.itertuples()
    ]
    places, colours = np.arange(len(top)), np.where(top["confidence"] >= threshold, BLUE, GREY)
    figure, (left, right) = panels(1, 2, 0.9 + 0.19 * len(top), sharey=True, width_ratios=[3, 2])
    left.barh(places, top["confidence"], color=colours, height=0.65)
    left.axvline(threshold, color=INK, linestyle="--", linewidth=1)
    left.set(xlim=(0, 1), xlabel="confidence", title="Is there an edge?")
    left.set_yticks(places, names)
    left.set_ylim(len(top) - 0.4, -0.6)
    right.hlines(places, 0.5, top["direction_confidence"], colours, linewidth=1.2)
    right.scatter(top["direction_confidence"], places, 20, colours, clip_on=False)
    right.set(xlim=(0.48, 1), xlabel="direction confidence", title="Which way?")
    right.tick_params(left=False)
    return figure


def ranked_confidences(tables: Mapping[str, pd.DataFrame], threshold: float) -> Figure:
    figure, ax = panels()
    for (name, edges), colour in zip(tables.items(), [BLUE, ORANGE], strict=True):
        ranks = np.arange(1, len(edges) + 1)
        ax.plot(
            ranks, edges["confidence"], "o-", color=colour, linewidth=1, markersize=4, label=name
        )
    ax.axhline(threshold, color=INK, linestyle="--", linewidth=1, label="threshold")
    ax.set(xlabel="pairs, from the most confident", ylabel="confidence", ylim=(0, 1.04))
    ax.legend(loc="center right")
    return figure
