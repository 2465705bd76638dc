#!/usr/bin/env python3
"""Every variant's HyperPod export passes botocore's parameter validation. Only its data files are read.

usage: hyperpod_check.py SIMCLUSTER SCENARIO...
"""
import json
import re
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from botocore.loaders import Loader
from botocore.model import ServiceModel, Shape
from botocore.validate import ParamValidator

OPERATIONS = {"cluster": "CreateCluster", "scheduler": "CreateClusterSchedulerConfig", "quota": "CreateComputeQuota"}
MODEL = ServiceModel(Loader().load_service_model("sagemaker", "service-2"))


def past_bounds(value: Any, shape: Shape, path: str) -> Iterator[tuple[str, Any]]:
    """The maxima, patterns and enumerations of the model, which the validator leaves to the service."""
    limits = shape.metadata
    if "max" in limits and (len(value) if isinstance(value, (str, list, dict)) else value) > limits["max"]:
        yield path, value
    if shape.type_name == "structure":
        for key, member in value.items():
            yield from past_bounds(member, shape.members[key], f"{path}.{key}")
    elif shape.type_name == "list":
        for item in value:
            yield from past_bounds(item, shape.member, path)
    elif "enum" in limits and value not in limits["enum"]:
        yield path, value
    elif "pattern" in limits and not re.fullmatch(in_python_syntax(limits["pattern"]), value):
        yield path, value


def in_python_syntax(pattern: str) -> str:
    for unicode_class, stand_in in {"L": r"\w", "N": r"\d", "Z": " ", "M": "", "S": "$+<=>^`|~", "P": r"!-#%-*,-/:;?@\[-\]_{}"}.items():
        pattern = pattern.replace(rf"\p{{{unicode_class}}}", stand_in)
    return pattern


def problems_of(file: Path, notes: str) -> list[str]:
    shape = MODEL.operation_model(OPERATIONS[re.split("[-.]", file.name)[0]]).input_shape
    parameters = json.loads(file.read_text())
    report = ParamValidator().validate(parameters, shape)
    if report.has_errors():
        return [report.generate_report()]
    return [f"{path} is {value!r}" for path, value in past_bounds(parameters, shape, file.name)
            if f"out of range: {value} is not known" not in notes]


def main(simcluster: str, scenarios: list[str]) -> int:
    checked = failed = 0
    for scenario in scenarios:
        for variant in ["base", *re.findall(r"^\[variant (.*)\]", Path(scenario).read_text(), re.MULTILINE)]:
            with tempfile.TemporaryDirectory() as folder:
                done = subprocess.run([simcluster, "export", "hyperpod", scenario, "--variant", variant, "-o", folder],
                                      check=True, capture_output=True, text=True)
                for file in done.stdout.splitlines():
                    problems = problems_of(Path(file), done.stderr)
                    checked += 1
                    failed += bool(problems)
                    for problem in problems:
                        print(f"{scenario}, {variant}: {problem}")
    print(f"{checked - failed} of {checked} files pass")
    return 1 if failed or not checked else 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1], sys.argv[2:]))
