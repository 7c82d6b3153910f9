import argparse
import os
import sys
from pathlib import Path

from dev.bench import PARTS, bench
from dev.build import build
from dev.consumers import CONSUMERS, consumer_results
from dev.deployment import deployment_passes, record_names
from dev.exports import judge_exports
from dev.families import write_families
from dev.faults import faults
from dev.fuzz import MUTANTS, fuzz, mutants_pass
from dev.lint import lint
from dev.model_suite import model_suite
from dev.oracle import census, docs, oracle
from dev.package import package
from dev.python_tests import SUITES, python_results
from dev.random_programs import MOST_SHRUNK, random_results
from dev.runtimes import DEFAULT_RUNTIME, RUNTIMES
from dev.testing import test
from dev.workspace import CACHE, Failure, require, say


def make_parser() -> argparse.ArgumentParser:
    description = f"Builds, runs and tests p2o. Each command installs what it needs, under {CACHE}."
    parser = argparse.ArgumentParser(prog="./dev", description=description)
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")

    command = commands.add_parser("build", help="build p2o-client and p2o-server in build/release/bin")
    command.add_argument("targets", nargs="*", metavar="TARGET", help="CMake targets to build instead")
    command.add_argument("--preset", default="release", help="release, asan or tsan")

    commands.add_parser("convert", add_help=False, help="build the client, then run `p2o-client convert`")

    command = commands.add_parser("test", help="run the unit, service and oracle tests")
    command.add_argument(
        "--full",
        action="store_true",
        help="add every opset and runtime, Paddle 1.8.5, coverage and sanitizers",
    )
    command.add_argument(
        "--consumers",
        nargs="*",
        choices=CONSUMERS,
        metavar="NAME",
        help=f"instead, run our output in these, or in all: {', '.join(CONSUMERS)}",
    )
    command.add_argument(
        "--python",
        nargs="*",
        choices=SUITES,
        metavar="SUITE",
        help=f"instead, run these tests of the Python package, or all: {', '.join(SUITES)}",
    )

    command = commands.add_parser("package", help="make the tarball and the wheels in build/package")
    command.add_argument("--bundle-only", action="store_true", help="only gather their files in build/bundle")

    command = commands.add_parser("oracle", help="record cases with Paddle, and replay them")
    command.add_argument(
        "patterns",
        nargs="*",
        metavar="PATTERN",
        help="MODULE, MODULE.CASE or CASE; CASE may be part of a name",
    )
    command.add_argument("--opsets", default="", help="such as 7-12,17 or all (default: 11,17, or else 17)")
    command.add_argument(
        "--runtime", default=DEFAULT_RUNTIME, choices=RUNTIMES, metavar="NAME", help=", ".join(RUNTIMES)
    )
    command.add_argument("--backend", default="", metavar="NAME", help="convert with this, not the runtime's")
    command.add_argument("--failed", action="store_true", help="only the cases that last failed there")
    command.add_argument("--refusals", action="store_true", help="list what the backend refuses")
    command.add_argument("--full", action="store_true", help="add Paddle 1.8.5 and operator coverage")
    command.add_argument("--record-only", action="store_true", help="build nothing; list the recordings")

    command = commands.add_parser("random", help="have runtimes judge random programs, and shrink failures")
    command.add_argument(
        "seeds", nargs="?", default="", metavar="SEEDS", help="such as 7,100-199 (default: 0-299)"
    )
    command.add_argument("--full", action="store_true", help="10,000 programs, in four runtimes")
    command.add_argument("--runtime", action="append", choices=RUNTIMES, help="only in this; may be repeated")
    command.add_argument(
        "--shrink",
        type=int,
        default=MOST_SHRUNK,
        metavar="N",
        help=f"this many failures (default: {MOST_SHRUNK})",
    )

    command = commands.add_parser("exports", help="export small models from Paddle's suites, and judge them")
    command.add_argument("patterns", nargs="*", metavar="PATTERN", help="SUITE or SUITE.MODEL")
    command.add_argument("--runtime", action="append", choices=RUNTIMES, help="only in this; may be repeated")
    command.add_argument("--refusals", action="store_true", help="list what the backends refuse")

    command = commands.add_parser("deployment", help="test the image, the chart, monitoring and callers")
    command.add_argument("parts", nargs="*", metavar="PART", help="only tests/deploy/test_PART.py")

    fuzzing = argparse.ArgumentParser(add_help=False)
    fuzzing.add_argument(
        "targets", nargs="*", metavar="TARGET", help="of tests/fuzz/targets.cc (default: all)"
    )
    fuzzing.add_argument(
        "--cases", nargs="+", default=[], metavar="PATTERN", help="seed with these cases only"
    )
    command = commands.add_parser("fuzz", parents=[fuzzing], help="run libFuzzer under the sanitizers")
    command.add_argument("--seconds", type=int, default=600, help="for each target (default: 600)")
    command = commands.add_parser("mutants", parents=[fuzzing], help="run seeded mutants under caps")
    command.add_argument("--count", type=int, default=MUTANTS, help=f"for each target (default: {MUTANTS})")
    command.add_argument("--seed", type=int, default=0, help="that of the first mutant")

    command = commands.add_parser("bench", help="measure time and memory, beside the other converters")
    command.add_argument("parts", nargs="*", metavar="PART", help=f"only these, of {', '.join(PARTS)}")
    command.add_argument("--rounds", type=int, default=3, help="timed turns after the warm-up (default: 3)")
    command.add_argument("--own-models", action="store_true", help="export models even if ../shared exists")

    commands.add_parser("names", help="at a release, record the names that later changes must keep")
    command = commands.add_parser("census", help="class Paddle's public names, and write docs/paddle-api.md")
    command.add_argument("--missing", action="store_true", help="only list the names that no case calls")
    commands.add_parser("families", help="judge the exports and ../shared's models; write docs/models.md")
    commands.add_parser("docs", help="write the generated pages of docs/")

    commands.add_parser("models", add_help=False, help="run ../shared/tools/model-suite through a server")
    commands.add_parser("faults", help="run the scenarios and programs of ../shared/faults")

    command = commands.add_parser("lint", help="run the formatters and linters")
    command.add_argument("paths", nargs="*", metavar="PATH", type=Path, help="only these files and folders")
    command.add_argument("--fix", action="store_true", help="reformat, and apply ruff's fixes")
    command.add_argument("--no-tidy", action="store_true", help="leave out clang-tidy, the slow one")
    return parser


