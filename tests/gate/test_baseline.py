"""--baseline and --write-baseline, on logs that the tests write."""

import json

import pytest

from gate.logs import CONNECT, DATA, MAIN, STATIC_RATE, error, frame, leak, log, outcome, param

BASELINE = "baseline.json"
OTHER = frame("other", "/src/main.c", 30)
# What data/baseline-v1.json was made from. Every later release must accept these with that file.
VERSION_1_FINDINGS = (
    param(),
    leak(frame("xmalloc.constprop.0", "/src/util.c", 3), CONNECT, MAIN, frame("outer")),
    error("InvalidRead", "Invalid read of size 4", frame("poll@@V1", obj="/src/libapp.so.1.2")),
    error("Overlap", "Source and destination overlap in memcpy(0x4a0, 0x4a4, 1,024)", frame(None)),
    error("FdNotClosed", "Open file descriptor 3: /tmp/x1", MAIN),
)


def accept(work, *errors):
    assert work.judge(log(*errors), "--write-baseline", BASELINE).returncode == 0


def against(work, *errors):
    return work.judge(log(*errors), "--baseline", BASELINE)


def test_version_1_file_still_opens_and_matches(work):
    result = work.judge(log(*VERSION_1_FINDINGS), "--baseline", DATA / "baseline-v1.json")
    assert result.returncode == 0 and "5 findings accepted, 0 no longer seen" in result.stdout


def version_1(work, *where):
    work.write(BASELINE, document(entry={
        "kind": "SyscallParam", "where": where,
        "message": f"Syscall param {STATIC_RATE} points to uninitialised byte(s)", "note": "old"}))


def test_version_1_entry_accepts_any_caller_as_it_did(work):
    version_1(work, "connect_qp (connect.c)")
    assert against(work, param(), param(STATIC_RATE, CONNECT, OTHER)).returncode == 0


def test_version_1_entry_from_a_stack_that_ended_in_a_library(work):
    """Its stack had 12 frames. Today's goes on to the user's code, and to a second bug."""
    layers = [frame(None, obj="/usr/lib/libucp.so.0", address=n + 1) for n in range(12)]
    version_1(work, "ioctl (libc)")
    assert against(work, param(STATIC_RATE, *layers, CONNECT)).returncode == 0
    assert against(work, *(param(STATIC_RATE, *layers, f) for f in (CONNECT, MAIN))).returncode == 1
    assert against(work, param()).returncode == 1


def test_rewriting_version_1_keeps_its_note(work):
    version_1(work, "connect_qp (connect.c)")
    accept(work, param())
    written = json.loads(work.read(BASELINE))
    assert (written["version"], written["findings"][0]["note"]) == (2, "old")


def test_survives_new_addresses_lines_directories_and_clones(work):
    accept(work, param(), leak(CONNECT, MAIN))
    moved = frame("connect_qp.isra.0", "/ci/7/connect.c", 99, obj="/ci/7/app", address=0x5123)
    result = against(work, param(STATIC_RATE, moved), leak(moved, MAIN, size=9000))
    assert outcome(result) == (0, "PASSED: 0 new findings")


@pytest.mark.parametrize("new", [
    param("uverbs(MODIFY_QP.dest.sl)"),
    param(STATIC_RATE, frame("reconnect_qp", "/src/connect.c", 42)),
    param(STATIC_RATE, frame("connect_qp", "/src/other.c", 42)),
    param().replace("uninitialised", "unaddressable"),
], ids=["field", "function", "file", "fault"])
def test_fails_only_on_what_is_new(work, new):
    accept(work, param())
    result = against(work, param(), new)
    assert outcome(result) == (1, "FAILED: 1 new finding")
    assert result.stdout.count("    at ") == 1


def test_another_caller_of_the_same_wrapper_is_new_and_named(work):
    accept(work, param())
    result = against(work, param(), param(STATIC_RATE, CONNECT, OTHER, MAIN))
    assert outcome(result) == (1, "FAILED: 1 new finding")
    assert result.stdout.count("called from") == 1 and "called from other (" in result.stdout


def test_shortened_entry_accepts_any_caller_and_outlasts_a_rewrite(work):
    accept(work, param())
    stored = json.loads(work.read(BASELINE))
    del stored["findings"][0]["where"][1:]
    work.write(BASELINE, json.dumps(stored))
    both = param(), param(STATIC_RATE, CONNECT, OTHER, MAIN)
    assert against(work, *both).returncode == 0
    accept(work, *both)
    entry, = json.loads(work.read(BASELINE))["findings"]
    assert entry["where"] == ["connect_qp (connect.c)"]


def test_callers_that_memcheck_does_not_compare_play_no_part(work):
    top = [frame(f"f{n}", "/src/f.c", n, address=n) for n in range(1, 5)]
    accept(work, error("UninitCondition", "Conditional jump", *top, MAIN))
    assert against(work, error("UninitCondition", "Conditional jump", *top, OTHER)).returncode == 0


