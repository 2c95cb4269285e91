"""What `lapwing bench --input` is given reaches the model, or is refused with the reason."""

import io
import random
import zipfile
from pathlib import Path

import pytest
from test_bench_support import (
    FLOAT,
    INT64,
    TensorProto,
    accepting,
    bench_fixture,  # noqa: F401
    helper,
    insisting,
    node,
    np,
    numpy_helper,
    onnx,
    save,
    tensor,
)

BLOCK = np.arange(6, dtype=np.float32).reshape(2, 3)
NARROW = "BFLOAT16 FLOAT8E4M3FN FLOAT8E4M3FNUZ FLOAT8E5M2 FLOAT8E5M2FNUZ FLOAT8E8M0 INT4 UINT4"
NARROW += " INT2 UINT2"
USUAL = "FLOAT DOUBLE FLOAT16 BOOL INT8 INT16 INT32 INT64 UINT8 UINT16 UINT32 UINT64 STRING"


def dtype_of(type_name):
    return helper.tensor_dtype_to_np_dtype(getattr(TensorProto, type_name))


def checking(declared, values):
    """A model that fails unless each input has its value: an array, a list of them, or None."""
    nodes, constants, checks = [], {"single": [0]}, []

    def add(operator, *operands, **attributes):
        names = []
        for operand in operands:
            names.append(operand if isinstance(operand, str) else f"constant{len(constants)}")
            if not isinstance(operand, str):
                constants[names[-1]] = operand
        nodes.append(node(operator, names, [f"made{len(nodes)}"], **attributes))
        return nodes[-1].output[0]

    def check(name, array):
        checks.append(add("Equal", add("Shape", name), np.int64(array.shape)))
        if array.dtype in (object, np.int64, np.uint64):
            checks.append(add("Equal", name, array))
            return
        given, wanted = add("Cast", name, to=TensorProto.DOUBLE), array.astype(np.float64)
        both_nan = add("And", add("IsNaN", given), np.isnan(wanted))
        checks.append(add("Or", add("Equal", given, wanted), both_nan))

    for each, value in zip(declared, values, strict=True):
        name = each.name
        if each.type.HasField("optional_type"):
            checks.append(add("Equal", add("OptionalHasElement", name), value is not None))
            name = None if value is None else add("OptionalGetElement", name)
        if isinstance(value, list):
            # The runtime would take a named size to be the same in every item.
            for dimension in each.type.sequence_type.elem_type.tensor_type.shape.dim:
                dimension.ClearField("dim_param")
            checks.append(add("Equal", add("SequenceLength", name), len(value)))
            for index, item in enumerate(value):
                check(add("SequenceAt", name, index), item)
        elif name:
            check(name, value)
    faults = [add("ReduceSum", add("Cast", add("Not", c), to=INT64), keepdims=0) for c in checks]
    total = faults[0]
    for each in faults[1:]:
        total = add("Add", total, each)
    add("Gather", "single", total)
    return save(nodes, declared, constants, opset=25, ir_version=13)


def wanting(**arrays):
    declared = [
        tensor(name, helper.np_dtype_to_tensor_dtype(array.dtype), array.shape)
        for name, array in arrays.items()
    ]
    return checking(declared, arrays.values())


def write(path, message):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    Path(path).write_bytes(message if isinstance(message, bytes) else message.SerializeToString())
    return path


@pytest.fixture
def newest(source_dir, require):
    """The flags for the runtime that has the most types."""
    libraries = list(source_dir.glob(".deps/onnxruntime-wheel/*/capi/libonnxruntime.so*"))
    require(libraries, "ONNX Runtime's wheel (make deps)")
    return "--runtime-lib", libraries[0]


