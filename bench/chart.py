"""The chart of docs/performance.md."""

from pathlib import Path

from matplotlib import pyplot, ticker


def draw_chart(over_ispc: dict[str, float], over_lavapipe: dict[str, float], file: Path) -> None:
    """Each workload's speed on Lanewise and on lavapipe, where ISPC's is 1."""
    pyplot.rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "lanewise", "font.size": 9})
    names = sorted(over_ispc, key=over_ispc.__getitem__)
    ours = [over_ispc[name] for name in names]
    theirs = [over_ispc[name] / over_lavapipe[name] for name in names]
    figure, axes = pyplot.subplots(figsize=(7, 6.5), layout="constrained")
    axes.hlines(names, theirs, ours, color="#dddddd", zorder=1)
    axes.axvline(1, color="#444444", linewidth=1, label="ISPC")
    axes.scatter(ours, names, color="#1f6fb2", label="Lanewise")
    axes.scatter(theirs, names, color="#c9661a", marker="s", s=18, label="lavapipe")
    axes.set(xscale="log", xlabel="speed, where hand-written ISPC's is 1", ymargin=0.02)
    axes.xaxis.set_major_formatter(ticker.FormatStrFormatter("%g"))
    axes.spines[["top", "right"]].set_visible(False)
    axes.legend(loc="lower center", bbox_to_anchor=(0.5, 1), ncols=3, frameon=False)
    figure.savefig(file, metadata={"Date": None, "Creator": None})
