import multiprocessing
import operator
from functools import partial

import numpy as np

import tfless
from scoring_models import classifier


def test_a_model_is_sent_to_a_forked_pool():
    feeds = {"word": ["a", "b"], "x": [1.0, 2.0]}
    with tfless.load(classifier().path) as model, multiprocessing.get_context("fork").Pool(1) as pool:
        remote = pool.apply_async(operator.call, [partial(model, **feeds)]).get(60)
        np.testing.assert_allclose(remote["scores"], model(**feeds)["scores"], rtol=1e-6)
