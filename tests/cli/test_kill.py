"""After `kill -9` at any moment, the recording has every finished call and the open scopes."""

import json
import os
import random
import signal
import struct
import subprocess
import time
from pathlib import Path

import pytest

# The program keeps its own account in a shared file, which outlives it as the recording does.
PROGRAM = r"""
#include <lapwing/lapwing.h>
#include <fcntl.h>
#include <pthread.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <unistd.h>

static volatile struct {
    int64_t finished, least_ns, most_ns;
} *account;

static void ready(void)
{
    puts("ready");
    fflush(stdout);
}

static void spin(int64_t ns)
{
    for (int64_t until = lapwing_now_ns() + ns; lapwing_now_ns() < until;) {
    }
}

static void tight_loop(void)
{
    LAPWING_SCOPE("loop");
    for (ready();; account->finished++) {
        LAPWING_SCOPE_SAMPLED("step", 4);
        LAPWING_BEGIN("first");
        LAPWING_NEXT("second");
        LAPWING_END();
        LAPWING_COUNTER("one", 1);
    }
}

static void call_numbered(int64_t number)
{
    char name[24];
    snprintf(name, sizeof name, "%lld", (long long)number);
    LAPWING_SCOPE_DYNAMIC(name);
}

static void new_paths(void)
{
    LAPWING_SCOPE("loop");
    for (ready(); account->finished < 5000; account->finished++)
        call_numbered(account->finished);
    pause();
}

static void *short_life(void *unused)
{
    for (int number = 0; number < 200; number++, account->finished++)
        call_numbered(number / 2);
    return unused;
}

static void short_threads(void)
{
    short_life(NULL);
    ready();
    for (pthread_t thread; pthread_create(&thread, NULL, short_life, NULL) == 0;)
        pthread_join(thread, NULL);
}

static int run_once(void *context, uint64_t iteration)
{
    if (iteration == 1)
        ready();
    account->finished = (int64_t)iteration;
    spin(5000);
    return 0;
}

static void harness(void)
{
    lapwing_phase_options options = {.size = sizeof options, .runs = 100000000};
    lapwing_phase_run("execute", run_once, NULL, &options, NULL);
}

/* The scope's true total lies between its inner and its outer sums. */
static void steady_loop(void)
{
    LAPWING_SCOPE("loop");
    for (; account->finished < 40; account->finished++) {
        int64_t before = lapwing_now_ns();
        LAPWING_BEGIN("step");
        int64_t began = lapwing_now_ns();
        spin(2000000);
        account->least_ns += lapwing_now_ns() - began;
        LAPWING_END();
        account->most_ns += lapwing_now_ns() - before;
    }
    ready();
    pause();
}

static void *wait_for_a_lock(void *unused)
{
    prctl(PR_SET_NAME, "worker");
    LAPWING_SCOPE("request");
    LAPWING_BEGIN("wait for lock");
    ready();
    pause();
    return unused;
}

static void stuck(void)
{
    LAPWING_SCOPE("serve");
    pthread_t thread;
    pthread_create(&thread, NULL, wait_for_a_lock, NULL);
    pthread_join(thread, NULL);
}

int main(int argc, char **argv)
{
    alarm(60);
    account = mmap(NULL, sizeof *account, PROT_WRITE, MAP_SHARED, open("account", O_RDWR), 0);
#define RUN_IF_NAMED(scenario)           \
    if (strcmp(argv[1], #scenario) == 0) \
        scenario()
    RUN_IF_NAMED(tight_loop);
    RUN_IF_NAMED(new_paths);
    RUN_IF_NAMED(short_threads);
    RUN_IF_NAMED(harness);
    RUN_IF_NAMED(steady_loop);
    RUN_IF_NAMED(stuck);
    return 1;
}
"""

ACCOUNT = struct.Struct("qqq")


@pytest.fixture(scope="module")
def program(compile_c):
    return compile_c(PROGRAM)


def read_report(lapwing, folder):
    return json.loads(subprocess.check_output([lapwing, "report", folder, "--format", "json"]))


