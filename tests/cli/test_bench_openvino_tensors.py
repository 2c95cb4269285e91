"""OpenVINO gets the inputs that ONNX Runtime gets, and its outputs are matched with the other's."""

from openvino_runs import (
    DEPS,
    each_openvino_fixture,  # noqa: F401
    layer,
    openvino_fixture,  # noqa: F401
    save_xml,
    scaling_xml,
)
from test_bench_support import (
    FLOAT,
    INT64,
    Bench,
    TensorProto,
    accepting,
    helper,
    node,
    np,
    numpy_helper,
    onnx,
    save,
    tensor,
)


def sizes_if_equal(report):
    assert all(output["different"] == 0 for output in report["outputs"].values()), report["text"]
    return {name: output["elements"] for name, output in report["outputs"].items()}


def test_names_and_order_are_the_files_whatever_openvino_drops_or_merges(each_openvino):
    inputs = [
        tensor("unused", TensorProto.INT32, ["only here"]),
        tensor("z", FLOAT, ["rows", 3]),
        tensor("weight", FLOAT, [3]),
        tensor("position_ids", INT64, ["rows", "length"]),
        tensor("flag", TensorProto.BOOL, []),
        tensor("empty", FLOAT, [None, 0]),
        tensor("free", FLOAT, None),
    ]
    nodes = [
        node("Identity", ["z"], ["out_input"]),
        node("Add", ["z", "weight"], ["out_sum"]),
        node("Identity", ["out_sum"], ["out_copy"]),
        node("Dropout", ["out_sum"], ["alias"]),
        node("Neg", ["position_ids"], ["out_positions"]),
        node("Not", ["flag"], ["out_flag"]),
        node("Neg", ["empty"], ["out_empty"]),
        node("Neg", ["free"], ["out_free"]),
        node("Neg", ["alias"], ["last"]),
    ]
    model = save(nodes, inputs, {"weight": np.float32([1, 2, 3])}, opset=17)
    flags = ["--dim=rows=2", "--dim=length=5", "--dim=only here=7", "--shape=free=2x2x2"]
    report = each_openvino.against_onnxruntime(*flags, model)
    assert sizes_if_equal(report) == {
        **dict.fromkeys(["out_input", "out_sum", "out_copy", "last"], 6),
        **{"out_positions": 10, "out_flag": 1, "out_empty": 0, "out_free": 8},
    }
    alone = [key[6:] for key in each_openvino.report(*flags, model)["facts"] if key[:6] == "input "]
    assert alone == ["unused", "z", "position_ids", "flag", "empty", "free"]


def test_each_element_type_goes_in_and_comes_out(each_openvino):
    names = "FLOAT FLOAT16 BFLOAT16 DOUBLE BOOL INT8 INT16 INT32 INT64 UINT8 UINT16 UINT32 UINT64"
    inputs = [tensor(name, getattr(TensorProto, name), [16]) for name in names.split()]
    nodes = [node("Cast", [each.name], [f"out{each.name}"], to=FLOAT) for each in inputs]
    nodes += [
        node("Cast", ["UINT8"], [f"out as {name}"], to=getattr(TensorProto, name))
        for name in names.split()
    ]
    flags = ["--range=UINT8=0:100", "--range=INT8=-100:-1", "--range=UINT16=40000:50000"]
    report = each_openvino.against_onnxruntime(*flags, save(nodes, inputs, opset=17))
    assert list(sizes_if_equal(report).values()) == [16] * len(nodes)
    assert all(
        output["base_mean_magnitude"] > 0
        for name, output in report["outputs"].items()
        if "BOOL" not in name
    )


def test_given_values_reach_it(openvino):
    np.save("x.npy", np.float32([[1, 2, 3], [4, 5, 9]]))
    model = save([node("Neg", ["x"], ["y"])], [tensor("x", FLOAT, ["a", "b"])], opset=17)
    report = openvino.against_onnxruntime("--input", "x=x.npy", model)
    assert sizes_if_equal(report) == {"y": 6} and report["outputs"]["y"]["base_mean_magnitude"] == 4


def test_strings_need_a_release_that_takes_them(each_openvino):
    model = save([node("Shape", ["s"], ["y"])], [tensor("s", TensorProto.STRING, ["n"])], opset=17)
    if "old" in str(each_openvino.library):
        assert "strings, which need OpenVINO 2025.2 or later" in each_openvino.error(model)
    else:
        assert (
            each_openvino.against_onnxruntime("--dim=n=3", model)["outputs"]["y"]["different"] == 0
        )


