"""The manual's CI job, on a real repository. A script stands in for `gh`, which needs GitHub."""

import os
import re
import shutil
import subprocess
import textwrap
from pathlib import Path

import pytest

MAKEFILE = "bench: bench.c\n\t$(CC) -O2 $< -o $@ $$(pkg-config --cflags --libs lapwing)\n"
PROGRAM = """
#include <lapwing/lapwing.h>
#include <stdlib.h>
#include <unistd.h>

int main(void)
{
    LAPWING_BEGIN("parse");
    usleep(15000);
    LAPWING_NEXT("plan");
    usleep(5000);
    LAPWING_END();
    return 0;
}
"""


@pytest.fixture(scope="module")
def job(source_dir):
    """Its settings, and each step's script by name."""
    text = (source_dir / "docs/compare.md").read_text().split("```yaml\n")[1].split("```")[0]
    settings = dict(re.findall(r"^      (\w+): (.*)", text, re.MULTILINE))
    steps = [step.partition("\n") for step in text.split("      - name: ")[1:]]
    return settings, {name: textwrap.dedent(rest.split("run: |\n")[1]) for name, _, rest in steps}


def git(*words):
    identity = ["-c", "user.name=Lapwing", "-c", "user.email=tests@example.invalid"]
    subprocess.run(["git", *identity, *words], cwd="repository", capture_output=True, check=True)


def make_merge(changed):
    """What a pull request's job has checked out."""
    Path("repository").mkdir()
    Path("repository/Makefile").write_text(MAKEFILE)
    Path("repository/bench.c").write_text(PROGRAM)
    git("init", "-b", "main")
    git("add", ".")
    git("commit", "-m", "Start")
    git("checkout", "-b", "change")
    Path("repository/bench.c").write_text(changed)
    git("commit", "-am", "Change")
    git("checkout", "--detach", "main")
    git("merge", "--no-ff", "-m", "Merge", "change")


@pytest.mark.parametrize(
    ("old", "new", "status", "headline", "words"),
    [
        ("(5000)", "(25000)", 1, "### Failed", "plan is slower"),
        ("return 0", "abort()", 2, "### Not judged", "was ended by a signal"),
        (
            "return 0;",
            "return 0; /* No change. */",
            0,
            ("### Passed", "### No regression"),
            "wall time",
        ),
    ],
    ids=["regression", "crash", "no change"],
)
@pytest.mark.alone
def test_the_job(job, build_dir, require, tmp_path, old, new, status, headline, words):
    require(shutil.which("git") and shutil.which("pkg-config"), "git and pkg-config")
    settings, steps = job
    assert list(steps) == ["Install Lapwing", "Build both revisions", "Judge", "Post the verdict"]
    prefix = tmp_path / "prefix"
    subprocess.check_output(["cmake", "--install", build_dir, "--prefix", prefix])
    (prefix / "bin/gh").write_text('#!/bin/sh\ncp "$5" "$RUNNER_TEMP/$1-$2-$3"\n')
    (prefix / "bin/gh").chmod(0o755)
    make_merge(PROGRAM.replace(old, new))
    Path("temp").mkdir()
    environment = os.environ | settings
    environment |= {
        "PATH": f"{prefix}/bin:{os.environ['PATH']}",
        "PKG_CONFIG_PATH": str(next(prefix.rglob("lapwing.pc")).parent),
        "RUNNER_TEMP": str(tmp_path / "temp"),
        "GITHUB_STEP_SUMMARY": str(tmp_path / "summary"),
        "NUMBER": "7",
    }

    def run(name):
        command = ["bash", "-e", "-c", steps[name]]
        return subprocess.run(command, cwd="repository", env=environment, check=False).returncode

    assert [run(name) for name in list(steps)[1:]] == [0, status, 0]
    posted = Path("summary").read_text()
    assert posted.startswith(headline) and words in posted
    assert Path("temp/pr-comment-7").read_text() == posted