def samples(type_name):
    if type_name == "STRING":
        return np.array(["", "naïve", "鳥", "a b", "x"], object)
    if type_name in ("BOOL", "FLOAT8E8M0"):
        return np.array([1, 2, 0, 0.5, 1]).astype(dtype_of(type_name))
    dtype = dtype_of(type_name)
    if "INT" not in type_name:
        return np.array([-2, 0.375, 0, np.nan, 3]).astype(dtype)
    bits = int(type_name.split("INT")[1])
    low = 0 if type_name[0] == "U" else -(2 ** (bits - 1))
    return np.array([low, 1, low + 2**bits - 1, 0, 1], dtype)


@pytest.mark.parametrize("type_name", f"{USUAL} {NARROW}".split())
def test_each_type_arrives_from_each_source(bench, newest, type_name):
    array = samples(type_name)
    plain = array.astype({"S": str, "I": np.int64, "U": np.uint64}.get(type_name[0], float))
    write("raw", numpy_helper.from_array(array))
    write("listed", helper.make_tensor("", getattr(TensorProto, type_name), [5], array))
    np.save("own.npy", plain if type_name == "STRING" else array)
    np.savez_compressed("plain.npz", plain)
    given = {"a": "raw", "b": "listed", "c": "own.npy", "d": "plain.npz", "e": str(plain.tolist())}
    flags = [f"--input={name}={value}" for name, value in given.items()]
    assert len(bench.inputs(*newest, *flags, wanting(**dict.fromkeys(given, array)))) == 5


@pytest.mark.parametrize("type_name", ["INT2", "UINT2"])
def test_2_bit_types_arrive_in_an_older_runtime(bench, type_name):
    array = samples(type_name)
    model = wanting(x=array)
    assert "x" in bench.inputs("--input", write("x.pb", numpy_helper.from_array(array)), model)


def test_the_checking_model_notices_a_wrong_value(bench):
    assert "out of data bounds" in bench.error("--input", "x=0,1,2,3,4,6", wanting(x=BLOCK))


def test_a_pb_file_may_be_packed_or_not(bench):
    packed_dims, type_field = b"\x0a\x02\x02\x03", b"\x10\x01"
    floats = b"".join(b"\x25" + value.tobytes() for value in BLOCK.flat)
    write("x.pb", packed_dims + type_field + floats)
    assert "float32 2x3, from x.pb" in bench.inputs("--input", "x.pb", wanting(x=BLOCK))["x"]


def test_large_values_arrive_whole(bench):
    array = np.random.default_rng(1).random(1_200_000)
    write("a.pb", numpy_helper.from_array(array))
    np.savez_compressed("b.npz", b=array.round(2))
    model = wanting(a=array.astype(np.float32), b=array.round(2))
    assert len(bench.inputs("--input", "a=a.pb", "--input", "b=b.npz", model)) == 2


def backend_values(folder):
    graph = onnx.load(folder / "model.onnx").graph
    weights = {each.name for each in graph.initializer}
    declared = [each for each in graph.input if each.name not in weights]
    readers = {
        "tensor_type": (TensorProto, numpy_helper.to_array),
        "sequence_type": (onnx.SequenceProto, numpy_helper.to_list),
        "optional_type": (onnx.OptionalProto, numpy_helper.to_optional),
    }
    values = []
    for number, each in enumerate(declared):
        message, convert = readers[each.type.WhichOneof("value")]
        data = (folder / f"test_data_set_0/input_{number}.pb").read_bytes()
        values.append(convert(message.FromString(data)))
    return declared, values


BACKEND = "loop13_seq loop16_seq_none identity_opt sequence_map_add_2_sequences string_concat"
BACKEND += " optional_has_element_empty_optional_input optional_get_element_optional_sequence"


def test_the_values_of_onnxs_backend_tests_arrive(bench, newest):
    """`make bench ONLY=backend` runs all of them."""
    root = Path(onnx.__file__).parent / "backend/test/data"
    names = BACKEND.split() + [f"cast_{each}_to_FLOAT" for each in NARROW.split()]
    folders = [
        root / f"node/test_{name.replace('cast_FLOAT8E8', 'cast_e8m0_FLOAT8E8')}" for name in names
    ]
    folders += random.Random(1).sample(sorted(root.glob("pytorch-*/*")), 8)
    for folder in folders:
        model = checking(*backend_values(folder))
        report = bench.report(*newest, "--input", folder / "test_data_set_0", model)
        assert "inputs_not_given" not in [each["code"] for each in report["warnings"]]


