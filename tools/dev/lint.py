"""Every formatter and linter. All of them run, so that one pass shows every finding."""

from pathlib import Path

from dev.clang_tidy import clang_tidy
from dev.compatibility import api_is_compatible
from dev.environments import python_environment
from dev.workspace import CACHE, ROOT, Failure, output, say, succeeds


def project_files(paths: list[Path]) -> list[Path]:
    """The files in or under `paths` that Git tracks or would track."""
    for path in paths:
        if not path.exists():
            raise Failure(f"there is no {path}")
    selection = [path.resolve() for path in paths]
    names = output("git", "ls-files", "-z", "--cached", "--others", "--exclude-standard", "--", *selection)
    return sorted({ROOT / name for name in names.split("\0") if (ROOT / name).is_file()})


def lint_cpp(files: list[Path], fix: bool, tidy: bool) -> dict[str, bool]:
    mode = ["-i"] if fix else ["--dry-run", "--Werror"]
    results = {"clang-format": succeeds("clang-format", *mode, *files)}
    return results | {"clang-tidy": clang_tidy(files)} if tidy else results


def lint_python(files: list[Path], fix: bool) -> dict[str, bool]:
    tools = python_environment("lint")
    results = {
        "ruff format": succeeds(tools / "ruff", "format", "--quiet", *([] if fix else ["--diff"]), *files),
        "ruff check": succeeds(tools / "ruff", "check", "--quiet", *(["--fix"] if fix else []), *files),
    }
    if typed := [file for file in files if not file.is_relative_to(ROOT / "tests")]:
        results["mypy"] = succeeds(tools / "mypy", "--no-error-summary", *typed)
    return results


def lint(paths: list[Path], fix: bool, tidy: bool) -> None:
    files = project_files(paths)
    results: dict[str, bool] = {}
    if python := [file for file in files if file.suffix == ".py"]:
        results |= lint_python(python, fix)
    if any(file.suffix == ".proto" for file in files):
        results["buf lint"] = succeeds("buf", "lint", "proto", BUF_CACHE_DIR=str(CACHE / "buf"))
        results["buf breaking"] = api_is_compatible()
    if cpp := [file for file in files if file.suffix in (".cc", ".h")]:
        results |= lint_cpp(cpp, fix, tidy)
    if failed := [name for name, clean in results.items() if not clean]:
        raise Failure(f"findings from {', '.join(failed)}")
    say(f"clean: {', '.join(results) or 'nothing to lint'}")
