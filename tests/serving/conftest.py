import pytest
import tensorflow as tf
from serving.harness import export_zoo, serving


@pytest.fixture(scope="session")
def zoo(tmp_path_factory):
    return export_zoo(tmp_path_factory.mktemp("zoo") / "zoo")


@pytest.fixture(scope="session")
def in_tensorflow(zoo):
    """Calls a signature of the zoo in TensorFlow."""
    loaded = tf.saved_model.load(str(zoo))

    def call(key, **inputs):
        outputs = loaded.signatures[key](**{name: tf.constant(x) for name, x in inputs.items()})
        return {name: x.numpy() for name, x in outputs.items()}

    return call


@pytest.fixture(scope="module")
def client(zoo):
    with serving(zoo, max_request_bytes=1 << 20) as client:
        yield client
