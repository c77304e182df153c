"""A short run of the fuzzer, and proof that it notices each kind of fault."""

import subprocess
import sys
from pathlib import Path

import pytest

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="the fuzzer needs Linux")
ROOT = Path(__file__).parents[2]

FAULTY_TARGET = """
import os, signal
from tfless import errors
from tools.fuzz import supervisor

def refuse(message, cause=None):
    raise errors.InternalError(message) from cause

def wrap():
    try:
        None + 1
    except TypeError as error:
        refuse("wrapped", error)

def spin():
    while True:
        pass

actions = [
    int, lambda: refuse("fine"), lambda: {}[0], wrap, lambda: refuse(supervisor.ESCAPE),
    lambda: bytearray(2 * supervisor.MEMORY_MB << 20), lambda: os.kill(os.getpid(), signal.SIGKILL),
    spin, int,
]
by_draw = {supervisor.generator(0, number).random(): action for number, action in enumerate(actions)}
supervisor.CPU_SECONDS = 0.5
report = supervisor.run(lambda rng: by_draw[rng.random()](), 0, len(actions), cap_memory=True)
print(report.results, report.refusals, *(fault.split()[0] for fault in report.faults))
"""


def python(*arguments):
    return subprocess.run([sys.executable, *arguments], cwd=ROOT, capture_output=True, text=True)


@pytest.mark.parametrize(
    "arguments", [["--inputs=15000"], ["--inputs=1500", "graph-never", "graph-python", "graph-always"]]
)
def test_a_seeded_run_finds_nothing(arguments):
    ended = python("-m", "tools.fuzz", *arguments)
    assert ended.returncode == 0, ended.stdout + ended.stderr
    rows = [line.split() for line in ended.stdout.splitlines()[1:]]
    assert rows and all(int(results) and int(refusals) for _, _, results, refusals, _ in rows)


def test_the_fuzzer_notices_faults():
    assert python("-c", FAULTY_TARGET).stdout == "2 1 foreign wrapped unescaped foreign crash hang\n"
