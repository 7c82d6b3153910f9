"""Installs conda-forge packages with no conda tool. Usage: rattler_install.py PREFIX PACKAGE..."""

import asyncio
import os
import re
import sys

from rattler import MatchSpec, VirtualPackage, install, solve


async def install_packages(prefix: str, packages: list[str]) -> None:
    # In NAME=VERSION=BUILD, micromamba takes the version as a prefix, and rattler as the whole.
    packages = [re.sub(r"^([\w-]+)=([\d.]+)=", r"\1 \2.* ", package) for package in packages]
    specs = [MatchSpec(package, strict=False) for package in packages]
    records = await solve(["conda-forge"], specs, virtual_packages=VirtualPackage.detect())
    await install(records, prefix, show_progress=sys.stderr.isatty())


if __name__ == "__main__":
    asyncio.run(install_packages(sys.argv[1], sys.argv[2:]))
    os._exit(0)  # py-rattler crashes while the interpreter shuts down.
