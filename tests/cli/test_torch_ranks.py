"""Real PyTorch jobs over gloo: who is late and where, and whom a hang waits for."""

import contextlib
import json
import os
import signal
import socket
import subprocess
import time
from pathlib import Path

import jsonschema
import pytest

pytestmark = pytest.mark.long

PROGRAM = Path(__file__).parent / "programs/torch_ranks.py"
STEPS, DELAY_NS = 32, 60e6


class Jobs:
    def __init__(self, lapwing, python):
        self.lapwing, self.python = lapwing, python
        self.record = [lapwing, "run", "--torch", "--gpus", "none", "-o", "out", "--"]
        self.settings = {**os.environ, "GLOO_SOCKET_IFNAME": "lo", "OMP_NUM_THREADS": "1"}

    def call(self, *command):
        Path("store").unlink(missing_ok=True)
        done = subprocess.run(
            command, env=self.settings, capture_output=True, text=True, timeout=300, check=False
        )
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    def run(self, *words):
        self.call(*self.record, self.python, PROGRAM, *words)
        return self.report()

    def report(self, *options):
        return json.loads(self.call(self.lapwing, "report", "out", "--format", "json", *options))

    def headline(self, recording="out"):
        return " ".join(self.call(self.lapwing, "report", recording).split("\n\n")[0].split())

    def results_without_lapwing(self, *words):
        self.call(self.python, PROGRAM, *words)
        return results()

    @contextlib.contextmanager
    def hanging(self, *words):
        """The stuck rank is killed at the end, as an operator or a watchdog would."""
        command = [*self.record, self.python, PROGRAM, *words]
        quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        with subprocess.Popen(command, env=self.settings, start_new_session=True, **quiet) as job:
            try:
                stuck = await_result(lambda: Path("stuck").exists() and Path("stuck").read_text())
                yield
                os.kill(int(stuck), signal.SIGKILL)
                job.wait(timeout=120)
            finally:
                if job.poll() is None:
                    os.killpg(job.pid, signal.SIGKILL)

    def await_in_top(self, *lines):
        command = [self.lapwing, "top", "out", "--once", "--interval", "0.1s", "--stuck", "0.01s"]

        def has_lines():
            screen = self.call(*command)
            return all(line in screen for line in lines)

        await_result(has_lines)


@pytest.fixture
def jobs(lapwing, torch_python):
    return Jobs(lapwing, torch_python)


def await_result(probe):
    deadline = time.monotonic() + 120
    while not (found := probe()):
        assert time.monotonic() < deadline
        time.sleep(0.1)
    return found


def results():
    return [Path(f"loss{rank}").read_text() for rank in range(2)]


def barriers(report):
    return {barrier["name"]: barrier for barrier in report["barriers"]}


def stragglers(report):
    return {name: each["straggler"] for name, each in barriers(report).items() if each["rounds"]}


def counts(report):
    return {each["name"]: each["count"] for each in report["flat"]}


def warnings(report):
    return {warning["code"] for warning in report["warnings"]}


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return str(probe.getsockname()[1])


def test_torchrun_names_the_late_rank_and_its_module(jobs, source_dir, yajl):
    torchrun = [jobs.python, "-m", "torch.distributed.run", "--nproc-per-node", "2"]
    torchrun += ["--master-addr", "127.0.0.1", "--master-port", free_port()]
    jobs.call(*jobs.record, *torchrun, PROGRAM, "torchrun", "2", "train", "module")
    report, headline = jobs.report(), jobs.headline()
    assert headline.startswith("Rank 1 is the straggler at DDP all_reduce: it was last in")
    assert " more than the others in DistributedDataParallel › " in headline
    assert " › middle." in headline
    barrier = barriers(report)["DDP all_reduce"]
    assert barrier["rounds"] == STEPS - 1, "a pass is one round, however many buckets it has"
    assert barrier["loss"]["path"][-1] == "middle"
    assert barrier["loss"]["excess_ns"] > (STEPS - 1) * DELAY_NS / 2
    assert not warnings(report) & {"missing_ranks", "several_jobs", "unmatched_rounds"}
    jsonschema.validate(report, json.loads((source_dir / "docs/report.schema.json").read_text()))

    victim = jobs.report("--rank", "0")
    scopes = {"/".join(scope["path"]): scope for scope in victim["scopes"]}
    assert scopes["backward/wait for ranks: DDP all_reduce"]["count"] == STEPS
    shares = victim["training"]["shares"]
    assert max(shares, key=shares.get) == "communication"

    Path("saved.json").write_text(json.dumps(report))
    assert jobs.headline("saved.json") == headline
    assert results() == jobs.results_without_lapwing("fork", "2", "train", "")


