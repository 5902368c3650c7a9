"""Judges the directory that a program of cases left behind, wherever it ran."""

import re
from dataclasses import dataclass, field
from pathlib import Path

BEGIN, END = "ERROR-BEGIN", "ERROR-END"
ERROR_MARKERS = f"--error-markers={BEGIN},{END}"


def strip_pids(log):
    return re.sub(r"(?m)^(==|--|\*\*)\d+\1 ?", "", log)


def errors_in(log):
    """The text of each error in a log that was written with ERROR_MARKERS."""
    blocks = re.findall(rf"(?ms)^{BEGIN}\n(.*?)^{END}$", strip_pids(log))
    return [re.sub(r"\AThread \d+.*:\n", "", block) for block in blocks]


def first_line(error):
    return error.partition("\n")[0]


def _read(path):
    return path.read_text(errors="replace") if path.exists() else ""


@dataclass
class Result:
    """What one case expected and what happened to it."""

    journal: list = field(default_factory=list)  # of (kind, first, second)
    log: str = ""  # Valgrind's output for the case and its children, without the pid prefixes
    output: str = ""

    def entries(self, kind):
        return [first for entry_kind, first, _ in self.journal if entry_kind == kind]

    @property
    def errors(self):
        return errors_in(self.log)

    @property
    def skipped(self):
        return "; ".join(self.entries("skip"))

    def failures(self):
        """What went wrong apart from the log; all there is to judge in a native run."""
        if not self.entries("outcome"):
            return ["the case did not run to its end"]
        return self.entries("fail") or [o for o in self.entries("outcome") if o != "exit 0"]

    def problems(self):
        """Every difference between the case's expectations and what happened."""
        errors = self.errors
        expected = {(line, text) for kind, line, text in self.journal if kind == "error"}

        def meets(error, line, text):
            return line in first_line(error) and text in error

        found = self.failures()
        if not self.log:
            found.append("Valgrind left no log")
        found += [f"missing: {line}" + (f" [with '{text}']" if text else "")
                  for line, text in sorted(expected)
                  if not any(meets(error, line, text) for error in errors)]
        found += [f"unexpected: {first_line(error)}" for error in errors
                  if not any(meets(error, *expectation) for expectation in expected)]
        found += [f"not in the log: {text}" for text in self.entries("log") if text not in self.log]
        found += [f"in the log: {text}" for text in self.entries("not-in-log") if text in self.log]
        return found


def read_result(directory, name):
    directory = Path(directory)
    lines = _read(directory / f"{name}.case").split("\n")[:-1]
    result = Result([tuple(line.replace("\v", "\n").split("\t", 2)) for line in lines])
    logs = (_read(directory / f"{pid}.log") for pid in result.entries("pid"))
    result.log = strip_pids("".join(logs))
    result.output = _read(directory / f"{name}.out")
    return result
