"""Gathers the programs, their libraries and the licences in a folder that runs from anywhere."""

import json
import re
import shutil
from pathlib import Path
from typing import Any

from dev import onnxruntime
from dev.build import build
from dev.environments import python_environment
from dev.workspace import CONDA, ROOT, Failure, output

PROGRAMS = ("p2o-client", "p2o-server", "p2o-worker")
MODULE = "lib/libp2o_remote.so"  # For `--server`.
COMPILED_IN = ("cli11", "indicators")
# All that is taken from the user's system.
GLIBC = re.compile(r"lib(c|m|dl|rt|pthread|resolv)\.so\.\d+|ld-linux-x86-64\.so\.2")


def libraries(files: list[Path]) -> dict[str, Path]:
    """What the files load, by the name under which they look for it."""
    found = {}
    for name, path in re.findall(r"^\s*(\S+) => (\S+)", output("ldd", *files), re.MULTILINE):
        if Path(path).resolve().is_relative_to(CONDA.resolve()):
            found[name] = Path(path).resolve()
        elif not GLIBC.fullmatch(name):
            raise Failure(f"{name} comes from this machine, not from environment.yml")
    return found


def copy_binary(source: Path, copy: Path, run_path: str | None = None) -> None:
    output("strip", "--strip-unneeded", "-o", copy, source)
    if run_path:  # As RPATH, which wins over a user's LD_LIBRARY_PATH.
        output(python_environment("package") / "patchelf", "--force-rpath", "--set-rpath", run_path, copy)
    # Conda writes its prefix into libraries, as where OpenSSL reads its settings. Strings keep their lengths.
    prefix = bytes(CONDA)
    copy.write_bytes(copy.read_bytes().replace(prefix, b"/usr".ljust(len(prefix), b"/")))
    copy.chmod(0o755)


def platform_tag(binaries: list[Path]) -> str:
    versions = re.findall(r" GLIBC_2\.(\d+)", output("objdump", "--private-headers", *binaries))
    return f"manylinux_2_{max(map(int, versions))}_x86_64"


def copy_licences(record: dict[str, Any], folder: Path) -> None:
    in_cache = Path(record["extracted_package_dir"], "info/licenses")
    if in_cache.is_dir():
        shutil.copytree(in_cache, folder)
    for name in record["files"]:
        if name.startswith("share/licenses/"):
            folder.mkdir(exist_ok=True)
            shutil.copyfile(CONDA / name, folder / Path(name).name)
    if not folder.exists():
        raise Failure(f"conda's cache has lost the licence of {record['name']}; delete {CONDA} and try again")


def copy_onnxruntime_licences(folder: Path) -> str:
    """Returns its line in the list."""
    library = onnxruntime.library()
    folder.mkdir()
    for name in ("LICENSE", "Privacy.md", "ThirdPartyNotices.txt"):
        shutil.copyfile(library.parents[1] / name, folder / name)
    return f"onnxruntime {library.name.removeprefix('libonnxruntime.so.')}: MIT"


def write_licences(files: set[Path], folder: Path) -> None:
    folder.mkdir()
    shutil.copyfile(ROOT / "LICENSE", folder / "LICENSE")
    unclaimed = {str(file.relative_to(CONDA.resolve())) for file in files}
    lines = [
        "p2o is under LICENSE. It includes these packages, each under the terms in its folder.",
        "",
        copy_onnxruntime_licences(folder / "onnxruntime"),
    ]
    for path in sorted((CONDA / "conda-meta").glob("*.json")):
        record = json.loads(path.read_text())
        if record["name"] in COMPILED_IN or not unclaimed.isdisjoint(record["files"]):
            unclaimed -= set(record["files"])
            copy_licences(record, folder / record["name"])
            lines.append(f"{record['name']} {record['version']}: {record['license']}")
        if record["name"] == "binutils":  # GCC's libraries come with their exception, but not the licence.
            gpl = Path(record["extracted_package_dir"], "info/licenses/COPYING3")
    if unclaimed:
        raise Failure(f"no conda package, and so no licence, is known for {', '.join(unclaimed)}")
    shutil.copyfile(gpl, folder / "GPL-3.0.txt")
    sources = (
        "onnxruntime is Microsoft's build, from its Python wheel. Each other package's recipe at\n"
        "conda-forge names its source. The libraries in lib/ may be replaced."
    )
    (folder / "THIRD-PARTY.txt").write_text("\n".join([*lines, "", sources, ""]))


def make_bundle(folder: Path) -> None:
    built = build("release", *PROGRAMS)
    ours = [*(f"bin/{name}" for name in PROGRAMS), MODULE]
    needed = libraries([built / name for name in ours])
    shutil.rmtree(folder, ignore_errors=True)
    for part in ("bin", "lib"):
        (folder / part).mkdir(parents=True)
    for name in ours:
        copy_binary(built / name, folder / name, "$ORIGIN/../lib")
    for name, library in needed.items():  # Conda has given each the run path $ORIGIN.
        copy_binary(library, folder / "lib" / name)
    # It needs only glibc and GCC's libraries, which the client has loaded by then.
    copy_binary(onnxruntime.library(), folder / "lib" / onnxruntime.LIBRARY_NAME)
    write_licences(set(needed.values()), folder / "licenses")
    (folder / "PLATFORM").write_text(platform_tag([*folder.glob("bin/*"), *folder.glob("lib/*")]) + "\n")
