"""Runs numba-cuda's tests/cudapy, and logs each test. run.sh starts it again after it has ended early.

Usage: run.py LOG PART/PARTS [MODULE...]
"""

import faulthandler
import os
import pkgutil
import sys
import zlib
from pathlib import Path
from typing import Any

import pytest
from numba.cuda.tests import cudapy

SECONDS_FOR_A_TEST = 300
LOG = Path(sys.argv[1])
PART, PARTS = map(int, sys.argv[2].split("/"))
SEEN = {line.split("\t")[0] for line in LOG.read_text().splitlines()}


def note(name: str, outcome: str, cause: str = "") -> None:
    with LOG.open("a") as log:
        print(name, outcome, " ".join(cause.split())[:300], sep="\t", file=log)


def is_due(name: str) -> bool:
    return name not in SEEN and zlib.crc32(name.encode()) % PARTS == PART - 1


class Plugin:
    def __init__(self, module: str) -> None:
        self.module = module

    def name_of(self, test: str) -> str:
        return f"{self.module}::{test.partition('::')[2]}"

    @pytest.fixture(scope="class")
    def initialize_from_pytest_config(self, request: Any) -> None:
        """The tests want this from a file that is not installed with them."""
        request.cls._dump_failed_filechecks = False

    def pytest_collectreport(self, report: Any) -> None:
        if not report.passed:
            note(f"{self.module}::", report.outcome, report.longreprtext[-200:])

    def pytest_collection_modifyitems(self, items: list[Any]) -> None:
        items[:] = [item for item in items if is_due(self.name_of(item.nodeid))]

    def pytest_runtest_logstart(self, nodeid: str) -> None:
        note(self.name_of(nodeid), "started")
        faulthandler.dump_traceback_later(SECONDS_FOR_A_TEST, exit=True, file=sys.__stderr__)

    def pytest_runtest_logreport(self, report: Any) -> None:
        cause = getattr(getattr(report.longrepr, "reprcrash", None), "message", report.longreprtext)
        if report.when == "call" or not report.passed:
            note(self.name_of(report.nodeid), report.outcome, cause)
        if report.failed and "CUDA_ERROR_" in cause:  # a fault may have left the device unusable
            os._exit(1)


if __name__ == "__main__":  # and not in a process that a test spawns
    options = ["-q", "--tb=line", "--import-mode=importlib", "-o", "consider_namespace_packages=true"]
    options += ["-p", "no:cacheprovider", "-p", "no:faulthandler", "--pyargs"]
    for module in sys.argv[3:] or [found.name for found in pkgutil.iter_modules(cudapy.__path__)]:
        if module.startswith("test_") and f"{module} {sys.argv[2]}" not in SEEN:
            pytest.main([*options, f"{cudapy.__name__}.{module}"], plugins=[Plugin(module)])
            note(f"{module} {sys.argv[2]}", "done")
    note("all", "done")
