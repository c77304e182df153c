"""Models, servers on free loopback ports, and clients for them."""

import http.client
import json
import socket
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager

import grpc
import numpy as np
import tensorflow as tf
from tensorflow_serving.apis import model_service_pb2_grpc, predict_pb2, prediction_service_pb2_grpc

import tfless
from tfless import ops
from tfless.serving.server import Server
from tfless.serving.settings import ModelConfig, Settings

HOST = "127.0.0.1"
PATIENCE = 60
"""Seconds after which a test gives up. Nothing is meant to take that long."""
ODD_NAME = 'it\'s "odd"\n\x1b[31m$(x)/:é'
DTYPES = ["bool", "string", "bfloat16", "float16", "float32", "float64"]
DTYPES += [f"{sign}int{bits}" for sign in ("", "u") for bits in (8, 16, 32, 64)]


def export_zoo(path):
    """One model with a signature for each thing that a client may meet."""
    root = tf.Module()
    root.count, root.weights = tf.Variable(0.0), tf.Variable([[1.0, -2.0], [0.5, 3.0]])
    root.open = tf.Variable(False)
    root.arrived = tf.Variable(0)
    signatures = {}

    def signature(key, **inputs):
        specs = [tf.TensorSpec(shape, dtype, name) for name, (dtype, shape) in inputs.items()]
        return lambda function: signatures.update({key: tf.function(function, input_signature=specs)})

    floats, examples = ("float32", [None]), ("string", [None])

    def parse(serialized):
        features = {"x": tf.io.FixedLenFeature([2], tf.float32), "n": tf.io.FixedLenFeature([], tf.int64, 1)}
        row = tf.io.parse_example(serialized, features | {"s": tf.io.FixedLenFeature([], tf.string, "")})
        extra = tf.cast(row["n"], tf.float32) + tf.cast(tf.strings.length(row["s"]), tf.float32)
        return row["x"] @ root.weights + extra[:, None] * [0.25, 0.5]

    signature("serving_default", x=floats)(lambda x: {"y": x * 0.5 + 2})
    signature("one_row", x=("float32", [1]))(lambda x: {"y": x * 0.5 + 2})
    signature("pair", x=("float32", [None, 2]), s=examples)(
        lambda x, s: {"y": x @ root.weights, "text": s, "raw_bytes": s}
    )
    signature("positives", x=floats)(lambda x: {"y": x[x > 0]})
    signature("uneven", x=floats)(lambda x: {"y": x, "twice": tf.concat([x, x], 0)})
    signature("column_sums", x=("float32", [None, None]))(lambda x: {"y": tf.reduce_sum(x, 0)})
    signature("zeros", n=("int32", []))(lambda n: {"y": tf.zeros([n])})
    signature("total", x=floats)(lambda x: {"y": tf.reduce_sum(x)})
    signature("with_batch_size", x=("float32", None))(
        lambda x: {"y": x, "n": tf.fill(tf.shape(x)[:1], len_of(x))}
    )
    signature("numbers", s=examples)(lambda s: {"y": tf.strings.to_number(s)})
    signature("png", s=("string", []))(lambda s: {"y": tf.shape(tf.io.decode_png(s))})
    signature("picture", x=("float32", [None, 32, 32, 3]))(lambda x: {"y": tf.reduce_mean(x + 1, [1, 2, 3])})
    signature("classify", inputs=examples)(
        lambda inputs: {
            "scores": tf.nn.softmax(parse(inputs)),
            "classes": tf.tile([["no", "yes"]], [len_of(inputs), 1]),
        }
    )
    signature("scores", inputs=examples)(lambda inputs: {"scores": parse(inputs)})
    signature("regress", inputs=examples)(lambda inputs: {"outputs": parse(inputs)[:, :1]})
    signature("count")(lambda: {"count": root.count.read_value()})
    signature("add", x=floats)(lambda x: {"count": root.count.assign_add(tf.reduce_sum(x)) + x * 0})
    signature("arrived")(lambda: {"count": root.arrived.read_value()})
    signature("open")(lambda: {"open": root.open.assign(True)})
    for dtype in [*DTYPES, "complex64"]:
        signature(dtype, x=(dtype, None))(lambda x: {"y": tf.identity(x)})

    @signature("spin", x=floats)
    def spin(x):
        """Never ends if an entry is negative."""
        return {"y": tf.while_loop(lambda y: tf.reduce_any(y < 0), lambda y: [y - tf.abs(tf.sin(y))], [x])[0]}

    @signature("wait")
    def wait():
        """Ends once "open" has been called."""
        root.arrived.assign_add(1)
        return {"y": tf.while_loop(lambda _: ~root.open.read_value(), lambda y: [y], [1.0])[0]}

    tf.saved_model.save(root, str(path), signatures)
    return path


