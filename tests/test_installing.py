"""What pip is told to install, on each system."""

import re
import tomllib
from pathlib import Path

import pytest
from packaging.requirements import Requirement

ROOT = Path(__file__).parents[1]


def torch_requirement():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    (torch,) = (each for each in map(Requirement, project["dependencies"]) if each.name == "torch")
    return torch


@pytest.mark.parametrize(
    ("system", "machine", "is_required"),
    [
        ("linux", "x86_64", True),
        ("win32", "AMD64", True),
        ("darwin", "arm64", True),
        ("darwin", "x86_64", False),
    ],
)
def test_torch_is_required_wherever_it_has_a_build(system, machine, is_required):
    assert (
        torch_requirement().marker.evaluate({"sys_platform": system, "platform_machine": machine})
        is is_required
    )


def test_the_manual_names_the_tested_torch_without_cuda_and_pip_keeps_it():
    (tested,) = re.findall(r"^torch==(\S+)", (ROOT / "constraints.txt").read_text("utf-8"), re.MULTILINE)
    assert re.findall(r"torch==(\S+)", (ROOT / "docs/installing.md").read_text("utf-8")) == [f"{tested}+cpu"]
    assert f"{tested}+cpu" in torch_requirement().specifier
