"""Boots the guest, runs one command there and exits with its status.

    PYTHONPATH=tests python3 -m kernel.vm [--siw] ibv_devinfo
"""

import sys

from kernel.vm.guest import Guest, GuestError, why_unavailable

GUEST_FAILED = 125


def main(command: list[str]) -> int:
    driver, command = ("siw", command[1:]) if command[:1] == ["--siw"] else ("rxe", command)
    problem = why_unavailable() if command else __doc__
    if problem:
        print(problem, file=sys.stderr)
        return GUEST_FAILED
    try:
        with Guest() as guest, guest.using(driver):
            result = guest.run(command)
    except GuestError as error:
        print(error, file=sys.stderr)
        return GUEST_FAILED
    sys.stdout.write(result.stdout)
    sys.stderr.write(result.stderr)
    return result.returncode


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
