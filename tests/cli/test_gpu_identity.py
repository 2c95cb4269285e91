"""A GPU is known by its UUID, since in containers every card is number 0."""

import contextlib
import json
import os
import re
import subprocess
from pathlib import Path

import pytest
from gpu_standins import BUSY, MIB, output
from watched_jobs import eventually

pytest_plugins = ["gpu_standins"]

IDLE = "GPU-aaaa0000-0000-0000-0000-000000000000"
LABELS = {IDLE: "0/GPU-aaaa0000", BUSY: "0/GPU-aaaa1111"}
USED = {IDLE: 100 * MIB, BUSY: 800 * MIB}


@pytest.fixture
def ranks(standins, lapwing, report):
    """ranks(card, ...) runs a rank on each stand-in card, shown to it as the only one."""
    Path("load").write_text("31337 700 80")
    with contextlib.ExitStack() as stack:

        def start(*cards):
            launchers = []
            for rank, card in enumerate(cards):
                settings = {"SLURM_JOB_ID": "5", "SLURM_STEP_ID": "0", "SLURM_PROCID": str(rank)}
                settings["SLURM_STEP_NUM_TASKS"] = str(len(cards))
                settings |= {"STANDIN_ONLY": card} if card else {}
                launcher = subprocess.Popen(
                    [lapwing, "run", "-o", "out", "--", "sh", "-c", f"touch {rank}; exec cat"],
                    stdin=subprocess.PIPE,
                    stderr=subprocess.DEVNULL,
                    env=os.environ | settings,
                )
                launchers.append(stack.enter_context(launcher))
                eventually(Path(str(rank)).exists, bool)
            eventually(
                lambda: {each["process"] for each in report()["series"] if "gpu_uuid" in each},
                lambda processes: len(processes) == len(cards),
            )
            return launchers

        yield start


def exported_memory(lapwing):
    text = output(lapwing, "report", "out", "--format", "prometheus")
    found = re.findall(r'^lapwing_gpu_memory_bytes\{.*uuid="(.*)"\} (\d+)$', text, re.MULTILINE)
    return {uuid: int(size) for uuid, size in found}


def top_memory(lapwing):
    screen = output(lapwing, "top", "out", "--interval", "100ms")
    return dict(re.findall(r"^(\S+)  NVIDIA .*%  +(\d+) MiB", screen, re.MULTILINE))


def test_twin_cards_stay_apart_in_every_format(ranks, lapwing, report):
    ranks("0", "1")
    assert exported_memory(lapwing) == USED
    assert top_memory(lapwing) == {LABELS[IDLE]: "100", LABELS[BUSY]: "800"}
    parsed = report()
    assert {gpu["uuid"]: gpu["peak_memory_bytes"] for gpu in parsed["gpus"]} == USED
    series = {each["name"]: (each.get("gpu_uuid"), each["peak"]) for each in parsed["series"]}
    trace = json.loads(output(lapwing, "report", "out", "--format", "chrome"))["traceEvents"]
    for uuid, label in LABELS.items():
        assert series[f"gpu {label} memory"] == (uuid, USED[uuid])
        track = [each for each in trace if each["name"] == f"gpu {label} memory (bytes)"]
        assert {value for each in track for value in each["args"].values()} == {USED[uuid]}
        for form in ["text", "markdown"]:
            text = output(lapwing, "report", "out", "--format", form).replace("\\", "")
            assert re.search(rf"{label} Stand-in\W+{USED[uuid] // MIB} MiB", text), text


def test_the_page_tells_twin_cards_apart(ranks, open_report):
    ranks("0", "1")
    text = open_report("out").evaluate("document.body.textContent")
    assert all(f"{label} Stand-in" in text for label in LABELS.values())


def test_one_card_under_two_numbers_has_one_name(ranks, lapwing, report):
    ranks(None, "1")
    parsed = report()
    assert [gpu["index"] for gpu in parsed["gpus"]] == [0, 1, 2]
    names = [each["name"] for each in parsed["series"] if each.get("gpu_uuid") == BUSY]
    assert (names.count("gpu 1 memory"), {name.split()[1] for name in names}) == (2, {"1"})
    assert [exported_memory(lapwing)[uuid] for uuid in USED] == list(USED.values())


def test_a_sampler_that_has_ended_gives_no_present_figure(ranks, lapwing):
    first, _ = ranks("1", "1")
    first.stdin.close()
    first.wait()
    Path("load").write_text("31337 200 80")
    eventually(lambda: exported_memory(lapwing), lambda found: found == {BUSY: 300 * MIB})
    assert top_memory(lapwing) == {"0": "300"}
    Path("load").write_text("lost")
    eventually(lambda: exported_memory(lapwing), lambda found: found == {})
