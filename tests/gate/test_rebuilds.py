"""A baseline outlasts any rebuild of a real program, and excuses none of its other bugs."""

import functools
import shutil

import pytest

from gate.logs import DATA, Workspace, outcome
from support.fabric import run, run_on_device, valgrind

pytestmark = pytest.mark.xdist_group("rebuilds")

# Valgrind 3.19 does not read clang's DWARF 5.
PLAIN, OPTIMISED = "cc -g -O0", "cc -g -O2"
BUILDS = [(PLAIN, OPTIMISED), (PLAIN, "cc -g -O3"), (PLAIN, "cc -g -Os"), (PLAIN, "cc -O2"),
          (PLAIN, "cc -g -O2 -flto"), (PLAIN, "clang -gdwarf-4 -O2"), ("c++ -g -O0", "c++ -g -O2")]


@pytest.fixture(scope="module")
def log_of(tmp_path_factory):
    @functools.cache
    def built(command):
        work = Workspace(tmp_path_factory.mktemp("build"))
        # Each build has its own line numbers.
        work.write("two_bugs.c", "\n" * len(command.split("O")[1] + command)
                   + (DATA / "two_bugs.c").read_text())
        done = run([*command.split(), "-o", "app", "two_bugs.c", "-libverbs"], cwd=work.path,
                   env={"CCACHE_DISABLE": "1"})
        assert done.returncode == 0, done
        return work.path

    @functools.cache
    def log(command, letters):
        path = built(command) / f"{letters}.xml"
        run_on_device([*valgrind("--xml=yes", f"--xml-file={path}"),
                       built(command) / "app", letters])
        return path

    return log


def against(work, accepted, seen):
    (work.path / "baseline.json").unlink(missing_ok=True)
    assert work.report("--write-baseline=baseline.json", accepted).returncode == 0
    return work.report("--baseline=baseline.json", seen)


@pytest.mark.parametrize("builds", BUILDS, ids=lambda builds: builds[1])
def test_baseline_outlasts_a_rebuild_either_way(work, log_of, builds):
    if not shutil.which(builds[1].split()[0]):
        pytest.skip(f"there is no {builds[1].split()[0]}")
    logs = [log_of(command, "loa") for command in builds]
    for accepted, seen in logs, logs[::-1]:
        result = against(work, accepted, seen)
        assert "Baseline: 3 findings accepted, 0 no longer seen" in result.stdout, result


@pytest.mark.parametrize("build", [PLAIN, OPTIMISED])
@pytest.mark.parametrize("accepted, seen", [("o", "n"), ("o", "m"), ("m", "o"), ("a", "b")],
                         ids=["caller", "further out", "further in", "statement"])
def test_baseline_excuses_no_bug_that_takes_the_place_of_another(work, log_of, build, accepted,
                                                                 seen):
    result = against(work, log_of(PLAIN, accepted), log_of(build, seen))
    assert outcome(result) == (1, "FAILED: 1 new finding") and "1 no longer seen" in result.stdout


def test_both_callers_are_shown_and_then_only_the_new_one(work, log_of):
    shown = work.report(log_of(PLAIN, "on")).stdout
    assert "called from old_bug (" in shown and "called from new_bug (" in shown
    result = against(work, log_of(PLAIN, "o"), log_of(PLAIN, "on"))
    assert result.returncode == 1 and "new_bug" in result.stdout and "old_bug" not in result.stdout


def test_baseline_of_a_stripped_program_holds_only_its_own_bug(work, log_of):
    old, new = (log_of("cc -s -O0", letters) for letters in "on")
    assert against(work, old, old).returncode == 0
    assert against(work, old, new).returncode == 1


def test_source_edited_since_the_run_is_not_consulted(work, log_of):
    log = log_of("cc -g -O1", "a")
    assert against(work, log, log).returncode == 0
    source = log.with_name("two_bugs.c")
    source.write_text("int moved;\n" + source.read_text())
    assert work.report("--baseline=baseline.json", log).returncode == 0
