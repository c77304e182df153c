import pytest
from runtime import random_graphs

from oracle import check_graph, v1_control_flow

# TensorFlow itself fails on seed 4, with INTERNAL: a call of its own gives an unset tensor.
SEEDS = [seed for seed in range(13) if seed != 4]


@pytest.mark.parametrize("seed", SEEDS)
def test_functional_control_flow(seed):
    check_graph(lambda: random_graphs.steps(seed, use_resource=True))


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("use_resource", [False, True])
def test_dataflow_control_flow(seed, use_resource):
    with v1_control_flow():
        check_graph(lambda: random_graphs.steps(seed, use_resource))
