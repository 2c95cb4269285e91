"""Ranks side by side and barriers on the page, in Chromium."""

import os
import subprocess

import pytest
from mpi_jobs import find_mpi
from test_html_timeline import TRACKS, after

NS = {"ns": 1, "µs": 1e3, "ms": 1e6, "s": 1e9}
WORKER = """
#include <lapwing/lapwing.h>
#include <stdlib.h>
#include <unistd.h>
int main(void)
{
    LAPWING_SCOPE("step");
    LAPWING_BEGIN("</script>");
    usleep(atoi(getenv("RANK")) == 37 ? 400000 : 1000);
    LAPWING_END();
}
"""


def assert_shows(text, ns):
    number, unit = text.split()
    assert float(number) * NS[unit] == pytest.approx(ns, rel=0.006)


def choose(page, selector, option):
    picked = f"e.selectedIndex = [...e.options].findIndex((o) => o.text.startsWith({option!r}))"
    page.each(selector, f"({picked}, e.dispatchEvent(new Event('change')))")
    page.settle()


def test_a_four_rank_job_marks_its_straggler(build_dir, require, open_report):
    mpi = find_mpi("openmpi", build_dir, require)
    mpi.run(*mpi.record("--timeline"), *mpi.mpirun, *mpi.exactly, mpi.example)
    page = open_report("out")
    assert page.texts("#ranks .mark") == page.texts("#barriers .mark") == ["Rank 2: straggler"]
    assert [row["rank"] for row in page.rows("#machine")] == ["", "0", "1", "2", "3"]
    tiles = page.each(".command + .figures > div", "e.offsetTop")
    assert len(tiles) > 2 and len(set(tiles)) == 1

    page.focus("#ranks .ranked")
    for rank in page.report["ranks"]:
        figures = after(page, "ArrowRight")
        assert_shows(figures["In all scopes"], rank["scopes_ns"])
        for scope in page.report["scopes"]:
            assert_shows(figures[scope["name"]], scope["over_ranks"]["each_ns"][rank["rank"]])

    (barrier,) = page.report["barriers"]
    (straggler,) = [each for each in barrier["participants"] if each["id"] == 2]
    page.hover("#barriers .ranked", 0.65)
    figures = after(page)
    assert figures["Last in"] == f"{straggler['times_last']} of {barrier['rounds']} rounds"
    assert_shows(figures["Waiting caused"], straggler["waiting_caused_ns"])

    (pid,) = [process["pid"] for process in page.report["processes"] if process["rank"] == 2]
    choose(page, "#timeline select", "rank 2")
    page.hover(TRACKS, 0.5, 0.1)
    assert after(page)["Pid"] == str(pid)


def test_many_ranks_fit_a_narrow_window(compile_c, open_report):
    program = compile_c(WORKER)
    for rank in range(64):
        settings = {"LAPWING_OUTPUT": "out", "LAPWING_TIMELINE": "64K", "WORLD_SIZE": "64"}
        subprocess.run([program], env=os.environ | settings | {"RANK": str(rank)}, check=True)
    page = open_report("out", width=360)
    over = page.report["scopes"][1]["over_ranks"]
    choose(page, "#ranks select", "step › </script>")
    assert page.texts("#ranks .mark") == [f"Rank {over['slowest_rank']}: longest"]
    page.focus("#ranks .ranked")
    assert_shows(after(page, "End")["</script>"], over["each_ns"][63])
    assert not page.overflows() and not page.texts("#barriers")

    page.focus(TRACKS)
    for _ in range(40):
        page.press("ArrowDown")
    assert page.each(TRACKS, "e.scrollTop > 0 && e.querySelector('canvas').height < 1000") == [True]
