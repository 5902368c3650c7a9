"""Reads docs/catalogue.md and the product's source, and finds where the two disagree."""

import re
from dataclasses import dataclass
from functools import cache

from support.paths import SOURCE

PAGE = SOURCE / "docs/catalogue.md"

# These hold the help, the banner, the trace, and names that are read from sysfs.
WITHOUT_REPORTS = {"vg-uverbs/base/options.cpp", "vg-uverbs/main.cpp",
                   "vg-uverbs/commands/trace.cpp", "vg-uverbs/known/device_nodes.cpp"}
# Memcheck prints these itself, around the tool's names and origins.
MEMCHECKS_WORDS = ["Syscall param %s points to %s byte(s)", "Syscall param %s contains %s byte(s)",
                   "uninitialised", "unaddressable",
                   "Conditional jump or move depends on uninitialised value(s)"]
# Words of the page that the model or main.cpp puts into a gap, or that are made of two strings.
FILLINGS = ["attr.is_global is set", "of response at", "at exit", "device's ports"]
MEMCHECKS_KINDS = {"SyscallParam", "UninitCondition"}

STRING = r'"((?:\\.|[^"\\\n])*)"'
TOKEN = re.compile(r"//[^\n]*|^#\s*(?:include|error)[^\n]*|'(?:\\.|[^'\\])'"
                   rf"|(?P<literal>(?:{STRING}\s*)+)", re.MULTILINE)
NOT_FOR_USERS = re.compile(r"\b(_*asm_*|\w*assert\w*|\w*panic)\b")
GAP = re.compile(r"(%['l]*(?:pS|[sdux])|\{x?\})")
STATUS_OR_EVENT = re.compile(r"\bIBV_(?:WC|EVENT)_\w+_(?:ERR|FATAL)\b")


@dataclass
class Entry:
    section: str
    title: str
    text: str

    def block(self, language):
        found = re.search(rf"(?ms)^```{language}\n(.*?)^```$", self.text)
        return found[1] if found else ""

    def part(self, name):
        found = re.search(rf"(?m)^- \*\*{name}:\*\* (.+(?:\n  .+)*)", self.text)
        return found[1] if found else ""

    @property
    def quotes(self):
        return [quote for line in self.block("text").splitlines() if line
                for quote in line.split(" | ")]

    @property
    def suppression(self):
        """The lines after an entry's name in a suppression file. Empty if there can be none."""
        found = re.match(r"`(Memcheck:\w+)`(?: with `(.+?)`)?", self.part("Suppression"))
        return [line for line in found.groups() if line] if found else []

    @property
    def kinds(self):
        return re.findall(r"`([A-Z]\w+)`", self.part("Suppression").partition("XML kind")[2])

    def lacks(self):
        # Only a program can show that a suppression works.
        example = self.block("c") or (not self.suppression and self.part("Example"))
        parts = {"wording": self.quotes, "meaning": self.part("Meaning"), "example": example,
                 "fix": self.part("Fix"),
                 "suppression": self.suppression or self.part("Suppression").startswith("None.")}
        return [name for name, there in parts.items() if not there]


def entries_in(page):
    return [Entry(section.partition("\n")[0], *entry.split("\n", 1))
            for section in page.split("\n## ")[1:] for entry in section.split("\n### ")[1:]]


def read_product():
    """The text of each file that can word a report, by its path."""
    files = [file for folder in ("vg-uverbs", "verbs-runtime")
             for file in sorted((SOURCE / folder).rglob("*"))
             if file.suffix in (".c", ".cpp", ".h")]
    files.append(SOURCE / "abi-model/walk/objections.cpp")
    return {str(file.relative_to(SOURCE)): file.read_text() for file in files}


@cache
def literals_in(code):
    """Each string, with the part of its statement that comes before it."""
    found, statement, position = [], "", 0
    for token in TOKEN.finditer(code):
        statement = re.split(r"[;{}]", statement + code[position:token.start()])[-1]
        position = token.end()
        if token["literal"]:
            text = "".join(re.findall(STRING, token["literal"])).replace(r"\n", "")
            found.append((statement, text))
    return found


