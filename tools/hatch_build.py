"""Puts the programs in the wheel, on x86-64 Linux. Elsewhere the wheel is pure Python.

P2O_BUNDLE names the folder that `./dev package --bundle-only` made, or is "none" for a pure wheel anywhere.
"""

import os
import platform
import subprocess
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface
from hatchling.metadata.plugin.interface import MetadataHookInterface

ROOT = Path(__file__).resolve().parents[1]


def has_programs() -> bool:
    if chosen := os.environ.get("P2O_BUNDLE"):
        return chosen != "none"
    return platform.machine() == "x86_64" and platform.libc_ver()[0] == "glibc"


def build_bundle() -> str:
    # These confine Python to pip's build environment, which has no pip to set up the compiler with.
    environment = {name: value for name, value in os.environ.items() if not name.startswith("PYTHON")}
    command = [str(ROOT / "dev"), "package", "--bundle-only"]
    return subprocess.run(
        command, env=environment, stdout=subprocess.PIPE, text=True, check=True
    ).stdout.strip()


class BundleHook(BuildHookInterface):  # type: ignore[misc]
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        if not has_programs() or version == "editable":
            return
        bundle = Path(os.environ.get("P2O_BUNDLE") or build_bundle())
        build_data["pure_python"] = False
        build_data["tag"] = f"py3-none-{(bundle / 'PLATFORM').read_text().strip()}"
        for part in ("bin", "lib", "licenses"):
            build_data["force_include"][str(bundle / part)] = f"p2o_client/_bundle/{part}"


class CommandsHook(MetadataHookInterface):  # type: ignore[misc]
    def update(self, metadata: dict[str, Any]) -> None:
        roles = ("client", "server") if has_programs() else ()
        metadata["scripts"] = {f"p2o-{role}": f"p2o_client._launch:{role}" for role in roles}
