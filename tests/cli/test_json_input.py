"""JSON as a stream: gzip, the limits, the places of faults, and what kind of file it is."""

import gzip
import json
import re
import subprocess
from pathlib import Path

import pytest
from made_up_reports import repeat, report

pytestmark = pytest.mark.usefixtures("yajl")

DOCS = Path(__file__).resolve().parents[2] / "docs"
SOUND = report([repeat(0, range(1, 50_000), {"é🐦": (9, 1e6)})])
TEXT = json.dumps(SOUND, indent=1, ensure_ascii=False)
LONG = "x" * 70_000  # Hides the keys after it from the choice between a report and a trace.


@pytest.fixture
def read(lapwing):
    def report_of(content, path="in.json"):
        content = content.encode() if isinstance(content, str) else content
        Path("in.json").write_bytes(content)
        command = [lapwing, "report", path, "--format", "json"]
        return subprocess.run(command, input=content, capture_output=True, check=False)

    return report_of


@pytest.fixture
def refusal(read):
    def message(content):
        result = read(content)
        assert (result.returncode, result.stdout, result.stderr.count(b"\n")) == (2, b"", 1)
        return result.stderr.decode()

    return message


def with_first(member):
    return f"{{{member},{TEXT[1:]}"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("path", ["in.json", "/dev/stdin"])
def test_gzip_reads_as_its_text(read, encoding, path):
    text = TEXT.encode(encoding)
    packed = gzip.compress(text[:1001]) + gzip.compress(text[1001:])
    result = read(packed, path)
    assert (result.returncode, result.stdout) == (0, read(TEXT).stdout)


@pytest.mark.parametrize("size", [5, 400, 30_000, -3])
def test_a_cut_gzip_is_named(refusal, size):
    assert "in.json is cut short" in refusal(gzip.compress(TEXT.encode())[:size])


@pytest.mark.parametrize("place", [10, 5000, -6])
def test_a_damaged_gzip_is_named_even_where_its_text_fails_first(refusal, place):
    packed = bytearray(gzip.compress(TEXT.encode(), compresslevel=0))
    packed[place] ^= 0x46
    assert "in.json is a damaged gzip file" in refusal(bytes(packed))


def test_a_column_counts_characters_over_many_reads(refusal):
    before = '{"schema": 1,\n"a": "' + "é" * 300_000 + '", "b": '
    message = refusal(before + "NaN}")
    assert f"line 2, column {len(before.splitlines()[1]) + 1}:" in message
    assert "near 'NaN'" in message


@pytest.mark.parametrize(
    ("member", "cause"),
    [
        ('"a": {"b": 1, "c": 2, "b": 3}', "repeats the key 'b'"),
        ('"scopes": []', "repeats the key 'scopes'"),
        ('"a": "b\\u0000"', "a string holds '\\u0000'"),
        ('"a": 1e999', "too large a number, '1e999'"),
    ],
)
def test_what_would_be_misread_is_refused(refusal, member, cause):
    assert cause in refusal(with_first(member))


def test_integers_stay_exact_beside_one_that_is_too_large(read):
    count = 2**62 + 1
    scopes = [{"name": "a", "count": count, "self_ns": 10**25}]
    assert (
        json.loads(read(json.dumps(SOUND | {"scopes": scopes})).stdout)["scopes"][0]["count"]
        == count
    )


def test_invalid_utf8_in_a_name_is_read(read):
    result = read(TEXT.encode().replace("🐦".encode(), b"\xff"))
    assert json.loads(result.stdout)["scopes"][0]["name"].startswith("é")


def test_the_limit_of_nesting(read, refusal):
    def nested(levels):
        return with_first('"a": ' + "[" * (levels - 1) + "]" * (levels - 1))

    assert read(nested(2047)).returncode == 0
    assert "the nesting reaches the limit of 2048 levels" in refusal(nested(2048))


def test_the_limit_of_a_token(read, refusal):
    def holding(size):
        return '{"sums": [{"a": "' + "x" * size + '"}],' + TEXT[1:]

    assert read(holding(63 << 20)).returncode == 0
    assert "reaches the limit of 64 MiB" in refusal(holding(64 << 20))


@pytest.mark.parametrize(
    "text",
    [
        '[{"ph": "X"},',
        " \r\n[]",
        '{"traceEvents": []}',
        '{"counters": 1, "traceEvents": [',
        json.dumps({"schemaVersion": 1, "deviceProperties": [{"schema": LONG}], "traceEvents": []}),
    ],
    ids=["array", "empty", "object", "own key", "late events"],
)
def test_a_trace_is_told_from_a_report(refusal, text):
    assert "event" in refusal(text)


def test_a_log_is_no_trace(refusal):
    assert "not a recording, a trace or a JSON report" in refusal("[INFO] started\n")


@pytest.mark.parametrize("schema", ["report", "compare"])
def test_any_of_lapwings_keys_may_come_first(refusal, schema):
    for key in json.loads((DOCS / f"{schema}.schema.json").read_text())["properties"]:
        message = refusal(json.dumps({key: LONG}))
        assert re.search("not a Lapwing report|of a comparison", message), f"kind.c lacks {key}"