def words_of(product):
    """What the tool can print, and the first lines that only the device has."""
    for path, code in product.items():
        for statement, text in literals_in(code):
            if path.startswith("verbs-runtime/"):
                is_printed = statement.rstrip().endswith("tell(")
            else:
                is_printed = not (path in WITHOUT_REPORTS or NOT_FOR_USERS.search(statement))
            if is_printed and not text.lstrip().startswith("<"):
                yield path, text


def is_a_wording(text):
    """Shorter strings are names, and the joints between wordings."""
    return len(text.split()) >= 3 and re.search(r"[a-z]{2}", GAP.sub("", text))


@cache
def longest_piece_of(text):
    return max(GAP.split(text.strip())[::2], key=len)


@cache
def pattern_of(text):
    """Its groups are the fixed pieces, and its matches may overlap."""
    return re.compile("(?=%s)" % "".join(
        f"({re.escape(piece)})" if index % 2 == 0 else
        "[-0-9a-f,]+" if piece[-1] in "dux" else ".*?"
        for index, piece in enumerate(GAP.split(text.strip()))))


def matches(text, quote):
    return list(pattern_of(text).finditer(quote)) if longest_piece_of(text) in quote else []


def words_without_source(quote, texts):
    """The plain words of a quote that no string accounts for. Names and numbers are examples."""
    spans = [match.span(group) for text in texts for match in matches(text, quote)
             for group in range(1, match.re.groups + 1)]
    return [word[0] for word in re.finditer(r"(?<!\S)[A-Z]?[a-z']+(?=[,:]?(\s|$))", quote)
            if not any(start <= word.start() and word.end() <= end for start, end in spans)]


def names_of(product):
    """The XML kinds, and the suppression names or their endings."""
    def table(path, name):
        return re.search(rf"(?s)\b{name}\[\] = \{{(.*?)\}};", product[path])[1]

    errors = "vg-uverbs/base/errors.cpp"
    kinds = {text for _, text in words_of(product) if re.fullmatch(r"Uverbs[A-Z]\w+", text)}
    kinds |= set(re.findall(r'\{"(\w+)"', table("vg-uverbs/base/unfollowed.cpp", "warnings")))
    second = r'\{"\w+", "(.+?)"'
    return kinds, {*re.findall(second, table(errors, "breach_names")),
                   *(f":{end}" for end in re.findall(second, table(errors, "misuse_names")))}


def statuses_and_events_of(product):
    return {name for path, code in product.items()
            if path.startswith(("vg-uverbs/explain/", "verbs-runtime/"))
            for name in STATUS_OR_EVENT.findall(code)}


def disagreements(page, product):
    entries = entries_in(page)
    quotes = [quote for entry in entries for quote in entry.quotes]
    words = list(words_of(product))
    found = [f'"{entry.title}" lacks its {part}' for entry in entries for part in entry.lacks()]

    found += [f'no entry quotes "{text}" of {path}' for path, text in words
              if is_a_wording(text) and not any(matches(text, quote) for quote in quotes)]
    texts = {*MEMCHECKS_WORDS, *FILLINGS, *(text for _, text in words)}
    found += [f'the product does not say "{quote}": {" ".join(rest)}' for quote in quotes
              if (rest := words_without_source(quote, texts))]

    kinds, suppressions = names_of(product)
    found += [f"no entry has the suppression name {name}" for name in sorted(suppressions)
              if not any(entry.suppression[-1].endswith(name)
                         for entry in entries if entry.suppression)]
    for what, listed, real in [
            ("XML kind", {kind for entry in entries for kind in entry.kinds} - MEMCHECKS_KINDS,
             kinds),
            ("status or event", set(STATUS_OR_EVENT.findall(" ".join(quotes))),
             statuses_and_events_of(product))]:
        found += [f"no entry has the {what} {name}" for name in sorted(real - listed)]
        found += [f"the product has no {what} {name}" for name in sorted(listed - real)]
    return found
