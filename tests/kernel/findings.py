"""What the kernel says of the model's fields. As a program, prints the counts and the lists:

    PYTHONPATH=tests python3 -m kernel.findings
"""

import re
import sys
from collections import defaultdict
from dataclasses import dataclass

from kernel.guest_cases import run_cases
from kernel.scenarios import JUDGE, cases_for
from kernel.unconfirmed import why_unconfirmed
from kernel.vm.guest import DRIVERS, Guest, release, why_unavailable

FRAMING = re.compile(r"\.(hdr\.|ex_hdr\.|attrs\.|write_cmd)")


def rows(result, kind):
    """The rest of each line of that kind in the output of a "fields" case."""
    lines = (line.split("\t") for line in result.output.splitlines())
    return [line[1:] for line in lines if line[0] == kind]


def form_of(case):
    """The model declares each form of a command apart, so each needs a witness of its own."""
    extended = "extended " if case.partition(".")[2].startswith("ex_") else ""
    return extended + ("INVOKE_WRITE" if case.endswith(".invoke") else "direct")


@dataclass(frozen=True, order=True)
class Use:
    """One way in which the model says that a field is used."""

    field: str
    condition: str
    form: str


class Findings:
    def __init__(self, results):
        self.accepted = set()  # of (command, whether extended)
        self.ignored = set()
        self.witnessed = set()
        claimed = set()
        for case, result in results.items():
            for command, answer in rows(result, "command"):
                if answer == "accepted":
                    self.accepted.add((command, form_of(case).startswith("extended")))
                    # A refused request may never have got as far as the field.
                    self.ignored |= {field for field, _ in rows(result, "ignored")}
            for kind, uses in ("used", self.witnessed), ("unconfirmed", claimed):
                uses |= {Use(field, condition, form_of(case))
                         for field, condition, _ in rows(result, kind)}
        self.unwitnessed = claimed - self.witnessed

    @property
    def used(self):
        return {use.field for use in self.witnessed}

    @property
    def unconfirmed(self):
        return {use.field for use in self.unwitnessed} - self.used


def judge_fields(guest, driver):
    return run_cases(guest, JUDGE, cases_for(driver, "fields"), tool=None, driver=driver)


def needing_a_reason(findings, driver):
    """siw drops most of what the core reads for a driver, so rxe alone has to witness that."""
    return {use for use in findings.unwitnessed
            if driver == "rxe" or use.field.startswith("rdma_cm(") or ".siw." in use.field}


def print_findings(findings, driver):
    print(f"Linux {release()} with {driver}, {len(findings.accepted)} commands accepted")
    print(f"{'':24}{'arguments':>10}{'framing':>10}")
    for title, fields in (("confirmed as ignored", findings.ignored),
                          ("confirmed as used", findings.used),
                          ("unconfirmed", findings.unconfirmed)):
        framing = sum(1 for field in fields if FRAMING.search(field))
        print(f"{title:24}{len(fields) - framing:10}{framing:10}")
    by_reason = defaultdict(set)
    for use in needing_a_reason(findings, driver):
        partly = f", when {use.condition or use.form}" if use.field in findings.used else ""
        reason = why_unconfirmed(use.field, driver) or "NO REASON IS LISTED"
        by_reason[reason].add(use.field + partly)
    for reason, fields in sorted(by_reason.items()):
        print(f"\n{reason}", *sorted(fields), sep="\n    ")


def main():
    problem = why_unavailable()
    if problem:
        return problem
    faults = []
    with Guest() as guest:
        for driver in DRIVERS:
            results = judge_fields(guest, driver)
            print_findings(Findings(results), driver)
            print()
            faults += [f"{driver} {case}: {fault}" for case, result in results.items() for fault
                       in result.failures() + list(map(": ".join, rows(result, "disagreement")))]
    return "\n".join(faults) or 0


if __name__ == "__main__":
    sys.exit(main())
