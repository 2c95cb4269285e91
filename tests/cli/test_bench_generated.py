"""The inputs that `lapwing bench` generates make a model do its usual work."""

import shlex

import pytest
from test_bench_support import (
    FLOAT,
    INT64,
    TensorProto,
    accepting,
    bench_fixture,  # noqa: F401
    insisting,
    node,
    np,
    save,
    tensor,
)

TYPES = {"f": FLOAT, "i": INT64, "u": TensorProto.UINT8, "b": TensorProto.BOOL}


def declare(text):
    """Inputs from "x:f[batch,3,_]; n:i[]", where _ is an axis with no name."""
    inputs = []
    for each in text.split("; "):
        name, rest = each.split(":")
        axes = rest[2:-1].split(",") if rest[2:-1] else []
        shape = [int(axis) if axis.isdigit() else None if axis == "_" else axis for axis in axes]
        inputs.append(tensor(name, TYPES[rest[0]], shape))
    return inputs


def demanding(text, **expected):
    """A model that fails unless the named inputs hold exactly these values."""
    nodes = [node("Size", [each.name], [f"out{i}"]) for i, each in enumerate(declare(text))]
    constants = {"flat": [-1]}
    for name, values in expected.items():
        constants[f"{name} wanted"] = np.float32(values)
        nodes += [
            node("Cast", [name], [f"{name} real"], to=FLOAT),
            node("Equal", [f"{name} real", f"{name} wanted"], [f"{name} equal"]),
            node("Reshape", [f"{name} equal", "flat"], [f"{name} good"]),
        ]
    nodes.append(node("Concat", [f"{name} good" for name in expected], ["good"], axis=0))
    return insisting(nodes, declare(text), constants)


def warnings(report):
    return {warning["code"]: warning["message"] for warning in report["warnings"]}


def shapes(report):
    facts = report["facts"].items()
    return " ".join(value.split()[1][:-1] for key, value in facts if key.startswith("input "))


