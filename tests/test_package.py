"""What the package declares is what it has."""

import ast
import re
import sys
import tomllib
from importlib.metadata import packages_distributions

import analyzer
from analyzer.cli.commands import cli
from scripts.check_install import COMMANDS, lowest_versions
from tests.conftest import ROOT


def test_the_dependencies_are_just_the_packages_that_are_imported():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    declared = [*project["dependencies"], *project["optional-dependencies"]["cluster"]]
    nodes = [node for path in (ROOT / "analyzer").rglob("*.py") for node in ast.walk(ast.parse(path.read_bytes()))]
    modules = [node.module for node in nodes if isinstance(node, ast.ImportFrom) and not node.level]
    modules += [name.name for node in nodes if isinstance(node, ast.Import) for name in node.names]
    imported = {module.partition(".")[0] for module in modules} - {*sys.stdlib_module_names, "analyzer"}
    distributions = packages_distributions()
    used = {distributions[name][0].lower().replace("_", "-") for name in imported}
    assert used == {re.match(r"[\w-]+", each)[0] for each in declared}


def test_every_public_name_loads_and_is_listed():
    assert {"solve", "Game", "AnalyzerError"} < set(analyzer.__all__) <= set(dir(analyzer))
    assert [getattr(analyzer, name).__name__ for name in analyzer.__all__] == analyzer.__all__


def test_the_install_check_runs_every_command():
    assert {line.split()[0] for line in COMMANDS} == {*cli.commands, "--version"}


def test_every_dependency_has_a_lower_bound_and_one_locked_version():
    product, tools = (
        (ROOT / "scripts" / name).read_text().splitlines() for name in ("requirements.lock", "tools.lock")
    )
    assert set(product) < set(tools)
    bounded = {re.fullmatch(r"([\w-]+)==[\d.]+", pin)[1] for pin in lowest_versions()}
    assert bounded <= {line.partition("==")[0] for line in product}


def test_old_pythons_can_read_the_script_that_refuses_them():
    assert ast.parse((ROOT / "scripts" / "run.py").read_text(), feature_version=(3, 6)).body