def test_an_input_of_unknown_rank_asks_for_its_shape(openvino):
    model = accepting(tensor("x", FLOAT, None), opset=17)
    assert "give --shape x=AxBxC" in openvino.error(model)
    np.save("x.npy", np.ones((2, 3), np.float32))
    inputs = openvino.inputs("--input=x.npy", "--shape=x=2x3", model)
    assert inputs["x"].startswith("float32 2x3, from x.npy")


def test_an_xml_model_agrees_with_its_onnx_source(each_openvino):
    weights = np.float32([2.5])
    source = save(
        [node("Mul", ["x", "w"], ["y"])],
        [tensor("x", FLOAT, [None, None])],
        {"w": weights},
        opset=17,
    )
    report = each_openvino.report(
        "--shape=x=2x4", source, scaling_xml(weights), scaling_xml(-weights, path="other.xml")
    )
    assert [(each["elements"], each["different"]) for each in report["outputs"]] == [(8, 0), (8, 8)]


def test_an_xml_model_picks_openvino_and_has_no_names_for_dimensions(openvino, lapwing):
    model = scaling_xml(np.float32([2]), names="alias,x")
    bench = Bench(lapwing)
    report = bench.report("--shape=x=2x4", model)
    assert report["facts"]["backend"].startswith("openvino 20")
    assert report["facts"]["input x"].startswith("float32 2x4")
    assert "--shape" in bench.error("--dim=batch=2", model)


def test_a_bounded_dimension_names_its_bounds(each_openvino):
    model = scaling_xml(np.float32([2]), shape="16..64", names="")
    assert "must be at least 16, and is 1" in each_openvino.error("--shape=input0=1", model)
    assert "must be at most 64, and is 65" in each_openvino.error("--shape=input0=65", model)
    assert each_openvino.inputs("--shape=input0=64", model)["input0"].startswith("float32 64")


def test_every_run_of_a_stateful_model_starts_afresh(each_openvino):
    """It adds its input to its state, which starts as the input: a first run doubles it."""
    state = 'variable_id="sum" variable_type="f32" variable_shape="4"'
    layers = [
        layer(0, "Parameter", 'element_type="f32" shape="4"', output="x"),
        layer(1, "ReadValue", state, inputs=1, output="", version=6),
        layer(2, "Add", inputs=2, output="y"),
        layer(3, "Assign", 'variable_id="sum"', inputs=1, output="", version=6),
        layer(4, "Result", inputs=1),
    ]
    model = save_xml(layers, [(0, 1, 0), (0, 2, 0), (1, 2, 1), (2, 3, 0), (2, 4, 0)], "sum.xml")
    report = each_openvino.report(scaling_xml(np.float32([2]), shape="4"), model)
    assert [(each["elements"], each["different"]) for each in report["outputs"]] == [(4, 0)]


def test_minilm_agrees_with_onnx_runtime(each_openvino, require):
    model = DEPS / "models/all-MiniLM-L6-v2.onnx"
    require(model.exists(), "MiniLM (make deps)")
    report = each_openvino.against_onnxruntime(
        "--dim=sequence_length=16", "--dim=batch_size=2", model
    )
    output = report["outputs"]["last_hidden_state"]
    assert output["elements"] == 2 * 16 * 384
    assert output["max_difference"] < 1e-3 * output["base_mean_magnitude"]
    assert report["benchmarks"][0]["candidates"][1]["comparison"]["peak_rss_ratio"] > 0


def with_random_weights(source):
    """The file's weights are constant, so all its classes would tie. This gives their scores."""
    model, random = onnx.load(source), np.random.default_rng(1)
    graph = model.graph
    shapes = {each.name: numpy_helper.to_array(each) for each in graph.initializer}
    for each in [each for each in graph.node if each.op_type == "ConstantOfShape"]:
        shape = shapes[each.input[0]]
        if len(shape) > 1:
            weights = random.standard_normal(shape, np.float32) / float(np.prod(shape[1:])) ** 0.5
        else:
            weights = random.uniform(0.5, 1, shape).astype(np.float32)
        graph.initializer.append(numpy_helper.from_array(weights, each.output[0]))
        graph.node.remove(each)
    graph.output.append(helper.make_empty_tensor_value_info(graph.node[-1].input[0]))
    model.ir_version = 7
    onnx.save(model, "resnet50.onnx")
    return "resnet50.onnx", graph.output[-1].name


def test_resnet50_agrees_with_onnx_runtime(openvino, require):
    source = DEPS / "models/resnet50.onnx"
    require(source.exists(), "ResNet-50 (make deps)")
    model, scores = with_random_weights(source)
    output = openvino.against_onnxruntime(model)["outputs"][scores]
    assert output["elements"] == 1000
    assert output["max_difference"] < 1e-3 * output["base_mean_magnitude"]