@pytest.mark.parametrize("names", ["own", "none", "stale", "shuffled"])
def test_a_folder_goes_by_name_or_else_by_position(bench, names):
    arrays = {f"input_{11 - number}": BLOCK + number for number in range(11)}
    for number, (name, array) in enumerate(arrays.items()):
        inside = {"none": None, "stale": f"old{number}"}.get(names, name)
        place = 10 - number if names == "shuffled" else number
        write(f"lr=1/input_{place}.pb", numpy_helper.from_array(array, inside))
    write("lr=1/output_0.pb", b"not read")
    inputs = bench.inputs("--input", "lr=1/", wanting(**arrays))
    assert f"from lr=1/input_{10 if names == 'shuffled' else 0}.pb" in inputs["input_11"]


def test_a_flag_overrides_a_set_and_the_rest_is_generated(bench):
    Path("set").mkdir()
    for name in ["a", "b", "other"]:
        np.save(f"set/{name}.npy", BLOCK)
    np.savez("set.npz", a=BLOCK, b=BLOCK, other=BLOCK)
    for path in ["set", "set.npz"]:
        model = wanting(a=BLOCK, b=BLOCK * 0 + 7, mask=np.int64([1]))
        (warning,) = bench.report("--input", "b=7", "--input", path, model)["warnings"]
        assert (
            warning["message"] == f"Values were generated for the inputs that {path} lacks: mask."
        )
    assert "read from a file, so --range" in bench.error("--input=set", "--range=a=1", model)
    assert "read from a file, so --shape" in bench.error("--input=set", "--shape=a=3x2", model)


def test_archives_of_each_kind(bench, monkeypatch):
    model = wanting(a=BLOCK, **{"b/c:0": BLOCK.T})
    np.savez("unnamed.npz", BLOCK, BLOCK.T)
    assert "from unnamed.npz:arr_1" in bench.inputs("--input=unnamed.npz", model)["b/c:0"]
    monkeypatch.setattr(zipfile, "ZIP64_LIMIT", 10)
    for saver in [np.savez, np.savez_compressed]:
        saver("wide.npz", **{"b/c:0": BLOCK.T}, a=BLOCK)
        assert b"PK\6\6" in Path("wide.npz").read_bytes()
        assert "from wide.npz:a" in bench.inputs("--input=wide.npz", model)["a"]


@pytest.mark.parametrize("name", ["1", "1,2", "a=b.npy"])
def test_a_file_is_read_whatever_it_is_called(bench, name):
    write(name, numpy_helper.from_array(BLOCK))
    for flag in [f"x={name}", name]:
        assert f"from {name}" in bench.inputs("--input", flag, wanting(x=BLOCK))["x"]


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("parent/", "holds sets of inputs: give one, as in --input parent/test_data_set_9"),
        ("parent/test_data_set_10", "has no input_N.pb, and no INPUT.npy for any of 'a', 'b'"),
        ("parent/test_data_set_9", "no input for 'parent/test_data_set_9/input_2.pb'"),
        ("a=parent", "is a folder, which is for all inputs"),
        ("one.npy", "as in --input INPUT=one.npy: the model has 'a', 'b'"),
        ("two.npz", "has the arrays 'p', 'q', but the model's inputs are 'a', 'b'"),
        ("a=two.npz", "has no array 'a', only 'p', 'q'"),
        ("absent", "cannot read 'absent': No such file"),
        ("one.npy --input two.npz", "--sweep input=A,B"),
        ("=one.npy", "--input takes INPUT=FILE"),
        ("a=model.onnx", "is not a .npy, .npz or .pb file"),
    ],
)
def test_a_set_that_does_not_fit(bench, flags, message):
    Path("parent/test_data_set_10").mkdir(parents=True)
    write("parent/test_data_set_9/input_2.pb", numpy_helper.from_array(BLOCK))
    np.save("one.npy", BLOCK)
    np.savez("two.npz", p=BLOCK, q=BLOCK)
    assert message in bench.error("--input", *flags.split(), wanting(a=BLOCK, b=BLOCK))


