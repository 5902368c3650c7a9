"""Turns a program of cases (cases.h) into pytest parameters that share one Valgrind run."""

import subprocess
import tempfile
import zlib
from dataclasses import dataclass, field

import pytest

from support import fabric, vendors
from support.paths import BUILD
from support.verdict import read_result


def list_cases(program, *patterns):
    """The names of the cases in a program, given by its path in the build tree."""
    listing = subprocess.run([BUILD / program, "--list", *patterns], stdout=subprocess.PIPE,
                             text=True, check=True)
    return listing.stdout.split()


def case_command(program, directory, names=(), *, options=(), tool="uverbscheck", timeout=60):
    """The command that runs cases and leaves in `directory` what read_result reads."""
    prefix = fabric.valgrind(f"--log-file={directory}/%p.log", "--leak-check=no",
                             "--error-limit=no", *options, tool=tool)
    return [*prefix, str(program), f"--out={directory}",
            f"--timeout={timeout * fabric.SLOWDOWN}", *names]


def judge(result, *, native=False):
    """Passes, skips or fails the current test."""
    if result.skipped:
        pytest.skip(result.skipped)
    problems = result.failures() if native else result.problems()
    if problems:
        pytest.fail("\n".join([*problems, "", result.output, result.log]), pytrace=False)


@dataclass(eq=False)
class Run:
    """One program in one configuration. It runs on a vendor when a result is first asked for."""

    program: str
    names: list
    abi: str = "ioctl"  # None runs without the device
    options: tuple = ()
    tool: str = "uverbscheck"  # None runs natively
    device_options: tuple = ()
    timeout: int = 60
    preparation: str = ""  # a bash command that runs first, on the device
    only_on: vendors.Vendor = None
    # By vendor: the names that conftest.py has found to be selected, and their results.
    selected: dict = field(default_factory=dict, init=False, repr=False)
    _results: dict = field(default_factory=dict, init=False, repr=False)

    @property
    def results(self):
        vendor = vendors.current
        if vendor not in self._results:
            self._results[vendor] = self._execute(self.selected.get(vendor, self.names))
        return self._results[vendor]

    def _execute(self, names):
        with tempfile.TemporaryDirectory() as directory:
            command = case_command(BUILD / self.program, directory, names,
                                   options=self.options, tool=self.tool, timeout=self.timeout)
            if self.preparation:
                command = ["bash", "-c", f'{self.preparation} && exec "$@"', "bash", *command]
            if self.abi:
                whole = fabric.run_on_device(command, abi=self.abi, timeout=500,
                                             device_options=self.device_options)
            else:
                whole = fabric.run(command, timeout=500)
            results = {name: read_result(directory, name) for name in names}
        for result in results.values():
            if not result.entries("outcome"):
                result.output += f"The whole run ended with {whole}"
        return results


@dataclass
class Case:
    run: Run
    name: str

    @property
    def result(self):
        return self.run.results[self.name]

    def check(self):
        judge(self.result, native=self.run.tool is None)


def cases(program, *patterns, exclude=(), **configuration):
    """Parameters, one Case each, for the matching cases. The keywords are Run's members."""
    unwanted = list_cases(program, *exclude) if exclude else []
    run = Run(program, [n for n in list_cases(program, *patterns) if n not in unwanted],
              **configuration)
    marks = [pytest.mark.xdist_group(f"{zlib.crc32(repr(run).encode()):08x}")]
    if run.only_on:
        marks.append(vendors.only_on(run.only_on))
    suffix = f"-{run.abi}" if "abi" in configuration and run.abi else ""
    return [pytest.param(Case(run, name), id=name + suffix, marks=marks) for name in run.names]


def cases_by_either_abi(program, *patterns, **configuration):
    return [case for abi in fabric.ABIS
            for case in cases(program, *patterns, abi=abi, **configuration)]
