"""Language models on the page."""

import subprocess

import pytest
from made_up_tokens import Model, backend, operators, quantisations


def tiles(page):
    """Each tile's bars as [name, verdict, figure], by its title."""
    bar = "['.whose', '.badge', 'b'].map((part) => li.querySelector(part)?.textContent)"
    bars = f"[...e.querySelectorAll('li')].map((li) => {bar})"
    return dict(page.each(".tiles .card", f"[e.querySelector('h4').firstChild.data, {bars}]"))


def test_a_comparison_has_its_figures_side_by_side(record_tokens, open_report):
    record_tokens("out", quantisations())
    page = open_report("out")
    assert page.text("#summary .strong").endswith("for the first token, and faster for the rest.")
    assert "47.6 → 63.5" in page.texts("#summary dd")
    found = tiles(page)
    assert found["First token"] == [["q8.gguf", None, "100 ms"], ["q4.gguf", "slower", "125 ms"]]
    assert found["New tokens/s"][1] == ["q4.gguf", "faster", "63.5"]
    assert found["Peak RSS"][1] == ["q4.gguf", "smaller", "120 MiB"]
    assert found["Same top-1"] == [["q4.gguf", None, "91.5%"]]
    first_token = ".tiles .card:first-child"
    assert page.each(f"{first_token} i:not(.whisker)", "e.style.width") == ["80%", "100%"]
    assert page.each(f"{first_token} .whisker", "e.style.left") == ["80%", "100%"]
    assert page.rows("#tokens")[-1]["mean KL"] == "0.0310"
    assert page.texts("#benchmarks h3")[-2:] == [
        "Prompt operators of q4.gguf",
        "Generation operators of q4.gguf",
    ]
    assert not page.texts("#comparison")
    page.resize(360)
    assert not page.overflows()


@pytest.mark.parametrize(("new", "runs", "beyond"), [(101, 12, 6), (8000, 3, 6)])
def test_the_gaps_have_a_histogram(record_tokens, open_report, new, runs, beyond):
    record_tokens("out", [Model("a", new=new, stalls={1: [900] * beyond})], runs=runs)
    page = open_report("out")
    assert not tiles(page)
    assert page.texts(".gaps .percentiles text") == ["p50 21.0 ms", "p99 22.0 ms"]
    assert f"short of {beyond} slower tokens" in page.text(".gaps .note")
    page.focus(".gaps .chart")
    assert page.texts("#tooltip dt") == ["time", "tokens", "this fast or faster"]


def test_names_stay_text_in_a_long_sweep(record_tokens, open_report):
    names = [f"<b>{n}</b>" + "x" * 60 for n in range(8)]
    record_tokens("out", [Model(name, prompt=0) for name in names], runs=2)
    page = open_report("out", width=360)
    found = tiles(page)
    assert "First token" not in found
    assert [bar[0] for bar in found["New tokens/s"]] == names
    assert len(page.texts(".gaps .legend li")) == 6 and not page.overflows()


def test_each_runtime_has_its_own_operators(record_tokens, open_report):
    first = [backend("onnxruntime 1.22"), operators({"Conv": 9})]
    second = [backend("openvino 2026.0"), operators({"Convolution": 5})]
    record_tokens("out", [Model("a", findings=first), Model("b", findings=second)], runs=2)
    page = open_report("out")
    assert page.texts("#benchmarks h3")[-2:] == ["Operators of a", "Operators of b"]
    assert page.rows("#benchmarks")[-1]["share"] == "100%"


def test_a_comparison_draws_the_tokens_as_its_table_has_them(lapwing, record_tokens, open_page):
    record_tokens("out", quantisations())
    subprocess.run([lapwing, "compare", "out", "-o", "page.html"], check=True)
    page = open_page("page.html")
    drawn = page.each(".ratios tbody tr", "[...e.cells].map((c) => c.textContent)")
    start = [row[0] for row in drawn].index("Tokens") + 1
    assert {row[0]: row[-1] for row in drawn[start : start + 5]} == {
        "first token": "slower",
        "prompt tokens/s": "slower",
        "between tokens": "faster",
        "between tokens, p99": "faster",
        "new tokens/s": "faster",
    }
