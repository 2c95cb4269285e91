"""First calls, per-call times, tails, stats and the flags that choose rows, on known figures."""

import pytest
from made_up_reports import Scope, compare_reports, parse, run_of, side_of

pytestmark = pytest.mark.usefixtures("yajl")

MS = 1e6


@pytest.fixture
def compare(lapwing):
    """compare(base, new, FLAG...) takes the keywords of `run_of` for each side."""

    def both(base, new, *flags, rounds=6):
        sides = [
            side_of([run_of(2 * i + at, **side) for i in range(rounds)])
            for at, side in enumerate((base, new))
        ]
        found = parse(compare_reports(lapwing, *sides, "--format=json", *flags))
        found["text"] = " ".join(compare_reports(lapwing, *sides, *flags).stdout.split())
        lists = ("named", "program", "phases", "stats", "counters", "scopes", "calls")
        rows = [row for key in lists for row in found[key] if "label" in row]
        found["rows"] = {row["label"]: row for row in rows}
        found["failing"] = {row["label"] for row in rows if row["fails"]}
        return found

    return both


def scopes(**calls):
    """A path is written as execute__token."""
    return {"scopes": {path.replace("__", "/"): each for path, each in calls.items()}}


def test_a_cold_first_call_and_faster_later_ones_are_both_told(compare):
    base, new = scopes(step=Scope(100, 4 * MS)), scopes(step=Scope(100, 2 * MS, first=1002 * MS))
    found = compare(base, new)
    assert found["rows"]["step"]["ratio"] == pytest.approx(0.5)
    assert found["rows"]["step, first call"]["ratio"] == pytest.approx(250.5)
    assert "step, first call is slower" in found["text"]
    assert "step is faster after its first call: -50.0%" in found["text"]
    assert found["causes"][0] == {
        "name": "step",
        "first_call": True,
        "change_ns": 998e6,
        "share": 1,
    }
    assert "step, first call" in compare(base, new, "--fail-above=3%")["failing"]
    for flags in (["--by=step"], ["--ignore=first call"]):
        assert compare(base, new, "--fail-above=3%", *flags)["gate"]["outcome"] == "passed"


def test_a_first_call_like_the_rest_has_no_row(compare):
    found = compare(scopes(step=Scope(9, MS)), scopes(step=Scope(9, MS, first=1.4 * MS)))
    assert "step, first call" not in found["rows"]


def test_fewer_calls_that_are_each_slower_are_not_faster(compare):
    base = scopes(execute=Scope(1, 0), execute__token=Scope(20, 5 * MS))
    new = scopes(execute=Scope(1, 0), execute__token=Scope(10, 8 * MS))
    found = compare(base, new, "--fail-above=3%")
    assert found["failing"] == {"execute › token, per call"}
    assert found["rows"]["execute › token, per call"]["ratio"] == pytest.approx(1.6)
    assert found["comparison"]["verdict"] == "inconclusive"
    assert "faster" not in found["text"] + compare(base, new)["text"]
    by_name = compare(base, new, "--by=token")["comparison"]
    assert (by_name["label"], by_name["verdict"]) == ("token, per call", "slower")
    batched = compare(base, new, "--fail-above=3%", "--ignore=token, per call")
    assert (batched["gate"]["outcome"], batched["comparison"]["verdict"]) == ("passed", "faster")


def test_more_calls_of_the_same_length_fail_under_by_too(compare):
    sides = scopes(mlp=Scope(10, MS)), scopes(mlp=Scope(20, MS))
    assert compare(*sides, "--fail-above=3%", "--by=mlp")["failing"] == {"mlp"}


@pytest.mark.parametrize(
    ("calls", "rounds", "fails"), [(200, 6, True), (20, 25, True), (20, 24, False)]
)
def test_a_doubled_p99_fails_once_there_are_calls_enough(compare, calls, rounds, fails):
    sides = [scopes(token=Scope(calls, MS, p99=tail)) for tail in (2 * MS, 4 * MS)]
    found = compare(*sides, "--fail-above=3%", rounds=rounds)
    assert found["failing"] == ({"token, p99"} if fails else set())
    assert found["rows"]["token, p99"]["ratio"] == pytest.approx(2)


def test_a_p99_in_the_next_bin_is_no_regression(compare):
    sides = [scopes(token=Scope(200, MS, p99=tail)) for tail in (2 * MS, 2.06 * MS)]
    assert compare(*sides, "--fail-above=0%")["failing"] == set()


def test_a_slowdown_spread_over_small_children_is_laid_to_their_caller(compare):
    def side(each):
        small = {f"layer__op{i}": Scope(1, each) for i in range(20)}
        return scopes(rest=Scope(1, 900 * MS), layer=Scope(1, 0), **small)

    assert compare(side(5 * MS), side(5.5 * MS), "--fail-above=3%")["failing"] == {
        "layer, per call"
    }


