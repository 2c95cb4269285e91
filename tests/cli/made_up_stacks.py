"""Recordings of sampled stacks with exact figures, written by tests/stacks/write_stacks.c.

    made = Stacks(scopes={"step": 100, "step;solve": 60})
    made.add("main a.c:3;solve a.c:12", 50, scope="step;solve")
    made.thread(101, "worker").add("start;read @libc.so.6", 900, "read")
    made.write(build_dir, "folder")

Times are milliseconds. A stack is its frames, outermost first, as a list or joined by ";". A frame
is "NAME [FILE:LINE] [@MODULE] [+inlined] [+guessed] [+jit] [+cut]", or a Site. A file that ends in
".py" makes it Python's. The module is otherwise "app".
"""

import re
import subprocess
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

ACTIVITIES = ["running", "sleep", "lock", "read", "write", "poll", "child", "signal", "disk"]
ACTIVITIES += ["other"]
KINDS = ["native", "python", "jit", "cut"]
PID = 100


class Site(NamedTuple):
    function: str
    file: str = ""
    line: int = 0
    module: str = "app"
    kind: str = "native"
    inlined: bool = False
    guessed: bool = False


def site_of(frame):
    if isinstance(frame, Site):
        return frame
    parts = re.fullmatch(r"(.+?)(?: (\S+):(\d+))?(?: @(\S+))?((?: \+\w+)*)", frame)
    assert parts
    name, file, line, module, marks = parts.groups("")
    kind = next((each for each in KINDS if each in marks), KINDS[file.endswith(".py")])
    module = module or ("app" if kind == "native" else "")
    return Site(name, file, int(line or 0), module, kind, "inlined" in marks, "guessed" in marks)


def ns(ms):
    return round(ms * 10**6)


class Stacks:
    """One sampled command. Its main thread is the current one until thread() names another.

    `scopes` gives each path's total, parents first; each has one call. The command's CPU time is
    that of the samples plus `unexplained`. With a `wall` of 0 no launcher recorded the command."""

    def __init__(self, scopes=None, *, wall=1000, unexplained=0, rate=1000, on_tick=False):
        self.scopes, self.wall, self.cpu, self.rate = scopes or {}, wall, unexplained, rate
        self.lines: list[str] = []
        self.sites: dict[Site, int] = {}
        self.thread(PID, "app")
        if on_tick:
            self.say("flag", 1)

    def say(self, *fields):
        self.lines.append("\t".join(map(str, fields)) + "\n")
        return self

    def thread(self, tid, name, *, pid=PID, program="app"):
        """It is the main thread of its process if `tid` is `pid`."""
        return self.say("thread", pid, tid, program, name)

    def numbers(self, stack):
        sites = [site_of(each) for each in (stack.split(";") if isinstance(stack, str) else stack)]
        for site in sites:
            if site not in self.sites:
                self.sites[site] = len(self.sites)
                marks = [KINDS.index(site.kind), site.line, int(site.inlined), int(site.guessed)]
                self.say("site", *marks, site.function, site.file, site.module)
        return [self.sites[site] for site in sites]

    def add(self, stack, ms, activity="running", *, scope="", samples=None):
        """There are as many samples as the rate gives, unless `samples` says."""
        samples = max(round(ms * self.rate / 1000), 1) if samples is None else samples
        self.cpu += ms if activity == "running" else 0
        kind = ACTIVITIES.index(activity)
        return self.say("add", kind, samples, ns(ms), scope, *self.numbers(stack))

    def show(self, stack, activity="running", *, scope="", blocked=0):
        """Says where the thread is now, and for how long it has been blocked."""
        kind = ACTIVITIES.index(activity)
        return self.say("show", kind, 0, ns(blocked), scope, *self.numbers(stack))

    def queued(self, ms):
        return self.say("queued", ns(ms))

    def end_thread(self):
        return self.say("end")

    def calls(self, parent, at):
        for path, ms in self.scopes.items():
            outer, _, name = path.rpartition(";")
            if outer == parent:
                yield f"open\t{at}\t{name}\n"
                yield from self.calls(path, at)
                at += ns(ms)
                yield f"close\t{at}\n"

    def script(self):
        start = f"start\t{self.rate}\t{ns(self.wall)}\t{ns(self.cpu)}\tapp\n"
        text = "".join([*self.calls("", 0), start, *self.lines])
        return text.encode(errors="surrogateescape")

    def write(self, build_dir, folder="stacks", env=None):
        """A second one in the same folder is as `run --append`."""
        Path(folder).mkdir(exist_ok=True)
        command = [build_dir / "tests/write_stacks", folder]
        subprocess.run(command, input=self.script(), env=env, check=True)
        return folder

    @contextmanager
    def live(self, build_dir, folder="stacks"):
        """The recording is live inside the block. Gives the writer's process, whose `flush()`
        writes what has been added since."""
        Path(folder).mkdir(exist_ok=True)
        with Writer([build_dir / "tests/write_stacks", folder], self) as writer:
            writer.send(self.script())
            yield writer


class Writer(subprocess.Popen[bytes]):
    def __init__(self, command, stacks):
        super().__init__(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        self.stacks, self.sent = stacks, 0

    def send(self, script):
        assert self.stdin and self.stdout
        self.stdin.write(script + b"sync\n")
        self.stdin.flush()
        assert self.stdout.readline() == b"done\n"
        self.sent = len(self.stacks.lines)

    def flush(self):
        self.send("".join(self.stacks.lines[self.sent :]).encode(errors="surrogateescape"))


def of_every_kind():
    made = Stacks({"step": 900, "step;solve": 600}, unexplained=20)
    made.add("main a.c:3;solve a.c:12", 450, scope="step;solve")
    made.add("main a.c:3;solve a.c:13;dot a.h:2 +inlined", 50, scope="step;solve")
    made.add("main a.c:3;solve a.c:14;memcpy @libc.so.6", 90, scope="step;solve")
    made.add("main a.c:4;load a.c:30;read @libc.so.6", 250, "read", scope="step")
    made.add("main a.c:5;run job.py:7;trace +jit", 40)
    made.show("main a.c:4;load a.c:30", scope="step")
    waiting = "start_thread @libc.so.6;work w.c:3;pthread_cond_wait @libc.so.6"
    made.thread(101, "worker").add(waiting, 900, "lock").show(waiting, "lock", blocked=50)
    return made.add("[cut] +cut;gemm @libblas.so;kernel @libblas.so +guessed", 100).queued(15)
