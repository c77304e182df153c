import os

import pytest
from engine import random_graphs

from oracle import check_graph, v1_control_flow

SEEDS = range(*map(int, os.environ.get("TFLESS_TEST_SEEDS", "12").split(":")))


@pytest.mark.parametrize("seed", SEEDS)
def test_functional_control_flow(seed):
    check_graph(lambda: random_graphs.steps(seed, use_resource=True))


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("use_resource", [False, True])
def test_dataflow_control_flow(seed, use_resource):
    with v1_control_flow():
        check_graph(lambda: random_graphs.steps(seed, use_resource))