@pytest.fixture(params=["1", "0"], ids=["cycle_counter", "fallback_clock"])
def kills(request, lapwing, program):
    """kills(scenario, times) yields each killed run's report and the program's own account."""

    def repeat(scenario, times):
        moments = random.Random(scenario)
        for number in range(times):
            folder = f"run{number}"
            settings = {"LAPWING_OUTPUT": folder, "LAPWING_CYCLE_COUNTER": request.param}
            settings["LAPWING_KEEP_THREADS"] = "0"
            Path("account").write_bytes(bytes(ACCOUNT.size))
            command = [program, scenario]
            with subprocess.Popen(command, env=settings, stdout=subprocess.PIPE) as process:
                process.stdout.readline()
                time.sleep(moments.uniform(0, 0.004))
                process.kill()
            assert process.returncode == -signal.SIGKILL
            report = read_report(lapwing, folder)
            assert report["warnings"] == []
            assert report["processes"][0]["state"] == "vanished"
            assert_sound(report["scopes"])
            yield report, ACCOUNT.unpack(Path("account").read_bytes())

    return repeat


def assert_sound(scopes):
    for scope in scopes:
        if scope["count"]:
            assert scope["min_ns"] <= scope["p50_ns"] <= scope["p99_ns"] <= scope["max_ns"]
            assert scope["total_ns"] >= (scope["min_ns"] - 1) * scope["count"]
            assert scope["total_ns"] <= (scope["max_ns"] + 1) * scope["count"]


def by_name(report):
    return {scope["name"]: scope for scope in report["scopes"]}


def test_a_tight_loop_keeps_every_finished_call(kills):
    for report, (finished, *_) in kills("tight_loop", 25):
        scopes = by_name(report)
        for name in ["step", "first", "second"] if finished else []:
            assert scopes[name]["count"] - finished in (0, 1)
            assert scopes[name]["count"] + scopes[name]["open"] <= finished + 1
        for counter in report["counters"]:
            assert counter["count"] - finished in (0, 1)
            assert counter["total"] == counter["count"]
        (stack,) = report["open_stacks"]
        assert stack["path"] == [name for name, scope in scopes.items() if scope["open"]]
        assert stack["path"][0] == "loop"


def test_a_growing_file_keeps_every_finished_path(kills):
    for report, (finished, *_) in kills("new_paths", 6):
        names = [scope["name"] for scope in report["scopes"] if scope["count"] == 1]
        assert len(names) - finished in (0, 1)
        assert names == [str(number) for number in range(len(names))]


def test_a_thread_being_folded_counts_each_call_once(kills):
    for report, (finished, *_) in kills("short_threads", 40):
        calls = sum(scope["count"] for scope in report["scopes"])
        assert calls - finished in (0, 1)
        lives, rest = divmod(calls, 200)
        expected = [2 * lives + min(max(rest - 2 * path, 0), 2) for path in range(100)]
        assert [scope["count"] for scope in report["scopes"]] == expected


def test_a_harness_keeps_every_finished_run(kills):
    for report, (finished, *_) in kills("harness", 4):
        (phase,) = report["phases"]
        assert phase["runs"] - finished in (0, 1)
        assert len(phase["run_ns"]) == phase["runs"]
        assert phase["min_ns"] >= 5000
        assert phase["unknown"]["cpu_cores"] == "the phase had not ended"


def test_a_steady_loops_ticks_convert_to_a_tenth_of_a_percent(kills):
    for report, (finished, least_ns, most_ns) in kills("steady_loop", 2):
        step = by_name(report)["step"]
        assert step["count"] == finished
        assert least_ns * 0.999 <= step["total_ns"] <= most_ns * 1.001


def test_a_stuck_program_shows_where_each_thread_is_before_and_after_the_kill(lapwing, program):
    Path("account").write_bytes(bytes(ACCOUNT.size))
    command = [lapwing, "run", "-o", "run", "--", program, "stuck"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen(command, **pipes) as launcher:
        launcher.stdout.readline()
        time.sleep(0.1)
        live = read_report(lapwing, "run")
        os.kill(live["processes"][0]["pid"], signal.SIGKILL)
        summary = launcher.communicate(timeout=60)[1]
    assert launcher.returncode == -signal.SIGKILL
    assert "wait for lock" in summary
    for report, state in [(live, "running"), (read_report(lapwing, "run"), "killed")]:
        assert report["processes"][0]["state"] == state
        stacks = {stack["thread_name"]: stack for stack in report["open_stacks"]}
        assert stacks[program.name]["path"] == ["serve"]
        assert stacks["worker"]["path"] == ["request", "wait for lock"]
        assert stacks["worker"]["elapsed_ns"] > 0.099e9
        assert report["warnings"] == []