PIPER = "input:i[batch,phonemes]; input_lengths:i[batch]; scales:f[3]"
DECODER = (
    "input_ids:i[batch,sequence_length]; attention_mask:i[batch,past_sequence_length + 1]; "
    "position_ids:i[batch,sequence_length]; use_cache_branch:b[1]; "
    "past_key_values.0.encoder.key:f[batch,3,encoder_length,8]; "
    "past_key_values.0.key:f[batch,3,past_sequence_length,8]"
)
VALUES = [
    (PIPER, "--dim phonemes=100 --dim batch=2", {"input_lengths": 100, "scales": [0.667, 1, 0.8]}),
    ("x:f[N,T,80]; x_lens:i[N]", "--dim T=50", {"x_lens": 50}),
    ("audio_signal:f[_,80,_]; length:i[_]", "--shape audio_signal=1x80x31", {"length": 31}),
    ("feats:f[1,80,30]; featsLen:i[1,1]", "", {"featsLen": 30}),
    ("samples:f[n]; length:i[]", "--dim n=9", {"length": 9}),
    ("x:f[time,batch,d]; seq_lengths:i[batch]", "--shape x=7x7x3", {"seq_lengths": 7}),
    ("x:f[_,_,80]; sequence_lens:i[2]", "--shape x=7x2x80", {"sequence_lens": 7}),
    ("a:f[1,n]; b:f[1,total_len]; total_len:i[]", "--dim total_len=6", {"total_len": 6}),
    ("mask:i[1,n]; mask_len:i[1]", "--dim n=6", {"mask_len": 6}),
    (
        "speech:f[b,_,80]; speech_lengths:i[b]; targets:i[b,_]; target_length:i[b]",
        "--shape speech=2x30x80 --shape targets=2x5",
        {"speech_lengths": 30, "target_length": 5},
    ),
    ("wav:f[b,n]; wav_lens:f[b]", "--dim b=9", {"wav_lens": 1}),
    (
        "image:f[b,3,_,_]; im_shape:f[b,2]; scale_factor:f[b,2]; im_info:f[1,3]",
        "--shape image=2x3x32x48",
        {"im_shape": [32, 48], "scale_factor": 1, "im_info": [32, 48, 1]},
    ),
    ("images:f[1,3,64,64]; orig_target_sizes:i[1,2]", "", {"orig_target_sizes": 64}),
    ("x:f[6]; target_shape:i[2]", "", {"target_shape": 1}),
    (
        DECODER,
        "--dim past_sequence_length=30 --dim sequence_length=3",
        {"position_ids": [30, 31, 32], "attention_mask": [1] * 33, "use_cache_branch": 1},
    ),
    (DECODER, "--dim past_sequence_length=0", {"position_ids": 0, "use_cache_branch": 0}),
    (
        "position_ids:i[_,_]; past_0:f[2,_,3,_,8]; past_len:i[1]",
        "--shape past_0=2x1x3x5x8",
        {"position_ids": 5, "past_len": 5},
    ),
    (
        "temperature:f[]; iou_threshold:f[1]; alpha:f[2]; sr:i[]; sample_rate:f[1]; sid:i[1]",
        "--seed 5",
        {"temperature": 1, "iou_threshold": 0.5, "alpha": 1, "sr": 16e3, "sample_rate": 16e3},
    ),
    (
        "x:i[1,L]; noise_scale:f[1]; length_scale:f[1]; noise_scale_w:f[1]; sid:i[1]",
        "--dim L=6",
        {"x": [36, 0, 22, 0, 3, 0], "noise_scale": 0.667, "noise_scale_w": 0.8, "sid": 0},
    ),
    (
        "input_ids:i[1,n]; style:f[1,256]; speed:f[1]",
        "--dim n=4 --seed 5",
        {"input_ids": [65, 51, 16, 61], "style": 0, "speed": 1},
    ),
    ("x:f[1,2,8]; scales:f[3]", "", {"scales": 1}),
    ("x:i[b,4]; speed:f[b]", "", {"x": 1}),
    ("clip_min:f[]; pitch_shift:f[1]", "", {"clip_min": 0.01, "pitch_shift": 0}),
    ("input_ids:i[_,_]; beam_idx:i[_]", "--shape input_ids=3x2", {"beam_idx": [0, 1, 2]}),
    (
        "cache_position:i[n]; key_cache:f[1,2,max_cache_len,8]",
        "--dim n=2 --dim max_cache_len=64",
        {"cache_position": [0, 1]},
    ),
    (
        DECODER,
        "--shape input_ids=1x3 --shape attention_mask=1x3",
        {"position_ids": [0, 1, 2], "use_cache_branch": 0},
    ),
    (DECODER, "--shape attention_mask=1x9", {"position_ids": 8}),
]


@pytest.mark.parametrize(("inputs", "flags", "expected"), VALUES, ids=[row[0] for row in VALUES])
def test_values_follow_from_names_and_shapes(bench, inputs, flags, expected):
    report = bench.report(*flags.split(), demanding(inputs, **expected))
    assert not {"unclear_length", "empty_input"} & set(warnings(report))


def test_features_with_the_names_of_settings_stay_positive(bench):
    model = accepting(*declare("min_price:f[b,1]; time_offset:f[b]"))
    inputs = bench.inputs("--dim", "b=9", model)
    assert inputs["min_price"].endswith("all 0.01")
    assert inputs["time_offset"].endswith("random 0.01 to 1")


def test_the_facts_and_the_advice_say_what_was_chosen(bench):
    report = bench.report("--dim", "phonemes=9", accepting(*declare(PIPER)))
    assert report["facts"]["input input"] == "int64 1x9, a fixed phrase with blanks"
    assert report["facts"]["input input_lengths"] == "int64 1, all 9, the size of axis 1 of input"
    assert report["facts"]["input scales"] == "float32 3, set to 0.667, 1, 0.8"
    assert "--input input=FILE.npy" in warnings(report)["generated_speech"]

    message = bench.error("--dim", "phonemes=9", demanding(PIPER, input_lengths=8))
    assert "input_lengths (all 9), scales (set to 0.667, 1, 0.8)" in message
    message = bench.error(demanding("x:f[n,3,h,w]", x=7))
    assert "set to 1: n; to 224: h, w; if the model needs others, try --dim n=N --dim h" in message


