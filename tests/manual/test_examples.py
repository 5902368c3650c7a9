"""Each example of docs/catalogue.md prints what its entry says, and its suppression hides that."""

import os
import re
import tempfile
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from xml.etree import ElementTree

import pytest

from explain.runs import AS_ERRORS, HIDE_REASONS
from manual.catalogue import PAGE, entries_in
from support import fabric
from support.paths import BUILD, SOURCE, UVERBS_RUN

ENTRIES = [entry for entry in entries_in(PAGE.read_text()) if entry.block("c")]

pytestmark = pytest.mark.xdist_group("catalogue")


@dataclass(frozen=True)
class Setting:
    words: tuple
    explains: bool

    @staticmethod
    def of(entry):
        comment = re.match(r"// (.*)", entry.block("c"))
        return Setting(tuple(comment[1].split() if comment else ()),
                       entry.section == "Explanations")

    def command(self, options, program):
        def starting_with(*prefixes):
            return [word for word in self.words if word.startswith(prefixes)]

        if self.explains:
            options = [*options, AS_ERRORS, "--uverbs-misuse=no"]
        preparation = HIDE_REASONS if self.explains else "true"
        return [UVERBS_RUN, *starting_with("--device"), "env", *starting_with("RDMAV_"),
                "bash", "-c", f'{preparation} && exec "$@"', "bash",
                *fabric.valgrind(*starting_with("--uverbs-", "--track-"), *options), *program]


@pytest.fixture(name="stage", scope="module")
def build_the_stage(tmp_path_factory):
    directory = tmp_path_factory.mktemp("catalogue")
    functions = [f"static void example_{number}(void) {{\n{entry.block('c')}}}"
                 for number, entry in enumerate(ENTRIES)]
    table = ", ".join(f"example_{number}" for number in range(len(ENTRIES)))
    (directory / "examples.c").write_text("\n".join([
        '#include "tests/manual/stage.h"', *functions,
        f"void (*const examples[])(void) = {{{table}}};\n"]))
    built = fabric.run(["cc", "-g", "-O0", "-fno-builtin", f"-I{SOURCE}", "-o", "stage",
                        "examples.c", SOURCE / "tests/manual/stage.c", "-libverbs", "-lrdmacm",
                        "-lmlx5"], cwd=directory)
    assert built.returncode == 0, built
    return directory / "stage"


@cache
def logs_of(stage, setting, suppressed):
    """By title, the XML logs of each example with this setting, and of any child of its own."""
    chosen = {number: entry for number, entry in enumerate(ENTRIES) if Setting.of(entry) == setting}
    directory = Path(tempfile.mkdtemp(dir=stage.parent))
    (directory / "page.supp").write_text("".join(
        "\n".join(["{", entry.title, *entry.suppression, "obj:*", "}\n"])
        for entry in chosen.values() if suppressed and entry.suppression))
    options = ["--xml=yes", f"--xml-file={directory}/%p.xml", "--gen-suppressions=all",
               f"--suppressions={directory}/page.supp", "--leak-check=no",
               "--show-leak-kinds=none", "--errors-for-leak-kinds=none"]
    done = fabric.run(setting.command(options, [stage, *chosen]), timeout=500, cwd=directory,
                      env={"PATH": f"{BUILD}/bin:{os.environ['PATH']}"})
    assert done.returncode == 0, done
    # A child that runs a command leaves half a log.
    logs = [ElementTree.fromstring(text) for file in directory.glob("*.xml")
            if "</valgrindoutput>" in (text := file.read_text())]
    return {chosen[int(number)].title:
            [log for log in logs if pid in (log.findtext("pid"), log.findtext("ppid"))]
            for number, pid in re.findall(r"(?m)^example (\d+) (\d+)$", done.stdout)}


def without_numbers(line):
    return re.sub(r"\b(0x[0-9a-f]+|\d+)\b", "N", line)


def lines_of(report):
    return [without_numbers(line.text) for line in report.iter() if line.tag in ("what", "auxwhat")]


def reports_of(entry, logs):
    """Those that have all the lines with which the entry starts."""
    start = entry.block("text").split("\n\n")[0].removeprefix("Warning: ")
    wanted = set(without_numbers(start).splitlines())
    return [report for log in logs for report in log if wanted <= set(lines_of(report))]


def each(entries):
    return pytest.mark.parametrize("entry", entries, ids=lambda entry: entry.title)


@each(ENTRIES)
def test_the_example_prints_what_the_entry_says(stage, entry):
    logs = logs_of(stage, Setting.of(entry), False)[entry.title]
    reports = reports_of(entry, logs)
    assert reports, "\n".join(line for log in logs for line in lines_of(log))
    assert [kind.text for kind in reports[0].iterfind("kind")] == entry.kinds
    assert [line.text for line in reports[0].iterfind("suppression/*")
            if line.tag in ("skind", "skaux")] == entry.suppression


@each([entry for entry in ENTRIES if entry.suppression])
def test_the_suppression_hides_it(stage, entry):
    logs = logs_of(stage, Setting.of(entry), True)[entry.title]
    assert [error.findtext("what") for log in logs for error in log.iterfind("error")] == []
    assert any(log.find("suppcounts/pair") is not None for log in logs)
