"""The device cannot refuse a command or fail a request without a reason."""

import re
import shlex

import pytest

from support.fabric import run
from support.paths import BUILD, SOURCE

PRELUDE = """\
#include "verbs-runtime/cm/abi.h"
#include "verbs-runtime/device/transports.h"
using namespace runtime;
extern Qp& qp;
extern WorkRequest request;
extern Completion entry;
extern const Reason why;
extern const char* computed;
"""

# Each way to fail: without a proper reason, and with one.
WAYS = [
    ("refuse(EINVAL);", 'refuse(EINVAL, "Why");'),
    ("refuse_routinely(EAGAIN);", 'refuse_routinely(EAGAIN, "Why");'),
    ("require(false);", 'require(false, "Why");'),
    ("require(false, EBUSY);", 'require(false, EBUSY, "Why");'),
    ("throw Refusal{EINVAL};", "throw Refusal{EINVAL, why};"),
    ('refuse(EINVAL, "");', 'refuse(EINVAL, "Why");'),
    ("refuse(EINVAL, computed);", 'refuse(EINVAL, "Why {}", computed);'),
    ('refuse(EINVAL, "Why {}");', 'refuse(EINVAL, "Why {}", 1);'),
    ('refuse(EINVAL, "Why", 1);', 'refuse(EINVAL, "Why {x}", 1);'),
    ('refuse(EINVAL, "Why.");', 'refuse(EINVAL, "Why");'),
    (r'refuse(EINVAL, "Why\nnot");', 'refuse(EINVAL, "Why not");'),
    ("qp.finish_request(request, 0, Status::kLocalLength);",
     "qp.finish_request(request, 0, {Status::kLocalLength, why});"),
    ("(void)Outcome(Status::kLocalLength);", '(void)Outcome(Status::kLocalLength, "Why");'),
    ("entry.status = Status::kLocalLength;", "entry.status = Outcome(Status::kLocalLength, why);"),
    ("qp.fail(FatalEvent::kQpFatal);", "qp.fail(FatalEvent::kQpFatal, why);"),
    ("qp.async_events.raise(FatalEvent::kCqError);",
     "qp.async_events.raise(FatalEvent::kCqError, why);"),
    ("qp.receive({}, {});", 'qp.tell("{} dropped it", qp.receive({}, {}).reason());'),
    ("cm::make_event(cm::FailureType::kRejected);",
     "(void)cm::Failure(cm::FailureType::kRejected, 8, why);"),
]


def rejected_among(statements, directory):
    """Compiles them all at once, a line each."""
    source = directory / "ways.cpp"
    source.write_text(PRELUDE + "#line 1\n" + "".join(
        f"void way{index}() {{ {statement} }}\n" for index, statement in enumerate(statements)))
    compiler = shlex.split(re.search(r"(?m)^CXX = (.*)$", (BUILD / "Makefile").read_text())[1])
    done = run([*compiler, "-std=c++20", "-fsyntax-only", "-Werror=unused-result", f"-I{SOURCE}",
                source], env={"LC_ALL": "C"})
    lines = {int(line) for line in re.findall(r"ways\.cpp:(\d+):\d+: +(?:error|in )", done.stderr)}
    assert bool(lines) == (done.returncode != 0), done
    return [statement for line, statement in enumerate(statements, 1) if line in lines]


def test_a_failure_without_a_reason_does_not_compile(tmp_path):
    without, with_one = map(list, zip(*WAYS))
    assert rejected_among(with_one, tmp_path) == []
    assert rejected_among(without, tmp_path) == without


@pytest.mark.parametrize("target, inputs", [("uverbs", 2000), ("rdma_cm", 2000), ("queues", 2000),
                                            ("events", 100)])
def test_every_failure_of_random_input_has_a_whole_reason(target, inputs):
    done = run([BUILD / f"tests/device/fuzz/random_{target}", inputs])
    assert done.returncode == 0 and int(done.stdout.split()[0]) > 10000, done


def test_a_line_to_the_server_takes_whole_messages_and_ends_at_any_other():
    done = run([BUILD / "tests/device/fuzz/random_messages", 100])
    assert done.returncode == 0, done
