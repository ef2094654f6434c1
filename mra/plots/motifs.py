"""The motifs under noise: their correlations, the power of the tests, and what is learned."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from mra.observational.confidence import SOLID
from mra.observational.motifs import DEPENDENCIES, MOTIFS
from mra.plots.style import (
    BLUE,
    GREY,
    INK,
    ORANGE,
    PALE,
    RED,
    SKY,
    colour,
    legend_above,
    marker,
    panels,
)

# Each line is thinner than the last, so that all stay visible where they coincide.
LINES = {
    name: {"color": shade, "linewidth": width, "linestyle": line}
    for name, shade, width, line in zip(
        MOTIFS, [BLUE, ORANGE, INK], [4.0, 2.4, 1.2], ["-", "-", "--"], strict=True
    )
}


def log_axis(ax: Axes) -> None:
    """A logarithmic x axis with plain numbers."""
    ax.set_xscale("log")
    ax.xaxis.set_major_formatter(lambda x, _: f"{x / 1e6:g} million" if x >= 1e6 else f"{x:,g}")
    ax.xaxis.minorticks_off()


def theory_over_simulation(table: pd.DataFrame) -> Figure:
    """Columns: motif, noise, dependency, theory, mean, low, high, significant."""
    figure, axes = panels(2, 3, 4.8, sharey="row")
    settings = list(table["noise"].unique())
    for (name, setting), part in table.groupby(["motif", "noise"], sort=False):
        index = settings.index(setting)
        places, shade = np.arange(3) + 0.25 * (index - 1), colour(index)
        for ax, half in zip(axes[:, list(MOTIFS).index(name)], [part[:3], part[3:]], strict=True):
            filling = np.where(half["significant"] >= SOLID, shade, "white")
            ax.vlines(places, half["low"], half["high"], shade, linewidth=1.2)
            ax.scatter(
                places, half["mean"], 30, filling, marker=marker(index), edgecolors=shade, zorder=3
            )
            ax.hlines(half["theory"], places - 0.13, places + 0.13, INK, linewidth=0.9, zorder=4)
            ax.set_xticks(range(3), half["dependency"])
    for ax in axes.flat:
        ax.axhline(0, color=PALE, linewidth=1, zorder=0)
    for ax, name in zip(axes[0], MOTIFS, strict=True):
        ax.set_title(name)
    axes[0, 0].set_ylabel("correlation")
    axes[1, 0].set_ylabel("partial correlation")
    for index, setting in enumerate(settings):
        axes[0, 0].plot([], [], marker(index), color=colour(index), label=setting)
    axes[0, 0].plot([], [], color=INK, linewidth=0.9, label="theory")
    legend_above(figure, axes[0, 0])
    return figure


def dependency_curves(
    levels: np.ndarray, curves: Mapping[str, np.ndarray], noisy: str, undetected: float
) -> Figure:
    """curves: motif -> (level, 6). A band marks the sizes that the test usually misses."""
    figure, axes = panels(2, 3, 3.9, sharex=True, sharey="row")
    for index, (ax, dependency) in enumerate(zip(axes.flat, DEPENDENCIES, strict=True)):
        ax.axhspan(-undetected, undetected, color=PALE, linewidth=0)
        for name, values in curves.items():
            ax.plot(levels, values[:, index], label=name, **LINES[name])
        ax.set_title(dependency)
        log_axis(ax)
    axes[0, 0].set_ylabel("correlation")
    axes[1, 0].set_ylabel("partial correlation")
    figure.supxlabel(f"noise at {noisy}")
    legend_above(figure, axes[0, 0])
    return figure


def same_slope(samples: Mapping[str, np.ndarray], slope: float) -> Figure:
    """samples: title -> (row, 2), a cause and its effect."""
    figure, axes = panels(1, len(samples), 2.8, sharex=True, sharey=True)
    for ax, (title, values) in zip(axes, samples.items(), strict=True):
        ends = np.array([values[:, 0].min(), values[:, 0].max()])
        ax.scatter(*values[:2000].T, 5, BLUE, alpha=0.3, linewidth=0)
        ax.plot(ends, slope * ends, color=RED)
        ax.set(title=f"{title}: correlation {np.corrcoef(values.T)[0, 1]:.2f}", xlabel="y")
    axes[0].set_ylabel("z")
    return figure


def power_curves(exact: pd.DataFrame, simulated: pd.DataFrame, rows: int) -> Figure:
    """Both are indexed by the number of rows, with columns (noise setting, motif)."""
    settings = exact.columns.unique(0)
    figure, axes = panels(1, len(settings), 2.9, sharey=True)
    for ax, setting in zip(axes, settings, strict=True):
        for name, line in LINES.items():
            ax.plot(exact[setting, name], label=name, **line)
            ax.plot(
                simulated[setting, name], "o", color=line["color"], mec="white", mew=0.6, zorder=3
            )
        ax.axhline(SOLID, color=GREY, linewidth=0.8, linestyle=":")
        ax.axvline(rows, color=GREY, linewidth=0.8, linestyle=":")
        log_axis(ax)
        ax.set(title=setting, xticks=[10**2, 10**4, 10**6])
    axes[0].set_ylabel("chance of success")
    axes[0].yaxis.set_major_formatter(PercentFormatter(1))
    figure.supxlabel("samples")
    legend_above(figure, axes[0])
    return figure


def outcomes(shares: pd.DataFrame) -> Figure:
    """Indexed by the noise at y, with a column for each of five outcomes; the last is the rest."""
    figure, ax = panels(height=3.0)
    ax.stackplot(
        shares.index, shares.T, labels=shares.columns, colors=[BLUE, ORANGE, RED, SKY, PALE]
    )
    log_axis(ax)
    ax.set(
        xlabel="noise at y",
        ylabel="share of data sets",
        ylim=(0, 1),
        xticks=[1, 2, 5, 10, 20, 50, 100],
    )
    ax.set_xlim(shares.index[0], shares.index[-1])
    ax.yaxis.set_major_formatter(PercentFormatter(1))
    legend_above(figure, ax, columns=3)
    return figure


def contest(table: pd.DataFrame, push: float) -> Figure:
    """Columns: motif, noise, push, and the share of right networks by observing and perturbing."""
    figure, axes = panels(3, 3, 5.4, sharex=True, sharey=True)
    groups = table.groupby(["motif", "noise"], sort=False)
    for ax, ((name, setting), part) in zip(axes.flat, groups, strict=True):
        for method, shade in {"observing": ORANGE, "perturbing": BLUE}.items():
            wide = {"color": shade, "linewidth": 3.5, "alpha": 0.45}
            ax.plot(part["push"], part[f"{method}, pairs"], label=f"{method}: right pairs", **wide)
            thin = {"color": shade, "linewidth": 1.3, "linestyle": "--"}
            ax.plot(
                part["push"], part[f"{method}, arrows"], label=f"{method}: right arrows too", **thin
            )
        ax.axvline(push, color=GREY, linewidth=0.8, linestyle=":")
        log_axis(ax)
        ax.yaxis.set_major_formatter(PercentFormatter(1))
        if ax in axes[0]:
            ax.set_title(setting)
        if ax in axes[:, 0]:
            ax.set_ylabel(name, weight="bold")
    figure.supxlabel("size of the push")
    legend_above(figure, axes[0, 0], columns=2)
    return figure


def over_samples(tables: Mapping[str, pd.DataFrame]) -> Figure:
    """One panel per table, which is indexed by samples and has a column for each method."""
    figure, axes = panels(1, len(tables), 2.9, sharey=True)
    for ax, (title, table) in zip(axes, tables.items(), strict=True):
        for index, (method, shade) in enumerate(zip(table, [ORANGE, BLUE], strict=True)):
            ax.plot(table[method], color=shade, marker=marker(index), markersize=4, label=method)
        log_axis(ax)
        ax.set(title=title, xlabel="samples", xticks=[10**2, 10**4, 10**6])
    axes[0].set_ylabel("experiments with the right pairs")
    axes[0].yaxis.set_major_formatter(PercentFormatter(1))
    legend_above(figure, axes[0])
    return figure
