"""Writes logs in the form that Valgrind does, and runs uverbs-report on them."""

from pathlib import Path
from xml.sax.saxutils import escape

from support.fabric import run
from support.paths import UVERBS_REPORT, configured

DATA = Path(__file__).with_name("data")
LIBRARIES = "/usr/lib/x86_64-linux-gnu"
STATIC_RATE = "uverbs(MODIFY_QP.dest.static_rate)"
REASON = "The kernel uses this field because attr_mask has IBV_QP_AV"


def tag(name, text):
    return f"<{name}>{escape(str(text))}</{name}>\n" if text is not None else ""


def frame(function, source=None, line=None, obj="/src/app", address=0x109000):
    directory, _, file = source.rpartition("/") if source else (None, None, None)
    return (f"<frame>\n{tag('ip', hex(address))}{tag('obj', obj)}{tag('fn', function)}"
            f"{tag('dir', directory)}{tag('file', file)}{tag('line', line)}</frame>\n")


IOCTL = frame("ioctl", obj=f"{LIBRARIES}/libc.so.6")
MODIFY_QP = frame("ibv_modify_qp", obj=f"{LIBRARIES}/libibverbs.so.1.14.44.0")
PRELOAD = f"vgpreload_uverbscheck-{configured('VALGRIND_PLATFORM')}.so"
MALLOC = frame("malloc", obj=f"/opt/uverbscheck/{PRELOAD}")
CONNECT = frame("connect_qp", "/src/connect.c", 42)
MAIN = frame("main", "/src/main.c", 7)


def error(kind, what, *frames, aux=(), unique=0):
    what = tag("what", what)
    if kind.startswith("Leak_"):
        what = f"<xwhat>\n{what.replace('what>', 'text>')}</xwhat>\n"
    return (f"<error>\n{tag('unique', hex(unique))}{tag('kind', kind)}{what}"
            f"<stack>\n{''.join(frames)}</stack>\n"
            f"{''.join(tag('auxwhat', text) for text in aux)}</error>\n")


def param(name=STATIC_RATE, *frames, **more):
    return error("SyscallParam", f"Syscall param {name} points to uninitialised byte(s)",
                 IOCTL, MODIFY_QP, *(frames or (CONNECT, MAIN)), aux=[REASON], **more)


def leak(*frames, size=8, kind="Leak_DefinitelyLost"):
    return error(kind, f"{size:,} bytes in 1 blocks are lost in loss record 1 of {size}",
                 MALLOC, *frames)


def log(*parts, decoded=12, protocol=4, options=()):
    arguments = "".join(tag("arg", option) for option in options)
    summary = "" if decoded is None else (
        f"<uverbs_summary><decoded>{decoded}</decoded><undecoded>1</undecoded>"
        "<unknown_attributes>2</unknown_attributes></uverbs_summary>\n")
    return (f'<?xml version="1.0"?>\n\n<valgrindoutput>\n{tag("protocolversion", protocol)}'
            f"<args><vargv>{arguments}</vargv></args>\n"
            f"<status><state>RUNNING</state></status>\n{''.join(parts)}"
            f"<status><state>FINISHED</state></status>\n{summary}</valgrindoutput>\n")


class Workspace:
    """A directory in which logs are written and judged."""

    def __init__(self, path):
        self.path = path

    def write(self, name, text):
        file = self.path / name
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(text.encode(errors="surrogateescape") if isinstance(text, str) else text)
        return name

    def read(self, name):
        return (self.path / name).read_text()

    def report(self, *arguments):
        return run([UVERBS_REPORT, *arguments], cwd=self.path)

    def judge(self, text, *options):
        return self.report(*options, self.write("run.xml", text))


def outcome(result):
    """The exit status and the last line."""
    return result.returncode, (result.stdout or result.stderr).splitlines()[-1]
