"""JUnit and SARIF, and that paths and symbols stay text in every output."""

import gzip
import json
from urllib.parse import unquote
from xml.etree import ElementTree

import pytest

from gate.logs import MAIN, REASON, STATIC_RATE, error, frame, leak, log, param

SYMBOL = 'std::map<a&, "b">::operator[](int)::{lambda()#1}]]><x/>'
SOURCE = "/src/a b/#1?<ü>%41\"'.cpp"


def mixed_run(work, *options):
    """One accepted finding, one new one, and an empty log."""
    work.judge(log(leak(MAIN)), "--write-baseline", "baseline.json")
    result = work.judge(log(leak(MAIN), param()), "--baseline", "baseline.json", *options,
                        work.write("empty.xml", ""))
    assert result.returncode == 1


def test_junit(work):
    mixed_run(work, "--junit", "junit.xml")
    suite = ElementTree.parse(work.path / "junit.xml").find("testsuite")
    totals = [suite.get(name) for name in ("tests", "failures", "errors", "skipped")]
    assert totals == ["4", "1", "1", "1"] and len(suite) == 4
    failed = suite.find("testcase[failure]")
    assert [failed.get(name) for name in ("classname", "file", "line")] == [
        "uverbs(MODIFY_QP)", "/src/connect.c", "42"]
    assert REASON in failed.findtext("failure") and "by main" in failed.findtext("failure")
    assert suite.find("testcase[error]").get("name") == "empty.xml"
    assert suite.find("testcase[skipped]").get("classname") == "Leak_DefinitelyLost"


def test_sarif(work):
    mixed_run(work, "--sarif", "out.sarif", "--source-root", "/src")
    document = json.loads(work.read("out.sarif"))
    assert document["version"] == "2.1.0"
    [run] = document["runs"]
    assert [(each["ruleId"], each["level"], each["baselineState"]) for each in run["results"]] == [
        ("Leak_DefinitelyLost", "note", "unchanged"), ("SyscallParam", "error", "new")]
    new = run["results"][1]
    assert STATIC_RATE in new["message"]["text"] and len(new["stacks"][0]["frames"]) == 4
    assert new["locations"][0]["physicalLocation"] == {
        "artifactLocation": {"uri": "connect.c", "uriBaseId": "SRCROOT"},
        "region": {"startLine": 42}}
    assert run["originalUriBaseIds"] == {"SRCROOT": {"uri": "file:///src/"}}
    [invocation] = run["invocations"]
    assert invocation["executionSuccessful"] is False
    assert "empty.xml" in invocation["toolExecutionNotifications"][0]["message"]["text"]


def test_sarif_puts_only_the_users_relative_paths_under_the_root(work):
    libc = frame("ioctl", "./misc/ioctl.c", 36, obj="/usr/lib/libc.so.6")
    work.judge(log(param(STATIC_RATE, libc, frame("main", "./src/main.c", 7))), "--sarif", "out")
    frames = json.loads(work.read("out"))["runs"][0]["results"][0]["stacks"][0]["frames"]
    assert [each["location"]["physicalLocation"] for each in frames[2:]] == [
        {"artifactLocation": {"uri": "file:///usr/lib/libc.so.6"}},
        {"artifactLocation": {"uri": "src/main.c", "uriBaseId": "SRCROOT"},
         "region": {"startLine": 7}}]


def test_clean_run_still_writes_both(work):
    assert work.judge(log(), "--junit", "junit.xml", "--sarif", "out.sarif").returncode == 0
    assert ElementTree.parse(work.path / "junit.xml").getroot().get("tests") == "1"
    [run] = json.loads(work.read("out.sarif"))["runs"]
    assert run["results"] == [] and run["invocations"][0]["executionSuccessful"] is True


def test_markup_in_paths_and_symbols_stays_text(work):
    text = log(error("ClientCheck", f"in {SYMBOL}", frame(SYMBOL, SOURCE, 5)))
    result = work.judge(text, "--junit", "junit.xml", "--sarif", "out.sarif")
    place = f"at {SYMBOL} ({SOURCE}:5)"
    assert place in result.stdout

    case = ElementTree.parse(work.path / "junit.xml").find("testsuite/testcase")
    assert case.get("file") == SOURCE and place in case.findtext("failure")

    [found] = json.loads(work.read("out.sarif"))["runs"][0]["results"]
    [location] = found["locations"]
    uri = location["physicalLocation"]["artifactLocation"]["uri"]
    assert unquote(uri) == f"file://{SOURCE}" and not set(uri) & set(' #?<"ü')
    assert location["logicalLocations"][0]["name"] == SYMBOL
    assert r"operator\[\](int)::{{lambda()#1}}" in found["message"]["text"]


def test_control_characters_reach_no_output(work):
    raw, shown = "a\x1b[2J\n::error::\u009b\u202e\udcff", r"a\x1b[2J\x0a::error::\xc2\x9b"
    name = work.write(f"{raw}.xml", log(param(STATIC_RATE, frame(raw, f"/src/{raw}", 1))))
    result = work.report(name, "--stacks", "--junit", "junit.xml", "--sarif", "out.sarif")
    assert work.report(name, "--write-baseline", "baseline.json").returncode == 0
    assert work.report(name, "--baseline", "baseline.json").returncode == 0
    assert result.stdout.count(shown) == 3
    assert shown in ElementTree.parse(work.path / "junit.xml").findtext(".//failure")
    for text in result.stdout, *map(work.read, ["junit.xml", "out.sarif", "baseline.json"]):
        assert text.isascii() and text.replace("\n", "").isprintable() and "\n::" not in text


@pytest.mark.parametrize("option", ["--junit", "--sarif", "--write-baseline"])
def test_output_never_replaces_a_log(work, option):
    result = work.judge(log(), option, work.write("first.xml", log(param())))
    assert result.returncode == 2 and "first.xml is a Valgrind log" in result.stderr
    assert work.read("first.xml") == log(param())


def test_output_never_replaces_a_compressed_log(work):
    result = work.judge(log(), "--junit", work.write("first.xml.gz", gzip.compress(log().encode())))
    assert result.returncode == 2 and "first.xml.gz is a Valgrind log" in result.stderr


@pytest.mark.parametrize("path", ["absent/junit.xml", "/dev/full", "."])
def test_unwritable_output_is_an_error_after_the_summary(work, path):
    result = work.judge(log(param()), "--junit", path)
    assert result.returncode == 2 and f"cannot write {path}" in result.stderr
    assert "FAILED: 1 finding" in result.stdout
