"""Run lit tests with rs4gc standing in for opt. See docs/contributing.md.

Without parameters the tests are those in tests/. With -Dllvm_tests=FOLDER they
are the GC tests of that copy of llvm/test, which is only read.
"""
import atexit
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

HERE = Path(__file__).resolve().parent
sys.dont_write_bytecode = True
# lit sends the format to other processes, so it must be importable.
sys.path.insert(0, str(HERE))
import gc_tests


def find_llvm() -> Path:
    """Return the folder with LLVM's own opt and FileCheck."""
    folder = lit_config.params.get("llvm_bin") or os.environ.get("LLVM_BIN")
    if not folder:
        folder = Path(shutil.which("opt-22") or shutil.which("opt") or "opt").resolve().parent
    for tool in ("opt", "FileCheck", "not"):
        if not shutil.which(tool, path=str(folder)):
            lit_config.fatal(f"{folder} has no {tool}; name the folder of LLVM's tools with -Dllvm_bin=FOLDER")
    return Path(folder).resolve()


def find_rs4gc(scratch: Path) -> Path:
    """Return the program under test, building it unless one is named."""
    if named := lit_config.params.get("rs4gc"):
        if not (found := shutil.which(named)):
            lit_config.fatal(f"cannot run {named}; -Drs4gc takes the path of the program, such as ./rs4gc")
        return Path(found).resolve()
    program = scratch / "rs4gc"
    if not shutil.which("go") or subprocess.run(["go", "build", "-o", program, "./cmd/rs4gc"], cwd=HERE.parents[1]).returncode:
        lit_config.fatal("cannot build rs4gc; name a built one with -Drs4gc=PROGRAM")
    return program


def find_llvm_tests() -> Path | None:
    """Return the folder laid out as llvm/test, given it or the root of a checkout."""
    if (named := lit_config.params.get("llvm_tests")) is None:
        return None
    for folder in (Path(named), Path(named, "test"), Path(named, "llvm", "test")):
        if gc_tests.find(folder):
            return folder.resolve()
    lit_config.fatal(f"{named} has no GC tests; -Dllvm_tests takes the folder llvm/test of a checkout")


llvm_tests, llvm = find_llvm_tests(), find_llvm()
scratch = Path(tempfile.mkdtemp(prefix="rs4gc-lit-"))
atexit.register(shutil.rmtree, scratch, ignore_errors=True)
rs4gc = find_rs4gc(scratch)

config.name = "rs4gc"
config.suffixes = [".ll"]
config.test_source_root = str(HERE)
config.test_exec_root = str(scratch)
config.test_format = gc_tests.Format(llvm_tests, gc_tests.read_exceptions(HERE / "exceptions.txt"))
# rs4gc always checks its own work, and needs no back end.
config.available_features.update(["asserts", "x86-registered-target", "aarch64-registered-target"])
config.environment.update(
    PATH=os.pathsep.join([str(HERE / "bin"), str(llvm), config.environment["PATH"]]),
    RS4GC=str(rs4gc),
    RS4GC_OPT=str(llvm / "opt"),
)
config.substitutions += [("%rs4gc", f'"{rs4gc}"'), ("%llvm-opt", f'"{llvm / "opt"}"')]
