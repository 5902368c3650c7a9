"""The gate on what the tool itself writes, for many processes on the software device."""

import json
import os
import shutil
from xml.etree import ElementTree

import pytest

from gate.logs import DATA, Workspace, outcome
from support.fabric import run, run_on_device

pytestmark = pytest.mark.xdist_group("real-logs")

CHECKER = ["valgrind", "--tool=uverbscheck", "--vgdb=no", "--xml=yes", "--xml-file=logs/%p.xml"]


def run_ranks(directory, *flags, first_lines="", options=(), arguments=(), abi="ioctl"):
    work = Workspace(directory)
    work.write("ranks.c", first_lines + (DATA / "ranks.c").read_text())
    (directory / "logs").mkdir()
    built = run(["cc", "-g", *flags, "-o", "ranks", "ranks.c", "-libverbs"], cwd=directory)
    assert built.returncode == 0, built
    done = run_on_device(["prlimit", "--core=0", *CHECKER, *options, "./ranks", *arguments],
                         abi=abi, cwd=directory)
    assert done.returncode == 0, done
    return work


@pytest.fixture(scope="module")
def whole(tmp_path_factory):
    return run_ranks(tmp_path_factory.mktemp("whole"),
                     options=["--uverbs-trace=yes", "--uverbs-history=yes", "--uverbs-leaks=yes"])


@pytest.fixture(scope="module")
def moved_and_dying(tmp_path_factory):
    """Other lines, addresses, directory, optimisation and route to the kernel."""
    return run_ranks(tmp_path_factory.mktemp("moved"), "-O2", first_lines="\n" * 9,
                     arguments=["fatal"], abi="write")


def test_ranks_merge(whole):
    result = whole.report("--require-commands", "--min-logs=9", "logs")
    assert outcome(result) == (1, "FAILED: 2 findings")
    assert ("uverbs(MODIFY_QP)\n  qkey points to uninitialised byte(s)\n"
            f"    at move_to_init ({whole.path}/ranks.c:15)\n"
            "    The kernel uses this field because attr_mask has IBV_QP_QKEY\n"
            "    In your call it is attr->qkey\n"
            "    8 times in 8 logs") in result.stdout
    assert f"at receive_past_the_region ({whole.path}/ranks.c:23)" in result.stdout
    decoded = sum(int(ElementTree.parse(log).findtext("uverbs_summary/decoded"))
                  for log in whole.path.glob("logs/*"))
    assert f"Logs: 9\nRDMA commands: {decoded} decoded, 0 not decoded" in result.stdout


def test_junit_and_sarif_point_at_the_users_lines(whole):
    whole.report("--junit=junit.xml", "--sarif=findings.sarif", "logs")
    failures = ElementTree.parse(whole.path / "junit.xml").findall(".//testcase[failure]")
    assert sorted(case.get("line") for case in failures) == ["15", "23"]
    results = json.loads(whole.read("findings.sarif"))["runs"][0]["results"]
    places = [result["locations"][0]["physicalLocation"] for result in results]
    assert sorted((place["artifactLocation"]["uri"], place["region"]["startLine"])
                  for place in places) == [("ranks.c", 15), ("ranks.c", 23)]


def test_a_killed_rank_fails_by_name_and_keeps_its_finding(moved_and_dying):
    killed, = (log for log in moved_and_dying.path.glob("logs/*")
               if "FINISHED" not in log.read_text())
    result = moved_and_dying.report("logs")
    assert outcome(result) == (1, "FAILED: 3 findings, 1 problem")
    assert f"Problem: logs/{killed.name} is truncated" in result.stdout
    assert "8 times in 8 logs" in result.stdout


def test_baseline_survives_a_rebuild_and_lets_the_crash_through(whole, moved_and_dying):
    assert whole.report("--write-baseline=baseline.json", "logs").returncode == 0
    shutil.copy(whole.path / "baseline.json", moved_and_dying.path)
    result = moved_and_dying.report("--baseline=baseline.json", "logs")
    assert outcome(result) == (1, "FAILED: 1 new finding, 1 problem")
    assert "The process died of SIGABRT\n    at run_rank (" in result.stdout
    assert "Baseline: 2 findings accepted, 0 no longer seen" in result.stdout


def test_a_fully_static_program_is_not_followed_and_says_so(work):
    built = run(["cc", "-static", "-s", "-o", "app", DATA / "two_bugs.c",
                 "-u", "verbs_provider_mlx4", "-lmlx4", "-libverbs", "-lnl-route-3", "-lnl-3"],
                cwd=work.path)
    if built.returncode != 0 and os.environ.get("CI") != "true":
        pytest.skip("the static libraries are missing")
    (work.path / "logs").mkdir()
    run_on_device([*CHECKER, "--undef-value-errors=no", "./app", "m"], cwd=work.path)
    assert "Problem: --require-commands: the program is linked fully statically" in work.report(
        "--require-commands", "logs").stdout


def test_a_program_that_found_no_device_fails_require_commands(work):
    (work.path / "logs").mkdir()
    run([*CHECKER, "true"], cwd=work.path)
    assert outcome(work.report("logs")) == (0, "PASSED: 0 findings")
    result = work.report("--require-commands", "logs")
    assert result.returncode == 1 and "did the program find a device" in result.stdout
