"""`lapwing bench` gives a model the shapes and values that it says it does."""

import io
import re
import shlex
import subprocess
from pathlib import Path

import pytest
from test_bench_support import (
    FLOAT,
    INT64,
    TensorProto,
    accepting,
    bench_fixture,  # noqa: F401
    expecting,
    helper,
    insisting,
    lookup,
    node,
    np,
    tensor,
)

NUMPY_TYPES = ["bool", "float16", "float32", "float64"]
NUMPY_TYPES += [f"{sign}int{bits}" for sign in ["", "u"] for bits in [8, 16, 32, 64]]
BLOCK = np.arange(24, dtype=np.float32).reshape(2, 3, 4)


def shapes(bench, *arguments):
    return {name: value.split()[1][:-1] for name, value in bench.inputs(*arguments).items()}


@pytest.fixture
def dynamic():
    return accepting(
        tensor("a", FLOAT, ["batch", "it's n"]), tensor("b", FLOAT, ["batch", 3, None])
    )


def test_defaulted_dimensions_are_named_with_flags_that_work(bench, dynamic):
    (warning,) = bench.report(dynamic)["warnings"]
    assert warning["code"] == "defaulted_dimensions"
    assert "set to 1: batch, it's n, axis 2 of b." in warning["message"]
    assert shapes(bench, dynamic) == {"a": "1x1", "b": "1x3x1"}

    flags = shlex.split(warning["message"].split("give ")[1].replace("N", "5"))
    assert flags == ["--dim", "it's n=5", "--shape", "b=1x3x1"]
    assert bench.report(*flags, dynamic)["warnings"] == []
    assert shapes(bench, *flags, dynamic) == {"a": "1x5", "b": "1x3x1"}


def test_a_named_dimension_follows_another_inputs_shape_or_file(bench, dynamic):
    np.save("b.npy", BLOCK)
    assert shapes(bench, "--shape", "a=7,0", dynamic) == {"a": "7x0", "b": "7x3x1"}
    assert shapes(bench, "--input", "b=b.npy", dynamic) == {"a": "2x1", "b": "2x3x4"}


@pytest.mark.parametrize(
    ("name", "by_default", "given"),
    [
        ("past_sequence_length + 1", "2", "34"),
        ("past_sequence_length + 2", "3", "32"),
        ("past_sequence_length+sequence_length", "2", "34"),
        ("total_sequence_length", "2", "34"),
        ("past_sequence_length + other", "1", "1"),
    ],
)
def test_a_dimension_named_as_a_sum_follows_its_terms(bench, name, by_default, given):
    model = accepting(
        tensor("ids", INT64, ["sequence_length"]),
        tensor("mask", INT64, [name]),
        tensor("past", FLOAT, ["past_sequence_length"]),
    )
    assert shapes(bench, model)["mask"] == by_default
    flags = ["--dim", "past_sequence_length=30", "--shape", "ids=4"]
    assert shapes(bench, *flags, model)["mask"] == given
    assert shapes(bench, *flags, "--dim", f"{name}=9", model)["mask"] == "9"


def test_an_input_of_any_rank(bench):
    assert shapes(bench, "--shape", "x=2x3", accepting(tensor("x", FLOAT, None))) == {"x": "2x3"}


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("--dim size=2", "no dimension 'size', only 'batch', 'it's n'"),
        ("--shape c=2", "no tensor input 'c', only 'a', 'b'"),
        ("--shape b=2x4x4", "the shape batch x 3 x any, but --shape gives 2x4x4"),
        ("--shape a=2", "but --shape gives 2"),
        ("--shape a=2x2 --dim batch=3", "--dim makes 'batch' 3, but in the shape of input 'a' it"),
        ("--dim batch=9000000000000000000", "give smaller sizes with --dim or --shape"),
        ("--range a=0:1e39", "is float32, so its --range must lie within"),
    ],
)
def test_flags_that_do_not_fit_the_model(bench, dynamic, flags, message):
    assert message in bench.error(*flags.split(), dynamic)


def within(onnx_type, low, high):
    """A model that fails unless its input stays in the range and comes near both ends."""
    nodes = [
        node("Cast", ["x"], ["reals"], to=FLOAT),
        node("ReduceMin", ["reals"], ["least"]),
        node("ReduceMax", ["reals"], ["most"]),
        node("Concat", ["least", "most"], ["ends"], axis=0),
        node("GreaterOrEqual", ["ends", "floors"], ["above"]),
        node("LessOrEqual", ["ends", "ceilings"], ["below"]),
        node("And", ["above", "below"], ["good"]),
    ]
    near = (high - low) / 50
    limits = {"floors": np.float32([low, high - near]), "ceilings": np.float32([low + near, high])}
    return insisting(nodes, [tensor("x", onnx_type, [2001])], limits)


SIGNED = "FLOAT DOUBLE FLOAT16 BFLOAT16 INT8 INT16 INT32 INT64 INT4 FLOAT8E4M3FN FLOAT8E5M2FNUZ"


@pytest.mark.parametrize("type_name", SIGNED.split())
def test_values_fill_their_range(bench, type_name):
    model = within(getattr(TensorProto, type_name), -3, 6)
    assert bench.inputs("--range", "x=-3:6", model)["x"].endswith("2001, random -3 to 6")
    assert "out of data bounds" in bench.error("--range", "x=-4:6", model)


