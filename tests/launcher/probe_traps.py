"""Prints the calls that are trapped. Its launcher is stopped, so those wait for a signal."""

import ctypes
import errno
import os
import signal
import socket
import sys
import tempfile

libc = ctypes.CDLL(None, use_errno=True)
buffer = ctypes.create_string_buffer(512)
scratch = tempfile.NamedTemporaryFile()
path, file = scratch.name.encode(), scratch.fileno()
sender, _ = socket.socketpair()
node = os.open("/dev/infiniband/rdma_cm", os.O_RDWR)
CALLS = {
    "write": lambda: libc.write(file, b"text", 4),
    "fstat": lambda: libc.fstat(file, buffer),
    "stat": lambda: libc.stat(path, buffer),
    "access": lambda: libc.access(path, os.R_OK),
    "open-to-read": lambda: libc.open(path, os.O_RDONLY),
    "open-to-write": lambda: libc.open(path, os.O_WRONLY | os.O_CREAT | os.O_TRUNC, 0o666),
    "open-as-fopen-w+": lambda: libc.open(path, os.O_RDWR | os.O_CREAT | os.O_TRUNC, 0o666),
    "open-as-a-node": lambda: libc.open(path, os.O_RDWR),
    "dup": lambda: libc.dup(file),
    "send": lambda: libc.send(sender.fileno(), b"text", 4, 0),
    "write-to-a-node": lambda: libc.write(node, b"text", 4),
}

print("ready", flush=True)
sys.stdin.readline()
signal.signal(signal.SIGALRM, lambda *_: None)
signal.setitimer(signal.ITIMER_REAL, 0.002, 0.002)
trapped = [name for name, call in CALLS.items() if call() < 0 and ctypes.get_errno() == errno.EINTR]
signal.setitimer(signal.ITIMER_REAL, 0)
os.kill(os.getppid(), signal.SIGCONT)
print(*trapped)
