"""Hooks for the whole suite."""

from collections import defaultdict

from support.cases import Case


def pytest_configure(config):
    config.addinivalue_line("markers", "xdist_group(name): tests that share one worker")


def pytest_collection_finish(session):
    """Has each shared Valgrind run execute only the cases that were selected."""
    selected = defaultdict(set)
    for item in session.items:
        parameters = item.callspec.params.values() if hasattr(item, "callspec") else ()
        for case in parameters:
            if isinstance(case, Case):
                selected[case.run].add(case.name)
    for run, names in selected.items():
        run.names = sorted(names)
