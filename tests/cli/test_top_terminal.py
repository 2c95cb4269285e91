"""`lapwing top` under a shell in a real terminal: tmux, with a server of the test's own."""

import os
import re
import shutil
import signal
import subprocess
from pathlib import Path

import pytest
from made_up_stacks import Stacks
from watched_jobs import eventually


class Terminal:
    def __init__(self, lapwing):
        self.lapwing = lapwing
        # dash leaves the terminal's modes alone, so it hides nothing that `top` left behind.
        self.tmux("new-session", "-d", "-x", "100", "-y", "30", "env ENV= PS1='> ' sh -i")
        self.shows(">")
        self.usual = self.modes()

    def tmux(self, *words):
        command = ["tmux", "-u", "-S", "socket", "-f", "/dev/null", *words]
        return subprocess.run(command, capture_output=True, text=True, check=True).stdout

    def ask(self, question):
        return self.tmux("display-message", "-p", question).strip()

    def modes(self):
        stty = ["stty", "-g", "-F", self.ask("#{pane_tty}")]
        flags = self.ask("#{alternate_on} #{cursor_flag} #{wrap_flag}")
        return subprocess.run(stty, capture_output=True, check=True).stdout, flags

    def press(self, *keys):
        self.tmux("send-keys", *keys)

    def start(self, options="job"):
        self.press(f"{self.lapwing} top --interval 100ms {options}", "Enter")
        self.shows("q quit")

    def top_pid(self):
        shell = self.ask("#{pane_pid}")
        return int(Path(f"/proc/{shell}/task/{shell}/children").read_text())

    def until(self, check):
        return eventually(lambda: self.tmux("capture-pane", "-p"), check)

    def shows(self, pattern):
        return self.until(lambda screen: re.search(pattern, screen, re.DOTALL))

    def resize(self, width, height):
        self.tmux("resize-window", "-x", str(width), "-y", str(height))

    def is_restored(self):
        return eventually(self.modes, lambda modes: modes == self.usual)


@pytest.fixture
def terminal(lapwing, require):
    require(shutil.which("tmux"), "tmux")
    made = Terminal(lapwing)
    yield made
    made.tmux("kill-server")


def test_sorting_filtering_and_quitting(terminal, worker):
    worker().tell("call", "slow", 1, 50_000).tell("call", "often", 100).tell("call", "a").end()
    terminal.start()
    terminal.shows(r"by self.*\nslow .*\noften ")
    terminal.press("s", "s")
    terminal.shows(r"by count.*\noften .*\nslow ")
    terminal.press("S", "S", "S")
    terminal.shows(r"by name.*\na .*\noften .*\nslow ")
    terminal.press("/", "SLOq", "BSpace", "Enter")
    assert "often" not in terminal.shows(r"\nslow .*filter: SLO  ")
    terminal.press("/", "é", "Enter")
    terminal.shows("Nothing matches")
    terminal.press("Escape")
    terminal.shows("often")
    terminal.press("q")
    assert terminal.is_restored()
    terminal.press("echo status $?", "Enter")
    terminal.shows("status 0")


def test_resizing_and_scrolling(terminal, worker):
    job = worker()
    for number in range(60):
        job.tell("call", f"scope{number}")
    terminal.start("job --sort name --interval 1h")
    terminal.press("Down")
    terminal.shows("Scopes 1-25 of 60")
    terminal.press("End")
    terminal.shows("Scopes 36-60 of 60.*scope59")
    terminal.resize(50, 10)
    terminal.press("Home", "Down")
    assert terminal.shows("Scopes 2-6 of 60").splitlines()[-1].startswith("q quit")
    for width, height in [(10, 3), (1, 1)]:
        terminal.resize(width, height)
        terminal.until(lambda screen, lines=height: len(screen.splitlines()) == lines)
    terminal.resize(120, 70)
    terminal.shows("running for.*Scopes by name.*scope0 .*scope59 .*q quit")
    terminal.press("Tab", "Tab")
    assert "Scopes" not in terminal.shows("Processes")


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP, signal.SIGUSR1])
def test_a_signal_restores_the_terminal(terminal, number):
    terminal.start()
    assert terminal.modes() != terminal.usual
    os.kill(terminal.top_pid(), number)
    assert terminal.is_restored()
    terminal.press("echo status $?", "Enter")
    terminal.shows(f"status {128 + number}")


def test_control_z_gives_the_terminal_back_until_fg(terminal, worker):
    worker().tell("call", "step")
    terminal.start()
    taken = terminal.modes()
    for resume in ["fg", "bg; sleep 0.2; fg"]:
        terminal.press("C-z")
        terminal.shows("Stopped")
        assert terminal.is_restored()
        terminal.press(resume, "Enter")
        terminal.shows("step.*q quit")
        assert terminal.modes() == taken
    terminal.press("C-c")
    assert terminal.is_restored()


def test_names_stay_text(terminal, worker):
    title = terminal.ask("#{pane_title}")
    worker().tell("enter", b"a\x1b]2;title\x07\x1b[2J|\xff" + "日本".encode())
    terminal.start()
    terminal.shows(re.escape(r"a\x1b]2;title\x07\x1b[2J\n\xff日本"))
    assert terminal.ask("#{pane_title}") == title


def test_a_job_starts_hangs_ends_and_is_appended_to(terminal, worker):
    terminal.start("--stuck 100ms")
    terminal.shows("Waiting for a job")
    job = worker(3, "lapwing-runs/first").tell("enter", "allreduce")
    terminal.shows("STUCK for .*: rank 3 in allreduce")
    assert "\033[31mSTUCK" in terminal.tmux("capture-pane", "-p", "-e")
    job.end()
    assert "STUCK" not in terminal.shows("ended after")
    worker(0, "lapwing-runs/first").tell("call", "again")
    terminal.shows("running for.*again")


def test_tab_reaches_the_stacks_of_a_sampled_job(terminal, build_dir):
    with Stacks().show("main m.c:1;spin m.c:7").live(build_dir, "job"):
        terminal.start()
        terminal.shows("Processes")
        terminal.press("Tab", "Tab")
        terminal.shows("No function has run lately")
        terminal.press("Tab", "Tab")
        terminal.shows(r"spin \(m.c:7\)")