def test_a_range_overrides_a_rule(bench):
    flags = ["--dim", "phonemes=9", "--range", "input_lengths=4", "--range", "input=7"]
    report = bench.report(*flags, demanding(PIPER, input=7, input_lengths=4))
    assert "generated_speech" not in warnings(report)


@pytest.mark.parametrize(("setting", "is_seeded"), [("speed", False), ("gain", True)])
def test_the_seed_changes_nothing_in_a_synthesiser(bench, setting, is_seeded):
    model = accepting(*declare(f"tokens:i[1,8]; voice:f[1,8]; {setting}:f[1]"))
    first, second = (bench.inputs("--seed", seed, model) for seed in "23")
    assert [first[name] != second[name] for name in first] == [is_seeded, is_seeded, False]


@pytest.mark.parametrize(
    ("inputs", "name", "value"),
    [("a:f[1,9]; b:f[1,5]; lengths:i[1]", "lengths", 5), ("a:i[1,9]; max_len:i[1]", "max_len", 1)],
)
def test_an_unclear_length_is_named(bench, inputs, name, value):
    model = demanding(inputs, **{name: value})
    message = warnings(bench.report(model))["unclear_length"]
    assert f"{name} (set to {value})" in message
    assert message.endswith(f"--range {name}=N")
    assert not bench.report("--range", f"{name}={value}", model)["warnings"]


SHAPES = [
    ("x:f[batch,3,height,width]", "", "1x3x224x224"),
    ("x:f[_,_,_,3]", "", "1x224x224x3"),
    ("x:f[_,_,_,_]; y:u[_,_,_,_]", "", "1x3x224x224 1x224x224x3"),
    ("x:f[None,3,None,None]; y:f[None,5]", "--shape y=2x5", "2x3x224x224 2x5"),
    ("x:f[b,num_channels,height,width]; pixel_mask:i[b,_,_]", "", "1x3x224x224 1x224x224"),
    ("x:f[1,3,_,_]; mask:f[1,1,_,_]", "--shape x=1x3x8x6", "1x3x8x6 1x1x8x6"),
    ("x:f[1,3,h,w]; depth:i[1,h,w]", "--dim w=6", "1x3x224x6 1x224x6"),
    ("x:f[_,3,48,_]; y:f[_,_,8,8]", "", "1x3x48x224 1x3x8x8"),
    ("x:f[3,_,_]; y:f[_,1,s0,s1]", "", "3x224x224 1x1x224x224"),
    ("sample:f[b,channels,height,width]; timestep:i[1]", "", "1x4x64x64 1"),
    ("points:f[_,_,3]; hidden:f[_,_,64]; y:f[b,1,queries,keys]", "", "1x1x3 1x1x64 1x1x1x1"),
    ("past_key:f[_,3,_,64]; k:f[b,3,steps,64]; mask:f[_,1,_,_]", "", "1x3x1x64 1x3x1x64 1x1x1x1"),
]


@pytest.mark.parametrize(("inputs", "flags", "expected"), SHAPES, ids=[row[0] for row in SHAPES])
def test_images_and_nothing_else_get_a_usual_size(bench, inputs, flags, expected):
    assert shapes(bench.report(*flags.split(), accepting(*declare(inputs)))) == expected


NAMELESS = "input_ids:i[_,_]; attention_mask:i[_,_]; position_ids:i[_,_]"


@pytest.mark.parametrize(
    ("inputs", "flags", "expected"),
    [
        (NAMELESS, "--shape input_ids=2x9", "2x9 2x9 2x9"),
        (NAMELESS, "--dim sequence_length=9", "1x9 1x9 1x9"),
        (f"{NAMELESS}; past.0:f[_,3,_,8]", "--dim past_sequence_length=5", "1x1 1x6 1x1 1x3x5x8"),
        (f"{NAMELESS}; past.0:f[_,8,_]", "--shape input_ids=1x4", "1x4 1x1 1x4 1x8x1"),
        (f"{NAMELESS}; other:f[n]", "--shape input_ids=1x4", "1x4 1x1 1x1 1"),
        ("input_features:f[b,feature_size,encoder_sequence_length]", "", "1x80x3000"),
        ("input_features:f[_,128,_]", "", "1x128x3000"),
        ("input_features:f[_,_,160]", "", "1x1x160"),
    ],
)
def test_hugging_faces_inputs_get_shapes_that_fit(bench, inputs, flags, expected):
    assert shapes(bench.report(*flags.split(), accepting(*declare(inputs)))) == expected


