import subprocess
import sys

import pytest

SCRIPT = """
import os, sys, threading, time
{imports}
from tfless.resources import forks

forks._FORK_TIMEOUT = 5.0
steps, started = [], threading.Event()

@forks.delays_fork
def work():
    started.set()
    while not forks.FORKING:
        time.sleep(0.001)
    logging.getLogger("a library")
    steps.append("logged")

threading.Thread(target=work).start()
started.wait()
if os.fork() == 0:
    logging.getLogger("the child")
    os._exit(steps != ["logged"])
logging.getLogger("the parent")
sys.exit(os.waitstatus_to_exitcode(os.wait()[1]))
"""


@pytest.mark.parametrize(
    "imports",
    ["import logging, tfless", "import tfless; assert 'logging' not in sys.modules; import logging"],
)
def test_a_fork_waits_for_work_that_needs_the_lock_of_logging(imports):
    ended = subprocess.run([sys.executable, "-c", SCRIPT.format(imports=imports)], capture_output=True)
    assert ended.returncode == 0 and b"Exception" not in ended.stderr, ended.stderr
