"""A model's benchmark on the page."""

import pytest
from test_bench_support import bench_fixture, lookup  # noqa: F401
from test_html_flame import crumbs, frame, selected, width


def test_a_models_graph_opens_on_its_operators(bench, open_report):
    assert bench.run("-o", "out", "--operators", lookup()).returncode == 0
    page = open_report("out")
    assert crumbs(page) == selected(page) == ["operators"]
    assert width(page, frame("operators", 1)) == pytest.approx(width(page, frame("All scopes", 0)))
    assert max(page.each("#flame .frame", "+e.style.getPropertyValue('--heat')")) == 1
    assert "--view" not in page.text("#benchmarks")
