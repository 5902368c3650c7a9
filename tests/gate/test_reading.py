"""Real logs, damaged logs, and the search for logs."""

import bz2
import gzip
import io
import lzma
import os
import tarfile
import zipfile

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


def test_linked_directories_are_searched_once(work):
    work.write("logs/0.xml", log())
    work.write("elsewhere/1.xml", log(param()))
    for link, target in [("logs/node1", "../elsewhere"), ("logs/same", "../elsewhere"),
                         ("elsewhere/back", "../logs")]:
        (work.path / link).symlink_to(target)
    result = work.report("logs", "elsewhere")
    assert outcome(result) == (1, "FAILED: 1 finding") and "Logs: 2\n" in result.stdout


@pytest.mark.parametrize("target", ["/absent", "node1"], ids=["dangling", "circular"])
def test_link_that_leads_nowhere_fails_by_name(work, target):
    work.write("logs/0.xml", log())
    (work.path / "logs/node1").symlink_to(target)
    result = work.report("logs")
    assert result.returncode == 1 and "logs/node1 cannot be read" in result.stdout


def zipped(members):
    with zipfile.ZipFile(packed := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return packed.getvalue()


def tarred(members):
    with tarfile.open(fileobj=(packed := io.BytesIO()), mode="w") as archive:
        for name, content in members.items():
            member = tarfile.TarInfo(name)
            member.size = len(content)
            archive.addfile(member, io.BytesIO(content))
    return packed.getvalue()


PACKERS = {
    "1.xml.gz": gzip.compress,
    "1.xml.bz2": bz2.compress,
    "1.xml.xz": lzma.compress,
    "no-telling-name": gzip.compress,
    "1.log": lambda text: text.decode().encode("utf-16"),
    "logs.zip": lambda text: zipped({"README": b"text", "a/1.xml": text}),
    "logs.tar.xz": lambda text: lzma.compress(tarred({"1.xml.gz": gzip.compress(text)})),
}


@pytest.mark.parametrize("name", PACKERS)
def test_packed_log_is_read(work, name):
    work.write("logs/0.xml", log())
    work.write("logs/source.tar.gz", gzip.compress(tarred({"main.c": b"int main;"})))
    work.write(f"logs/{name}", PACKERS[name](log(param()).encode()))
    for path, logs in ("logs", 2), (f"logs/{name}", 1):
        result = work.report(path)
        assert outcome(result) == (1, "FAILED: 1 finding") and f"Logs: {logs}\n" in result.stdout


def nested(depth):
    return zipped({"in.zip": nested(depth - 1)}) if depth else log().encode()


@pytest.mark.parametrize("name, content", [
    ("1.xml.gz", gzip.compress(log().encode())[:-20]),
    ("1.xml.gz", b""),
    ("1.xml.br", bytes(range(200))),
    ("1.xml", bytes(2048)),
    ("logs.tar.xz", lzma.compress(tarred({"1.xml": log().encode()}))[:-60]),
    ("logs.zip", zipped({"1.xml": b""})),
    ("logs.zip", nested(9)),
], ids=["cut", "empty", "unknown packer", "zeros", "cut archive", "empty member", "nested"])
def test_packed_log_that_cannot_be_read_fails_by_name(work, name, content):
    work.write("logs/0.xml", log())
    work.write(f"logs/{name}", content)
    result = work.report("logs")
    assert result.returncode == 1 and f"Problem: logs/{name}" in result.stdout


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
