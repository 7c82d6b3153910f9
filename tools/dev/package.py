"""Makes the tarball, the platform wheel and the pure-Python wheel."""

import shutil
import tarfile
from pathlib import Path

from dev.bundle import make_bundle
from dev.environments import python_environment
from dev.workspace import ROOT, output

BUNDLE = ROOT / "build/bundle"
PACKAGES = ROOT / "build/package"


def without_owner(entry: tarfile.TarInfo) -> tarfile.TarInfo:
    return entry.replace(uid=0, gid=0, uname="", gname="", deep=False)


def make_tarball() -> None:
    version = output(BUNDLE / "bin/p2o-client", "--version").split()[-1]
    top = f"p2o-{version}-linux-x86_64"
    with tarfile.open(PACKAGES / f"{top}.tar.gz", "w:gz", compresslevel=6) as tarball:
        for part in ("bin", "lib", "licenses"):
            tarball.add(BUNDLE / part, f"{top}/{part}", filter=without_owner)
        link = tarfile.TarInfo(f"{top}/bin/paddle2onnx")
        link.type, link.linkname = tarfile.SYMTYPE, "p2o-client"
        link.mtime = int((BUNDLE / "PLATFORM").stat().st_mtime)
        tarball.addfile(link)


def make_packages() -> list[Path]:
    make_bundle(BUNDLE)
    shutil.rmtree(PACKAGES, ignore_errors=True)
    PACKAGES.mkdir()
    make_tarball()
    hatchling = python_environment("package") / "hatchling"
    for bundle in (str(BUNDLE), "none"):
        output(hatchling, "build", "--target", "wheel", "--directory", PACKAGES, P2O_BUNDLE=bundle)
    return sorted(PACKAGES.iterdir())


def package(bundle_only: bool) -> None:
    if bundle_only:
        make_bundle(BUNDLE)
    print(*([BUNDLE] if bundle_only else make_packages()), sep="\n")
