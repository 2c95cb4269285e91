"""`lapwing bench` takes a model's shapes, sizes and ranges as people type them."""

from pathlib import Path

import pytest
from test_bench_inputs import shapes
from test_bench_support import FLOAT, accepting, bench_fixture, np, tensor  # noqa: F401


def free(*names):
    return accepting(*[tensor(name, FLOAT, None) for name in names])


def test_a_shape_in_each_notation(bench):
    typed = ["2X3", "[2, 3]", "(2,3)", "2 x 3", "2\u00d73", "2*3", "2, 3", "torch.Size([2, 3])"]
    names = "abcdefgh"
    flags = [f"--shape={name}={text}" for name, text in zip(names, typed, strict=True)]
    assert shapes(bench, *flags, free(*names)) == dict.fromkeys(names, "2x3")


@pytest.mark.parametrize(
    "text", ["a=2x3,0=4,k=v=5x6", "a=2,3,0=4,k=v=5,6", "a=[2, 3], 0=(4,), k=v=[5, 6]"]
)
def test_a_list_of_shapes_whose_names_hold_digits_and_signs(bench, text):
    found = shapes(bench, "--shape", text, free("a", "0", "k=v"))
    assert found == {"a": "2x3", "0": "4", "k=v": "5x6"}


def test_lists_of_dimensions_and_ranges(bench):
    model = accepting(tensor("a", FLOAT, ["m", "n"]), tensor("b", FLOAT, ["n"]))
    typed = bench.inputs("--dim", "m=2,n=1,000", "--range", "a=-1..1,b=[2, 3.5]", model)
    plain = ["--dim=m=2", "--dim=n=1000", "--range=a=-1:1", "--range=b=2:3.5"]
    assert typed == bench.inputs(*plain, model)
    assert "2x1000" in typed["a"]


@pytest.mark.parametrize("text", ["a=[2, 3", "a=2x3]", "a=2x", "a=2xx3", "a=-1x3", "a=2x3,b="])
def test_a_broken_shape_is_refused(bench, text):
    assert "--shape takes INPUT=SHAPE" in bench.error("--shape", text, free("a", "b"))


def test_an_input_in_the_home_folder(bench, monkeypatch):
    Path("home").mkdir()
    monkeypatch.setenv("HOME", str(Path("home").resolve()))
    np.save("home/a.npy", np.zeros((2, 3), np.float32))
    flags = ["--input", "a=~/a.npy", "--session-option", "enable_mem_pattern=False"]
    assert shapes(bench, *flags, free("a")) == {"a": "2x3"}
