"""The size of a large recording's page, and how soon headless Chromium has drawn it.

Usage: pages.py BUILD_DIR
Exits with 1 if a target is missed, and with 2 if a measurement fails.
"""

import importlib
import json
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

sys.path.append(str(Path(__file__).resolve().parents[2] / "tests" / "cli"))
driver = importlib.import_module("browser")

EVENTS, PATHS = 10_000_000, 10_000
MOST_MB, MOST_SECONDS = 10, 2
ROUNDS = 5
ROW = "{:<34}{:>10}{:>10}  {}"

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


def write_page(lapwing: Path, recording: Path) -> float:
    started = time.monotonic()
    page = recording.with_suffix(".html")
    subprocess.run([lapwing, "report", recording, "--format", "html", "-o", page], check=True)
    return time.monotonic() - started


def record(lapwing: Path, recording: Path, program: Path | str) -> Any:
    command: list[Path | str] = [lapwing, "run", "-o", recording, "--timeline=256M", "--", program]
    subprocess.run(command, check=True, capture_output=True)
    return json.loads(subprocess.check_output([lapwing, "report", recording, "--format", "json"]))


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


def print_row(what: str, figure: float, unit: str, target: float | None = None) -> bool:
    met = target is None or figure < target
    limit, verdict = (f"{target} {unit}", "ok" if met else "MISS") if target else ("", "")
    print(ROW.format(what, f"{figure:.2f} {unit}", limit, verdict).rstrip())
    return met


def measure(build: Path, folder: Path) -> bool:
    lapwing, large, empty = build / "bin" / "lapwing", folder / "large", folder / "empty"
    report = record(lapwing, large, build / "benchmarks" / "html" / "record")
    calls = sum(scope["count"] for scope in report["scopes"])
    if (len(report["scopes"]), calls, report["timeline"]["lost_events"]) != (PATHS, EVENTS, 0):
        raise RuntimeError(f"the recording is not whole: is there room under {folder}?")
    record(lapwing, empty, "true")
    write_page(lapwing, empty)
    writing = statistics.median(write_page(lapwing, large) for _ in range(ROUNDS))
    rounds = [(*draw(large, True), draw(empty, False)[0]) for _ in range(ROUNDS)]
    drawn, zoom, floor = (statistics.median(each) for each in zip(*rounds, strict=True))

    print(ROW.format("10M events, 10,000 paths", "", "target", "").rstrip())
    met = print_row(
        "size of the page", large.with_suffix(".html").stat().st_size / 1e6, "MB", MOST_MB
    )
    met &= print_row("drawn after", drawn, "s", MOST_SECONDS)
    print_row("  the slowest round", max(each[0] for each in rounds), "s")
    print_row("  an empty recording's page", floor, "s")
    print_row("a step of the timeline's zoom", zoom, "ms")
    print_row("writing the page", writing, "s")
    return met


def main() -> int:
    with tempfile.TemporaryDirectory(prefix="lapwing-bench-", ignore_cleanup_errors=True) as folder:
        try:
            return 0 if measure(Path(sys.argv[1]).resolve(), Path(folder)) else 1
        except (AssertionError, OSError, RuntimeError, subprocess.CalledProcessError) as error:
            print(f"a measurement failed: {error}", file=sys.stderr)
            return 2


if __name__ == "__main__":
    sys.exit(main())