def test_definite_leak_covers_a_possible_one_and_not_the_reverse(work):
    definite, possible = leak(MAIN), leak(MAIN, kind="Leak_PossiblyLost")
    accept(work, definite)
    assert against(work, definite, possible).returncode == 0
    accept(work, possible)
    assert against(work, definite).returncode == 1


def test_overrun_does_not_excuse_a_use_after_free(work):
    def read(place):
        return error("InvalidRead", "Invalid read of size 1", MAIN, aux=[f"Address 0x1 is {place}"])

    accept(work, read("0 bytes after a block of size 8 alloc'd"))
    assert against(work, read("4 bytes after a block of size 16 alloc'd")).returncode == 0
    assert against(work, read("0 bytes inside a block of size 8 free'd")).returncode == 1


@pytest.mark.parametrize("accepted, seen, status", [
    ("net::Link::open(int) const", "open", 0),
    ("int net::(anonymous namespace)::open<char>(std::vector<int>&)", "open<char>", 0),
    ("main::{lambda(int)#1}::operator()(int) const", "operator()", 0),
    ("name[abi:cxx11](int)", "name", 0),
    ("open(int) [clone .constprop.0]", "open(int)", 0),
    ("open.constprop.0.isra.0", "open.part.0", 0),
    ("open(int)", "open(char)", 1),
    ("tcp::open(int)", "rdma::open(int)", 1),
    ("net::open(int)", "reopen", 1),
])
def test_names_of_a_function(work, accepted, seen, status):
    accept(work, param(STATIC_RATE, frame(accepted, "/src/net.cpp", 5), MAIN))
    result = against(work, param(STATIC_RATE, frame(seen, "/src/net.cpp", 5), MAIN))
    assert result.returncode == status


def test_second_place_in_an_accepted_function_is_new(work):
    second = param(STATIC_RATE, frame("connect_qp", "/src/connect.c", 60))
    accept(work, param())
    result = against(work, param(), second)
    assert result.returncode == 1 and "accepts this at 1 place" in result.stdout
    accept(work, param(), second)
    assert against(work, param(), second).returncode == 0


def test_fixed_findings_are_named(work):
    accept(work, param())
    result = against(work)
    assert result.returncode == 0 and f"gone: Syscall param {STATIC_RATE}" in result.stdout


def test_does_not_excuse_a_truncated_log(work):
    accept(work, param())
    result = work.judge(log(param())[:-30], "--baseline", BASELINE)
    assert outcome(result) == (1, "FAILED: 0 new findings, 1 problem")


def test_rewriting_keeps_notes_and_order(work):
    accept(work, param(), leak(MAIN))
    document = json.loads(work.read(BASELINE))
    document["findings"][0]["note"] = "freed at exit"
    work.write(BASELINE, "\ufeff// edited\r\n" + json.dumps(document))
    accept(work, leak(MAIN), param())
    assert json.loads(work.read(BASELINE)) == document


def test_survives_an_editor_or_a_json_tool(work):
    accept(work, param())
    work.write(BASELINE, work.read(BASELINE).replace(": 1", ": 1.0").replace('.c)"', '.c) "'))
    assert outcome(against(work, param())) == (0, "PASSED: 0 new findings")


def test_is_not_rewritten_from_a_bad_run(work):
    accept(work, param())
    before = work.read(BASELINE)
    assert work.judge("", "--write-baseline", BASELINE).returncode == 1
    assert work.read(BASELINE) == before


def document(**changes):
    entry = {"kind": "Overlap", "where": ["main (main.c)"], "places": 1} | changes.pop("entry", {})
    whole = {"format": "uverbs-report baseline", "version": 1, "findings": [entry]} | changes
    return json.dumps(whole)


BAD_BASELINES = {
    "newer": (document(version=3), "format version 3"),
    "no version": (document(version=None), '"version"'),
    "other JSON": ("[1]", '"format"'),
    "merge conflict": ("{\n<<<<<<< HEAD\n", "line 2"),
    "UTF-16": (document().encode("utf-16"), "UTF-8"),
    "no findings": (document(findings=3), '"findings"'),
    "kind": (document(entry={"kind": 1}), 'finding 1 needs a string as "kind"'),
    "where": (document(entry={"where": "main"}), '"where"'),
    "lines": (document(version=2, entry={"lines": ["7"]}), '"lines"'),
    "statements": (document(version=2, entry={"statements": 1}), '"statements"'),
    "places": (document(entry={"places": -1}), '"places"'),
}


@pytest.mark.parametrize("option", ["--baseline", "--write-baseline"])
@pytest.mark.parametrize("text, complaint", BAD_BASELINES.values(), ids=BAD_BASELINES)
def test_bad_baseline_is_named_and_left_alone(work, option, text, complaint):
    before = (work.path / work.write(BASELINE, text)).read_bytes()
    result = work.judge(log(), option, BASELINE)
    assert result.returncode == 2 and BASELINE in result.stderr and complaint in result.stderr
    assert (work.path / BASELINE).read_bytes() == before


def test_missing_baseline_is_an_error(work):
    assert outcome(against(work)) == (
        2, f"uverbs-report: cannot read {BASELINE}: No such file or directory")