@pytest.mark.parametrize(
    "axes",
    [
        "_,3,_,_",
        "batch,3,unk__12,unk__13",
        "DynamicDimension.0,3,DynamicDimension.1,p2o.DynamicDimension.2",
        "s0,3,32*s1,(s2//2) + 1",
        "x_dynamic_axes_1,3,?,?",
    ],
)
def test_axes_without_useful_names_get_a_shape_to_paste(bench, axes):
    model = accepting(*declare(f"x:f[{axes}]"))
    message = warnings(bench.report(model))["defaulted_dimensions"]
    assert message.endswith("to 224: axis 2 and 3 of x. For real sizes, give --shape x=1x3x224x224")
    assert not bench.report(*shlex.split(message.split("give ")[1]), model)["warnings"]


def test_an_empty_input_gets_a_warning_unless_it_is_normal(bench):
    model = accepting(*declare("x:f[2,n]; roi:f[0]; past_key:f[1,2,n,8]"))
    message = warnings(bench.report("--dim", "n=0", model))["empty_input"]
    assert "no elements in x (2x0). " in message


def test_small_inputs_show_their_values(bench):
    np.save("small.npy", np.float32([0.1, -2]))
    model = accepting(*declare("small:f[2]; large:f[9]"))
    assert bench.inputs("--input", "small=small.npy", model) == {
        "small": "float32 2, from small.npy: 0.1, -2",
        "large": "float32 9, random 0.01 to 1",
    }
    model = save([node("Gather", ["one", "i"], ["y"])], declare("i:i[]"), {"one": [0]})
    drawn = bench.error("--range", "i=10:1e9", model).split("idx=")[1].split()[0]
    shown = bench.inputs("--range", "i=10:1e9", accepting(*declare("i:i[]")))["i"]
    assert shown == f"int64 scalar, random 10 to 1000000000: {drawn}"


@pytest.mark.parametrize(
    ("inputs", "flags"),
    [
        (PIPER, "--dim phonemes=9"),
        (DECODER, "--dim past_sequence_length=5"),
        ("x:f[b,_,height,width]; pixel_mask:i[b,_,_]; im_shape:f[b,2]; gain:f[]", ""),
    ],
)
def test_both_runtimes_get_the_same_inputs(bench, source_dir, require, inputs, flags):
    require((source_dir / ".deps/openvino").exists(), "OpenVINO (make deps)")
    declared = declare(inputs)
    nodes = [node("Cast", [each.name], [f"out {each.name}"], to=FLOAT) for each in declared]
    arguments = [*flags.split(), save(nodes, declared, opset=17)]
    assert bench.inputs("--runtime", "openvino", *arguments) == bench.inputs(*arguments)


@pytest.mark.parametrize(
    ("settings", "name", "values"),
    [
        ("scales:f[3]", "scales", "0, 1, 0"),
        ("length_scale:f[1]; noise_w:f[1]", "noise_w", "all 0"),
    ],
)
def test_two_runtimes_speak_without_noise(bench, source_dir, require, settings, name, values):
    require((source_dir / ".deps/openvino").exists(), "OpenVINO (make deps)")
    declared = declare(f"input:i[1,9]; {settings}")
    nodes = [node("Cast", [each.name], [f"out {each.name}"], to=FLOAT) for each in declared]
    model = save(nodes, declared, opset=17)
    both = ["--sweep=runtime=onnxruntime,openvino", "--runs=1", "--warmup=0"]
    assert bench.inputs(*both, model)[name].endswith(values)
