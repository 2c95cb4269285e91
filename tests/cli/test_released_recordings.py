"""A recording made by a release opens, whole, in every later one.

Each archive in tests/released holds recordings, and what their release read from them. Its GPU
figures are a stand-in driver's.
"""

import json
import re
import subprocess

import pytest
from archives import FOLDER, unpack

ARCHIVES = sorted(FOLDER.glob("format-*.tar.xz"))
RECORDINGS = ["commands", "killed", "models", "mpi", "nvtx"]
PROSE = {"message", "remedy"}


@pytest.fixture(scope="module", params=ARCHIVES, ids=lambda archive: archive.name)
def released(request, tmp_path_factory):
    return unpack(request.param.name, tmp_path_factory.mktemp("released"))


def leaves(value, place=""):
    if isinstance(value, dict):
        for key in value.keys() - PROSE:
            yield from leaves(value[key], f"{place}.{key}")
    elif isinstance(value, list):
        yield f"{place} length", len(value)
        for index, each in enumerate(value):
            yield from leaves(each, f"{place}[{index}]")
    else:
        yield place, value


def lost(then, now):
    """What `then` has and `now` lacks or has changed. Keys may be added."""
    now = dict(leaves(now))
    return {
        place: (value, now.get(place, "missing"))
        for place, value in leaves(then)
        if now.get(place, "missing") != (pytest.approx(value) if type(value) is float else value)
    }


def withhold_percentiles(row):
    """A percentile with too few samples is no longer given."""
    # Of a sampled scope's 20 calls, under 10 were timed.
    timed = 1 if row.get("estimated") and row["count"] == 20 else row.get("count", 100)
    for key, needed in {"p90": 10, "p99": 100, "p90_ns": 10, "p99_ns": 100}.items():
        if key in row and timed < needed:
            row[key] = None
    return row


def shorten_cores(row):
    """The release gave four decimal places."""
    if row.get("cpu_cores") is not None:
        row["cpu_cores"] = round(row["cpu_cores"], 4)
    return row


def hold_children(then):
    """A range that its child outlasted is now given that child's time."""
    for child in then["scopes"]:
        parent = None if child["parent"] is None else then["scopes"][child["parent"]]
        if parent and not parent["open"] and parent["total_ns"] < child["total_ns"]:
            parent.update(total_ns=child["total_ns"], estimated=True, self_estimated=True)
            (name,) = (each for each in then["flat"] if each["name"] == parent["name"])
            name["self_estimated"] = True


def report(lapwing, folder, name, form):
    return subprocess.check_output([lapwing, "report", name, "--format", form], cwd=folder)


@pytest.mark.parametrize("name", RECORDINGS)
def test_every_figure_reads_as_it_did(lapwing, released, name):
    then = json.loads((released / f"{name}.json").read_bytes(), object_hook=withhold_percentiles)
    hold_children(then)
    now = json.loads(report(lapwing, released, name, "json"), object_hook=shorten_cores)
    assert lost(then, now) == {}


@pytest.mark.parametrize("name", ["killed", "mpi", "nvtx"])
def test_every_event_reads_as_it_did(lapwing, released, name):
    then = json.loads((released / f"{name}.trace").read_bytes())
    assert lost(then, json.loads(report(lapwing, released, name, "chrome"))) == {}


@pytest.mark.parametrize(("form", "suffix"), [("json", "json"), ("chrome", "trace")])
@pytest.mark.parametrize("name", ["gpu", "others"])
def test_an_import_reads_as_it_did(lapwing, tmp_path, name, form, suffix):
    folder = unpack("imported.tar.xz", tmp_path)
    then = json.loads((folder / f"{name}.{suffix}").read_bytes())
    assert lost(then, json.loads(report(lapwing, folder, name, form))) == {}


@pytest.mark.parametrize("name", ["ranks", "leak", "workers", "tasks"])
def test_a_python_program_reads_as_it_did(lapwing, tmp_path, name):
    folder = unpack("torch.tar.xz", tmp_path)
    then = json.loads((folder / f"{name}.json").read_bytes())
    assert lost(then, json.loads(report(lapwing, folder, name, "json"))) == {}


@pytest.mark.parametrize("name", RECORDINGS)
def test_a_recording_with_queues_reads_as_it_did(lapwing, tmp_path, name):
    folder = unpack("queues.tar.xz", tmp_path)
    then = json.loads((folder / f"{name}.json").read_bytes())
    assert lost(then, json.loads(report(lapwing, folder, name, "json"))) == {}


def test_sampled_stacks_read_as_they_did(lapwing, tmp_path):
    folder = unpack("stacks.tar.xz", tmp_path)
    then = json.loads((folder / "python.json").read_bytes())
    assert then["functions"] and then["sampling"]["scope_functions"]
    assert lost(then, json.loads(report(lapwing, folder, "python", "json"))) == {}


def test_a_language_model_reads_as_it_did(lapwing, tmp_path):
    folder = unpack("tokens.tar.xz", tmp_path)
    then = json.loads((folder / "tokens.json").read_bytes())
    assert then["predictions"] and then["benchmarks"][0]["candidates"][1]["tokens"]
    assert lost(then, json.loads(report(lapwing, folder, "tokens", "json"))) == {}


def test_the_version_that_is_written_has_an_archive(source_dir):
    layout = (source_dir / "src/format/layout.h").read_text()
    version = int(re.search(r"LW_FORMAT_VERSION\D+(\d+)", layout)[1])
    assert {each.name for each in ARCHIVES} == {f"format-{n + 1}.tar.xz" for n in range(version)}
