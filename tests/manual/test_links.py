"""Every link in the README and the manual leads somewhere, and every page is linked to."""

import re
from urllib.parse import urlsplit

from support.paths import SOURCE


def pages_of(root):
    return [root / "README.md", *sorted((root / "docs").glob("*.md"))]


def prose_of(page):
    return re.sub(r"(?ms)^ *```.*?^ *```$", "", page.read_text())


def anchors_of(page):
    """As GitHub makes them."""
    anchors = []
    for heading in re.findall(r"(?m)^#+ (.*)", prose_of(page)):
        anchors.append(re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-"))
    return {f"{anchor}-{repeats}" if (repeats := anchors[:index].count(anchor)) else anchor
            for index, anchor in enumerate(anchors)}


def links_of(page):
    """The text, the file and the anchor of each that stays in the project."""
    for link in re.findall(r"\]\(([^)\s]+)\)", re.sub(r"`[^`]*`", "", prose_of(page))):
        parts = urlsplit(link)
        if not parts.scheme:
            yield link, (page.parent / parts.path).resolve() if parts.path else page, parts.fragment


def faults_in(root):
    pages = pages_of(root)
    links = [(page, *link) for page in pages for link in links_of(page)]
    reached = {target for page, _, target, _ in links if target != page}
    return [*(f"{page.name}: {link} leads nowhere" for page, link, target, anchor in links
              if not target.exists() or (anchor and anchor not in anchors_of(target))),
            *(f"{page.name}: nothing links to it" for page in pages[1:] if page not in reached)]


def test_all_links_resolve():
    assert faults_in(SOURCE) == []


def test_faults_are_noticed(tmp_path):
    (tmp_path / "docs").mkdir()
    (tmp_path / "README.md").write_text(
        "[good](docs/a.md#the-qps-state) [anchor](docs/a.md#comment) [`file`](docs/c.md)\n")
    (tmp_path / "docs/a.md").write_text("# The `QP`'s state\n```sh\n# comment\n```\n")
    (tmp_path / "docs/b.md").write_text("# Alone\n[itself](#alone)\n")
    assert faults_in(tmp_path.resolve()) == ["README.md: docs/a.md#comment leads nowhere",
                                             "README.md: docs/c.md leads nowhere",
                                             "b.md: nothing links to it"]