SCALES = np.float32([0.667, 1, -0.001])


@pytest.mark.parametrize(
    ("text", "array"),
    [
        ("0.667,1,-1e-3", SCALES),
        (" [0.667, 1.0, \u22120.001,]\r\n", SCALES),
        ("(.667,\u00a0+1, -0.001)", SCALES),
        (str(SCALES), SCALES),
        (repr(SCALES), SCALES),
        (repr(list(SCALES)), SCALES),
        ("tensor([0.667, 1., -0.001], device='cuda:0')", SCALES),
        (str(BLOCK), BLOCK),
        (repr(BLOCK), BLOCK),
        ("0,1,2,3,4,5", BLOCK),
        ("2.5", BLOCK * 0 + 2.5),
        ("[3]", np.array(3)),
        ("True,false,1", np.array([True, False, True])),
        ("'it\\'s, so'", np.array(["it's, so"] * 2, object)),
    ],
)
def test_typed_values(bench, text, array):
    assert "from --input" in bench.inputs("--input", f"x={text}", wanting(x=array))["x"]


@pytest.mark.parametrize(
    ("flags", "shape"),
    [
        ("x=1,2,3,4,5,6", "1x6"),
        ("x=1,2,3,4,5,6 --dim batch=3", "3x2"),
        ("x=1,2,3,4,5,6 --dim n=2", "3x2"),
        ("x=1,2,3,4,5,6 --shape x=2x3", "2x3"),
        ("x=1,2,3,4,5,6 --input y=y.npy", "2x3"),
        ("x=[[1],[2]]", "2x1"),
        ("x=7 --dim n=4", "1x4"),
        ("x=[]", "1x0"),
    ],
)
def test_typed_values_size_a_dynamic_axis(bench, flags, shape):
    np.save("y.npy", np.int64([1, 2]))
    model = accepting(tensor("x", INT64, ["batch", "n"]), tensor("y", INT64, ["batch"]))
    assert bench.inputs("--input", *flags.split(), model)["x"].startswith(f"int64 {shape},")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("1,2", "takes 6 values, but --input gives 2"),
        ("[[1,2],[3,4],[5,6]]", "has the shape 2 x 3, but --input gives 3x2"),
        ("[[1,2,3],[4,5]]", "differ in length or depth"),
        ("[[1,2,3],4]", "differ in length or depth"),
        ("[1,2", "brackets do not match"),
        ("[" * 40, "nested too deeply"),
        ("1,,2", "a value is a number"),
        ("[1, 2, ..., 6]", "a value is a number"),
        ("1,'a'", "mixes numbers and strings"),
        ("'a'", "is float32, but --input gives strings"),
        ("1e39", "cannot hold the value 1e+39 that --input gives"),
        ("1.npy", "cannot read '1.npy'"),
    ],
)
def test_typed_values_that_do_not_fit(bench, text, message):
    assert message in bench.error("--input", f"x={text}", wanting(x=BLOCK))


@pytest.mark.parametrize(
    ("saved", "type_name"),
    [
        (np.array([0.1, -np.inf, np.nan, 3.4028235e38, 1e-60]), "FLOAT"),
        (np.array([0.1, -np.inf, np.inf, 65519, 1e-7]), "FLOAT16"),
        (np.array([0.1, -np.inf, np.nan, 1e38]), "BFLOAT16"),
        (np.int64([-(2**31), 2**31 - 1]), "INT32"),
        (np.int32([-1, 7]), "INT64"),
        (np.uint8([0, 255]), "FLOAT"),
        (np.array([-3.0, 2.0**62]), "INT64"),
        (np.int64([0, 1]), "BOOL"),
    ],
)
def test_a_files_type_is_converted_and_that_is_said(bench, saved, type_name):
    np.save("x.npy", saved)
    inputs = bench.inputs("--input=x.npy", wanting(x=saved.astype(dtype_of(type_name))))
    assert f"from x.npy, converted from {saved.dtype}" in inputs["x"]


