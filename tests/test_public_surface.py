"""Programs rely on these names, arguments, flags and routes, so none may change or go.

Add a new one on purpose: python tests/test_public_surface.py > tests/public_surface.txt
"""

import inspect
import re
from pathlib import Path

import typer

import tfless
import tfless.spark
from tfless import ops
from tfless.builder.op_docs import REFERENCE
from tfless.cli import app
from tfless.serving import messages
from tfless.serving.rest import find_route
from tfless.serving.rpc import POOL

PINNED = Path(__file__).with_name("public_surface.txt")
REST_METHODS = ("predict", "classify", "regress")
INTERNAL = {"as_handle", "cancel_runs_when", "from_definition", "from_ir", "name_in", "prepare", "run_once"}
"""Methods by which tfless's own packages talk to one another."""
NOT_CONSTRUCTED = (
    tfless.Dataset,
    tfless.DatasetIterator,
    tfless.Model,
    tfless.Operand,
    tfless.Operation,
    tfless.Output,
    tfless.SparseGradient,
    tfless.optimizers.Optimizer,
)
NOT_CONSTRUCTED += (tfless.keras.Model, tfless.keras.Weight)


def parameters(function):
    signature = inspect.signature(function)
    bare = [parameter.replace(annotation=parameter.empty) for parameter in signature.parameters.values()]
    return re.sub(r"\bself(, /)?(, )?", "", str(inspect.Signature(bare)))


def describe(name, item):
    if not inspect.isclass(item):
        yield name + parameters(item)
        return
    yield name + ("" if item in NOT_CONSTRUCTED else parameters(item))
    for member in dir(item):
        if not member.startswith("_") and member not in INTERNAL and not hasattr(tuple, member):
            value = getattr(item, member)
            yield f"{name}.{member}{parameters(value) if inspect.isroutine(value) else ''}"


def python_surface():
    for name in sorted(set(tfless.__all__) - {"errors", "keras", "ops", "optimizers", "saved_model"}):
        yield from describe(f"tfless.{name}", getattr(tfless, name))
    for name, item in vars(tfless.errors).items():
        if inspect.isclass(item) and issubclass(item, Exception):
            yield f"tfless.errors.{name} {item.code}"
    for name in ("Model", "Weight", "apply_layer", "load_model", "with_mask"):
        yield from describe(f"tfless.keras.{name}", getattr(tfless.keras, name))
    yield from describe("tfless.saved_model.load", tfless.saved_model.load)
    for name in sorted(set(tfless.saved_model.__all__) - {"load"}):
        item = getattr(tfless.saved_model, name)
        own = [member for member in vars(item) if not member.startswith("_")]
        yield f"tfless.saved_model.{name} {' '.join(sorted(own))}".strip()
    yield from describe("tfless.spark.predict", tfless.spark.predict)
    for name in tfless.optimizers.__all__:
        yield from describe(f"tfless.optimizers.{name}", getattr(tfless.optimizers, name))
    for name in REFERENCE:
        yield from describe(f"tfless.ops.{name}", getattr(ops, name))


def command_surface():
    for name, command in sorted(typer.main.get_command(app).commands.items()):
        for parameter in command.params:
            yield f"tfless {name} {' '.join(parameter.opts + parameter.secondary_opts)}"


def route_surface():
    for base in ("/v1/models/m", "/v1/models/m/versions/7", "/v1/models/m/labels/stable"):
        for verb, end in [("GET", ""), ("GET", "/metadata"), *(("POST", f":{x}") for x in REST_METHODS)]:
            yield f"{verb} {base}{end} {tuple(find_route(verb, (base + end).encode()))}"
    for service in ("PredictionService", "ModelService"):
        for method in POOL.FindServiceByName(f"{messages.PACKAGE}.{service}").methods:
            yield f"gRPC {method.full_name}"


def surface():
    return [*python_surface(), *command_surface(), *route_surface()]


def test_the_public_surface_is_the_pinned_one():
    assert surface() == PINNED.read_text().splitlines()


if __name__ == "__main__":
    print("\n".join(surface()))
