"""The tool reports on rxe what it reports on the software device."""

import dataclasses
import functools
import importlib
import os
import re
import tempfile
import zlib
from pathlib import Path

import pytest

from datapath.groups import NOT_ON_MLX4, PROGRAM as DATA_PATH, RULE
from kernel.guest_cases import IN_THE_GUEST, environment, route, run_cases
from kernel.vm.guest import ADDRESS
from support.cases import Case, judge, list_cases
from support.fabric import ABIS, valgrind
from support.paths import SOURCE
from support.verdict import errors_in, first_line

pytestmark = IN_THE_GUEST

TESTS = SOURCE / "tests"
PUBLIC_API = "tests/commands/public_api"
PUBLIC_API_PROGRAMS = (PUBLIC_API, "tests/datapath/")

# Under emulation a start of Valgrind takes 20 s and a case 2 s, so "make check" runs a sample.
# "make check-kernel" runs everything.
EVERYTHING = os.environ.get("UVERBSCHECK_KERNEL_TESTS") == "all"
ONE_DATA_PATH_CASE_IN = 6

PAIRS = {
    "rping": (["rping", "-s", "-a", ADDRESS, "-C", "5", "-V"],
              ["rping", "-c", "-a", ADDRESS, "-C", "5", "-V", "-v"], "rdma-ping-4"),
    "udaddy": (["udaddy", "-b", ADDRESS], ["udaddy", "-s", ADDRESS], "data transfers complete"),
}
PAIR_RUNS = [("rping", "write")]
if EVERYTHING:
    PAIR_RUNS = [(program, abi) for program in PAIRS for abi in ABIS]

# A true report: udaddy sends a buffer that is fresh from malloc.
FAULTS = {"udaddy": {"Syscall param ibv_post_send(payload) points to uninitialised byte(s)"}}


def cases_of_tests_in(*directories):
    """Every Case that those tests are parametrised with, so that a new one comes here too."""
    for path in sorted(p for name in directories for p in (TESTS / name).glob("test_*.py")):
        module = importlib.import_module(f"{path.parent.name}.{path.stem}")
        tests = (test for name, test in vars(module).items() if name.startswith("test_"))
        for mark in (mark for test in tests for mark in getattr(test, "pytestmark", ())):
            for parameter in mark.args[1] if mark.name == "parametrize" else ():
                yield from (value for value in getattr(parameter, "values", ())
                            if isinstance(value, Case))


def in_the_sample(case):
    if case.run.abi != "ioctl" or case.run.options:
        return False
    if case.run.program == DATA_PATH:
        return zlib.crc32(case.name.encode()) % ONE_DATA_PATH_CASE_IN == 0
    return case.run.program == PUBLIC_API


def public_api_runs():
    """Runs by (program, abi, options). The cases of each share one start of Valgrind."""
    runs = {}
    for case in cases_of_tests_in("commands", "datapath"):
        run = case.run
        if not run.program.startswith(PUBLIC_API_PROGRAMS):
            continue
        if run.tool != "uverbscheck" or run.device_options or not run.abi or RULE in run.options:
            continue
        if not EVERYTHING and not in_the_sample(case):
            continue
        shared = runs.setdefault((run.program, run.abi, tuple(run.options)),
                                 dataclasses.replace(run, names=[]))
        if case.name not in shared.names:
            shared.names.append(case.name)
    return runs


RUNS = public_api_runs()
ONLY_ON_RXE = list_cases(DATA_PATH, *NOT_ON_MLX4)
PLAIN_DATA_PATH = RUNS[DATA_PATH, "ioctl", ()]


@pytest.fixture(scope="module")
def on_rxe(guest):
    @functools.cache
    def results(run):
        names = run.names + (ONLY_ON_RXE if run is PLAIN_DATA_PATH else [])
        return run_cases(guest, run.program, names, abi=run.abi, options=run.options)
    return results


def headings(result):
    return {first_line(error) for error in result.errors}


@pytest.mark.parametrize("run, name", [
    pytest.param(run, name, id="-".join([name, run.abi, *run.options]))
    for run in RUNS.values() for name in run.names])
def test_same_reports(on_rxe, run, name):
    result = on_rxe(run)[name]
    judge(result)
    assert headings(result) == headings(run.results[name])


@pytest.mark.parametrize("name", ONLY_ON_RXE)
def test_what_mlx4_lacks(on_rxe, name):
    result = on_rxe(PLAIN_DATA_PATH)[name]
    assert not result.skipped
    judge(result)


@pytest.mark.parametrize("program, abi", PAIR_RUNS)
def test_stock_pair_has_no_false_report(guest, program, abi):
    server, client, success = PAIRS[program]
    logs = Path(tempfile.mkdtemp(dir=guest.shared))
    tool = valgrind("--uverbs-trace=yes", f"--log-file={logs}/%p.log")
    finished = guest.run([*route(abi), TESTS / "kernel/vm/pair", *tool, *server, "--", *tool,
                          *client], env=environment())
    sides = [path.read_text() for path in logs.iterdir()]
    assert len(sides) == 2, finished
    errors = [error for log in sides for error in errors_in(log)]
    assert set(map(first_line, errors)) <= FAULTS.get(program, set()), "\n".join(errors)
    assert finished.returncode == 0, finished
    assert success in finished.stdout
    for log in sides:
        assert re.search(r"RDMA commands: [1-9]\d* decoded, 0 not decoded, 0 unknown", log)
        forms = re.findall(r"MODIFY_QP on fd \d+, by (.*)", log)
        assert {"INVOKE_WRITE" in form for form in forms} == {abi == "ioctl"}
