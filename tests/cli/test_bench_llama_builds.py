"""Finding llama.cpp, and trusting no layout of its structs that was not verified."""

import subprocess
from pathlib import Path

import pytest
from language_models import (
    BUILDS,
    SHORT,
    llama_fixture,  # noqa: F401
    save_gguf,
    spied_fixture,  # noqa: F401
)
from test_bench_support import Bench

OLD = BUILDS["llama-old"]


def test_the_fields_that_are_set_are_those_that_the_header_names(spied):
    report = spied.report(save_gguf(architecture="gemma2"), *SHORT, "--operators")
    contexts = [call for worker in spied.calls("context") for call in worker]
    assert [call["is_watched"] for call in contexts] == [0, 1, 0]
    assert {(each["size"], each["swa_full"], each["op_offload"]) for each in contexts} == {
        (12, 0, 1)
    }
    assert report["facts"]["sliding window"] == "16 tokens"


@pytest.mark.parametrize(
    ("flags", "asked", "fact"),
    [
        ([], 999, "3 of 3, on "),
        (["--gpu-layers=2"], 2, "2 of 3, on "),
        (["--gpu-layers=0"], 0, "0"),
    ],
)
def test_gpu_layers_reach_the_library_and_are_read_back(spied, flags, asked, fact):
    report = spied.report(save_gguf(), *SHORT, "--gpus=none", *flags, act="gpu")
    [[load]] = spied.calls("load")
    assert (load["gpu_layers"], load["has_no_devices"]) == (asked, asked == 0)
    assert report["facts"]["gpu layers"].startswith(fact)


@pytest.mark.parametrize(
    ("act", "flag", "message"),
    [
        ("", "--gpu-layers=1", "needs a GPU, and this llama.cpp finds none"),
        ("gpu other-model", "--gpu-layers=1", "cannot set --gpu-layers"),
        ("gpu ignores-layers", "--gpu-layers=1", "did not follow --gpu-layers (0 of 3"),
        ("other-head", "--runs=1", "cannot set the size of the context"),
        ("ignores-size", "--runs=1", "a context of 2048 tokens when asked for 12"),
        ("other-tail", "--operators", "lays out its settings in an unknown way"),
        ("ignores-callback", "--operators", "does not call back"),
    ],
)
def test_what_cannot_be_verified_is_refused(spied, act, flag, message):
    result = spied.run(save_gguf(), *SHORT, "--gpus=none", flag, act=act)
    assert result.returncode == 2
    assert message in result.stderr


def test_an_unknown_layout_still_runs_what_needs_none_of_it(spied):
    model = save_gguf(architecture="gemma2")
    facts = spied.report(model, *SHORT, act="other-model other-tail")["facts"]
    assert facts["precision"] == "all F32, cache of the library's default type"
    assert facts["sliding window"] == "16 tokens, with a cache for the whole context"


@pytest.fixture
def searching(build_dir, require):
    """A command whose worker has lost the path that the build found."""
    folders = ["lib", "lib/*", "lib/*/llama", "local/lib", "local/lib/python3*/*/llama_cpp/lib"]
    system = [file for each in folders for file in Path("/usr").glob(f"{each}/libllama.so*")]
    require(OLD.exists() and not system, "make deps ONLY=llama, and no llama.cpp in /usr")
    for name in ("bin/lapwing", "libexec/lapwing/lapwing-llama"):
        copy = Path("copy", name)
        copy.parent.mkdir(parents=True)
        copy.write_bytes((build_dir / name).read_bytes().replace(b"/.deps/", b"/.gone/"))
        copy.chmod(0o755)
    return Bench(Path("copy/bin/lapwing").resolve())


def link_libraries(folder):
    """The dynamic linker looks for the others beside the link."""
    Path(folder).mkdir(parents=True)
    for library in OLD.parent.glob("*.so*"):
        Path(folder, library.name).symlink_to(library)


def test_a_missing_library_is_one_line_that_says_how_to_get_it(searching):
    [line] = searching.error(save_gguf(), env={"PATH": "/nowhere"}).splitlines()
    assert "pip install llama-cpp-python" in line


@pytest.mark.parametrize("way", ["conda", "pip", "release", "source"])
def test_it_is_found_however_it_was_installed(searching, way):
    settings, flags = {"PATH": "/nowhere"}, []
    if way == "conda":
        settings["CONDA_PREFIX"] = OLD.parents[1]
    elif way == "pip":
        link_libraries("venv/lib/python3.12/site-packages/llama_cpp/lib")
        settings["VIRTUAL_ENV"] = Path("venv").resolve()
    elif way == "release":
        link_libraries("llama-b6191")
        Path("llama-b6191/llama-cli").touch()
        Path("links").mkdir()
        Path("links/llama-cli").symlink_to("../llama-b6191/llama-cli")
        settings["PATH"] = Path("links").resolve()
    else:
        link_libraries("llama.cpp/build/bin")
        flags = ["--runtime-lib", "llama.cpp"]
    report = searching.report(save_gguf(), *SHORT, *flags, env=settings)
    assert Path(report["facts"]["library"]) == OLD.resolve()


@pytest.mark.parametrize("way", ["folder", "LD_LIBRARY_PATH", "PATH"])
def test_version_1_is_found_by_its_numbered_name(searching, way):
    link_libraries("release")
    Path("release/libllama.so").rename("release/libllama.so.1")
    Path("release/llama").touch()  # Its one program for all tasks.
    flags = ["--runtime-lib", "release"] if way == "folder" else []
    settings = {"PATH": "/nowhere"} | ({} if flags else {way: Path("release").resolve()})
    report = searching.report(save_gguf(), *SHORT, *flags, env=settings)
    assert Path(report["facts"]["library"]) == OLD.resolve()


def build_library(path, source):
    command = ["cc", "-shared", "-fPIC", "-xc", "-", "-o", path]
    subprocess.run(command, input=source.encode(), check=True)
    return path


def test_a_library_that_will_not_do_is_named_with_the_reason(llama):
    model = save_gguf()
    llama.library = build_library("other.so", "int other;")
    assert "other.so is some other library" in llama.error(model)
    llama.library = build_library("early.so", "void llama_backend_init(void) {}")
    assert "early.so lacks llama_log_set" in llama.error(model)


def test_no_backend_is_loaded_from_the_current_folder(llama):
    source = "#include <sys/stat.h>\n__attribute__((constructor)) static void mark(void)"
    source += f'{{ mkdir("{Path.cwd()}/loaded", 0700); }}'
    build_library("libggml-cpu-stray.so", source)
    llama.report(save_gguf(), *SHORT)
    assert not Path("loaded").exists()
