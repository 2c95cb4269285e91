"""What a page carries in less room than the JSON report is still that report."""

import json
import os
import subprocess

import pytest

UNPACK = """(async () => {
    const source = document.querySelector('[data-module="scope_tables.js"]').text;
    const module = await import(URL.createObjectURL(new Blob([source], {type: "text/javascript"})));
    const tables = JSON.parse(document.querySelector("[data-name=scopes]").text);
    return JSON.stringify(module.unpackScopes(tables));
})()"""
# The clock moves only when it is told to, so each path has 200 bins.
WIDE_HISTOGRAMS = """
#include <lapwing/lapwing.h>
#include <time.h>
static long now = 1000000000;
int clock_gettime(clockid_t clock, struct timespec *time)
{
    *time = (struct timespec){now / 1000000000, now % 1000000000};
    return 0;
}
int main(void)
{
    LAPWING_BEGIN("never ended");
    for (int path = 0; path < 1100; path++) {
        char name[16];
        sprintf(name, "path %d", path);
        double ns = 1000 + path;
        for (int call = 0; call < 200; call++, ns *= 1.07) {
            LAPWING_SCOPE_DYNAMIC(name);
            now += (long)ns;
        }
    }
}
"""
MONITORED = """
#include <lapwing/lapwing.h>
#include <unistd.h>
int main(void)
{
    lapwing_monitor *monitor;
    lapwing_monitor_options options = {.size = sizeof options, .interval_ns = 1000000};
    lapwing_monitor_figures figures = {.size = sizeof figures};
    if (lapwing_monitor_create(&options, &monitor) || lapwing_monitor_start(monitor))
        return 1;
    while (lapwing_monitor_read(monitor, &figures) == 0 && figures.samples < 600)
        usleep(20000);
    lapwing_monitor_free(monitor);
}
"""


def test_scopes_are_whole_but_for_the_cheapest_histograms(compile_c, open_report):
    settings = {"LAPWING_OUTPUT": "out", "LAPWING_CYCLE_COUNTER": "0"}
    subprocess.run([compile_c(WIDE_HISTOGRAMS)], env=os.environ | settings, check=True)
    page = open_report("out")
    carried = json.loads(page.evaluate(UNPACK))
    assert carried["flat"] == page.report["flat"]
    without = [scope for scope in carried["scopes"] if scope["histogram"] is None]
    assert [scope["name"] for scope in without] == [f"path {path}" for path in range(100)]
    assert all("JSON report" in scope.pop("unknown")["histogram"] for scope in without)
    for scope in page.report["scopes"][1:101]:
        scope["histogram"] = None
    for scope in page.report["scopes"]:
        del scope["calls"]  # Only a comparison uses them.
    assert carried["scopes"] == page.report["scopes"]


def test_the_series_of_many_processes_merge_and_keep_their_peaks(compile_c, open_report):
    program, settings = compile_c(MONITORED), os.environ | {"LAPWING_OUTPUT": "out"}
    running = [subprocess.Popen([program], env=settings) for _ in range(48)]
    assert {each.wait() for each in running} == {0}
    page = open_report("out")
    carried = json.loads(page.text("[data-name=report]"))["series"]
    assert sum(len(series["points"]) for series in page.report["series"]) > 25_000
    assert sum(len(series["points"]) for series in carried) <= 25_000 + len(carried)
    for series, whole in zip(carried, page.report["series"], strict=True):
        ends, covered, means, peaks = zip(*series["points"], strict=True)
        assert (ends[-1], max(peaks)) == (whole["points"][-1][0], whole["peak"])
        area = sum(ns * mean for ns, mean in zip(covered, means, strict=True))
        assert area == pytest.approx(whole["mean"] * sum(covered), rel=1e-3, abs=sum(covered) / 5e3)