def len_of(x):
    return tf.shape(x)[0]


def save_adder(path, amount, key="serving_default", input_key="x"):
    """y = x + amount, with the amount in a checkpoint."""
    scope = tfless.Scope(tfless.Graph())
    x = ops.Placeholder(scope, dtype="float32", shape=[None])
    y = x + tfless.Variable(scope, amount, "float32")
    with tfless.Session(scope.graph) as session:
        session.initialize()
        path.parent.mkdir(parents=True, exist_ok=True)
        tfless.save(path, session, {key: tfless.Signature(session, {input_key: x}, {"y": y})})
    return path


def example(**features):
    message = tf.train.Example()
    for name, values in features.items():
        kind = {float: "float_list", int: "int64_list", bytes: "bytes_list"}[type(values[0])]
        getattr(message.features.feature[name], kind).value.extend(values)
    return message


def predict_request(signature="", name="m", **inputs):
    request = predict_pb2.PredictRequest(model_spec={"name": name, "signature_name": signature})
    for key, value in inputs.items():
        request.inputs[key].CopyFrom(tf.make_tensor_proto(value))
    return request


class Client:
    def __init__(self, rest_port, channel, server=None):
        self.rest_port, self.channel, self.server = rest_port, channel, server
        self.prediction = prediction_service_pb2_grpc.PredictionServiceStub(channel)
        self.models = model_service_pb2_grpc.ModelServiceStub(channel)

    def connect(self):
        return closing(http.client.HTTPConnection(HOST, self.rest_port, timeout=PATIENCE))

    def http(self, verb, path, body=None, headers=None):
        with self.connect() as connection:
            connection.request(verb, path, body, headers or {})
            response = connection.getresponse()
            return response.status, response.read()

    def get(self, path="m"):
        status, body = self.http("GET", f"/v1/models/{path}")
        return status, json.loads(body)

    def post(self, path="m:predict", **request):
        status, body = self.http("POST", f"/v1/models/{path}", json.dumps(request))
        return status, json.loads(body)

    def outputs(self, signature="", inputs=None, model="m"):
        status, reply = self.post(f"{model}:predict", signature_name=signature, inputs=inputs or {})
        assert status == 200, reply
        return reply["outputs"]

    def states(self, name="m"):
        return {int(x["version"]): x["state"] for x in self.get(name)[1].get("model_version_status", [])}

    def predict(self, signature="", timeout=PATIENCE, **inputs):
        response = self.prediction.Predict(predict_request(signature, **inputs), timeout)
        return {key: tf.make_ndarray(proto) for key, proto in response.outputs.items()}


def free_ports():
    with socket.create_server((HOST, 0)) as first, socket.create_server((HOST, 0)) as second:
        return first.getsockname()[1], second.getsockname()[1]


def is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex((HOST, port)) == 0


def open_channel(port):
    return grpc.insecure_channel(
        f"{HOST}:{port}", [("grpc.enable_http_proxy", 0), ("grpc.use_local_subchannel_pool", 1)]
    )


@contextmanager
def serving(path=None, **options):
    """A server in this process, by default of one model named "m"."""
    defaults = {"models": [ModelConfig("m", path)] if path else [], "version_poll_interval": 0.02}
    defaults |= {"host": HOST, "rest_port": 0, "grpc_port": 0, "drain_timeout": 0.2, "warmup_time": 0}
    with Server(Settings(**defaults | options)) as server, open_channel(server.grpc_port) as channel:
        yield Client(server.rest_port, channel, server)


def eventually(condition):
    give_up = time.monotonic() + PATIENCE
    while not condition():
        assert time.monotonic() < give_up, "the condition never came true"
        time.sleep(0.01)


def together(function, items):
    items = list(items)
    with ThreadPoolExecutor(len(items)) as pool:
        return list(pool.map(function, items))


def floats(*values):
    return np.array(values, np.float32)