def test_durations_are_tested_and_values_once_they_have_a_direction(compare):
    base = {
        "stats": {"ttft": 20 * MS},
        "values": {"tokens/s": 100, "loss": 1e-6},
        "counters": {"queue": 4},
    }
    new = {
        "stats": {"ttft": 30 * MS},
        "values": {"tokens/s": 90, "loss": 2e-6},
        "counters": {"queue": 2},
    }
    found = compare(base, new, "--fail-above=3%")
    assert found["failing"] == {"llm › ttft"}
    assert (found["rows"]["llm › tokens/s"]["ratio"], found["rows"]["queue"]["low"]) == (0.9, None)
    flags = ["--higher-is-better=tokens/s", "--lower-is-better=loss", "--lower-is-better=queue"]
    found = compare(base, new, "--fail-above=3%", *flags)
    assert found["failing"] == {"llm › ttft", "llm › tokens/s", "llm › loss"}
    assert found["rows"]["llm › loss"]["ratio"] == pytest.approx(2)
    assert "llm › tokens/s is worse: -10.0%" in found["text"]
    assert found["rows"]["queue"]["verdict"] == "faster"
    assert "llm › tokens/s" not in compare(base, new, "--fail-above=11%", *flags)["failing"]
    assert "Give it to one of them" in compare(base, new, "--fail-above=3%", "--by=loss")["text"]


@pytest.mark.parametrize(
    ("base", "new", "outcome"),
    [(0, 0, "passed"), (0, 3, "failed"), (3, 0, "passed"), (-1, -2, "not_judged")],
)
def test_values_at_and_below_zero(compare, base, new, outcome):
    sides = [{"counters": {"errors": value}} for value in (base, new)]
    found = compare(*sides, "--fail-above=3%", "--lower-is-better=errors")
    assert found["gate"]["outcome"] == outcome


def test_by_sums_a_name_over_its_paths_and_judges_nothing_else(compare):
    def side(imports, infer):
        inner = {"a": Scope(1, 0), "a__infer": Scope(4, infer), "a__infer__infer": Scope(4, infer)}
        return scopes(imports=Scope(1, imports), infer=Scope(2, infer), **inner)

    found = compare(side(900 * MS, 2.3 * MS), side(999 * MS, MS), "--by=infer", "--fail-above=3%")
    assert found["gate"]["outcome"] == "passed"
    assert (found["comparison"]["name"], found["comparison"]["verdict"]) == ("infer", "faster")
    assert [found["named"][0][key]["value"] for key in ("base", "new")] == [23 * MS, 10 * MS]
    assert [cause["name"] for cause in found["causes"]] == ["infer"]
    assert found["rows"]["imports"]["verdict"] == "slower"


def trade(load, work=50):
    return scopes(
        load=Scope(1, 0),
        load__read=Scope(1, load * MS),
        execute=Scope(1, 0),
        execute__work=Scope(1, work * MS),
    )


@pytest.mark.parametrize(
    ("flags", "outcome"),
    [
        ([], "failed"),
        (["--ignore=load"], "passed"),
        (["--ignore=read"], "passed"),
        (["--ignore=load/read"], "passed"),
        (["--ignore", " load › read "], "passed"),
        (["--ignore=r*"], "passed"),
        (["--ignore=work"], "failed"),
        (["--fail-above=load=60%"], "passed"),
        (["--fail-above", "load = 60 %"], "passed"),
        (["--fail-above=load=40%"], "failed"),
        (["--fail-above=read=40%", "--fail-above=load=60%"], "failed"),
        (["--only=execute"], "passed"),
        (["--only=lo*"], "failed"),
        (["--only=lod"], "not_judged"),
        (["--fail-above=lod=60%", "--ignore=load"], "not_judged"),
        (["--ignore=*"], "not_judged"),
    ],
)
def test_a_deliberate_trade_can_be_merged(compare, flags, outcome):
    found = compare(trade(100), trade(150), "--fail-above=3%", *flags)
    assert found["gate"]["outcome"] == outcome


def test_an_ignored_scope_excuses_no_more_than_it_added(compare):
    found = compare(
        trade(100), trade(150) | {"unmarked": 20 * MS}, "--fail-above=3%", "--ignore=load"
    )
    assert found["failing"] == {"wall time"}


def test_a_rows_own_limit_alone_gates_that_row(compare):
    assert compare(trade(100), trade(150), "--fail-above=work=1%")["gate"]["outcome"] == "passed"
    found = compare(trade(100), trade(100, 51), "--fail-above=work=1%")
    assert found["failing"] == {"execute › work"}
    assert "Its limit is 1%." in found["text"]


def test_a_small_scope_is_tested_once_it_is_named_in_full(compare):
    sides = [scopes(big=Scope(1, 999 * MS), **{"tiny[0]": Scope(1, ns)}) for ns in (MS, 2 * MS)]
    assert compare(*sides, "--fail-above=3%")["failing"] == set()
    assert compare(*sides, "--fail-above=3%", "--only=tiny[0]")["failing"] == {"tiny[0]"}


