"""Figures, sliders and tables beside plain matplotlib and tabulate.

Our figures also read their data for the gate and adapt their SVG to the page, which the peers do
not. Both sides use the same style, size and layout.
"""

import io

import numpy as np
from matplotlib.animation import FuncAnimation
from matplotlib.figure import Figure
from tabulate import tabulate

from nablabook.plots import Frame, Slider, figure, lock_by_envelope, table
from tests.benchmarks.harness import race


def rows():
    for points in (50, 20_000):
        yield race(
            f"`figure` of {points:,} points, as SVG",
            lambda points=points: page_figure(points),
            "matplotlib",
            lambda points=points: plain_figure(points),
            target=2,
        )
    for frames in (3, 40):
        yield race(
            f"`Slider` of {frames} frames",
            lambda frames=frames: slider(frames),
            "matplotlib's to_jshtml",
            lambda frames=frames: animation(frames),
            target=2,
        )
    for count in (5, 2000):
        header, entries = numbers(count)
        yield race(
            f"`table` of {count:,} rows",
            lambda header=header, entries=entries: table(header, entries),
            "tabulate",
            lambda header=header, entries=entries: tabulate(entries, header, "pipe"),
            target=2,
        )


def tenfold():
    yield "figure, points", page_figure, 20_000
    yield "lock_by_envelope, points", enveloped, 20_000
    yield "Slider, frames", slider, 40
    yield "table, rows", lambda n: table(*numbers(n)), 2000


def wave(points, shift=0):
    x = np.linspace(0, 6, points)
    return np.c_[x, np.sin(x + shift / 10)]


def numbers(count):
    return ["$k$", "Method", "Error"], [[k, "descent", f"{0.99**k:.3f}"] for k in range(count)]


def plain_axes():
    fig = Figure(figsize=(5.6, 3.5), dpi=72, layout="constrained")
    return fig, fig.subplots()


def page_figure(points):
    fig, ax = figure("A wave.")
    ax.plot(*wave(points).T)
    return fig._repr_mimebundle_()


def plain_figure(points):
    fig, ax = plain_axes()
    ax.plot(*wave(points).T)
    fig.savefig(io.BytesIO(), format="svg")


def enveloped(points):
    fig, ax = figure("A wave under its bound.")
    x, y = wave(points).T
    lock_by_envelope(*ax.plot(x, y, x, y + 1))
    return fig._repr_mimebundle_()


def slider(frames):
    fig, ax = figure("A wave that moves.")
    (line,) = ax.plot(*wave(100).T)
    ax.set(xlim=(0, 6), ylim=(-1.1, 1.1))
    moves = [Frame(str(k), {line: wave(100, k)}) for k in range(frames)]
    return Slider(fig, "Shift", moves)._repr_mimebundle_()


def animation(frames):
    fig, ax = plain_axes()
    (line,) = ax.plot(*wave(100).T)
    ax.set(xlim=(0, 6), ylim=(-1.1, 1.1))
    return FuncAnimation(fig, lambda k: line.set_data(*wave(100, k).T), frames).to_jshtml()
