"""Networks, drawn as networks."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import FancyArrowPatch

from mra.plots.style import BLUE, GREY, INK, RED, panels, short
from mra.stats.scores import EDGE_THRESHOLD, edges_and_gaps

HEADS = {
    "arrow": "-|>,head_length=0.55,head_width=0.28",
    "bar": "|-|,widthA=0,widthB=0.5",
    "none": "-",
}
MAX_LABELLED_EDGES = 14


@dataclass(frozen=True)
class Edge:
    source: str
    target: str
    head: str = "arrow"  # or "bar" for an inhibition, or "none"
    label: str = ""
    colour: str = INK
    width: float = 1.6
    line: str = "solid"


def draw_graph(
    ax: Axes,
    nodes: Sequence[str],
    edges: Sequence[Edge],
    positions: Mapping[str, tuple[float, float]] | None = None,
    font_size: float = 9,
) -> None:
    """Nodes sit on a circle, clockwise from the top, or at `positions` within -1 to 1."""
    angles = np.pi / 2 - 2 * np.pi * np.arange(len(nodes)) / len(nodes)
    circle = np.column_stack([np.cos(angles), np.sin(angles)])
    places = circle if positions is None else np.array([positions[node] for node in nodes])
    at = dict(zip(nodes, places, strict=True))
    box = {"boxstyle": "round,pad=0.35,rounding_size=0.8", "fc": "#F1F4F8", "ec": INK, "lw": 0.8}
    centred: dict = {"ha": "center", "va": "center"}
    boxes = {
        node: ax.text(x, y, short(node), size=font_size, bbox=box, zorder=3, **centred)
        for node, (x, y) in at.items()
    }
    pairs = {(edge.source, edge.target) for edge in edges}
    for edge in edges:
        start, end = at[edge.source], at[edge.target]
        bend = -0.2 if (edge.target, edge.source) in pairs else 0.0
        arrow = FancyArrowPatch(
            start,
            end,
            arrowstyle=HEADS[edge.head],
            connectionstyle=f"arc3,rad={bend}",
            patchA=boxes[edge.source].get_bbox_patch(),
            patchB=boxes[edge.target].get_bbox_patch(),
            shrinkA=2,
            shrinkB=4,
            mutation_scale=11,
            color=edge.colour,
            linewidth=edge.width,
            linestyle=edge.line,
            zorder=4,  # after the nodes, whose boxes get their size only when drawn
            in_layout=False,
        )
        ax.add_patch(arrow)
        if edge.label:
            # Chords through the middle of the drawing cross there, so their labels step aside.
            along = 0.3 if len(nodes) > 3 and np.hypot(*(start + end)) < 1.1 else 0.5
            sideways = 2.4 * along * (1 - along) * bend * np.array([1, -1]) * (end - start)[::-1]
            x, y = start + along * (end - start) + sideways
            backing = {"boxstyle": "round,pad=0.12", "fc": "white", "ec": "none"}
            ax.text(x, y, edge.label, size=font_size - 0.5, bbox=backing, zorder=5, **centred)
    low, high = places.min(axis=0), places.max(axis=0)
    ax.set(xlim=(low[0] - 0.42, high[0] + 0.42), ylim=(low[1] - 0.25, high[1] + 0.25))
    ax.set_aspect("equal")
    ax.set_axis_off()


def leading_edges(edges: pd.DataFrame, most_nodes: int) -> pd.DataFrame:
    """The first rows of `edges` that together join no more than that many nodes."""
    ends = pd.Series(edges[["source", "target"]].to_numpy().ravel())
    return edges[(~ends.duplicated()).cumsum().to_numpy()[1::2] <= most_nodes]


def signed_edge(source: str, target: str, value: float, *, labelled: bool = True) -> Edge:
    """A blue arrow for an activation, a red bar for an inhibition; thicker if stronger."""
    head, colour = ("arrow", BLUE) if value > 0 else ("bar", RED)
    label = f"{value:.2f}".replace("-", "−") if labelled else ""
    return Edge(source, target, head, label, colour, 0.8 + 1.6 * min(abs(value), 1.5))


def draw_network(
    ax: Axes, nodes: Sequence[str], local: np.ndarray, threshold: float = EDGE_THRESHOLD
) -> None:
    """The (target, source) local responses that are larger than `threshold`."""
    present = np.argwhere(edges_and_gaps(local, threshold)[0])
    if len(present) > (room := max(MAX_LABELLED_EDGES, 2 * len(nodes))):
        note = f"the {room} strongest of {len(present)}"
        ax.text(0.5, -0.02, note, transform=ax.transAxes, ha="center", size=8, color=GREY)
        present = present[np.argsort(-np.abs(local[*present.T]))[:room]]
    labelled = len(present) <= MAX_LABELLED_EDGES and len(nodes) <= 6
    edges = [signed_edge(nodes[j], nodes[i], local[i, j], labelled=labelled) for i, j in present]
    draw_graph(ax, nodes, edges, font_size=9 if len(nodes) < 7 else 8)


def networks(
    nodes: Sequence[str], titled: Mapping[str, np.ndarray], threshold: float = EDGE_THRESHOLD
) -> Figure:
    """Several networks on the same nodes, side by side, or two to a row if they are large."""
    small = len(nodes) <= 4
    columns = min(len(titled), 3 if small else 2)
    rows = -(-len(titled) // columns)
    figure, axes = panels(rows, columns, rows * (2.2 if small else 3.5), squeeze=False)
    for ax in axes.flat:
        ax.set_axis_off()
    for ax, (title, local) in zip(axes.flat, titled.items(), strict=False):
        draw_network(ax, nodes, local, threshold)
        ax.set_title(title, loc="center")
    return figure