@pytest.mark.parametrize("path", ["warmup", "main__warmup", "infer (warm-up)"])
@pytest.mark.parametrize("has_execute", [True, False])
def test_a_warmup_never_fails(compare, path, has_execute):
    def side(cold):
        work = {"execute" if has_execute else "work": Scope(5, 10 * MS)}
        inner = {path: Scope(1, 0), f"{path}__matmul": Scope(3, cold)}
        return scopes(main=Scope(1, MS), **inner, **work)

    assert compare(side(MS), side(100 * MS), "--fail-above=3%")["gate"]["outcome"] == "passed"


def test_a_pattern_that_matches_nothing_is_named_with_what_would(lapwing, compare):
    assert "--ignore 'lod' matches no row." in compare(trade(1), trade(1), "--ignore=lod")["text"]
    sides = [side_of([run_of(at, **trade(100))]) for at in (0, 1)]
    result = compare_reports(lapwing, *sides, "--by=wrk")
    assert (result.returncode, result.stdout) == (2, "")
    assert "--by 'wrk' matches no row" in result.stderr and "'work'" in result.stderr


def test_a_phase_that_runs_more_often_fails_the_wall_time(compare):
    sides = [scopes(load=Scope(runs, 20 * MS), execute=Scope(1, 10 * MS)) for runs in (1, 5)]
    assert compare(*sides, "--fail-above=3%")["failing"] == {"wall time"}


@pytest.mark.parametrize(("unmarked", "failing"), [(MS, set()), (20 * MS, {"wall time"})])
def test_extra_runs_of_execute_excuse_their_own_time_alone(compare, unmarked, failing):
    new = scopes(execute=Scope(6, 10 * MS)) | {"unmarked": unmarked}
    assert compare(scopes(execute=Scope(2, 10 * MS)), new, "--fail-above=3%")["failing"] == failing


@pytest.mark.parametrize(("unmarked", "failing"), [(20 * MS, set()), (70 * MS, {"wall time"})])
def test_threads_side_by_side_excuse_the_time_of_one(compare, unmarked, failing):
    base = scopes(read=Scope(4, 10 * MS, threads=4)) | {"unmarked": 20 * MS}
    new = scopes(read=Scope(4, 30 * MS, threads=4)) | {"unmarked": unmarked}
    assert compare(base, new, "--fail-above=3%", "--ignore=read")["failing"] == failing


def test_a_scope_that_lasts_as_long_as_the_program_excuses_nothing(compare):
    sides = [scopes(idle=Scope(1, ns)) for ns in (50 * MS, 100 * MS)]
    assert compare(*sides, "--fail-above=3%", "--ignore=idle")["failing"] == {"wall time"}


def test_a_loop_of_fixed_length_is_judged_by_its_calls(compare):
    slow, fast = (scopes(a=Scope(n, a * MS), b=Scope(n, MS)) for n, a in [(16, 4), (40, 1)])
    assert compare(slow, fast, "--fail-above=3%")["gate"]["outcome"] == "passed"
    assert compare(fast, slow, "--fail-above=3%")["failing"] == {"a", "a, per call"}


def test_work_that_moved_to_threads_is_not_laid_to_its_caller(compare):
    base = scopes(main=Scope(1, MS), main__a=Scope(1, 20 * MS))
    assert compare(base, scopes(main=Scope(1, 11 * MS)), "--fail-above=3%")["failing"] == set()


@pytest.mark.parametrize(("warm", "failing"), [(0, {"jit"}), (1, set())])
def test_another_threads_scope_in_the_warmup_never_fails(compare, warm, failing):
    sides = [scopes(jit=Scope(1, ns, warm=warm), work=Scope(1, 90 * MS)) for ns in (5 * MS, 7 * MS)]
    assert compare(*sides, "--fail-above=3%")["failing"] == failing


@pytest.mark.parametrize("flag", ["--by=ttft", "--only=ttft"])
def test_a_row_with_a_direction_or_a_limit_is_judged_whatever_else_is_chosen(compare, flag):
    sides = [
        {"stats": {"ttft": MS, "tpot": MS / rate}, "values": {"rate": rate}} for rate in (100, 50)
    ]
    assert compare(*sides, "--fail-above=3%", flag)["failing"] == set()
    found = compare(
        *sides, "--fail-above=3%", flag, "--higher-is-better=rate", "--fail-above=tpot=9%"
    )
    assert found["failing"] == {"llm › rate", "llm › tpot"}
    assert found["comparison"]["name"] == "ttft"


def test_a_row_with_its_own_limit_must_be_tested(compare):
    for base, new in [({"stats": {"x": MS}}, {}), ({"values": {"x": 9}}, {"values": {"x": 1}})]:
        found = compare(base, new, "--fail-above=3%", "--fail-above=x=1%")
        assert found["gate"]["outcome"] == "not_judged"


def test_a_phase_and_its_scope_fail_once(compare):
    found = compare(*(scopes(load=Scope(1, ns)) for ns in (50 * MS, 90 * MS)), "--fail-above=3%")
    assert found["text"].count("load is slower") == 1
    assert "(self time)" not in found["text"]
