"""NVTX as frameworks send it: through the payload extension, and with PyTorch's serial numbers."""

import pytest
from test_nvtx import VARIABLE, Run


@pytest.fixture
def run(lapwing, build_dir, require, monkeypatch):
    folder = build_dir / "tests" / "nvtx"
    require((folder / "nvtx_payloads").exists(), "NVTX's headers")
    monkeypatch.delenv(VARIABLE, raising=False)
    return lambda program, *arguments: Run(lapwing, folder / f"nvtx_{program}", *arguments)


def counts(stats):
    return {name: (stat["count"], stat["open"]) for name, stat in stats.items()}


def test_a_range_that_nccl_pops_with_a_payload_holds_nothing_later(run):
    found = run("payloads", "like_nccl")
    assert found.calls == {"NCCL:ncclCommInitRank": 1, "step": 3, "step/NCCL:ncclAllReduce": 3}
    assert (found.open, found.warnings) == ({}, {})


def test_the_extensions_calls_pair_with_its_own_and_the_cores(run):
    found = run("payloads", "calls")
    assert (found.calls, found.open) == ({"io:read": 1, "io:read/io:read": 1}, {})
    assert counts(found.stats("NVTX ranges")) == {"io:read": (2, 0), "core": (1, 0)}
    assert counts(found.stats("NVTX marks")) == {"io:read": (1, 0), "io:attached": (1, 0)}
    assert found.warnings == {}


def test_a_message_is_found_wherever_its_schema_puts_it(run):
    once = ["pointer", "counted", "registered", "fixed", "short", "offset", "array", "packed"]
    assert run("payloads", "layouts").calls == {
        **dict.fromkeys(once, 1),
        "after a value": 24,
        "without that schema:(unnamed)": 1,
    }


def test_a_payload_without_a_readable_message_is_still_a_range(run):
    found = run("payloads", "no_message")
    assert (found.calls, found.open) == ({"(unnamed)": 6}, {})
    assert list(found.warnings) == ["stray_range_end"]


def pushed(names, domain="0"):
    return [step for name in names for step in (f"+{domain}{name}", f"-{domain}")]


def test_pytorchs_operators_have_one_path_each(run):
    steps = []
    for number in range(1, 301):
        linear, addmm = (f", seq = {number}, op_id = {2 * number + n}" for n in (0, 1))
        steps += ["+0step", f"+0aten::linear{linear}", f"+0aten::addmm{addmm}", "-0", "-0", "-0"]
    found = run("script", *steps)
    paths = ["step", "step/aten::linear", "step/aten::linear/aten::addmm"]
    assert (found.calls, found.warnings) == (dict.fromkeys(paths, 300), {})
    assert {event["name"] for event in found.events("X")} == {"step", "aten::linear", "aten::addmm"}


FROM_PYTORCH = {
    "aten::empty, op_id = {n}": "aten::empty",
    "my, region, op_id = {n}": "my, region",
    "aten::relu, seq = {n}": "aten::relu",
    "MmBackward0, seq = {n}": "MmBackward0",
    "aten::mm, seq = {n}, op_id = {n}, sizes = [[2, 3], []], input_op_ids = [({n},0), (0,-1)]": (
        "aten::mm, sizes = [[2, 3], []]"
    ),
    "aten::add, seq = {n}, sizes = [[4]]": "aten::add, sizes = [[4]]",
    "aten::cat, op_id = {n}, input_op_ids = [" + "({n},0), " * 500 + "(0,-1)]": "aten::cat",
}


@pytest.mark.parametrize(("domain", "prefix"), [("0", ""), ("D", "D:")])
def test_each_of_pytorchs_forms_loses_its_numbers_and_keeps_its_sizes(run, domain, prefix):
    names = [form.format(n=n) for form in FROM_PYTORCH for n in (9, 10, 11)]
    found = run("script", *pushed(names, domain))
    assert found.calls == {prefix + name: 3 for name in FROM_PYTORCH.values()}
    assert found.warnings == {}


def test_a_programs_own_names_are_left_alone(run):
    names = ["decode, seq = 128", "decode, seq = 256", "a, op_id = x", "a, op_id = 1, more"]
    names += ["a, sizes = [[2]]", "a::b, seq = ", ", op_id = 3"]
    assert run("script", *pushed(names)).calls == dict.fromkeys(names, 1)
