"""A machine of stand-ins, on which bootstrap's choices can be seen without a build."""

import os
import shutil

from support.fabric import run
from support.paths import SOURCE

PACKAGE_MANAGERS = ("apt-get", "apt-cache", "apt-config", "dpkg", "dpkg-query", "dnf", "sudo")
NEVER_REAL = {*PACKAGE_MANAGERS, "conda", "mamba", "micromamba", "valgrind", "id", "pkg-config"}


def script(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.unlink(missing_ok=True)
    path.write_text(f"#!/bin/sh\n{text}\n")
    path.chmod(0o755)


def valgrind_pc(prefix, version):
    return (f"prefix={prefix}\nlibdir={prefix}/lib\nincludedir={prefix}/include\nplatform=any\n\n"
            f"Name: Valgrind\nDescription: stand-in\nVersion: {version}\n")


def valgrind_source(parent, version):
    """Builds and installs a launcher that starts anything."""
    tree = parent / f"valgrind-{version}"
    script(tree / "configure", """
        prefix=${1#--prefix=}
        printf 'all:\\ninstall:\\n\\tmkdir -p $(DESTDIR)%s\\n\\tcp -R files/. $(DESTDIR)%s\\n' \\
          "$prefix" "$prefix" >Makefile""")
    (tree / "configure.ac").write_text(f"AC_INIT([Valgrind],[{version}],[nobody])\n")
    script(tree / "files/bin/valgrind", "true")
    (tree / "files/lib/pkgconfig").mkdir(parents=True)
    (tree / "files/lib/pkgconfig/valgrind.pc").write_text(valgrind_pc("/final", version))
    return tree


class Machine:
    """Has compilers and libraries, no Valgrind, and a user who is not root."""

    def __init__(self, root, commands):
        self.root = root
        self.bin = root / "bin"
        self.prefix = root / "prefix"
        self.checkout = root / "checkout"
        self.env = {"PATH": f"{self.bin}:{commands}", "HOME": str(root), "CI": "",
                    "VALGRIND_MIRROR": f"file://{root}/releases", "VALGRIND_SOURCE": "",
                    "PKG_CONFIG_PATH": "", "MAMBA_EXE": "", "CONDA_EXE": "", "MAKEFLAGS": ""}
        shutil.copytree(SOURCE / "packaging", self.checkout / "packaging")
        shutil.copy(SOURCE / "bootstrap", self.checkout)
        script(self.checkout / "packaging/try-installation.sh", "true")
        (self.checkout / "m4").mkdir()
        (self.checkout / "configure.ac").touch()
        script(self.checkout / "configure", f"""
            printf '%s\\n' "$@" >{root}/configured
            echo 'all demo clean install-in-prefix install-system:; @echo $@ >>{root}/made' \\
              >Makefile""")
        (root / "lacking").touch()
        self.command("id", "[ $1 = -u ] && echo ${UID_HERE:-1000} || echo someone")
        self.command("gcc", "true")
        self.command("g++", "true")
        self.command("pkg-config", f"""
            case "$*" in *.pc) exec {shutil.which("pkg-config")} "$@";; *" valgrind") exit 1;; esac
            ! echo "$*" | grep -qFf {root}/lacking""")

    def command(self, name, text):
        script(self.bin / name, text)

    def recorded(self, name, text="exit 1"):
        self.command(name, f'echo "{name} $*" >>{self.root}/calls\n{text}')

    def lack(self, library):
        (self.root / "lacking").write_text(f"{library}\n")

    @property
    def supply(self):
        """The shell command that ends the lack."""
        return f": >{self.root}/lacking"

    def install_valgrind(self, version, libraries=True):
        prefix = self.root / "system"
        script(prefix / "bin/valgrind", f"echo valgrind-{version}")
        (self.bin / "valgrind").symlink_to(prefix / "bin/valgrind")
        files = ["include/pub_tool_tooliface.h", "lib/pkgconfig/valgrind.pc"]
        for name in files + ["lib/valgrind/libcoregrind-any.a"] * libraries:
            (prefix / name).parent.mkdir(parents=True, exist_ok=True)
            (prefix / name).write_text(valgrind_pc(prefix, version))
        return prefix / "lib/pkgconfig/valgrind.pc"

    def release(self, version):
        """Offers this source as Valgrind's own download."""
        releases = self.root / "releases"
        tree = valgrind_source(releases, version)
        return shutil.make_archive(str(tree), "bztar", releases, tree.name)

    def bootstrap(self, *arguments, **env):
        return run([self.checkout / "bootstrap", *arguments], env={**self.env, **env},
                   cwd=self.root)

    def install(self, *options, **env):
        return self.bootstrap("install", f"--prefix={self.prefix}", *options, **env)

    def lines(self, name):
        """Of `calls`, `configured` or `made`."""
        file = self.root / name
        return file.read_text().splitlines() if file.exists() else []


def link_commands(directory, without):
    """Fills a directory for PATH with the machine's commands, but for some."""
    for name in os.listdir("/usr/bin"):
        if name not in without:
            (directory / name).symlink_to(f"/usr/bin/{name}")
    return directory
