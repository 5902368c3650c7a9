"""Every SARIF output is valid, and has what GitHub needs to show a result."""

import json
import os
import shutil

import jsonschema
import pytest

from gate.logs import DATA, IOCTL, MAIN, STATIC_RATE, error, frame, leak, log, param, tag
from support.fabric import run, valgrind
from support.paths import BUILD, SOURCE

SCHEMA = BUILD / "downloads/sarif-schema.json"


@pytest.fixture(scope="module")
def validator():
    fetched = run([SOURCE / "tests/gate/fetch-sarif-schema", SCHEMA.parent])
    if not SCHEMA.exists():
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)(fetched.stderr)
    schema = json.loads(SCHEMA.read_text(encoding="utf-8-sig"))
    return jsonschema.validators.validator_for(schema)(schema)


def places(work, validator, *arguments):
    """The file and the line of each result."""
    work.report("--sarif=out.sarif", *arguments)
    document = json.loads(work.read("out.sarif"))
    validator.validate(document)
    run, = document["runs"]
    assert ({rule["id"] for rule in run["tool"]["driver"]["rules"]
             if rule["shortDescription"] and rule["fullDescription"] and rule["help"]}
            == {result["ruleId"] for result in run["results"]})
    return [(place["physicalLocation"]["artifactLocation"]["uri"],
             place["physicalLocation"]["region"]["startLine"])
            for result in run["results"] for place in result["locations"]]


def test_the_schema_can_refuse(validator):
    assert not validator.is_valid({"version": "2.1.0", "runs": [{"tool": {}}]})


def test_wild_jump(work, validator, execs):
    shutil.copy(execs, work.path)
    run(["prlimit", "--core=0", *valgrind("--xml=yes", "--xml-file=run.xml"), "./execs", "jump"],
        cwd=work.path)
    assert set(places(work, validator, "run.xml")) == {("execs", 1)}


def test_program_without_line_numbers(work, validator):
    run(["cc", "-o", "app", DATA / "execs.c"], cwd=work.path)
    run([*valgrind("--xml=yes", "--xml-file=run.xml"), "./app", "bug"], cwd=work.path)
    assert places(work, validator, "run.xml") == [("app", 1)]


@pytest.mark.parametrize("finding, place", [
    (error("InvalidJump", "Jump"), ("run.xml", 1)),
    (error("InvalidJump", "Jump", frame(None, obj=None)), ("run.xml", 1)),
    (leak(IOCTL), ("run.xml", 1)),
    (param(STATIC_RATE, frame("lib", obj="/opt/libmine.so"), frame("main", "main.c", 7)),
     ("main.c", 7)),
], ids=["no frame", "unknown frame", "system's frames", "caller with a line"])
def test_finding_without_a_line_of_its_own(work, validator, finding, place):
    assert places(work, validator, work.write("run.xml", log(finding))) == [place]


def test_all_that_a_run_can_hold(work, validator):
    stack = f"<stack>{MAIN}</stack>"
    twice = param().replace("</error>", 2 * (tag("auxwhat", "Block") + stack) + "</error>")
    warning = f"<uverbs_unfollowed>{tag('what', 'unfollowed')}{stack}</uverbs_unfollowed>"
    work.judge(log(leak(MAIN)), "--write-baseline=baseline.json")
    work.write("run.xml", log(leak(MAIN), twice, warning))
    assert len(places(work, validator, "--baseline=baseline.json", "--junit=junit.xml", "run.xml",
                      "absent.xml", DATA / "valgrind-3.27.1.xml")) == 5
    invocation, = json.loads(work.read("out.sarif"))["runs"][0]["invocations"]
    assert [each["level"] for each in invocation["toolExecutionNotifications"]] == [
        "error", "warning"]
    assert "<system-out>Warning: unfollowed" in work.read("junit.xml")