@pytest.mark.parametrize(
    ("value", "type_name", "shown"),
    [
        (65520.0, "FLOAT16", "65520"),
        (2**31, "INT32", "2147483648"),
        (2.0**63, "INT64", "9223372036854775808"),
        (-1, "UINT64", "-1"),
        (0.1, "INT64", "0.1"),
        (np.nan, "INT32", "nan"),
        (2, "BOOL", "2"),
        (np.inf, "FLOAT8E4M3FN", "inf"),
    ],
)
def test_a_value_that_would_change_is_named(bench, value, type_name, shown):
    np.save("x.npy", np.array([[1, 1, 1], [value, 1, 1]]))
    message = bench.error("--input=x.npy", wanting(x=np.ones((2, 3), dtype_of(type_name))))
    assert f"cannot hold the value {shown} that x.npy gives at [1, 0]" in message


@pytest.mark.parametrize("type_name", ["FLOAT16", "BFLOAT16", "FLOAT8E4M3FN", "FLOAT8E5M2FNUZ"])
def test_a_converted_zero_keeps_its_sign_if_the_type_has_one(bench, type_name):
    saved = np.array([-0.0, 0.0, -1e-60])
    np.save("x.npy", saved)
    nodes = [
        node("Cast", ["x"], ["wide"], to=FLOAT),
        node("Reciprocal", ["wide"], ["infinite"]),
        node("Less", ["infinite", "zero"], ["negative"]),
        node("Equal", ["negative", "expected"], ["good"]),
    ]
    expected = np.signbit(saved.astype(dtype_of(type_name)).astype(float))
    inputs = [tensor("x", getattr(TensorProto, type_name), [3])]
    model = insisting(nodes, inputs, {"zero": np.float32(0), "expected": expected})
    shown = ", ".join("-0" if is_negative else "0" for is_negative in expected)
    assert bench.inputs("--input=x.npy", model)["x"].endswith(f": {shown}")


def test_secrets_in_strings_are_not_shown(bench):
    model = accepting(*[tensor(name, TensorProto.STRING, [1]) for name in ("password", "text")])
    np.save("password.npy", ["hunter2hunter2"])
    np.save("text.npy", ["sign in with this one please: ghp_" + "a1B2c3" * 6])
    inputs = bench.inputs("--input=.", model)
    assert inputs["password"].endswith(': "***"')
    assert inputs["text"].endswith(': "sign in with this one please: ***"')


def test_integers_that_may_be_bits_are_not_converted(bench):
    array = BLOCK.astype(dtype_of("BFLOAT16"))
    np.save("x.npy", array.view(np.uint16))
    assert "or the bits of bfloat16" in bench.error("--input=x.npy", wanting(x=array))


def test_sequences_are_given_or_generated(bench):
    declared = helper.make_tensor_sequence_value_info("x", FLOAT, ["n", 3])
    items = [BLOCK, BLOCK[:1] + 9, BLOCK]
    np.savez("x.npz", *[item.astype(float) for item in items])
    write("x.pb", numpy_helper.from_list(items))
    for path in ["x.npz", "x.pb"]:
        fact = bench.inputs("--input", path, checking([declared], [items]))["x"]
        assert fact.startswith(f"sequence of 3, the first float32 2x3, from {path}")
    assert "holds a sequence" in bench.error("--input=x.pb", wanting(x=BLOCK))
    model = checking([declared], [[BLOCK * 0 + 4] * 2])
    fact = bench.inputs("--shape=x=2x3", "--range=x=4", model)["x"]
    assert fact == "sequence of 2, float32 2x3, all 4"