def test_a_64_bit_value_is_exact(bench):
    model = expecting(np.int64([2**63 - 1]))
    assert bench.inputs("--range", f"x={2**63 - 1}", model) == {"x": f"int64 1, all {2**63 - 1}"}
    assert "must lie within" in bench.error("--range", f"x={2**63}", model)
    assert "takes whole numbers" in bench.error("--range", "x=0.5", model)


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("divisor", [[1, 1, 1]]),
        ("attention_mask", [[1, 1, 1]]),
        ("token_type_ids", [[0, 0, 0]]),
        ("position_ids", [[0, 1, 2], [0, 1, 2]]),
    ],
)
def test_integers_default_to_safe_values(bench, name, values):
    assert name in bench.inputs(expecting(np.int64(values), name=name))


def test_the_seed_decides_the_values_and_is_recorded(bench):
    def drawn(seed):
        message = bench.error("--seed", seed, "--range", "index=10:1e15", lookup())
        return re.search(r"idx=(\d+)", message)[1]

    assert drawn("7") == drawn("7") != drawn("8")
    assert bench.report("--seed", "7", lookup())["facts"]["seed"] == "7"


def test_strings_and_optional_inputs_are_generated(bench):
    optional = helper.make_optional_type_proto(helper.make_tensor_type_proto(FLOAT, [2]))
    inputs = [helper.make_value_info("maybe", optional), tensor("words", TensorProto.STRING, [3])]
    nodes = [node("OptionalHasElement", ["maybe"], ["good"]), node("Size", ["words"], ["out"])]
    assert shapes(bench, insisting(nodes, inputs, {})) == {"maybe": "2", "words": "3"}


def saved(array, version=None):
    stream = io.BytesIO()
    np.lib.format.write_array(stream, array, version)
    return stream.getvalue()


def give(contents, model):
    Path("x.npy").write_bytes(contents)
    return "--input", "x=x.npy", model


@pytest.mark.parametrize("dtype", NUMPY_TYPES)
def test_files_of_each_type_in_each_layout(bench, dtype):
    values = (BLOCK % 7).astype(dtype)
    model = expecting(values)
    swapped = values.astype(values.dtype.newbyteorder())
    for array in [values, np.asfortranarray(values), swapped, np.asfortranarray(swapped)]:
        assert bench.inputs(*give(saved(array), model)) == {"x": f"{dtype} 2x3x4, from x.npy"}
    assert "out of data bounds" in bench.error(*give(saved(values[::-1]), model))


@pytest.mark.parametrize("version", [(1, 0), (2, 0), (3, 0)])
@pytest.mark.parametrize("shape", [(), (1,), (0, 3), (4, 6)])
def test_files_of_each_version_and_rank(bench, version, shape):
    values = np.arange(5, 5 + np.prod(shape, dtype=int), dtype=np.float32).reshape(shape)
    described = "x".join(map(str, shape)) or "scalar"
    inputs = bench.inputs(*give(saved(values, version), expecting(values)))
    shown = ": 5" if values.size == 1 else ""
    assert inputs == {"x": f"float32 {described}, from x.npy{shown}"}


def test_files_of_strings(bench):
    words = np.array([["", "naïve"], ["鳥 🐦", "x"]])
    model = expecting(words.astype(object), TensorProto.STRING)
    for array in [words, np.asfortranarray(words).astype(">U9"), np.char.encode(words, "utf-8")]:
        assert bench.inputs(*give(saved(array), model)) == {
            "x": 'string 2x2, from x.npy: "", "naïve", "鳥 🐦", "x"'
        }


def test_a_file_may_be_a_pipe(bench):
    command = bench.command("--input", "x=/dev/stdin", expecting(BLOCK))
    for contents, status in [(saved(BLOCK), 0), (saved(BLOCK)[:-1], 2)]:
        result = subprocess.run(command, input=contents, capture_output=True, check=False)
        assert (result.returncode, b"cut short" in result.stderr) == (status, status != 0)


BAD_FILES = {
    "holds complex64": saved(BLOCK.astype(np.complex64)),
    "holds pickled Python objects": saved(BLOCK.astype(object)),
    "holds a structured array": saved(np.zeros(2, "f4,f4")),
    "which no model takes": saved(np.zeros(2, "M8[s]")),
    "the type <U0": saved(BLOCK).replace(b"<f4", b"<U0"),
    "the shape 2 x 3 x 4, but x.npy gives 4x3x2": saved(BLOCK.T),
    "is not a .npy, .npz or .pb file": b"1,2,3\n",
    "is version 4": saved(BLOCK).replace(b"NUMPY\x01", b"NUMPY\x04"),
    "damaged .npy header": saved(BLOCK).replace(b"shape", b"shake"),
}


@pytest.mark.parametrize("message", BAD_FILES)
def test_an_unusable_file_is_explained(bench, message):
    assert message in bench.error(*give(BAD_FILES[message], expecting(BLOCK)))


@pytest.mark.parametrize("length", [7, 9, 60, 128, -1])
def test_a_file_cut_anywhere(bench, length):
    assert "'x.npy' is cut short" in bench.error(*give(saved(BLOCK)[:length], expecting(BLOCK)))


def test_a_missing_file(bench):
    message = bench.error("--input", "x=absent.npy", expecting(BLOCK))
    assert "cannot read 'absent.npy': No such file" in message
