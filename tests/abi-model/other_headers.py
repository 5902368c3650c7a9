"""Audits of headers that `make check-newest-headers` downloads. No other target runs these."""

import json

from support.fabric import run
from support.paths import BUILD, UVERBS_ABI


def audit(name):
    result = run([UVERBS_ABI, "audit", "--json", BUILD / "downloads" / name / "root/usr/include"])
    assert result.stderr == ""
    return json.loads(result.stdout)


def test_the_newest_headers_are_covered():
    assert audit("headers-newest")["findings"] == []


def test_the_model_has_nothing_that_the_newest_headers_lack():
    assert audit("headers-newest")["absent_from_headers"] == []


def test_the_headers_of_linux_6_12_are_covered():
    assert audit("headers-6.12")["findings"] == []


def test_all_that_linux_6_12_lacks_says_since_when_it_exists():
    report = audit("headers-6.12")
    assert "UVERBS_METHOD_REG_MR" in report["absent_from_headers"]
    assert report["absent_without_since"] == []
