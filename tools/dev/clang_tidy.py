"""Runs clang-tidy in parallel, on the sources that it has not already found clean."""

import json
import re
import shlex
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from dev.build import build, configure
from dev.workspace import CACHE, CORES, ROOT, capture, compiler_turn, digest, output, say

CLEAN = CACHE / "clang-tidy"


@cache
def read(path: Path) -> str:
    return path.read_text(errors="replace")


@dataclass(frozen=True)
class Unit:
    source: Path
    files: frozenset[Path]  # The source and the project's headers that it reaches.
    precompiled: Path | None  # The header that the build precompiles for it.
    stamp: Path  # Exists once a unit with this content, flags and configuration has been clean.


def reached_files(source: Path, folders: list[Path]) -> frozenset[Path]:
    reached = {source}
    pending = [source]
    while pending:
        file = pending.pop()
        for name in re.findall(r'^\s*#\s*include\s*["<]([^">]+)', read(file), re.MULTILINE):
            headers = {folder / name for folder in [file.parent, *folders]} - reached
            found = [header.resolve() for header in headers if header.is_file()]
            pending += set(found) - reached
            reached.update(found)
    return frozenset(reached)


def describe(source: Path, command: str) -> Unit:
    folders = [Path(folder) for folder in re.findall(r' (?:-I|-isystem )"?(/.*?)"?(?= -)', command)]
    files = reached_files(source, [folder for folder in folders if folder.is_relative_to(ROOT)])
    settings = [ROOT / ".clang-tidy", ROOT / "environment.yml"]
    key = digest(command.replace(str(ROOT), ""), *map(read, [*settings, *sorted(files)]))
    precompiled = [Path(word) for word in shlex.split(command) if word.endswith("/cmake_pch.hxx")]
    return Unit(source, files, next(iter(precompiled), None), CLEAN / key)


def compile_commands(folder: Path) -> dict[Path, str]:
    entries = json.loads((folder / "compile_commands.json").read_text())
    return {Path(entry["file"]): entry["command"] for entry in entries}


def units_for(files: list[Path], folder: Path) -> list[Unit]:
    """A header is checked through the smallest unit that includes it."""
    commands = compile_commands(folder)
    units = [describe(*item) for item in commands.items() if not item[0].is_relative_to(folder)]
    chosen = [unit for unit in units if unit.source in files]
    for file in files:
        if not any(file in unit.files for unit in chosen):
            chosen += sorted((unit for unit in units if file in unit.files), key=lambda u: len(u.files))[:1]
    return chosen


def precompile(header: Path, folder: Path) -> None:
    """Clang cannot read GCC's precompiled header, and prefers one of its own that lies beside it."""
    for_gcc, for_clang = Path(f"{header}.gch"), Path(f"{header}.pch")
    build("release", str(for_gcc.relative_to(folder)))  # Ninja knows when it is out of date.
    if for_clang.exists() and for_clang.stat().st_mtime > for_gcc.stat().st_mtime:
        return
    compiler, *words = shlex.split(compile_commands(folder)[Path(f"{header}.cxx")])
    flags = [f"--target={Path(compiler).name.removesuffix('-g++')}", *words[: words.index("-include")]]
    flags += ["-fpch-instantiate-templates", "-Xclang", "-include", "-Xclang", str(header)]
    output("clang++", *flags, "-c", f"{header}.cxx", "-o", for_clang)


def check(unit: Unit, folder: Path) -> bool:
    result = capture("clang-tidy", "--quiet", "-p", folder, unit.source)
    if result.returncode == 0:
        unit.stamp.touch()
    else:
        print(re.sub(r"^\d+ warnings? .*generated\.\n", "", result.stdout, flags=re.MULTILINE), flush=True)
    return result.returncode == 0


def clang_tidy(files: list[Path]) -> bool:
    folder = configure("release")
    targets = output("ninja", "-C", folder, "-t", "targets", "all")
    build("release", *re.findall(r"^([^/\s].*\.pb\.h): ", targets, re.MULTILINE))
    units = [unit for unit in units_for(files, folder) if not unit.stamp.exists()]
    if not units:
        return True
    CLEAN.mkdir(exist_ok=True)
    for header in {unit.precompiled for unit in units if unit.precompiled}:
        precompile(header, folder)
    with compiler_turn(), ThreadPoolExecutor(CORES) as pool:
        say(f"clang-tidy: {len(units)} to check")
        results = list(pool.map(lambda unit: check(unit, folder), units))
    return all(results)