def test_optional_inputs_are_given_or_left_out(bench):
    plain = helper.make_tensor_type_proto(FLOAT, ["n", 3])
    for kind, value in [(plain, BLOCK), (helper.make_sequence_type_proto(plain), [BLOCK])]:
        declared = [helper.make_value_info("x", helper.make_optional_type_proto(kind))]
        bare = numpy_helper.from_array(value) if value is BLOCK else numpy_helper.from_list(value)
        for message in [numpy_helper.from_optional(value), bare]:
            write("x.pb", message)
            assert "from x.pb" in bench.inputs("--input=x.pb", checking(declared, [value]))["x"]
        write("x.pb", numpy_helper.from_optional(None))
        report = bench.report("--input=x.pb", checking(declared, [None]))
        assert (report["facts"]["input x"], report["warnings"]) == ("optional, left out", [])


def test_outputs_are_compared_where_the_given_values_are_equal(bench):
    for name, array in [("a", SCALES), ("b", SCALES.astype(float)), ("c", -SCALES)]:
        Path(name).mkdir()
        np.save(f"{name}/x.npy", array)
    model = save([node("SequenceConstruct", ["x", "x"], ["y"])], [tensor("x", FLOAT, [3])])
    for sweep in ["input=a,b,c", "input:x=a/x.npy,[0.667, 1, -1e-3],[0.667, 1, 0]"]:
        equal, other = bench.report("--sweep", sweep, model)["outputs"]
        assert (equal["elements"], equal["different"]) == (6, 0)
        assert other["unknown"]["max_difference"] == "the two have different inputs"


def archive(contents, method=zipfile.ZIP_STORED):
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w", method) as file:
        file.writestr("x.npy", contents)
    return stream.getvalue()


def array_file(shape, data):
    stream = io.BytesIO()
    np.lib.format.write_array_header_1_0(
        stream, {"descr": "<f4", "fortran_order": False, "shape": shape}
    )
    return stream.getvalue() + data


def proto(**fields):
    return TensorProto(**{"data_type": FLOAT} | fields).SerializeToString()


WHOLE = array_file((2, 3), BLOCK.tobytes())
PACKED = archive(WHOLE, zipfile.ZIP_DEFLATED)
SIZE = len(WHOLE).to_bytes(4, "little")
DAMAGED = {
    "empty": (b"", "is empty"),
    "cut pb": (proto(dims=[2, 3], raw_data=BLOCK.tobytes())[:-1], "damaged .pb file, or is cut"),
    "huge pb": (proto(dims=[2**40, 3], float_data=[1]), "does not hold the 3298534883328 values"),
    "overflow": (proto(dims=[2**62, 2**62], raw_data=b""), "shape too large"),
    "negative": (proto(dims=[-2, 3], raw_data=b""), "negative size"),
    "rank": (proto(dims=[1] * 33, float_data=[1]), "more than 32 dimensions"),
    "complex": (proto(data_type=TensorProto.COMPLEX64), "ONNX element type 14"),
    "external": (proto(external_data=[{"key": "location", "value": "x"}]), "in another file"),
    "cut npz": (PACKED[:-30], "damaged .npz file, or is cut"),
    "checksum": (archive(WHOLE).replace(BLOCK.tobytes(), (-BLOCK).tobytes()), "damaged .npz"),
    "lying size": (PACKED.replace(SIZE, b"\0\0\0\xf0"), "damaged .npz"),
    "huge npz": (archive(array_file((2**40, 3), b"")), "'x:x' is cut short"),
    "padded": (archive(WHOLE + bytes(10**6), zipfile.ZIP_DEFLATED), "damaged .npz"),
    "bzip2": (archive(WHOLE, zipfile.ZIP_BZIP2), "compressed in a way that NumPy does not use"),
    "no arrays": (PACKED.replace(b"x.npy", b"x.pkl"), "archive without .npy arrays"),
}


@pytest.mark.parametrize("name", DAMAGED)
def test_a_damaged_file_is_refused(bench, name):
    contents, message = DAMAGED[name]
    model = accepting(tensor("x", FLOAT, ["n", 3]))
    assert message in bench.error("--input", write("x", contents), model)
