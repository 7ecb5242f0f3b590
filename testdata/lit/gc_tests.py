"""A lit test format that picks the GC tests out of a copy of llvm/test.

lit is never pointed at that folder, because it would load the lit.cfg.py and
lit.local.cfg files there, which need a build of LLVM.
"""
from collections.abc import Iterator
from pathlib import Path

import lit.formats
import lit.Test
from lit.LitConfig import LitConfig
from lit.TestingConfig import TestingConfig

PATTERNS = (
    "SafepointIRVerifier/**/*.ll",
    "Transforms/PlaceSafepoints/**/*.ll",
    "Transforms/RewriteStatepointsForGC/**/*.ll",
    "Transforms/Util/strip-gc-relocates*.ll",
)


def find(root: Path) -> list[Path]:
    """Return the GC tests under root, relative to it."""
    tests = (test.relative_to(root) for pattern in PATTERNS for test in root.glob(pattern))
    return sorted(test for test in tests if "Inputs" not in test.parts)


def read_exceptions(path: Path) -> dict[str, str]:
    """Return the reason for each test that is not run."""
    lines = (line for line in path.read_text().splitlines() if line and not line.startswith("#"))
    return dict(line.split(": ", 1) for line in lines)


class Format(lit.formats.ShTest):
    """Runs LLVM's tests if llvm_tests names them, and else those of the suite."""

    def __init__(self, llvm_tests: Path | None, exceptions: dict[str, str]) -> None:
        super().__init__(execute_external=False)
        self.llvm_tests = llvm_tests
        self.exceptions = exceptions

    def getTestsInDirectory(
        self, suite: lit.Test.TestSuite, path: tuple[str, ...], lit_config: LitConfig, config: TestingConfig
    ) -> Iterator[lit.Test.Test]:
        if self.llvm_tests is None:
            yield from super().getTestsInDirectory(suite, path, lit_config, config)
        elif not path:
            theirs = lit.Test.TestSuite(suite.name, str(self.llvm_tests), suite.exec_root, config)
            for test in find(self.llvm_tests):
                yield lit.Test.Test(theirs, test.parts, config)
            theirs.test_times = None  # as lit leaves the suites that it finds itself

    def execute(self, test: lit.Test.Test, lit_config: LitConfig) -> lit.Test.Result:
        if reason := self.exceptions.get("/".join(test.path_in_suite)):
            return lit.Test.Result(lit.Test.UNSUPPORTED, reason)
        return super().execute(test, lit_config)
