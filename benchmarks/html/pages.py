"""The size of a large recording's page, and how soon headless Chromium has drawn it."""

import importlib
import statistics
import sys
import tempfile
from pathlib import Path

from commands import output_of, read_report, run_parts, timed
from stopping import Limit, typical
from table_row import add_row
from turns import ratios_of

sys.path.append(str(Path(__file__).resolve().parents[2] / "tests" / "cli"))
driver = importlib.import_module("browser")

EVENTS, PATHS = 10_000_000, 10_000
MOST_MB = 10
DRAWING, MOST_ROUNDS = Limit(most=7, noise=0.3), 9

COUNT_EVENTS = """JSON.parse(document.querySelector("[data-name=timeline]").text).left_out == 0 &&
    document.querySelector("#timeline .thinned").textContent.includes("Of 10.0M events")"""
ZOOM = """(async () => {
    const started = performance.now();
    for (const way of ["in", "in", "in", "in", "out", "out", "out", "out"]) {
        document.querySelector(`#timeline [aria-label="Zoom ${way}"]`).click();
        await new Promise((drawn) => requestAnimationFrame(() => setTimeout(drawn)));
    }
    return (performance.now() - started) / 8;
})()"""


def record(build: Path, recording: Path, program: Path | str) -> float:
    """Also writes its page, and gives the seconds that this takes."""
    lapwing, page = build / "bin/lapwing", recording.with_suffix(".html")
    output_of(lapwing, "run", "-o", recording, "--timeline=256M", "--", program)
    return timed(output_of, lapwing, "report", recording, "--format", "html", "-o", page)[1]


def draw(recording: Path, is_large: bool) -> tuple[float, float]:
    """Seconds to the first whole frame, and milliseconds to a step of zoom, in a new browser."""
    browser = driver.Browser(tempfile.mkdtemp(dir=recording.parent))
    try:
        page = driver.Page(browser, recording.with_suffix(".html"))
        seconds = float(page.evaluate("document.documentElement.dataset.drawnMs")) / 1000
        if page.problems() or (is_large and not page.evaluate(COUNT_EVENTS)):
            raise RuntimeError(f"the page is not whole: {page.problems()}")
        if not is_large:
            return seconds, 0
        page.point("#timeline .tracks")
        return seconds, float(page.evaluate(ZOOM))
    finally:
        browser.close()


def measure(build: Path, folder: Path) -> None:
    large, empty = folder / "large", folder / "empty"
    writing = record(build, large, build / "benchmarks/html/record")
    report = read_report(build, large)
    calls = sum(scope["count"] for scope in report["scopes"])
    if (len(report["scopes"]), calls, report["timeline"]["lost_events"]) != (PATHS, EVENTS, 0):
        raise RuntimeError(f"the recording is not whole: is there room under {folder}?")
    record(build, empty, "true")
    size = large.with_suffix(".html").stat().st_size / 1e6
    what, beside = "The page of 10 million events on 10,000 paths", f"Written in {writing:.1f} s"
    add_row("html", what, f"{size:.1f} MB", f"{MOST_MB} MB", beside, size < MOST_MB)

    draw(empty, False)  # It reads the browser from the disk, which would raise the floor.
    rounds = []
    for _ in range(MOST_ROUNDS):
        rounds.append((*draw(large, True), draw(empty, False)[0]))
        drawn, zoom, floor = zip(*rounds, strict=True)
        if DRAWING.is_clear(ratios := ratios_of(drawn, floor)):
            break
    add_row(
        "html",
        "Time until it is drawn, over an empty recording's page",
        f"{typical(ratios):.1f} times",
        f"{DRAWING.most} times",
        f"{statistics.median(drawn):.2f} s and {statistics.median(floor):.2f} s;"
        f" a step of zoom {statistics.median(zoom):.0f} ms",
        DRAWING.is_met(ratios),
    )


def page(build: Path) -> None:
    with tempfile.TemporaryDirectory(prefix="lapwing-bench-", ignore_cleanup_errors=True) as folder:
        measure(build, Path(folder))


if __name__ == "__main__":
    run_parts(page)
