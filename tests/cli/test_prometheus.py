"""`--format prometheus`, as the real promtool reads it."""

import os
import shutil
import stat
import subprocess
import time
from pathlib import Path

import pytest

DURATION = "lapwing_scope_duration_seconds"


@pytest.fixture
def scrape(lapwing, source_dir, require):
    """The samples by series, once promtool has accepted them."""
    promtool = shutil.which("promtool") or shutil.which(source_dir / ".deps/promtool/promtool")
    require(promtool, "promtool")

    def run(*options):
        command = [lapwing, "report", "job", "--format", "prometheus", *options]
        text = subprocess.run(command, capture_output=True, check=True).stdout
        lint = [promtool, "check", "metrics"]
        verdict = subprocess.run(lint, input=text, capture_output=True, check=False)
        assert (verdict.returncode, verdict.stdout + verdict.stderr) == (0, b"")
        pairs = [line.rsplit(" ", 1) for line in text.decode().split("\n")[:-1] if line[0] != "#"]
        samples = {series: float(value) for series, value in pairs}
        assert len(samples) == len(pairs), "promtool does not look for a series given twice"
        return samples

    return run


def test_a_live_job(scrape, worker):
    for rank in range(2):
        job = worker(rank).tell("enter", "step").tell("call", "load", 5, 4000)
    job.tell("gauge", count=7)
    time.sleep(0.1)
    samples = scrape()
    assert samples[DURATION + '_count{path="step;load"}'] == 10
    assert samples[DURATION + '_bucket{path="step;load",le="0.003"}'] == 0
    assert samples[DURATION + '_bucket{path="step;load",le="30"}'] == 10
    assert 0.039 < samples[DURATION + '_sum{path="step;load"}'] < 30
    assert samples['lapwing_scope_open_calls{path="step"}'] == 2
    assert 0.099 < samples['lapwing_thread_quiet_seconds{path="step",rank="1"}'] < 60
    assert samples['lapwing_latest_value{name="queue depth"}'] == 7
    assert samples['lapwing_processes{state="running"}'] == 2


def test_an_idle_paths_counters_stand_still(scrape, worker):
    job = worker().tell("call", "idle", 20, 1000)
    before = scrape()
    job.end()  # Which refines the clock's rate.
    after = scrape()
    assert all(after[series] == before[series] for series in before if DURATION in series)


def test_any_name_gets_a_series_of_its_own(scrape, worker):
    names = [b'"', b"\\", b"|", b"\\n", b"\xff", b"\xfe", b"\\xff", b"a;b", b"\x1b", b"", b"{}, "]
    names += [b"\\" * 900 + b"1", b"\\" * 900 + b"2", "é".encode() * 400]
    job = worker()
    for name in names:
        job.tell("call", name)
    job.tell("enter", "a").tell("call", "b")
    counts = [series for series in scrape() if series.startswith(DURATION + "_count")]
    assert len(counts) == len(names) + 2
    assert DURATION + r'_count{path="a\\x3bb"}' in counts
    assert max(len(series.encode()) for series in counts) < 600


def test_series_are_bounded(scrape, worker):
    job = worker().tell("enter", "outer")
    for number in range(400):
        job.tell("call", f"request {number}")
    samples = scrape()
    assert sum(DURATION + "_count" in series for series in samples) == 250
    assert samples["lapwing_omitted_rows"] == 151
    assert sum(DURATION + "_count" in series for series in scrape("--depth", "1")) == 1


@pytest.mark.parametrize("example", ["stats", "resources", "barriers"])
def test_the_examples(lapwing, build_dir, scrape, example):
    command = [lapwing, "run", "-o", "job", "--", build_dir / "examples" / example]
    subprocess.run(command, capture_output=True, check=True)
    samples = scrape("--label", 'run=a "b"')
    assert all(r'{run="a \"b\""' in series for series in samples)
    assert samples[r'lapwing_peak_rss_bytes{run="a \"b\""}'] > 100_000


def test_the_file_is_replaced_whole_and_others_can_read_it(lapwing, worker):
    job = worker().tell("call", "step")
    os.mkdir("textfiles")
    target = Path("textfiles/job.prom")
    command = [lapwing, "report", "job", "--format", "prometheus", "-o", target]
    subprocess.run(command, umask=0o022, check=True)
    with target.open() as collector:
        job.tell("call", "later")
        subprocess.run(command, umask=0o077, check=True)
        earlier = collector.read()
    assert "later" not in earlier and earlier.endswith("lapwing_omitted_rows 0\n")
    assert "later" in target.read_text()
    assert stat.S_IMODE(target.stat().st_mode) == 0o644
    assert os.listdir("textfiles") == ["job.prom"]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--label", "a-b=c"], "needs NAME=VALUE"),
        (["--label", "path=c"], "already in use"),
        (["--label", "a=1", "--label", "a=2"], "already in use"),
        (["--label", "a=1", "--format", "json"], "needs --format prometheus"),
        (["--view", "flat"], "no views"),
    ],
)
def test_errors_name_their_cause(lapwing, worker, options, cause):
    worker().tell("call", "step")
    command = [lapwing, "report", "job", "--format", "prometheus", *options]
    result = subprocess.run(command, capture_output=True, text=True, check=False)
    assert (result.returncode, result.stdout) == (2, "")
    assert cause in result.stderr