def test_spawned_ranks_with_a_slow_dataset_wait_in_the_broadcast_of_buffers(jobs):
    report = jobs.run("spawn", "2", "train", "data")
    assert [each["rank"] for each in report["ranks"]] == [0, 1]
    assert stragglers(report) == {"DDP all_reduce": 1}
    assert barriers(report)["DDP all_reduce"]["loss"]["path"][-1] == "DataLoader.fetch"
    assert counts(jobs.report("--rank", "0"))["wait for ranks: DDP broadcast"] == STEPS


def test_checkpoints_unused_parameters_and_passes_that_reduce_nothing(jobs):
    report = jobs.run("fork", "2", "ddp_variants")
    assert stragglers(report) == {f"DDP all_reduce (copy {copy})": 1 for copy in (1, 2, 3)}
    assert {barrier["rounds"] for barrier in report["barriers"]} == {0, STEPS - 1}


def test_a_balanced_job_names_nobody_though_a_rank_starts_late(jobs):
    report = jobs.run("fork", "2", "balanced")
    assert stragglers(report) == {"DDP all_reduce": None}
    assert barriers(report)["DDP all_reduce"]["rounds"] == STEPS - 1
    assert "straggler" not in jobs.headline()


@pytest.mark.alone  # A rank that waits for a core in every round is truly late.
def test_groups_are_kept_apart_and_a_rank_that_was_held_up_is_not_blamed(jobs):
    report = jobs.run("fork", "4", "groups")
    assert stragglers(report) == {
        "all_reduce (ranks 0-1)": None,
        "all_reduce (ranks 2-3)": 3,
        "all_reduce (ranks 2-3, copy 1)": None,
        "barrier": 3,
    }
    barrier = barriers(report)["barrier"]
    assert barrier["loss"]["path"] == ["prepare"]
    assert barrier["participants"][0]["times_last"] > STEPS * 0.75
    assert not any(each["incomplete_rounds"] for each in report["barriers"])


def test_collectives_in_flight_together_and_a_delay_outside_every_scope(jobs):
    report = jobs.run("fork", "2", "overlapped")
    assert stragglers(report) == {"all_reduce": 0}
    assert barriers(report)["all_reduce"]["rounds"] == 3 * STEPS - 1
    assert " more than the others outside every scope." in jobs.headline()


def test_waits_that_cannot_be_joined_are_scopes_and_the_report_says_why(jobs):
    report = jobs.run("fork", "2", "unjoined")
    assert stragglers(report) == {}
    assert {"unmatched_rounds", "unknown_group", "gpu_collectives"} <= warnings(report)
    assert counts(report)["wait for ranks: broadcast"] == 2 * STEPS
    assert counts(report)["wait for ranks: send to rank 1"] == STEPS
    assert counts(report)["wait for ranks: recv from rank 0"] == STEPS


def test_compiled_code_has_the_same_graphs_and_its_rounds(jobs):
    report = jobs.run("fork", "2", "compiled")
    rounds = {name: barrier["rounds"] for name, barrier in barriers(report).items()}
    assert rounds["DDP all_reduce"] == rounds["barrier"] == 2
    assert results() == jobs.results_without_lapwing("fork", "2", "compiled")


@pytest.mark.parametrize(("model", "call"), [("", "DDP all_reduce"), ("data", "DDP broadcast")])
def test_a_hang_in_ddp_names_the_collective_and_the_missing_rank(jobs, model, call):
    with jobs.hanging("fork", "2", "hangs", model):
        jobs.await_in_top(f"{call} is waiting for rank 1")
    assert f". {call} was waiting for rank 1." in jobs.headline()
    assert barriers(jobs.report())[call]["awaited"] == [1]


def test_a_hang_names_a_member_that_never_used_its_group(jobs):
    with jobs.hanging("fork", "3", "hangs_in_group"):
        jobs.await_in_top("barrier (ranks 0,2) is waiting for rank 2", "recv from rank 2")
    assert ". barrier (ranks 0,2) was waiting for rank 2." in jobs.headline()
