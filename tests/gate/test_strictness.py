"""The gate is never more lenient than Valgrind's --error-exitcode."""

import pytest

from gate.logs import MAIN, leak, log, outcome, param
from support.cases import case_command, list_cases
from support.fabric import run, run_on_device, valgrind
from support.paths import BUILD
from support.verdict import read_result

EXIT_CODE = "--error-exitcode=9"
XML = (EXIT_CODE, "--xml=yes", "--xml-file=%p.xml")

# With the words for data/execs.c that Valgrind then counts as an error.
LEAK_OPTIONS = {
    "": ["lose"],
    "--errors-for-leak-kinds=all": ["keep", "lose"],
    "--show-leak-kinds=reachable": ["lose"],
    "--show-leak-kinds=none --errors-for-leak-kinds=reachable": ["keep"],
    "--show-reachable=yes --errors-for-leak-kinds=none": [],
    "--memcheck:errors-for-leak-kinds=all --memcheck:show-reachable=yes": ["keep", "lose"],
    "--xtree-leak=yes": ["lose"],
}


@pytest.mark.parametrize("word", ["keep", "lose"])
@pytest.mark.parametrize("options", LEAK_OPTIONS)
def test_leaks(work, execs, options, word):
    done = run([*valgrind(*XML, *options.split()), execs, word], cwd=work.path)
    counts = word in LEAK_OPTIONS[options]
    assert done.returncode == 9 * counts
    assert outcome(work.report(".")) == ((1, "FAILED: 1 finding") if counts
                                         else (0, "PASSED: 0 findings"))


@pytest.mark.parametrize("tool", ["uverbscheck", "memcheck"])
@pytest.mark.parametrize("source", ["command", "prefixed", "VALGRIND_OPTS", ".valgrindrc"])
def test_wherever_the_option_comes_from(work, execs, tool, source):
    option = "--errors-for-leak-kinds=all"
    typed = {"command": [option], "prefixed": [f"--{tool}:{option[2:]}"]}.get(source, [])
    if source == ".valgrindrc":
        work.write(source, option + "\n")
    done = run([*valgrind(*XML, *typed, tool=tool), execs, "keep"], cwd=work.path,
               env={source: option} if source == "VALGRIND_OPTS" else {})
    result = work.report(".")
    assert (done.returncode, result.returncode) == (9, 1), result
    assert ("still reachable" if tool == "uverbscheck" else "--show-leak-kinds") in result.stdout


def test_log_that_describes_less_than_valgrind_counted(work):
    def counting(errors):
        return log(param(), leak(MAIN)).replace("<decoded>", f"<errors>{errors}</errors><decoded>")

    assert outcome(work.judge(counting(2))) == (1, "FAILED: 2 findings")
    assert "describes 2 of the 3 errors" in work.judge(counting(3)).stdout


def test_child_without_its_parents_log(work, execs):
    run([*valgrind(*XML), execs, "bug", "fork"], cwd=work.path)
    child, = (path for path in work.path.iterdir() if "<error>" not in path.read_text())
    assert outcome(work.report(".")) == (1, "FAILED: 1 finding")
    assert outcome(work.report(child)) == (1, "FAILED: 0 findings, 1 problem")


@pytest.mark.parametrize("program, pattern", [
    ("tests/datapath/cases", "*"), ("tests/commands/public_api", "*"), ("tests/tool/cases", "*"),
    ("tests/exact/cases", "*free*"), ("tests/commands/raw", "*MODIFY*")])
def test_over_the_suites_own_cases(work, program, pattern):
    """Each case is a process, so it has an exit code and logs of its own."""
    names = [name for name in list_cases(program, pattern) if not name.startswith("unpurged")]
    options = (EXIT_CODE, "--xml=yes", f"--xml-file={work.path}/%p.xml")
    run_on_device(case_command(BUILD / program, work.path, names, options=options), timeout=500)
    verdicts = {}
    for name in names:
        result = read_result(work.path, name)
        logs = [f"{pid}.xml" for pid in result.entries("pid")]
        verdicts[name] = (result.entries("outcome") == ["exit 9"], work.report(*logs).returncode)
    assert [name for name, verdict in verdicts.items() if verdict == (True, 0)] == []
    assert (True, 1) in verdicts.values()
