"""No command of the model, and no field that it can report, is without a real run.

The model only says here what must have a case. What a case expects comes from the kernel's source.
"""

import json
from collections import defaultdict
from dataclasses import dataclass, field

import pytest

from support.cases import Case, Run
from support.fabric import run
from support.paths import UVERBS_ABI

pytestmark = pytest.mark.xdist_group("command-coverage")

FAMILIES = {"write": "write", "extended write": "write", "ioctl": "ioctl", "rdma_cm": "cm"}


@dataclass
class Swept:
    reported: set = field(default_factory=set)
    silent_bytes: int = 0


def uverbs_abi(*arguments):
    done = run([UVERBS_ABI, *arguments, "--json"])
    assert done.returncode == 0, done
    return json.loads(done.stdout)


@pytest.fixture(scope="module")
def swept():
    """By family and command, as the cases are named."""
    inventory = Case(Run("tests/commands/raw", ["inventory"], tool=None), "inventory")
    inventory.check()
    commands = defaultdict(Swept)
    for line in inventory.result.output.splitlines():
        kind, *words = line.split()
        if kind == "command":
            command = commands[tuple(words)]
        elif kind == "reported":
            command.reported.add(words[0])
        else:
            command.silent_bytes += int(words[0])
    return dict(commands)


@pytest.fixture(scope="module")
def modelled():
    """The request fields of each command, its driver data among them, under the same keys."""
    return {(FAMILIES[command["form"]], command["name"].removeprefix("METHOD_")):
            [{**row, "driver": section["driver"]}
             for section in uverbs_abi("show", command["name"]).get("sections", ())
             if section["direction"] == "request" for row in section["fields"]]
            for command in uverbs_abi("list")}


def test_every_command_has_a_reported_field(swept, modelled):
    assert {key for key, command in swept.items() if command.reported} == modelled.keys()


def test_every_command_that_ignores_a_field_shows_one_silent(swept, modelled):
    assert [key for key, rows in modelled.items()
            if any(row["verdict"] != "used" and not row["driver"] for row in rows)
            and not swept[key].silent_bytes] == []


def test_every_field_that_can_be_used_is_reported_somewhere(swept, modelled):
    """Driver data is shared by several commands, and one of them is enough.

    What INVOKE_WRITE carries is reported under the name of the command that it wraps.
    """
    anywhere = set().union(*(command.reported for command in swept.values()))
    assert [(*key, row["name"]) for key, rows in modelled.items() for row in rows
            if row["verdict"] != "ignored" and key != ("ioctl", "INVOKE_WRITE")
            and row["name"] not in (anywhere if row["driver"] else swept[key].reported)] == []
