"""After `kill -9` at any moment, the recording has every finished call and the open scopes."""

import collections
import json
import os
import random
import re
import shutil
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
    int64_t finished, least_ns, most_ns, phases, of_worker[2];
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

static void *work_on(void *name)
{
    int own = *(const char *)name - 'a';
    lapwing_stat *stat = lapwing_stat_get(name, "size");
    LAPWING_BEGIN(name);
    for (;; account->of_worker[own]++) {
        LAPWING_SCOPE("request");
        call_numbered(account->of_worker[own] / 64 % 1000);
        lapwing_stat_add_value(stat, 1);
    }
    return NULL;
}

/* It is ready before its first scope, so a kill may also fall in the start. */
static void everything(void)
{
    ready();
    pthread_t thread;
    pthread_create(&thread, NULL, work_on, "a");
    pthread_create(&thread, NULL, work_on, "b");
    lapwing_monitor_options options = {.size = sizeof options, .interval_ns = 500000};
    lapwing_monitor *monitor;
    lapwing_monitor_create(&options, &monitor);
    lapwing_monitor_start(monitor);
    for (;; account->phases++) {
        LAPWING_PHASE("round");
        pthread_create(&thread, NULL, short_life, NULL);
        pthread_join(thread, NULL);
    }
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
    RUN_IF_NAMED(everything);
    return 1;
}
"""

ACCOUNT = struct.Struct("6q")


@pytest.fixture(scope="module")
def program(compile_c):
    return compile_c(PROGRAM)


def read_report(lapwing, folder):
    return json.loads(subprocess.check_output([lapwing, "report", folder, "--format", "json"]))


def kill(program, scenario, seconds, folder, cycle_counter, timeline="0"):
    """Kills it that long after it is ready, and gives its own account."""
    settings = {"LAPWING_OUTPUT": folder, "LAPWING_CYCLE_COUNTER": cycle_counter}
    settings |= {"LAPWING_KEEP_THREADS": "0", "LAPWING_TIMELINE": timeline}
    Path("account").write_bytes(bytes(ACCOUNT.size))
    with subprocess.Popen([program, scenario], env=settings, stdout=subprocess.PIPE) as process:
        process.stdout.readline()
        time.sleep(seconds)
        process.kill()
    assert process.returncode == -signal.SIGKILL
    return ACCOUNT.unpack(Path("account").read_bytes())


@pytest.fixture(params=["1", "0"], ids=["cycle_counter", "fallback_clock"])
def kills(request, lapwing, program):
    """kills(scenario, times) yields each killed run's report and the program's own account."""

    def repeat(scenario, times):
        moments = random.Random(scenario)
        for number in range(times):
            folder = f"run{number}"
            account = kill(program, scenario, moments.uniform(0, 0.004), folder, request.param)
            report = read_report(lapwing, folder)
            assert report["warnings"] == []
            assert report["processes"][0]["state"] == "vanished"
            assert_sound(report["scopes"])
            yield report, account

    return repeat


def assert_sound(scopes):
    for scope in scopes:
        if scope["count"]:
            high_ns = scope["p99_ns" if scope["count"] >= 100 else "max_ns"]
            assert scope["min_ns"] <= scope["p50_ns"] <= high_ns <= scope["max_ns"]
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


def assert_lacks_only_calls_in_flight(report, account):
    finished, _, _, phases, *of_workers = account
    assert {warning["code"] for warning in report["warnings"]} <= {"timeline_full"}
    assert_sound(report["scopes"])
    calls = collections.Counter()
    for scope in report["scopes"]:
        *outer, name = scope["path"]
        calls[(*outer, "number" if name.isdigit() else name)] += scope["count"]
    samples = {stat["set"]: stat["count"] for stat in report["stats"]}
    pairs = [(calls["number",], finished), (calls["round",], phases)]
    pairs.append((sum(phase["runs"] for phase in report["phases"]), phases))
    for name, done in zip("ab", of_workers, strict=True):
        kept = calls[name, "request"], calls[name, "request", "number"], samples.get(name, 0)
        pairs += [(count, done) for count in kept]
    assert all(count - done in (0, 1) for count, done in pairs), pairs


def test_1000_kills_at_random_moments(lapwing, program):
    moments = random.Random(1000)
    opened = 0
    for number in range(1000):
        cycle_counter, timeline = str(number % 2), "64K" if number % 4 < 2 else "0"
        account = kill(
            program, "everything", moments.uniform(0, 0.01), "run", cycle_counter, timeline
        )
        command = [lapwing, "report", "run", "--format"]
        result = subprocess.run([*command, "json"], capture_output=True, text=True, check=False)
        if result.returncode == 0:
            opened += 1
            report = json.loads(result.stdout)
            assert_lacks_only_calls_in_flight(report, account)
            if number % 16 == 0:
                subprocess.run([*command, "chrome"], capture_output=True, check=True)
        else:  # The call in flight was its first.
            assert not any(account)
            assert re.search("only starting|No such file|holds no recording", result.stderr)
        shutil.rmtree("run", ignore_errors=True)
    assert opened > 250


def test_a_steady_loops_ticks_convert_to_a_tenth_of_a_percent(kills):
    for report, (finished, least_ns, most_ns, *_) in kills("steady_loop", 2):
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
