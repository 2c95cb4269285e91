"""Reports of this process and of recordings: as text, as plain records and as the page.

What only some reports need is imported late, since every program pays for the imports here.
"""

import errno
import functools
import json
import os
from collections.abc import Callable
from pathlib import Path
from typing import Any

from lapwing import _command, _native

Record = dict[str, Any]

# The values of lapwing_format and lapwing_view.
_FORMATS = {
    "text": 0,
    "json": 1,
    "markdown": 2,
    "csv": 3,
    "folded": 4,
    "gbench": 5,
    "prometheus": 8,
}
_VIEW_NAMES = """tree flat sums groups stats phases counters benchmarks ranks processes barriers
    summary gpus kernels functions"""
_VIEWS = (None, *_VIEW_NAMES.split())


def _as_record(row: Record) -> Record:
    """Keeps what fits in one cell. The path is a tuple, so that it can be a key."""
    record = {key: value for key, value in row.items() if not isinstance(value, dict | list)}
    return {"path": tuple(row["path"]), **record} if row.get("path") else record


class Report:
    """Each table is a list of flat dicts, which `pandas.DataFrame` takes. Its keys are those of the
    JSON report, and an unknown figure is None. In a notebook, a report shows as the page."""

    def __init__(self, render: Callable[[str, str | None], str]) -> None:
        """Use `lapwing.report` or `lapwing.read`."""
        self._render = render

    def render(self, format: str = "text", view: str | None = None) -> str:
        """The report as `lapwing report --format FORMAT --view VIEW` prints it."""
        if format != "html" and format not in _FORMATS:
            raise ValueError(f"the format must be html, {', '.join(_FORMATS)}, not {format!r}")
        if view not in _VIEWS:
            views = ", ".join(filter(None, _VIEWS))
            raise ValueError(f"the view must be {views}, not {view!r}")
        return self._render(format, view)

    @functools.cached_property
    def data(self) -> dict[str, Any]:
        """The whole JSON report."""
        return dict(json.loads(self.render("json")))

    def _table(self, key: str) -> list[Record]:
        return [_as_record(row) for row in self.data[key]]

    @property
    def scopes(self) -> list[Record]:
        """A record for each path of the call tree, parents first."""
        return self._table("scopes")

    @property
    def flat(self) -> list[Record]:
        """A record for each scope's name, over all its paths."""
        return self._table("flat")

    @property
    def phases(self) -> list[Record]:
        return self._table("phases")

    @property
    def stats(self) -> list[Record]:
        return self._table("stats")

    @property
    def counters(self) -> list[Record]:
        return self._table("counters")

    @property
    def barriers(self) -> list[Record]:
        return self._table("barriers")

    @property
    def processes(self) -> list[Record]:
        return self._table("processes")

    @property
    def warnings(self) -> list[Record]:
        return self._table("warnings")

    @property
    def facts(self) -> dict[str, str]:
        return {each["key"]: each["value"] for each in self.data["facts"]}

    def __repr__(self) -> str:
        return self.render().rstrip("\n")

    def _repr_html_(self) -> str:
        """The frame keeps the page's scripts and styles apart from the notebook's. Without the
        base, its links would lead to the notebook's address."""
        import html

        page = self.render("html").replace("<head>", '<head><base href="about:srcdoc">', 1)
        return (
            '<iframe title="Lapwing report" sandbox="allow-scripts allow-downloads" '
            'style="width: 100%; height: 720px; border: 0; resize: vertical" '
            f'srcdoc="{html.escape(page)}"></iframe>'
        )


def _render_path(path: Path, format: str, view: str | None) -> str:
    import subprocess

    command = [str(_command.path()), "report", str(path), "--format", format]
    command += ["--view", view] if view else []
    done = subprocess.run(
        command,
        stdin=subprocess.DEVNULL,
        capture_output=True,
        encoding="utf-8",
        errors="replace",
        check=False,
    )
    if done.returncode:
        raise ValueError(done.stderr.strip() or f"lapwing report ended with {done.returncode}")
    return done.stdout


def _render_snapshot(profile: object, format: str, view: str | None) -> str:
    if format != "html":
        return _native.render(profile, _FORMATS[format], _VIEWS.index(view))
    import tempfile

    with tempfile.TemporaryDirectory(prefix="lapwing-") as folder:
        saved = Path(folder, "report.json")
        saved.write_text(_render_snapshot(profile, "json", None), encoding="utf-8")
        return _render_path(saved, format, view)


def report() -> Report:
    """A snapshot of this process. Other threads may go on recording."""
    return Report(functools.partial(_render_snapshot, _native.capture()))


def read(path: str | os.PathLike[str]) -> Report:
    """Reads a recording's folder, one file from it, or a saved JSON report."""
    source = Path(path).absolute()
    if not source.exists():
        raise FileNotFoundError(errno.ENOENT, os.strerror(errno.ENOENT), os.fspath(path))
    opened = Report(functools.partial(_render_path, source))
    opened.data  # noqa: B018  # Now, so that a bad file fails here.
    return opened
