"""The figures of `experiment`, `evaluate` and `recurring`."""

import warnings
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from ticketknn.equipment import COLUMNS, RELEVANT, Classifier, make_records
from ticketknn.errors import MissingExtraError
from ticketknn.triage import review
from ticketknn.triage.layout import clip

try:
    from matplotlib.figure import Figure
    from matplotlib.font_manager import get_font_names
except ImportError as error:
    raise MissingExtraError("--plot", "plot") from error

if TYPE_CHECKING:
    from ticketknn.learning import Report
    from ticketknn.triage.problem import Problem

BOUNDARY_KS = (1, 15, 101)
GRID = 100
COLOURS = "coolwarm"
MOST_PROBLEMS = 20
CHINESE_FONTS = ("Noto Sans CJK SC", "PingFang SC", "Microsoft YaHei", "WenQuanYi Zen Hei")


def plot_experiment(folder: Path) -> list[Path]:
    return [
        _save(_boundaries(), folder / "boundaries.png"),
        _save(_scaling(), folder / "scaling.png"),
    ]


def plot_ablation(report: "Report", folder: Path) -> Path:
    figure = Figure(figsize=(6 * len(report.tasks), 5), layout="constrained")
    panels = figure.subplots(1, len(report.tasks), squeeze=False)[0]
    for (name, task), axes in zip(report.tasks.items(), panels, strict=True):
        value, low, high = np.array([score.mrr for score in task.scores.values()]).T
        axes.barh(list(task.scores), value, xerr=[value - low, high - value])
        axes.invert_yaxis()
        axes.set(title=name, xlim=(0, 1), xlabel="MRR, with its 95% interval")
    return _save(figure, folder / "ablation.png")


def plot_problems(problems: list["Problem"], folder: Path) -> Path:
    """Draw a row for each of the commonest problems, with its count in each part of the period."""
    problems = problems[:MOST_PROBLEMS]
    counts = np.array([problem.histogram for problem in problems])
    figure = Figure(figsize=(11, 1.2 + 0.35 * len(problems)), layout="constrained")
    axes = figure.subplots()
    axes.imshow(counts, cmap="Oranges", aspect="auto", vmin=0, vmax=1.5 * counts.max(initial=1))
    for row, part in np.argwhere(counts):
        axes.text(part, row, f"{counts[row, part]:,}", ha="center", va="center")
    names = [f"{p.count:,}× {clip(review.name(p), 60)} ({p.tickets[0].id})" for p in problems]
    fonts = ["DejaVu Sans", *sorted(set(get_font_names()).intersection(CHINESE_FONTS))]
    axes.set_yticks(range(len(names)), names, parse_math=False, family=fonts)
    if period := problems[0].period:
        start, end = period
        days = [f"{start + (end - start) * part / 4:%Y-%m-%d}" for part in range(5)]
        axes.set_xticks(np.linspace(-0.5, counts.shape[1] - 0.5, len(days)), days)
    with warnings.catch_warnings():  # without a font for its title, the id still names a problem
        warnings.filterwarnings("ignore", "Glyph .* missing")
        return _save(figure, folder / "recurring.png")


def _boundaries() -> Figure:
    train, _ = make_records()
    x, y = np.meshgrid(np.linspace(40, 100, GRID), np.linspace(0, 8, GRID))
    figure = Figure(figsize=(13, 4.2), layout="constrained")
    for k, axes in zip(BOUNDARY_KS, figure.subplots(1, len(BOUNDARY_KS)), strict=True):
        classifier = Classifier(k, columns=RELEVANT).fit(train)
        votes = np.reshape(classifier.predict(np.column_stack([x.ravel(), y.ravel()])), x.shape)
        axes.contourf(x, y, votes, levels=1, cmap=COLOURS, alpha=0.3)
        axes.scatter(*train.values[:, :2].T, c=train.labels, cmap=COLOURS, s=14)
        axes.set(title=f"k = {k}", xlabel=COLUMNS[0], ylabel=COLUMNS[1])
    figure.suptitle("Decision boundary (red needs maintenance)")
    return figure


def _scaling() -> Figure:
    train, _ = make_records()
    standardizer = Classifier(1).fit(train).space.standardizer
    scales = np.sqrt([standardizer.variance(name) for name in COLUMNS])
    views = {
        "Before scaling": train.values,
        "After scaling": (train.values - train.values.mean(axis=0)) / scales,
    }
    figure = Figure(figsize=(11, 4.5), layout="constrained")
    for (title, values), axes in zip(views.items(), figure.subplots(1, 2), strict=True):
        axes.scatter(values[:, 2], values[:, 1], c=train.labels, cmap=COLOURS, s=14)
        axes.set(title=title, xlabel=COLUMNS[2], ylabel=COLUMNS[1])
        axes.set_aspect("equal", adjustable="datalim")  # as the distance sees it
    return figure


def _save(figure: Figure, path: Path) -> Path:
    path.parent.mkdir(parents=True, exist_ok=True)
    figure.savefig(path, dpi=110)
    return path
