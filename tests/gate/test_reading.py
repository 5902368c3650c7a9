"""Real logs, damaged logs, and the search for logs."""

import os

import pytest

from gate.logs import DATA, MAIN, error, log, outcome, param
from support.fabric import run


@pytest.mark.parametrize("version", ["3.25.1", "3.26.0", "3.27.1"])
def test_protocols_5_and_6_as_valgrind_wrote_them(work, version):
    result = work.report(DATA / f"valgrind-{version}.xml")
    assert outcome(result) == (1, "FAILED: 3 findings")
    assert "a<&b is already closed" in result.stdout
    assert "at send_unset_bytes (/src/sample.c:" in result.stdout
    assert "3 times in" in result.stdout


def test_installed_valgrind_with_bytes_that_xml_forbids(work):
    source = work.write("caf\udce9 \x1b[2J<&>.c", (DATA / "sample.c").read_bytes())
    assert run(["cc", "-g", "-o", "sample", source], cwd=work.path).returncode == 0
    run(["valgrind", "--xml=yes", "--xml-file=%p.xml", "./sample", "\x01\udcff"], cwd=work.path)
    result = work.report(".")
    assert outcome(result) == (1, "FAILED: 2 findings")
    assert r"/caf\xe9 \x1b[2J<&>.c:" in result.stdout


BAD_LOGS = {
    "empty": ("", "is empty"),
    "blank": ("\n\n", "is empty"),
    "text": ("==1== Memcheck, a memory error detector\n", "is not XML"),
    "binary": (bytes(range(256)), "is not XML"),
    "other XML": ("<testsuite/>", "is not Valgrind's XML"),
    "old protocol": (log(protocol=3), "is in protocol 3"),
    "future protocol": (log(protocol=7), "is in protocol 7"),
    "no protocol": (log(protocol=None), "states no protocol"),
    "Valgrind gave up": (log().replace("FINISHED", "RUNNING"), "is truncated"),
    "shared by two processes": (log() + "<error>", "goes on after its end"),
    "mismatched": (log("<a></b>"), "is malformed at line 7"),
    "endless nesting": (log("<a>" * 200_000), "is malformed at line 7: nested too deeply"),
}


@pytest.mark.parametrize("text, complaint", BAD_LOGS.values(), ids=BAD_LOGS)
def test_bad_log_fails_by_name(work, text, complaint):
    result = work.report(work.write("good.xml", log()), work.write("bad.xml", text))
    assert outcome(result) == (1, "FAILED: 0 findings, 1 problem")
    assert f"Problem: bad.xml {complaint}" in result.stdout


def test_missing_log_fails_by_name(work):
    result = work.report(work.write("0.xml", log(param())), "1.xml")
    assert outcome(result) == (1, "FAILED: 1 finding, 1 problem")
    assert "1.xml cannot be read: No such file or directory" in result.stdout


def test_every_cut_fails_and_keeps_what_came_before(work):
    text = log(param()).rstrip()
    for length in range(len(text)):
        work.write(f"logs/{length}.xml", text[:length])
    result = work.report("logs")
    assert outcome(result) == (1, f"FAILED: 1 finding, {len(text)} problems")
    assert result.stdout.count(" is truncated at line ") == len(text) - 1
    assert f" in {len(text) - text.index('</stack>') - len('</stack>')} logs" in result.stdout


def test_directories_are_searched_and_each_log_is_read_once(work):
    for name in "logs/a.xml", "logs/deep/er/b.XML", "logs/MemoryChecker.1.log":
        work.write(name, log(param()))
    work.write("logs/junit.xml", '<?xml version="1.0"?>\n<testsuites/>')
    work.write("logs/output.txt", "not a log")
    os.mkfifo(work.path / "logs/pipe.xml")
    (work.path / "logs/loop").symlink_to(".")
    (work.path / "logs/again.xml").symlink_to("a.xml")
    result = work.report("logs", "./logs/a.xml")
    assert outcome(result) == (1, "FAILED: 1 finding")
    assert "3 times in 3 logs" in result.stdout


@pytest.mark.parametrize("name", ["rank1.xml", "log.xml.4711"])
def test_empty_log_in_a_directory_fails(work, name):
    work.write("logs/rank0.xml", log())
    work.write(f"logs/{name}", "")
    result = work.report("logs")
    assert result.returncode == 1 and f"logs/{name} is empty" in result.stdout


def test_directory_without_logs_fails(work):
    work.write("logs/output.txt", "")
    result = work.report("logs")
    assert result.returncode == 1 and "logs holds no Valgrind XML log" in result.stdout


@pytest.mark.parametrize("resave", [
    lambda text: text.replace("\n", "\r\n").encode(),
    lambda text: text.replace("\n", "").encode(),
    lambda text: text.encode("utf-8-sig"),
    lambda text: text.encode("utf-16"),
    lambda text: text.replace("?>", ' encoding="ISO-8859-1"?>').encode("latin-1"),
    lambda text: text.replace("é", "&#233;").encode(),
], ids=["CRLF", "one line", "BOM", "UTF-16", "Latin-1", "character reference"])
def test_log_saved_by_another_program_reads_the_same(work, resave):
    text = log(error("ClientCheck", "café <&lt;>", MAIN))
    expected = work.judge(text)
    assert "  café <&lt;>\n" in expected.stdout
    assert work.judge(resave(text)) == expected