def main(arguments: list[str]) -> None:
    match arguments:
        case ["convert", *_]:
            client = build("release", "p2o-client") / "bin/p2o-client"
            os.execv(client, [str(client), *arguments])
        case ["models", *rest]:
            return model_suite(rest)
    options = make_parser().parse_args(arguments or ["--help"])
    match options.command:
        case "build":
            build(options.preset, *(options.targets or ["p2o-client", "p2o-server"]))
        case "test" if options.consumers is not None:
            require(consumer_results(options.consumers or CONSUMERS))
        case "package":
            package(options.bundle_only)
        case "test" if options.python is not None:
            require(python_results(options.python or SUITES))
        case "test":
            test(options.full)
        case "oracle":
            oracle(options)
        case "random":
            require(random_results(options.full, options.seeds, options.runtime, options.shrink))
        case "exports":
            require(judge_exports(options.patterns, options.runtime, options.refusals).results)
        case "deployment":
            require({"deployment": deployment_passes(options.parts)})
        case "fuzz":
            fuzz(options.targets, options.seconds, options.cases)
        case "mutants":
            require({"mutants": mutants_pass(options.targets, options.count, options.seed, options.cases)})
        case "bench":
            bench(options.parts or list(PARTS), options.rounds, options.own_models)
        case "faults":
            faults()
        case "names":
            record_names()
        case "census":
            census(options)
        case "families":
            write_families()
        case "docs":
            docs()
        case "lint":
            lint(options.paths, options.fix, tidy=not options.no_tidy)


if __name__ == "__main__":
    try:
        main(sys.argv[1:])
    except Failure as failure:
        say(str(failure))
        sys.exit(1)
    except KeyboardInterrupt:
        sys.exit(130)
