"""Digests the source that decides what a case records, without importing it."""

import ast
import os
from pathlib import Path

from dev.workspace import ROOT, digest

ORACLE = ROOT / "tests/oracle"


def harness_digest() -> str:
    return digest(
        *(ast.dump(ast.parse(path.read_text())) for path in sorted((ORACLE / "harness").glob("*.py")))
    )


def imported_modules(tree: ast.Module) -> set[Path]:
    """The files under cases/ that a module imports."""
    names: list[str] = []
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            names += [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom) and node.module:
            names += [node.module, *(f"{node.module}.{alias.name}" for alias in node.names)]
    paths = {ORACLE / f"{name.replace('.', '/')}.py" for name in names if name.startswith("cases.")}
    return {path for path in paths if path.exists()}


def imports_digest(tree: ast.Module) -> str:
    sources: dict[Path, str] = {}
    pending = imported_modules(tree)
    while pending:
        path = pending.pop()
        sources[path] = path.read_text()
        pending |= imported_modules(ast.parse(sources[path], path)) - sources.keys()
    return digest(*(sources[path] for path in sorted(sources)))


def names_in(node: ast.AST) -> set[str]:
    return {child.id for child in ast.walk(node) if isinstance(child, ast.Name)}


class CaseModule:
    """A row of `CASES = [...]` depends on itself, on the functions and classes that it names, directly or
    not, and on the module's other statements. So a new or edited row leaves the others cached.
    """

    def __init__(self, path: Path, name: str) -> None:
        self.name = name
        self._tree = ast.parse(path.read_text(), path)
        self._imports = imports_digest(self._tree)
        self.digest = digest(self.name, ast.dump(self._tree), self._imports)
        # More draws lengthen the list of cases, but change none of them.
        draws = os.environ.get("P2O_DRAWS", "") if "draws" in names_in(self._tree) else ""
        self.listing_digest = digest(self.digest, draws)

    def row_digests(self) -> dict[int, str]:
        """By line. A case that is made on no such line depends on the whole module."""
        rows: list[ast.expr] = []
        definitions: list[ast.FunctionDef | ast.ClassDef] = []
        others: list[ast.stmt] = []
        for statement in self._tree.body:
            match statement:
                case ast.Assign(targets=[ast.Name(id="CASES")], value=ast.List(elts=elements)):
                    rows += elements
                case ast.FunctionDef() | ast.ClassDef():
                    definitions.append(statement)
                case _:
                    others.append(statement)
        shared = digest(self.name, self._imports, *map(ast.dump, others))
        shared_names = {name for statement in others for name in names_in(statement)}
        uses = {definition: names_in(definition) for definition in definitions}
        digests: dict[int, str] = {}
        for row in rows:
            names = names_in(row) | shared_names
            while more := {n for d in definitions if d.name in names for n in uses[d]} - names:
                names |= more
            key = digest(shared, ast.dump(row), *(ast.dump(d) for d in definitions if d.name in names))
            for line in range(row.lineno, (row.end_lineno or row.lineno) + 1):
                digests[line] = digests.get(line, "") + key
        return digests
