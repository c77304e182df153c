"""Each scalar op in machine code and in bytecode gives what its kernel gives, at the edges of every dtype."""

import itertools

import numpy as np
import pytest

from oracle import Failure, outcome
from tfless.backends.scalar import arithmetic
from tfless.backends.scalar.assembly import assemble
from tfless.backends.scalar.machine import MachineCode
from tfless.backends.scalar.program import ABANDONED, FINISHED
from tfless.backends.scalar.text import module_text
from tfless.backends.scalar.writer import Writer, literal
from tfless.ir.dtypes import INT64
from tfless.ir.graph import Node
from tfless.ir.op_defs import op_def
from tfless.kernels.registry import bind
from tfless.native.scalar.bytecode import OPCODES, Bytecode
from tfless.native.scalar.frames import FrameLayout

DTYPES = [
    np.dtype(name)
    for name in ("bool", "int8", "int16", "int32", "int64", "uint8", "uint32", "uint64", "float32", "float64")
]
APPROXIMATE = {*arithmetic.LIBRARY_OPS, "Sigmoid"}


def edges(dtype):
    if dtype.kind == "b":
        return list(np.array([False, True]))
    if dtype.kind == "f":
        numbers = [
            0,
            -0.0,
            0.5,
            -0.75,
            1,
            -2.5,
            7,
            255.9,
            2**31,
            -(2**31),
            2**63,
            1e38,
            np.inf,
            -np.inf,
            np.nan,
        ]
        return list(np.array(numbers, dtype))
    limits = np.iinfo(dtype)
    numbers = [limits.min, -64, -7, -2, -1, 0, 1, 2, 3, 8, 63, 64, limits.max]
    return [dtype.type(x) for x in numbers if x >= limits.min]


def compiled(has_llvm, rules, dtypes):
    """One function for all the rules, to compile once. It takes the number of a rule and its inputs."""
    w, count = Writer(), len(dtypes)
    inputs, outputs = dict(enumerate([*dtypes, INT64])), []
    for number, rule in enumerate(rules):
        w.leave_if(w.compare("ne", w.load(w.word(count, INT64)), number), following := w.fresh())
        result = rule(w, *(w.load(w.word(word, dtype)) for word, dtype in enumerate(dtypes)))
        w.store(w.word(count, result.dtype), result)
        outputs.append(FrameLayout(inputs, {count: result.dtype}))
        w.finish(FINISHED)
        w.start(following)
    w.jump(w.ABANDON)
    w.start(w.ABANDON)
    w.finish(ABANDONED)
    code = MachineCode(module_text(w.instructions())) if has_llvm else assemble(w.instructions())

    def call(number, *args):
        words = [*args, np.int64(number)]
        return words[count] if outputs[number].call(code, words, True) == FINISHED else None

    return call


def kernel_of(op, dtype, arity):
    definition = op_def(op)
    allowed = definition.attrs["T"].allowed if "T" in definition.attrs else [np.dtype(bool)]
    if len(definition.inputs) != arity or (allowed and dtype not in allowed) or op == "AddN":
        return None
    return bind(Node(op, op, attrs={"T": dtype}), None)


@pytest.mark.parametrize("dtype", DTYPES, ids=str)
@pytest.mark.parametrize("arity", [1, 2])
def test_ops(dtype, arity, has_llvm):
    kernels = {op: kernel_of(op, dtype, arity) for op, kind in arithmetic.RULES if kind == dtype.kind}
    kernels = {op: kernel for op, kernel in kernels.items() if kernel}
    call = compiled(has_llvm, [arithmetic.RULES[op, dtype.kind] for op in kernels], [dtype] * arity)
    for number, (op, kernel) in enumerate(kernels.items()):
        for args in itertools.product(edges(dtype), repeat=arity):
            got = call(number, *args)
            if got is None:
                assert dtype.kind in "iu" and (args[1] in (0, -1) or (op == "Pow" and args[1] < 0)), (
                    op,
                    args,
                )
                continue
            with np.errstate(all="ignore"):
                want = outcome(kernel, *args)
            assert not isinstance(want, Failure) and got.dtype == want.dtype, (op, args)
            if op in APPROXIMATE and dtype.kind == "f":
                # With a scalar exponent, NumPy takes short cuts that C's pow does not.
                with np.errstate(all="ignore"):
                    want = kernel(*(np.full(2, x) for x in args))[0]
                assert np.isclose(got, want, rtol=1e-5, atol=1e-37, equal_nan=True), (op, args)
            elif op in ("Maximum", "Minimum", "Relu"):
                # Which of two zeros NumPy picks depends on the processor.
                assert np.array_equal(got, want, equal_nan=True), (op, args)
            else:
                assert str(got) == str(want), (op, args)


@pytest.mark.parametrize("dtype", [np.dtype(np.int8), INT64], ids=str)
def test_division_by_constants(dtype, has_llvm):
    cases = list(itertools.product(["FloorDiv", "FloorMod"], [1, 2, 7, 64, -2, -7]))
    rules = [lambda w, x, op=op, y=y: arithmetic.RULES[op, "i"](w, x, literal(y, dtype)) for op, y in cases]
    call = compiled(has_llvm, rules, [dtype])
    for (number, (op, y)), x in itertools.product(enumerate(cases), edges(dtype)):
        assert call(number, x) == divmod(int(x), y)[op == "FloorMod"], (op, x, y)


@pytest.mark.parametrize("source", DTYPES, ids=str)
def test_casts(source, has_llvm):
    call = compiled(
        has_llvm, [lambda w, x, target=target: arithmetic.cast(w, x, target) for target in DTYPES], [source]
    )
    for (number, target), x in itertools.product(enumerate(DTYPES), edges(source)):
        got = call(number, x)
        if source.kind == "f" and target.kind in "iu":
            fits = np.isfinite(x) and np.iinfo(target).min <= int(x) <= np.iinfo(target).max
            assert got == (int(x) if fits else None), (x, target)
        else:
            assert str(got) == str(x.astype(target)), (x, target)


def test_a_large_integer_is_rounded_once(has_llvm):
    call = compiled(has_llvm, [lambda w, x: arithmetic.cast(w, x, np.dtype(np.float32))], [INT64])
    assert int(call(0, np.int64(2**60 + 2**36 + 1))) == 2**60 + 2**37


@pytest.mark.parametrize(
    "step", [("add", 2, 0, 0, 0), ("add", 0, 0, -1, 0), ("branch", 0, 0, 0, 2), ("call", 0, 0, 1, 0)]
)
def test_bytecode_refuses_a_step_that_reaches_outside(step):
    with pytest.raises(ValueError, match="a step"):
        Bytecode([(OPCODES[step[0]], *step[1:]), (OPCODES["ret"], 0, 0, 0, 0)], [0, 0])
