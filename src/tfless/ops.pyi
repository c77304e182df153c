# Written by tools/generate_ops_stub.py. Do not edit.
# fmt: off
# ruff: noqa
from collections.abc import Iterable as _Iterable, Sequence as _Sequence
from typing import Self as _Self

from numpy.typing import ArrayLike as _ArrayLike, DTypeLike as _DTypeLike

from tfless.builder.functions import Function as _Function
from tfless.builder.op_classes import CompoundOp as _CompoundOp, OperandOp as _OperandOp
from tfless.builder.operands import OperandLike as _OperandLike, Output as _Output
from tfless.builder.scope import Scope as _Scope
from tfless.ir.dtypes import Array as _Array, DType as _DType
from tfless.ir.facts import Shape as _Shape
from tfless.ir.graph import FunctionRef as _FunctionRef

class Abs(_OperandOp):
    class _Inputs:
        x: _Output
        T: _DType
    y: _Output
    def __init__(self, scope: _Scope, x: _OperandLike, *, T: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, x: _OperandLike, *, T: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class AccumulateNV2(_OperandOp):
    class _Inputs:
        inputs: list[_Output]
        N: int
        T: _DType
        shape: _Shape
    sum: _Output
    def __init__(self, scope: _Scope, inputs: _Iterable[_OperandLike], shape: _Sequence[int | None] | None, *, T: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, inputs: _Iterable[_OperandLike], shape: _Sequence[int | None] | None, *, T: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class Acos(_OperandOp):
    class _Inputs:
        x: _Output
        T: _DType
    y: _Output
    def __init__(self, scope: _Scope, x: _OperandLike, *, T: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, x: _OperandLike, *, T: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class Acosh(_OperandOp):
    class _Inputs:
        x: _Output
        T: _DType
    y: _Output
    def __init__(self, scope: _Scope, x: _OperandLike, *, T: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, x: _OperandLike, *, T: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class Add(_OperandOp):
    class _Inputs:
        x: _Output
        y: _Output
        T: _DType
    z: _Output
    def __init__(self, scope: _Scope, x: _OperandLike, y: _OperandLike, *, T: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, x: _OperandLike, y: _OperandLike, *, T: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class AddManySparseToTensorsMap(_OperandOp):
    class _Inputs:
        sparse_indices: _Output
        sparse_values: _Output
        sparse_shape: _Output
        T: _DType
        container: str
        shared_name: str
    sparse_handles: _Output
    def __init__(self, scope: _Scope, sparse_indices: _OperandLike, sparse_values: _OperandLike, sparse_shape: _OperandLike, *, T: _DTypeLike = ..., container: str | bytes = ..., shared_name: str | bytes = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, sparse_indices: _OperandLike, sparse_values: _OperandLike, sparse_shape: _OperandLike, *, T: _DTypeLike = ..., container: str | bytes = ..., shared_name: str | bytes = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class AddN(_OperandOp):
    class _Inputs:
        inputs: list[_Output]
        N: int
        T: _DType
    sum: _Output
    def __init__(self, scope: _Scope, inputs: _Iterable[_OperandLike], *, T: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, inputs: _Iterable[_OperandLike], *, T: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class AddSparseToTensorsMap(_OperandOp):
    class _Inputs:
        sparse_indices: _Output
        sparse_values: _Output
        sparse_shape: _Output
        T: _DType
        container: str
        shared_name: str
    sparse_handle: _Output
    def __init__(self, scope: _Scope, sparse_indices: _OperandLike, sparse_values: _OperandLike, sparse_shape: _OperandLike, *, T: _DTypeLike = ..., container: str | bytes = ..., shared_name: str | bytes = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, sparse_indices: _OperandLike, sparse_values: _OperandLike, sparse_shape: _OperandLike, *, T: _DTypeLike = ..., container: str | bytes = ..., shared_name: str | bytes = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class AddV2(_OperandOp):
    class _Inputs:
        x: _Output
        y: _Output
        T: _DType
    z: _Output
    def __init__(self, scope: _Scope, x: _OperandLike, y: _OperandLike, *, T: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, x: _OperandLike, y: _OperandLike, *, T: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class AdjustContrastv2(_OperandOp):
    class _Inputs:
        images: _Output
        contrast_factor: _Output
        T: _DType
    output: _Output
    def __init__(self, scope: _Scope, images: _OperandLike, contrast_factor: _OperandLike, *, T: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, images: _OperandLike, contrast_factor: _OperandLike, *, T: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class AdjustHue(_OperandOp):
    class _Inputs:
        images: _Output
        delta: _Output
        T: _DType
    output: _Output
    def __init__(self, scope: _Scope, images: _OperandLike, delta: _OperandLike, *, T: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, images: _OperandLike, delta: _OperandLike, *, T: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class AdjustSaturation(_OperandOp):
    class _Inputs:
        images: _Output
        scale: _Output
        T: _DType
    output: _Output
    def __init__(self, scope: _Scope, images: _OperandLike, scale: _OperandLike, *, T: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, images: _OperandLike, scale: _OperandLike, *, T: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class All(_OperandOp):
    class _Inputs:
        input: _Output
        reduction_indices: _Output
        keep_dims: bool
        Tidx: _DType
    output: _Output
    def __init__(self, scope: _Scope, input: _OperandLike, reduction_indices: _OperandLike, *, keep_dims: bool = ..., Tidx: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, input: _OperandLike, reduction_indices: _OperandLike, *, keep_dims: bool = ..., Tidx: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class AllCandidateSampler(_CompoundOp):
    class _Inputs:
        true_classes: _Output
        num_true: int
        num_sampled: int
        unique: bool
        seed: int
        seed2: int
    sampled_candidates: _Output
    true_expected_count: _Output
    sampled_expected_count: _Output
    def __init__(self, scope: _Scope, true_classes: _OperandLike, num_true: int, num_sampled: int, unique: bool, *, seed: int = ..., seed2: int = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, true_classes: _OperandLike, num_true: int, num_sampled: int, unique: bool, *, seed: int = ..., seed2: int = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class Angle(_OperandOp):
    class _Inputs:
        input: _Output
        T: _DType
        Tout: _DType
    output: _Output
    def __init__(self, scope: _Scope, input: _OperandLike, *, T: _DTypeLike = ..., Tout: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, input: _OperandLike, *, T: _DTypeLike = ..., Tout: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class AnonymousHashTable(_OperandOp):
    class _Inputs:
        key_dtype: _DType
        value_dtype: _DType
    table_handle: _Output
    def __init__(self, scope: _Scope, key_dtype: _DTypeLike, value_dtype: _DTypeLike) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, key_dtype: _DTypeLike, value_dtype: _DTypeLike) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class AnonymousIterator(_OperandOp):
    class _Inputs:
        output_types: list[_DType]
        output_shapes: list[_Shape]
    handle: _Output
    def __init__(self, scope: _Scope, output_types: _Sequence[_DTypeLike], output_shapes: _Sequence[_Sequence[int | None] | None]) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, output_types: _Sequence[_DTypeLike], output_shapes: _Sequence[_Sequence[int | None] | None]) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class AnonymousIteratorV2(_CompoundOp):
    class _Inputs:
        output_types: list[_DType]
        output_shapes: list[_Shape]
    handle: _Output
    deleter: _Output
    def __init__(self, scope: _Scope, output_types: _Sequence[_DTypeLike], output_shapes: _Sequence[_Sequence[int | None] | None]) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, output_types: _Sequence[_DTypeLike], output_shapes: _Sequence[_Sequence[int | None] | None]) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class AnonymousIteratorV3(_OperandOp):
    class _Inputs:
        output_types: list[_DType]
        output_shapes: list[_Shape]
    handle: _Output
    def __init__(self, scope: _Scope, output_types: _Sequence[_DTypeLike], output_shapes: _Sequence[_Sequence[int | None] | None]) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, output_types: _Sequence[_DTypeLike], output_shapes: _Sequence[_Sequence[int | None] | None]) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class AnonymousMutableDenseHashTable(_OperandOp):
    class _Inputs:
        empty_key: _Output
        deleted_key: _Output
        key_dtype: _DType
        value_dtype: _DType
        value_shape: _Shape
        initial_num_buckets: int
        max_load_factor: float
    table_handle: _Output
    def __init__(self, scope: _Scope, empty_key: _OperandLike, deleted_key: _OperandLike, value_dtype: _DTypeLike, *, key_dtype: _DTypeLike = ..., value_shape: _Sequence[int | None] | None = ..., initial_num_buckets: int = ..., max_load_factor: float = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, empty_key: _OperandLike, deleted_key: _OperandLike, value_dtype: _DTypeLike, *, key_dtype: _DTypeLike = ..., value_shape: _Sequence[int | None] | None = ..., initial_num_buckets: int = ..., max_load_factor: float = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class AnonymousMutableHashTable(_OperandOp):
    class _Inputs:
        key_dtype: _DType
        value_dtype: _DType
    table_handle: _Output
    def __init__(self, scope: _Scope, key_dtype: _DTypeLike, value_dtype: _DTypeLike) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, key_dtype: _DTypeLike, value_dtype: _DTypeLike) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class AnonymousMutableHashTableOfTensors(_OperandOp):
    class _Inputs:
        key_dtype: _DType
        value_dtype: _DType
        value_shape: _Shape
    table_handle: _Output
    def __init__(self, scope: _Scope, key_dtype: _DTypeLike, value_dtype: _DTypeLike, *, value_shape: _Sequence[int | None] | None = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, key_dtype: _DTypeLike, value_dtype: _DTypeLike, *, value_shape: _Sequence[int | None] | None = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class AnonymousRandomSeedGenerator(_CompoundOp):
    class _Inputs:
        seed: _Output
        seed2: _Output
    handle: _Output
    deleter: _Output
    def __init__(self, scope: _Scope, seed: _OperandLike, seed2: _OperandLike) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, seed: _OperandLike, seed2: _OperandLike) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class AnonymousSeedGenerator(_CompoundOp):
    class _Inputs:
        seed: _Output
        seed2: _Output
        reshuffle: _Output
    handle: _Output
    deleter: _Output
    def __init__(self, scope: _Scope, seed: _OperandLike, seed2: _OperandLike, reshuffle: _OperandLike) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, seed: _OperandLike, seed2: _OperandLike, reshuffle: _OperandLike) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class Any(_OperandOp):
    class _Inputs:
        input: _Output
        reduction_indices: _Output
        keep_dims: bool
        Tidx: _DType
    output: _Output
    def __init__(self, scope: _Scope, input: _OperandLike, reduction_indices: _OperandLike, *, keep_dims: bool = ..., Tidx: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, input: _OperandLike, reduction_indices: _OperandLike, *, keep_dims: bool = ..., Tidx: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class ApplyAdaMax(_OperandOp):
    class _Inputs:
        var: _Output
        m: _Output
        v: _Output
        beta1_power: _Output
        lr: _Output
        beta1: _Output
        beta2: _Output
        epsilon: _Output
        grad: _Output
        T: _DType
        use_locking: bool
    out: _Output
    def __init__(self, scope: _Scope, var: _OperandLike, m: _OperandLike, v: _OperandLike, beta1_power: _OperandLike, lr: _OperandLike, beta1: _OperandLike, beta2: _OperandLike, epsilon: _OperandLike, grad: _OperandLike, *, T: _DTypeLike = ..., use_locking: bool = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, var: _OperandLike, m: _OperandLike, v: _OperandLike, beta1_power: _OperandLike, lr: _OperandLike, beta1: _OperandLike, beta2: _OperandLike, epsilon: _OperandLike, grad: _OperandLike, *, T: _DTypeLike = ..., use_locking: bool = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class ApplyAdadelta(_OperandOp):
    class _Inputs:
        var: _Output
        accum: _Output
        accum_update: _Output
        lr: _Output
        rho: _Output
        epsilon: _Output
        grad: _Output
        T: _DType
        use_locking: bool
    out: _Output
    def __init__(self, scope: _Scope, var: _OperandLike, accum: _OperandLike, accum_update: _OperandLike, lr: _OperandLike, rho: _OperandLike, epsilon: _OperandLike, grad: _OperandLike, *, T: _DTypeLike = ..., use_locking: bool = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, var: _OperandLike, accum: _OperandLike, accum_update: _OperandLike, lr: _OperandLike, rho: _OperandLike, epsilon: _OperandLike, grad: _OperandLike, *, T: _DTypeLike = ..., use_locking: bool = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class ApplyAdagrad(_OperandOp):
    class _Inputs:
        var: _Output
        accum: _Output
        lr: _Output
        grad: _Output
        T: _DType
        use_locking: bool
        update_slots: bool
    out: _Output
    def __init__(self, scope: _Scope, var: _OperandLike, accum: _OperandLike, lr: _OperandLike, grad: _OperandLike, *, T: _DTypeLike = ..., use_locking: bool = ..., update_slots: bool = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, var: _OperandLike, accum: _OperandLike, lr: _OperandLike, grad: _OperandLike, *, T: _DTypeLike = ..., use_locking: bool = ..., update_slots: bool = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class ApplyAdagradV2(_OperandOp):
    class _Inputs:
        var: _Output
        accum: _Output
        lr: _Output
        epsilon: _Output
        grad: _Output
        T: _DType
        use_locking: bool
        update_slots: bool
    out: _Output
    def __init__(self, scope: _Scope, var: _OperandLike, accum: _OperandLike, lr: _OperandLike, epsilon: _OperandLike, grad: _OperandLike, *, T: _DTypeLike = ..., use_locking: bool = ..., update_slots: bool = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, var: _OperandLike, accum: _OperandLike, lr: _OperandLike, epsilon: _OperandLike, grad: _OperandLike, *, T: _DTypeLike = ..., use_locking: bool = ..., update_slots: bool = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class ApplyAdam(_OperandOp):
    class _Inputs:
        var: _Output
        m: _Output
        v: _Output
        beta1_power: _Output
        beta2_power: _Output
        lr: _Output
        beta1: _Output
        beta2: _Output
        epsilon: _Output
        grad: _Output
        T: _DType
        use_locking: bool
        use_nesterov: bool
    out: _Output
    def __init__(self, scope: _Scope, var: _OperandLike, m: _OperandLike, v: _OperandLike, beta1_power: _OperandLike, beta2_power: _OperandLike, lr: _OperandLike, beta1: _OperandLike, beta2: _OperandLike, epsilon: _OperandLike, grad: _OperandLike, *, T: _DTypeLike = ..., use_locking: bool = ..., use_nesterov: bool = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, var: _OperandLike, m: _OperandLike, v: _OperandLike, beta1_power: _OperandLike, beta2_power: _OperandLike, lr: _OperandLike, beta1: _OperandLike, beta2: _OperandLike, epsilon: _OperandLike, grad: _OperandLike, *, T: _DTypeLike = ..., use_locking: bool = ..., use_nesterov: bool = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class ApplyCenteredRMSProp(_OperandOp):
    class _Inputs:
        var: _Output
        mg: _Output
        ms: _Output
        mom: _Output
        lr: _Output
        rho: _Output
        momentum: _Output
        epsilon: _Output
        grad: _Output
        T: _DType
        use_locking: bool
    out: _Output
    def __init__(self, scope: _Scope, var: _OperandLike, mg: _OperandLike, ms: _OperandLike, mom: _OperandLike, lr: _OperandLike, rho: _OperandLike, momentum: _OperandLike, epsilon: _OperandLike, grad: _OperandLike, *, T: _DTypeLike = ..., use_locking: bool = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, var: _OperandLike, mg: _OperandLike, ms: _OperandLike, mom: _OperandLike, lr: _OperandLike, rho: _OperandLike, momentum: _OperandLike, epsilon: _OperandLike, grad: _OperandLike, *, T: _DTypeLike = ..., use_locking: bool = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class ApplyFtrl(_OperandOp):
    class _Inputs:
        var: _Output
        accum: _Output
        linear: _Output
        grad: _Output
        lr: _Output
        l1: _Output
        l2: _Output
        lr_power: _Output
        T: _DType
        use_locking: bool
        multiply_linear_by_lr: bool
    out: _Output
    def __init__(self, scope: _Scope, var: _OperandLike, accum: _OperandLike, linear: _OperandLike, grad: _OperandLike, lr: _OperandLike, l1: _OperandLike, l2: _OperandLike, lr_power: _OperandLike, *, T: _DTypeLike = ..., use_locking: bool = ..., multiply_linear_by_lr: bool = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, var: _OperandLike, accum: _OperandLike, linear: _OperandLike, grad: _OperandLike, lr: _OperandLike, l1: _OperandLike, l2: _OperandLike, lr_power: _OperandLike, *, T: _DTypeLike = ..., use_locking: bool = ..., multiply_linear_by_lr: bool = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class ApplyFtrlV2(_OperandOp):
    class _Inputs:
        var: _Output
        accum: _Output
        linear: _Output
        grad: _Output
        lr: _Output
        l1: _Output
        l2: _Output
        l2_shrinkage: _Output
        lr_power: _Output
        T: _DType
        use_locking: bool
        multiply_linear_by_lr: bool
    out: _Output
    def __init__(self, scope: _Scope, var: _OperandLike, accum: _OperandLike, linear: _OperandLike, grad: _OperandLike, lr: _OperandLike, l1: _OperandLike, l2: _OperandLike, l2_shrinkage: _OperandLike, lr_power: _OperandLike, *, T: _DTypeLike = ..., use_locking: bool = ..., multiply_linear_by_lr: bool = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, var: _OperandLike, accum: _OperandLike, linear: _OperandLike, grad: _OperandLike, lr: _OperandLike, l1: _OperandLike, l2: _OperandLike, l2_shrinkage: _OperandLike, lr_power: _OperandLike, *, T: _DTypeLike = ..., use_locking: bool = ..., multiply_linear_by_lr: bool = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class ApplyGradientDescent(_OperandOp):
    class _Inputs:
        var: _Output
        alpha: _Output
        delta: _Output
        T: _DType
        use_locking: bool
    out: _Output
    def __init__(self, scope: _Scope, var: _OperandLike, alpha: _OperandLike, delta: _OperandLike, *, T: _DTypeLike = ..., use_locking: bool = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, var: _OperandLike, alpha: _OperandLike, delta: _OperandLike, *, T: _DTypeLike = ..., use_locking: bool = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class ApplyMomentum(_OperandOp):
    class _Inputs:
        var: _Output
        accum: _Output
        lr: _Output
        grad: _Output
        momentum: _Output
        T: _DType
        use_locking: bool
        use_nesterov: bool
    out: _Output
    def __init__(self, scope: _Scope, var: _OperandLike, accum: _OperandLike, lr: _OperandLike, grad: _OperandLike, momentum: _OperandLike, *, T: _DTypeLike = ..., use_locking: bool = ..., use_nesterov: bool = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, var: _OperandLike, accum: _OperandLike, lr: _OperandLike, grad: _OperandLike, momentum: _OperandLike, *, T: _DTypeLike = ..., use_locking: bool = ..., use_nesterov: bool = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class ApplyProximalAdagrad(_OperandOp):
    class _Inputs:
        var: _Output
        accum: _Output
        lr: _Output
        l1: _Output
        l2: _Output
        grad: _Output
        T: _DType
        use_locking: bool
    out: _Output
    def __init__(self, scope: _Scope, var: _OperandLike, accum: _OperandLike, lr: _OperandLike, l1: _OperandLike, l2: _OperandLike, grad: _OperandLike, *, T: _DTypeLike = ..., use_locking: bool = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, var: _OperandLike, accum: _OperandLike, lr: _OperandLike, l1: _OperandLike, l2: _OperandLike, grad: _OperandLike, *, T: _DTypeLike = ..., use_locking: bool = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class ApplyProximalGradientDescent(_OperandOp):
    class _Inputs:
        var: _Output
        alpha: _Output
        l1: _Output
        l2: _Output
        delta: _Output
        T: _DType
        use_locking: bool
    out: _Output
    def __init__(self, scope: _Scope, var: _OperandLike, alpha: _OperandLike, l1: _OperandLike, l2: _OperandLike, delta: _OperandLike, *, T: _DTypeLike = ..., use_locking: bool = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, var: _OperandLike, alpha: _OperandLike, l1: _OperandLike, l2: _OperandLike, delta: _OperandLike, *, T: _DTypeLike = ..., use_locking: bool = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class ApplyRMSProp(_OperandOp):
    class _Inputs:
        var: _Output
        ms: _Output
        mom: _Output
        lr: _Output
        rho: _Output
        momentum: _Output
        epsilon: _Output
        grad: _Output
        T: _DType
        use_locking: bool
    out: _Output
    def __init__(self, scope: _Scope, var: _OperandLike, ms: _OperandLike, mom: _OperandLike, lr: _OperandLike, rho: _OperandLike, momentum: _OperandLike, epsilon: _OperandLike, grad: _OperandLike, *, T: _DTypeLike = ..., use_locking: bool = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, var: _OperandLike, ms: _OperandLike, mom: _OperandLike, lr: _OperandLike, rho: _OperandLike, momentum: _OperandLike, epsilon: _OperandLike, grad: _OperandLike, *, T: _DTypeLike = ..., use_locking: bool = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class ApproxTopK(_CompoundOp):
    class _Inputs:
        input: _Output
        k: int
        reduction_dimension: int
        recall_target: float
        is_max_k: bool
        reduction_input_size_override: int
        aggregate_to_topk: bool
        T: _DType
    values: _Output
    indices: _Output
    def __init__(self, scope: _Scope, input: _OperandLike, k: int, *, reduction_dimension: int = ..., recall_target: float = ..., is_max_k: bool = ..., reduction_input_size_override: int = ..., aggregate_to_topk: bool = ..., T: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, input: _OperandLike, k: int, *, reduction_dimension: int = ..., recall_target: float = ..., is_max_k: bool = ..., reduction_input_size_override: int = ..., aggregate_to_topk: bool = ..., T: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class ApproximateEqual(_OperandOp):
    class _Inputs:
        x: _Output
        y: _Output
        T: _DType
        tolerance: float
    z: _Output
    def __init__(self, scope: _Scope, x: _OperandLike, y: _OperandLike, *, T: _DTypeLike = ..., tolerance: float = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, x: _OperandLike, y: _OperandLike, *, T: _DTypeLike = ..., tolerance: float = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class ArgMax(_OperandOp):
    class _Inputs:
        input: _Output
        dimension: _Output
        T: _DType
        Tidx: _DType
        output_type: _DType
    output: _Output
    def __init__(self, scope: _Scope, input: _OperandLike, dimension: _OperandLike, *, T: _DTypeLike = ..., Tidx: _DTypeLike = ..., output_type: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, input: _OperandLike, dimension: _OperandLike, *, T: _DTypeLike = ..., Tidx: _DTypeLike = ..., output_type: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class ArgMin(_OperandOp):
    class _Inputs:
        input: _Output
        dimension: _Output
        T: _DType
        Tidx: _DType
        output_type: _DType
    output: _Output
    def __init__(self, scope: _Scope, input: _OperandLike, dimension: _OperandLike, *, T: _DTypeLike = ..., Tidx: _DTypeLike = ..., output_type: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, input: _OperandLike, dimension: _OperandLike, *, T: _DTypeLike = ..., Tidx: _DTypeLike = ..., output_type: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class AsString(_OperandOp):
    class _Inputs:
        input: _Output
        T: _DType
        precision: int
        scientific: bool
        shortest: bool
        width: int
        fill: str
    output: _Output
    def __init__(self, scope: _Scope, input: _OperandLike, *, T: _DTypeLike = ..., precision: int = ..., scientific: bool = ..., shortest: bool = ..., width: int = ..., fill: str | bytes = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, input: _OperandLike, *, T: _DTypeLike = ..., precision: int = ..., scientific: bool = ..., shortest: bool = ..., width: int = ..., fill: str | bytes = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class Asin(_OperandOp):
    class _Inputs:
        x: _Output
        T: _DType
    y: _Output
    def __init__(self, scope: _Scope, x: _OperandLike, *, T: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, x: _OperandLike, *, T: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class Asinh(_OperandOp):
    class _Inputs:
        x: _Output
        T: _DType
    y: _Output
    def __init__(self, scope: _Scope, x: _OperandLike, *, T: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, x: _OperandLike, *, T: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class Assert(_CompoundOp):
    class _Inputs:
        condition: _Output
        data: list[_Output]
        T: list[_DType]
        summarize: int
    def __init__(self, scope: _Scope, condition: _OperandLike, data: _Iterable[_OperandLike], *, T: _Sequence[_DTypeLike] = ..., summarize: int = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, condition: _OperandLike, data: _Iterable[_OperandLike], *, T: _Sequence[_DTypeLike] = ..., summarize: int = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class AssertCardinalityDataset(_OperandOp):
    class _Inputs:
        input_dataset: _Output
        cardinality: _Output
        output_types: list[_DType]
        output_shapes: list[_Shape]
    handle: _Output
    def __init__(self, scope: _Scope, input_dataset: _OperandLike, cardinality: _OperandLike, output_types: _Sequence[_DTypeLike], output_shapes: _Sequence[_Sequence[int | None] | None]) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, input_dataset: _OperandLike, cardinality: _OperandLike, output_types: _Sequence[_DTypeLike], output_shapes: _Sequence[_Sequence[int | None] | None]) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class Assign(_OperandOp):
    class _Inputs:
        ref: _Output
        value: _Output
        T: _DType
        validate_shape: bool
        use_locking: bool
    output_ref: _Output
    def __init__(self, scope: _Scope, ref: _OperandLike, value: _OperandLike, *, T: _DTypeLike = ..., validate_shape: bool = ..., use_locking: bool = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, ref: _OperandLike, value: _OperandLike, *, T: _DTypeLike = ..., validate_shape: bool = ..., use_locking: bool = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class AssignAdd(_OperandOp):
    class _Inputs:
        ref: _Output
        value: _Output
        T: _DType
        use_locking: bool
    output_ref: _Output
    def __init__(self, scope: _Scope, ref: _OperandLike, value: _OperandLike, *, T: _DTypeLike = ..., use_locking: bool = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, ref: _OperandLike, value: _OperandLike, *, T: _DTypeLike = ..., use_locking: bool = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class AssignAddVariableOp(_CompoundOp):
    class _Inputs:
        resource: _Output
        value: _Output
        dtype: _DType
    def __init__(self, scope: _Scope, resource: _OperandLike, value: _OperandLike, *, dtype: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, resource: _OperandLike, value: _OperandLike, *, dtype: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class AssignSub(_OperandOp):
    class _Inputs:
        ref: _Output
        value: _Output
        T: _DType
        use_locking: bool
    output_ref: _Output
    def __init__(self, scope: _Scope, ref: _OperandLike, value: _OperandLike, *, T: _DTypeLike = ..., use_locking: bool = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, ref: _OperandLike, value: _OperandLike, *, T: _DTypeLike = ..., use_locking: bool = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class AssignSubVariableOp(_CompoundOp):
    class _Inputs:
        resource: _Output
        value: _Output
        dtype: _DType
    def __init__(self, scope: _Scope, resource: _OperandLike, value: _OperandLike, *, dtype: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, resource: _OperandLike, value: _OperandLike, *, dtype: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class AssignVariableOp(_CompoundOp):
    class _Inputs:
        resource: _Output
        value: _Output
        dtype: _DType
        validate_shape: bool
    def __init__(self, scope: _Scope, resource: _OperandLike, value: _OperandLike, *, dtype: _DTypeLike = ..., validate_shape: bool = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, resource: _OperandLike, value: _OperandLike, *, dtype: _DTypeLike = ..., validate_shape: bool = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class Atan(_OperandOp):
    class _Inputs:
        x: _Output
        T: _DType
    y: _Output
    def __init__(self, scope: _Scope, x: _OperandLike, *, T: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, x: _OperandLike, *, T: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class Atan2(_OperandOp):
    class _Inputs:
        y: _Output
        x: _Output
        T: _DType
    z: _Output
    def __init__(self, scope: _Scope, y: _OperandLike, x: _OperandLike, *, T: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, y: _OperandLike, x: _OperandLike, *, T: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class Atanh(_OperandOp):
    class _Inputs:
        x: _Output
        T: _DType
    y: _Output
    def __init__(self, scope: _Scope, x: _OperandLike, *, T: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, x: _OperandLike, *, T: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class AudioSpectrogram(_OperandOp):
    class _Inputs:
        input: _Output
        window_size: int
        stride: int
        magnitude_squared: bool
    spectrogram: _Output
    def __init__(self, scope: _Scope, input: _OperandLike, window_size: int, stride: int, *, magnitude_squared: bool = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, input: _OperandLike, window_size: int, stride: int, *, magnitude_squared: bool = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class AvgPool(_OperandOp):
    class _Inputs:
        value: _Output
        ksize: list[int]
        strides: list[int]
        padding: str
        data_format: str
        T: _DType
    output: _Output
    def __init__(self, scope: _Scope, value: _OperandLike, ksize: _Sequence[int], strides: _Sequence[int], padding: str | bytes, *, data_format: str | bytes = ..., T: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, value: _OperandLike, ksize: _Sequence[int], strides: _Sequence[int], padding: str | bytes, *, data_format: str | bytes = ..., T: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class AvgPool3D(_OperandOp):
    class _Inputs:
        input: _Output
        ksize: list[int]
        strides: list[int]
        padding: str
        data_format: str
        T: _DType
    output: _Output
    def __init__(self, scope: _Scope, input: _OperandLike, ksize: _Sequence[int], strides: _Sequence[int], padding: str | bytes, *, data_format: str | bytes = ..., T: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, input: _OperandLike, ksize: _Sequence[int], strides: _Sequence[int], padding: str | bytes, *, data_format: str | bytes = ..., T: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class AvgPool3DGrad(_OperandOp):
    class _Inputs:
        orig_input_shape: _Output
        grad: _Output
        ksize: list[int]
        strides: list[int]
        padding: str
        data_format: str
        T: _DType
    output: _Output
    def __init__(self, scope: _Scope, orig_input_shape: _OperandLike, grad: _OperandLike, ksize: _Sequence[int], strides: _Sequence[int], padding: str | bytes, *, data_format: str | bytes = ..., T: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, orig_input_shape: _OperandLike, grad: _OperandLike, ksize: _Sequence[int], strides: _Sequence[int], padding: str | bytes, *, data_format: str | bytes = ..., T: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class AvgPoolGrad(_OperandOp):
    class _Inputs:
        orig_input_shape: _Output
        grad: _Output
        ksize: list[int]
        strides: list[int]
        padding: str
        data_format: str
        T: _DType
    output: _Output
    def __init__(self, scope: _Scope, orig_input_shape: _OperandLike, grad: _OperandLike, ksize: _Sequence[int], strides: _Sequence[int], padding: str | bytes, *, data_format: str | bytes = ..., T: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, orig_input_shape: _OperandLike, grad: _OperandLike, ksize: _Sequence[int], strides: _Sequence[int], padding: str | bytes, *, data_format: str | bytes = ..., T: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class BandedTriangularSolve(_OperandOp):
    class _Inputs:
        matrix: _Output
        rhs: _Output
        lower: bool
        adjoint: bool
        T: _DType
    output: _Output
    def __init__(self, scope: _Scope, matrix: _OperandLike, rhs: _OperandLike, *, lower: bool = ..., adjoint: bool = ..., T: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, matrix: _OperandLike, rhs: _OperandLike, *, lower: bool = ..., adjoint: bool = ..., T: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class Barrier(_OperandOp):
    class _Inputs:
        component_types: list[_DType]
        shapes: list[_Shape]
        capacity: int
        container: str
        shared_name: str
    handle: _Output
    def __init__(self, scope: _Scope, component_types: _Sequence[_DTypeLike], *, shapes: _Sequence[_Sequence[int | None] | None] = ..., capacity: int = ..., container: str | bytes = ..., shared_name: str | bytes = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, component_types: _Sequence[_DTypeLike], *, shapes: _Sequence[_Sequence[int | None] | None] = ..., capacity: int = ..., container: str | bytes = ..., shared_name: str | bytes = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class BarrierClose(_CompoundOp):
    class _Inputs:
        handle: _Output
        cancel_pending_enqueues: bool
    def __init__(self, scope: _Scope, handle: _OperandLike, *, cancel_pending_enqueues: bool = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, handle: _OperandLike, *, cancel_pending_enqueues: bool = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class BarrierIncompleteSize(_OperandOp):
    class _Inputs:
        handle: _Output
    size: _Output
    def __init__(self, scope: _Scope, handle: _OperandLike) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, handle: _OperandLike) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class BarrierInsertMany(_CompoundOp):
    class _Inputs:
        handle: _Output
        keys: _Output
        values: _Output
        T: _DType
        component_index: int
    def __init__(self, scope: _Scope, handle: _OperandLike, keys: _OperandLike, values: _OperandLike, component_index: int, *, T: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, handle: _OperandLike, keys: _OperandLike, values: _OperandLike, component_index: int, *, T: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class BarrierReadySize(_OperandOp):
    class _Inputs:
        handle: _Output
    size: _Output
    def __init__(self, scope: _Scope, handle: _OperandLike) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, handle: _OperandLike) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class BarrierTakeMany(_CompoundOp):
    class _Inputs:
        handle: _Output
        num_elements: _Output
        component_types: list[_DType]
        allow_small_batch: bool
        wait_for_incomplete: bool
        timeout_ms: int
    indices: _Output
    keys: _Output
    values: list[_Output]
    def __init__(self, scope: _Scope, handle: _OperandLike, num_elements: _OperandLike, component_types: _Sequence[_DTypeLike], *, allow_small_batch: bool = ..., wait_for_incomplete: bool = ..., timeout_ms: int = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, handle: _OperandLike, num_elements: _OperandLike, component_types: _Sequence[_DTypeLike], *, allow_small_batch: bool = ..., wait_for_incomplete: bool = ..., timeout_ms: int = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class BatchDataset(_OperandOp):
    class _Inputs:
        input_dataset: _Output
        batch_size: _Output
        output_types: list[_DType]
        output_shapes: list[_Shape]
        metadata: str
    handle: _Output
    def __init__(self, scope: _Scope, input_dataset: _OperandLike, batch_size: _OperandLike, output_types: _Sequence[_DTypeLike], output_shapes: _Sequence[_Sequence[int | None] | None], *, metadata: str | bytes = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, input_dataset: _OperandLike, batch_size: _OperandLike, output_types: _Sequence[_DTypeLike], output_shapes: _Sequence[_Sequence[int | None] | None], *, metadata: str | bytes = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class BatchDatasetV2(_OperandOp):
    class _Inputs:
        input_dataset: _Output
        batch_size: _Output
        drop_remainder: _Output
        parallel_copy: bool
        output_types: list[_DType]
        output_shapes: list[_Shape]
        metadata: str
    handle: _Output
    def __init__(self, scope: _Scope, input_dataset: _OperandLike, batch_size: _OperandLike, drop_remainder: _OperandLike, output_types: _Sequence[_DTypeLike], output_shapes: _Sequence[_Sequence[int | None] | None], *, parallel_copy: bool = ..., metadata: str | bytes = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, input_dataset: _OperandLike, batch_size: _OperandLike, drop_remainder: _OperandLike, output_types: _Sequence[_DTypeLike], output_shapes: _Sequence[_Sequence[int | None] | None], *, parallel_copy: bool = ..., metadata: str | bytes = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class BatchFunction(_CompoundOp):
    class _Inputs:
        in_tensors: list[_Output]
        captured_tensors: list[_Output]
        f: _FunctionRef
        num_batch_threads: int
        max_batch_size: int
        batch_timeout_micros: int
        max_enqueued_batches: int
        allowed_batch_sizes: list[int]
        container: str
        shared_name: str
        batching_queue: str
        low_priority_max_batch_size: int
        low_priority_batch_timeout_micros: int
        low_priority_allowed_batch_sizes: list[int]
        low_priority_max_enqueued_batches: int
        mixed_priority_policy: str
        batch_padding_policy: str
        Tin: list[_DType]
        Tcaptured: list[_DType]
        Tout: list[_DType]
        enable_large_batch_splitting: bool
        enable_priority_aware_batch_scheduler: bool
        enable_priority_aware_batch_scheduler_resplit: bool
        per_criticality_batch_timeout_micros: list[int]
        enable_batching_task_lazy_cancellation: bool
        num_warmup_batch_threads: int
    out_tensors: list[_Output]
    def __init__(self, scope: _Scope, in_tensors: _Iterable[_OperandLike], captured_tensors: _Iterable[_OperandLike], f: _Function, num_batch_threads: int, max_batch_size: int, batch_timeout_micros: int, Tout: _Sequence[_DTypeLike], *, max_enqueued_batches: int = ..., allowed_batch_sizes: _Sequence[int] = ..., container: str | bytes = ..., shared_name: str | bytes = ..., batching_queue: str | bytes = ..., low_priority_max_batch_size: int = ..., low_priority_batch_timeout_micros: int = ..., low_priority_allowed_batch_sizes: _Sequence[int] = ..., low_priority_max_enqueued_batches: int = ..., mixed_priority_policy: str | bytes = ..., batch_padding_policy: str | bytes = ..., Tin: _Sequence[_DTypeLike] = ..., Tcaptured: _Sequence[_DTypeLike] = ..., enable_large_batch_splitting: bool = ..., enable_priority_aware_batch_scheduler: bool = ..., enable_priority_aware_batch_scheduler_resplit: bool = ..., per_criticality_batch_timeout_micros: _Sequence[int] = ..., enable_batching_task_lazy_cancellation: bool = ..., num_warmup_batch_threads: int = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, in_tensors: _Iterable[_OperandLike], captured_tensors: _Iterable[_OperandLike], f: _Function, num_batch_threads: int, max_batch_size: int, batch_timeout_micros: int, Tout: _Sequence[_DTypeLike], *, max_enqueued_batches: int = ..., allowed_batch_sizes: _Sequence[int] = ..., container: str | bytes = ..., shared_name: str | bytes = ..., batching_queue: str | bytes = ..., low_priority_max_batch_size: int = ..., low_priority_batch_timeout_micros: int = ..., low_priority_allowed_batch_sizes: _Sequence[int] = ..., low_priority_max_enqueued_batches: int = ..., mixed_priority_policy: str | bytes = ..., batch_padding_policy: str | bytes = ..., Tin: _Sequence[_DTypeLike] = ..., Tcaptured: _Sequence[_DTypeLike] = ..., enable_large_batch_splitting: bool = ..., enable_priority_aware_batch_scheduler: bool = ..., enable_priority_aware_batch_scheduler_resplit: bool = ..., per_criticality_batch_timeout_micros: _Sequence[int] = ..., enable_batching_task_lazy_cancellation: bool = ..., num_warmup_batch_threads: int = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class BatchMatMul(_OperandOp):
    class _Inputs:
        x: _Output
        y: _Output
        T: _DType
        adj_x: bool
        adj_y: bool
        grad_x: bool
        grad_y: bool
    output: _Output
    def __init__(self, scope: _Scope, x: _OperandLike, y: _OperandLike, *, T: _DTypeLike = ..., adj_x: bool = ..., adj_y: bool = ..., grad_x: bool = ..., grad_y: bool = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, x: _OperandLike, y: _OperandLike, *, T: _DTypeLike = ..., adj_x: bool = ..., adj_y: bool = ..., grad_x: bool = ..., grad_y: bool = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class BatchMatMulV2(_OperandOp):
    class _Inputs:
        x: _Output
        y: _Output
        T: _DType
        adj_x: bool
        adj_y: bool
        grad_x: bool
        grad_y: bool
    output: _Output
    def __init__(self, scope: _Scope, x: _OperandLike, y: _OperandLike, *, T: _DTypeLike = ..., adj_x: bool = ..., adj_y: bool = ..., grad_x: bool = ..., grad_y: bool = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, x: _OperandLike, y: _OperandLike, *, T: _DTypeLike = ..., adj_x: bool = ..., adj_y: bool = ..., grad_x: bool = ..., grad_y: bool = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class BatchMatMulV3(_OperandOp):
    class _Inputs:
        x: _Output
        y: _Output
        Ta: _DType
        Tb: _DType
        Tout: _DType
        adj_x: bool
        adj_y: bool
        grad_x: bool
        grad_y: bool
    output: _Output
    def __init__(self, scope: _Scope, x: _OperandLike, y: _OperandLike, Tout: _DTypeLike, *, Ta: _DTypeLike = ..., Tb: _DTypeLike = ..., adj_x: bool = ..., adj_y: bool = ..., grad_x: bool = ..., grad_y: bool = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, x: _OperandLike, y: _OperandLike, Tout: _DTypeLike, *, Ta: _DTypeLike = ..., Tb: _DTypeLike = ..., adj_x: bool = ..., adj_y: bool = ..., grad_x: bool = ..., grad_y: bool = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class BatchNormWithGlobalNormalization(_OperandOp):
    class _Inputs:
        t: _Output
        m: _Output
        v: _Output
        beta: _Output
        gamma: _Output
        T: _DType
        variance_epsilon: float
        scale_after_normalization: bool
    result: _Output
    def __init__(self, scope: _Scope, t: _OperandLike, m: _OperandLike, v: _OperandLike, beta: _OperandLike, gamma: _OperandLike, variance_epsilon: float, scale_after_normalization: bool, *, T: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, t: _OperandLike, m: _OperandLike, v: _OperandLike, beta: _OperandLike, gamma: _OperandLike, variance_epsilon: float, scale_after_normalization: bool, *, T: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class BatchNormWithGlobalNormalizationGrad(_CompoundOp):
    class _Inputs:
        t: _Output
        m: _Output
        v: _Output
        gamma: _Output
        backprop: _Output
        T: _DType
        variance_epsilon: float
        scale_after_normalization: bool
    dx: _Output
    dm: _Output
    dv: _Output
    db: _Output
    dg: _Output
    def __init__(self, scope: _Scope, t: _OperandLike, m: _OperandLike, v: _OperandLike, gamma: _OperandLike, backprop: _OperandLike, variance_epsilon: float, scale_after_normalization: bool, *, T: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, t: _OperandLike, m: _OperandLike, v: _OperandLike, gamma: _OperandLike, backprop: _OperandLike, variance_epsilon: float, scale_after_normalization: bool, *, T: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class BatchToSpace(_OperandOp):
    class _Inputs:
        input: _Output
        crops: _Output
        T: _DType
        block_size: int
        Tidx: _DType
    output: _Output
    def __init__(self, scope: _Scope, input: _OperandLike, crops: _OperandLike, block_size: int, *, T: _DTypeLike = ..., Tidx: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, input: _OperandLike, crops: _OperandLike, block_size: int, *, T: _DTypeLike = ..., Tidx: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class BatchToSpaceND(_OperandOp):
    class _Inputs:
        input: _Output
        block_shape: _Output
        crops: _Output
        T: _DType
        Tblock_shape: _DType
        Tcrops: _DType
    output: _Output
    def __init__(self, scope: _Scope, input: _OperandLike, block_shape: _OperandLike, crops: _OperandLike, *, T: _DTypeLike = ..., Tblock_shape: _DTypeLike = ..., Tcrops: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, input: _OperandLike, block_shape: _OperandLike, crops: _OperandLike, *, T: _DTypeLike = ..., Tblock_shape: _DTypeLike = ..., Tcrops: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class BesselI0(_OperandOp):
    class _Inputs:
        x: _Output
        T: _DType
    y: _Output
    def __init__(self, scope: _Scope, x: _OperandLike, *, T: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, x: _OperandLike, *, T: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class BesselI0e(_OperandOp):
    class _Inputs:
        x: _Output
        T: _DType
    y: _Output
    def __init__(self, scope: _Scope, x: _OperandLike, *, T: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, x: _OperandLike, *, T: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class BesselI1(_OperandOp):
    class _Inputs:
        x: _Output
        T: _DType
    y: _Output
    def __init__(self, scope: _Scope, x: _OperandLike, *, T: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, x: _OperandLike, *, T: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class BesselI1e(_OperandOp):
    class _Inputs:
        x: _Output
        T: _DType
    y: _Output
    def __init__(self, scope: _Scope, x: _OperandLike, *, T: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, x: _OperandLike, *, T: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class BesselJ0(_OperandOp):
    class _Inputs:
        x: _Output
        T: _DType
    y: _Output
    def __init__(self, scope: _Scope, x: _OperandLike, *, T: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, x: _OperandLike, *, T: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class BesselJ1(_OperandOp):
    class _Inputs:
        x: _Output
        T: _DType
    y: _Output
    def __init__(self, scope: _Scope, x: _OperandLike, *, T: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, x: _OperandLike, *, T: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class BesselK0(_OperandOp):
    class _Inputs:
        x: _Output
        T: _DType
    y: _Output
    def __init__(self, scope: _Scope, x: _OperandLike, *, T: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, x: _OperandLike, *, T: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class BesselK0e(_OperandOp):
    class _Inputs:
        x: _Output
        T: _DType
    y: _Output
    def __init__(self, scope: _Scope, x: _OperandLike, *, T: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, x: _OperandLike, *, T: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class BesselK1(_OperandOp):
    class _Inputs:
        x: _Output
        T: _DType
    y: _Output
    def __init__(self, scope: _Scope, x: _OperandLike, *, T: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, x: _OperandLike, *, T: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class BesselK1e(_OperandOp):
    class _Inputs:
        x: _Output
        T: _DType
    y: _Output
    def __init__(self, scope: _Scope, x: _OperandLike, *, T: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, x: _OperandLike, *, T: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class BesselY0(_OperandOp):
    class _Inputs:
        x: _Output
        T: _DType
    y: _Output
    def __init__(self, scope: _Scope, x: _OperandLike, *, T: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, x: _OperandLike, *, T: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class BesselY1(_OperandOp):
    class _Inputs:
        x: _Output
        T: _DType
    y: _Output
    def __init__(self, scope: _Scope, x: _OperandLike, *, T: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, x: _OperandLike, *, T: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class Betainc(_OperandOp):
    class _Inputs:
        a: _Output
        b: _Output
        x: _Output
        T: _DType
    z: _Output
    def __init__(self, scope: _Scope, a: _OperandLike, b: _OperandLike, x: _OperandLike, *, T: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, a: _OperandLike, b: _OperandLike, x: _OperandLike, *, T: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class BiasAdd(_OperandOp):
    class _Inputs:
        value: _Output
        bias: _Output
        T: _DType
        data_format: str
    output: _Output
    def __init__(self, scope: _Scope, value: _OperandLike, bias: _OperandLike, *, T: _DTypeLike = ..., data_format: str | bytes = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, value: _OperandLike, bias: _OperandLike, *, T: _DTypeLike = ..., data_format: str | bytes = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class BiasAddGrad(_OperandOp):
    class _Inputs:
        out_backprop: _Output
        T: _DType
        data_format: str
    output: _Output
    def __init__(self, scope: _Scope, out_backprop: _OperandLike, *, T: _DTypeLike = ..., data_format: str | bytes = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, out_backprop: _OperandLike, *, T: _DTypeLike = ..., data_format: str | bytes = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class BiasAddV1(_OperandOp):
    class _Inputs:
        value: _Output
        bias: _Output
        T: _DType
    output: _Output
    def __init__(self, scope: _Scope, value: _OperandLike, bias: _OperandLike, *, T: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, value: _OperandLike, bias: _OperandLike, *, T: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class Bincount(_OperandOp):
    class _Inputs:
        arr: _Output
        size: _Output
        weights: _Output
        T: _DType
    bins: _Output
    def __init__(self, scope: _Scope, arr: _OperandLike, size: _OperandLike, weights: _OperandLike, *, T: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, arr: _OperandLike, size: _OperandLike, weights: _OperandLike, *, T: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class Bitcast(_OperandOp):
    class _Inputs:
        input: _Output
        T: _DType
        type: _DType
    output: _Output
    def __init__(self, scope: _Scope, input: _OperandLike, type: _DTypeLike, *, T: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, input: _OperandLike, type: _DTypeLike, *, T: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class BitwiseAnd(_OperandOp):
    class _Inputs:
        x: _Output
        y: _Output
        T: _DType
    z: _Output
    def __init__(self, scope: _Scope, x: _OperandLike, y: _OperandLike, *, T: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, x: _OperandLike, y: _OperandLike, *, T: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class BitwiseOr(_OperandOp):
    class _Inputs:
        x: _Output
        y: _Output
        T: _DType
    z: _Output
    def __init__(self, scope: _Scope, x: _OperandLike, y: _OperandLike, *, T: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, x: _OperandLike, y: _OperandLike, *, T: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class BitwiseXor(_OperandOp):
    class _Inputs:
        x: _Output
        y: _Output
        T: _DType
    z: _Output
    def __init__(self, scope: _Scope, x: _OperandLike, y: _OperandLike, *, T: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, x: _OperandLike, y: _OperandLike, *, T: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class BlockLSTM(_CompoundOp):
    class _Inputs:
        seq_len_max: _Output
        x: _Output
        cs_prev: _Output
        h_prev: _Output
        w: _Output
        wci: _Output
        wcf: _Output
        wco: _Output
        b: _Output
        forget_bias: float
        cell_clip: float
        use_peephole: bool
        T: _DType
    i: _Output
    cs: _Output
    f: _Output
    o: _Output
    ci: _Output
    co: _Output
    h: _Output
    def __init__(self, scope: _Scope, seq_len_max: _OperandLike, x: _OperandLike, cs_prev: _OperandLike, h_prev: _OperandLike, w: _OperandLike, wci: _OperandLike, wcf: _OperandLike, wco: _OperandLike, b: _OperandLike, *, forget_bias: float = ..., cell_clip: float = ..., use_peephole: bool = ..., T: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, seq_len_max: _OperandLike, x: _OperandLike, cs_prev: _OperandLike, h_prev: _OperandLike, w: _OperandLike, wci: _OperandLike, wcf: _OperandLike, wco: _OperandLike, b: _OperandLike, *, forget_bias: float = ..., cell_clip: float = ..., use_peephole: bool = ..., T: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class BlockLSTMGrad(_CompoundOp):
    class _Inputs:
        seq_len_max: _Output
        x: _Output
        cs_prev: _Output
        h_prev: _Output
        w: _Output
        wci: _Output
        wcf: _Output
        wco: _Output
        b: _Output
        i: _Output
        cs: _Output
        f: _Output
        o: _Output
        ci: _Output
        co: _Output
        h: _Output
        cs_grad: _Output
        h_grad: _Output
        use_peephole: bool
        T: _DType
    x_grad: _Output
    cs_prev_grad: _Output
    h_prev_grad: _Output
    w_grad: _Output
    wci_grad: _Output
    wcf_grad: _Output
    wco_grad: _Output
    b_grad: _Output
    def __init__(self, scope: _Scope, seq_len_max: _OperandLike, x: _OperandLike, cs_prev: _OperandLike, h_prev: _OperandLike, w: _OperandLike, wci: _OperandLike, wcf: _OperandLike, wco: _OperandLike, b: _OperandLike, i: _OperandLike, cs: _OperandLike, f: _OperandLike, o: _OperandLike, ci: _OperandLike, co: _OperandLike, h: _OperandLike, cs_grad: _OperandLike, h_grad: _OperandLike, use_peephole: bool, *, T: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, seq_len_max: _OperandLike, x: _OperandLike, cs_prev: _OperandLike, h_prev: _OperandLike, w: _OperandLike, wci: _OperandLike, wcf: _OperandLike, wco: _OperandLike, b: _OperandLike, i: _OperandLike, cs: _OperandLike, f: _OperandLike, o: _OperandLike, ci: _OperandLike, co: _OperandLike, h: _OperandLike, cs_grad: _OperandLike, h_grad: _OperandLike, use_peephole: bool, *, T: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class BlockLSTMGradV2(_CompoundOp):
    class _Inputs:
        seq_len_max: _Output
        x: _Output
        cs_prev: _Output
        h_prev: _Output
        w: _Output
        wci: _Output
        wcf: _Output
        wco: _Output
        b: _Output
        i: _Output
        cs: _Output
        f: _Output
        o: _Output
        ci: _Output
        co: _Output
        h: _Output
        cs_grad: _Output
        h_grad: _Output
        use_peephole: bool
        T: _DType
    x_grad: _Output
    cs_prev_grad: _Output
    h_prev_grad: _Output
    w_grad: _Output
    wci_grad: _Output
    wcf_grad: _Output
    wco_grad: _Output
    b_grad: _Output
    def __init__(self, scope: _Scope, seq_len_max: _OperandLike, x: _OperandLike, cs_prev: _OperandLike, h_prev: _OperandLike, w: _OperandLike, wci: _OperandLike, wcf: _OperandLike, wco: _OperandLike, b: _OperandLike, i: _OperandLike, cs: _OperandLike, f: _OperandLike, o: _OperandLike, ci: _OperandLike, co: _OperandLike, h: _OperandLike, cs_grad: _OperandLike, h_grad: _OperandLike, use_peephole: bool, *, T: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, seq_len_max: _OperandLike, x: _OperandLike, cs_prev: _OperandLike, h_prev: _OperandLike, w: _OperandLike, wci: _OperandLike, wcf: _OperandLike, wco: _OperandLike, b: _OperandLike, i: _OperandLike, cs: _OperandLike, f: _OperandLike, o: _OperandLike, ci: _OperandLike, co: _OperandLike, h: _OperandLike, cs_grad: _OperandLike, h_grad: _OperandLike, use_peephole: bool, *, T: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class BlockLSTMV2(_CompoundOp):
    class _Inputs:
        seq_len_max: _Output
        x: _Output
        cs_prev: _Output
        h_prev: _Output
        w: _Output
        wci: _Output
        wcf: _Output
        wco: _Output
        b: _Output
        cell_clip: float
        use_peephole: bool
        T: _DType
    i: _Output
    cs: _Output
    f: _Output
    o: _Output
    ci: _Output
    co: _Output
    h: _Output
    def __init__(self, scope: _Scope, seq_len_max: _OperandLike, x: _OperandLike, cs_prev: _OperandLike, h_prev: _OperandLike, w: _OperandLike, wci: _OperandLike, wcf: _OperandLike, wco: _OperandLike, b: _OperandLike, *, cell_clip: float = ..., use_peephole: bool = ..., T: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, seq_len_max: _OperandLike, x: _OperandLike, cs_prev: _OperandLike, h_prev: _OperandLike, w: _OperandLike, wci: _OperandLike, wcf: _OperandLike, wco: _OperandLike, b: _OperandLike, *, cell_clip: float = ..., use_peephole: bool = ..., T: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class BoostedTreesBucketize(_CompoundOp):
    class _Inputs:
        float_values: list[_Output]
        bucket_boundaries: list[_Output]
        num_features: int
    buckets: list[_Output]
    def __init__(self, scope: _Scope, float_values: _Iterable[_OperandLike], bucket_boundaries: _Iterable[_OperandLike]) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, float_values: _Iterable[_OperandLike], bucket_boundaries: _Iterable[_OperandLike]) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class BroadcastArgs(_OperandOp):
    class _Inputs:
        s0: _Output
        s1: _Output
        T: _DType
    r0: _Output
    def __init__(self, scope: _Scope, s0: _OperandLike, s1: _OperandLike, *, T: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, s0: _OperandLike, s1: _OperandLike, *, T: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class BroadcastGradientArgs(_CompoundOp):
    class _Inputs:
        s0: _Output
        s1: _Output
        T: _DType
    r0: _Output
    r1: _Output
    def __init__(self, scope: _Scope, s0: _OperandLike, s1: _OperandLike, *, T: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, s0: _OperandLike, s1: _OperandLike, *, T: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class BroadcastTo(_OperandOp):
    class _Inputs:
        input: _Output
        shape: _Output
        T: _DType
        Tidx: _DType
    output: _Output
    def __init__(self, scope: _Scope, input: _OperandLike, shape: _OperandLike, *, T: _DTypeLike = ..., Tidx: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, input: _OperandLike, shape: _OperandLike, *, T: _DTypeLike = ..., Tidx: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class Bucketize(_OperandOp):
    class _Inputs:
        input: _Output
        T: _DType
        boundaries: list[float]
    output: _Output
    def __init__(self, scope: _Scope, input: _OperandLike, boundaries: _Sequence[float], *, T: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, input: _OperandLike, boundaries: _Sequence[float], *, T: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class CSVDataset(_OperandOp):
    class _Inputs:
        filenames: _Output
        compression_type: _Output
        buffer_size: _Output
        header: _Output
        field_delim: _Output
        use_quote_delim: _Output
        na_value: _Output
        select_cols: _Output
        record_defaults: list[_Output]
        output_types: list[_DType]
        output_shapes: list[_Shape]
    handle: _Output
    def __init__(self, scope: _Scope, filenames: _OperandLike, compression_type: _OperandLike, buffer_size: _OperandLike, header: _OperandLike, field_delim: _OperandLike, use_quote_delim: _OperandLike, na_value: _OperandLike, select_cols: _OperandLike, record_defaults: _Iterable[_OperandLike], output_shapes: _Sequence[_Sequence[int | None] | None], *, output_types: _Sequence[_DTypeLike] = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, filenames: _OperandLike, compression_type: _OperandLike, buffer_size: _OperandLike, header: _OperandLike, field_delim: _OperandLike, use_quote_delim: _OperandLike, na_value: _OperandLike, select_cols: _OperandLike, record_defaults: _Iterable[_OperandLike], output_shapes: _Sequence[_Sequence[int | None] | None], *, output_types: _Sequence[_DTypeLike] = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class CSVDatasetV2(_OperandOp):
    class _Inputs:
        filenames: _Output
        compression_type: _Output
        buffer_size: _Output
        header: _Output
        field_delim: _Output
        use_quote_delim: _Output
        na_value: _Output
        select_cols: _Output
        record_defaults: list[_Output]
        exclude_cols: _Output
        output_types: list[_DType]
        output_shapes: list[_Shape]
    handle: _Output
    def __init__(self, scope: _Scope, filenames: _OperandLike, compression_type: _OperandLike, buffer_size: _OperandLike, header: _OperandLike, field_delim: _OperandLike, use_quote_delim: _OperandLike, na_value: _OperandLike, select_cols: _OperandLike, record_defaults: _Iterable[_OperandLike], exclude_cols: _OperandLike, output_shapes: _Sequence[_Sequence[int | None] | None], *, output_types: _Sequence[_DTypeLike] = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, filenames: _OperandLike, compression_type: _OperandLike, buffer_size: _OperandLike, header: _OperandLike, field_delim: _OperandLike, use_quote_delim: _OperandLike, na_value: _OperandLike, select_cols: _OperandLike, record_defaults: _Iterable[_OperandLike], exclude_cols: _OperandLike, output_shapes: _Sequence[_Sequence[int | None] | None], *, output_types: _Sequence[_DTypeLike] = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class CTCBeamSearchDecoder(_CompoundOp):
    class _Inputs:
        inputs: _Output
        sequence_length: _Output
        beam_width: int
        top_paths: int
        merge_repeated: bool
        T: _DType
    decoded_indices: list[_Output]
    decoded_values: list[_Output]
    decoded_shape: list[_Output]
    log_probability: _Output
    def __init__(self, scope: _Scope, inputs: _OperandLike, sequence_length: _OperandLike, beam_width: int, top_paths: int, *, merge_repeated: bool = ..., T: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, inputs: _OperandLike, sequence_length: _OperandLike, beam_width: int, top_paths: int, *, merge_repeated: bool = ..., T: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class CTCGreedyDecoder(_CompoundOp):
    class _Inputs:
        inputs: _Output
        sequence_length: _Output
        merge_repeated: bool
        blank_index: int
        T: _DType
    decoded_indices: _Output
    decoded_values: _Output
    decoded_shape: _Output
    log_probability: _Output
    def __init__(self, scope: _Scope, inputs: _OperandLike, sequence_length: _OperandLike, *, merge_repeated: bool = ..., blank_index: int = ..., T: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, inputs: _OperandLike, sequence_length: _OperandLike, *, merge_repeated: bool = ..., blank_index: int = ..., T: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class CTCLoss(_CompoundOp):
    class _Inputs:
        inputs: _Output
        labels_indices: _Output
        labels_values: _Output
        sequence_length: _Output
        preprocess_collapse_repeated: bool
        ctc_merge_repeated: bool
        ignore_longer_outputs_than_inputs: bool
        T: _DType
    loss: _Output
    gradient: _Output
    def __init__(self, scope: _Scope, inputs: _OperandLike, labels_indices: _OperandLike, labels_values: _OperandLike, sequence_length: _OperandLike, *, preprocess_collapse_repeated: bool = ..., ctc_merge_repeated: bool = ..., ignore_longer_outputs_than_inputs: bool = ..., T: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, inputs: _OperandLike, labels_indices: _OperandLike, labels_values: _OperandLike, sequence_length: _OperandLike, *, preprocess_collapse_repeated: bool = ..., ctc_merge_repeated: bool = ..., ignore_longer_outputs_than_inputs: bool = ..., T: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class CacheDataset(_OperandOp):
    class _Inputs:
        input_dataset: _Output
        filename: _Output
        output_types: list[_DType]
        output_shapes: list[_Shape]
        metadata: str
    handle: _Output
    def __init__(self, scope: _Scope, input_dataset: _OperandLike, filename: _OperandLike, output_types: _Sequence[_DTypeLike], output_shapes: _Sequence[_Sequence[int | None] | None], *, metadata: str | bytes = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, input_dataset: _OperandLike, filename: _OperandLike, output_types: _Sequence[_DTypeLike], output_shapes: _Sequence[_Sequence[int | None] | None], *, metadata: str | bytes = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class CacheDatasetV2(_OperandOp):
    class _Inputs:
        input_dataset: _Output
        filename: _Output
        cache: _Output
        output_types: list[_DType]
        output_shapes: list[_Shape]
        metadata: str
    handle: _Output
    def __init__(self, scope: _Scope, input_dataset: _OperandLike, filename: _OperandLike, cache: _OperandLike, output_types: _Sequence[_DTypeLike], output_shapes: _Sequence[_Sequence[int | None] | None], *, metadata: str | bytes = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, input_dataset: _OperandLike, filename: _OperandLike, cache: _OperandLike, output_types: _Sequence[_DTypeLike], output_shapes: _Sequence[_Sequence[int | None] | None], *, metadata: str | bytes = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class Case(_CompoundOp):
    class _Inputs:
        branch_index: _Output
        input: list[_Output]
        Tin: list[_DType]
        Tout: list[_DType]
        branches: list[_FunctionRef]
        output_shapes: list[_Shape]
    output: list[_Output]
    def __init__(self, scope: _Scope, branch_index: _OperandLike, input: _Iterable[_OperandLike], Tout: _Sequence[_DTypeLike], branches: _Sequence[_Function], *, Tin: _Sequence[_DTypeLike] = ..., output_shapes: _Sequence[_Sequence[int | None] | None] = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, branch_index: _OperandLike, input: _Iterable[_OperandLike], Tout: _Sequence[_DTypeLike], branches: _Sequence[_Function], *, Tin: _Sequence[_DTypeLike] = ..., output_shapes: _Sequence[_Sequence[int | None] | None] = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class Cast(_OperandOp):
    class _Inputs:
        x: _Output
        SrcT: _DType
        DstT: _DType
        Truncate: bool
    y: _Output
    def __init__(self, scope: _Scope, x: _OperandLike, DstT: _DTypeLike, *, SrcT: _DTypeLike = ..., Truncate: bool = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, x: _OperandLike, DstT: _DTypeLike, *, SrcT: _DTypeLike = ..., Truncate: bool = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class Ceil(_OperandOp):
    class _Inputs:
        x: _Output
        T: _DType
    y: _Output
    def __init__(self, scope: _Scope, x: _OperandLike, *, T: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, x: _OperandLike, *, T: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class CheckNumerics(_OperandOp):
    class _Inputs:
        tensor: _Output
        T: _DType
        message: str
    output: _Output
    def __init__(self, scope: _Scope, tensor: _OperandLike, message: str | bytes, *, T: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, tensor: _OperandLike, message: str | bytes, *, T: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class CheckNumericsV2(_OperandOp):
    class _Inputs:
        tensor: _Output
        T: _DType
        message: str
    output: _Output
    def __init__(self, scope: _Scope, tensor: _OperandLike, message: str | bytes, *, T: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, tensor: _OperandLike, message: str | bytes, *, T: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class Cholesky(_OperandOp):
    class _Inputs:
        input: _Output
        T: _DType
    output: _Output
    def __init__(self, scope: _Scope, input: _OperandLike, *, T: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, input: _OperandLike, *, T: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class ClipByValue(_OperandOp):
    class _Inputs:
        t: _Output
        clip_value_min: _Output
        clip_value_max: _Output
        T: _DType
    output: _Output
    def __init__(self, scope: _Scope, t: _OperandLike, clip_value_min: _OperandLike, clip_value_max: _OperandLike, *, T: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, t: _OperandLike, clip_value_min: _OperandLike, clip_value_max: _OperandLike, *, T: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class CombinedNonMaxSuppression(_CompoundOp):
    class _Inputs:
        boxes: _Output
        scores: _Output
        max_output_size_per_class: _Output
        max_total_size: _Output
        iou_threshold: _Output
        score_threshold: _Output
        pad_per_class: bool
        clip_boxes: bool
    nmsed_boxes: _Output
    nmsed_scores: _Output
    nmsed_classes: _Output
    valid_detections: _Output
    def __init__(self, scope: _Scope, boxes: _OperandLike, scores: _OperandLike, max_output_size_per_class: _OperandLike, max_total_size: _OperandLike, iou_threshold: _OperandLike, score_threshold: _OperandLike, *, pad_per_class: bool = ..., clip_boxes: bool = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, boxes: _OperandLike, scores: _OperandLike, max_output_size_per_class: _OperandLike, max_total_size: _OperandLike, iou_threshold: _OperandLike, score_threshold: _OperandLike, *, pad_per_class: bool = ..., clip_boxes: bool = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class Complex(_OperandOp):
    class _Inputs:
        real: _Output
        imag: _Output
        T: _DType
        Tout: _DType
    out: _Output
    def __init__(self, scope: _Scope, real: _OperandLike, imag: _OperandLike, *, T: _DTypeLike = ..., Tout: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, real: _OperandLike, imag: _OperandLike, *, T: _DTypeLike = ..., Tout: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class ComplexAbs(_OperandOp):
    class _Inputs:
        x: _Output
        T: _DType
        Tout: _DType
    y: _Output
    def __init__(self, scope: _Scope, x: _OperandLike, *, T: _DTypeLike = ..., Tout: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, x: _OperandLike, *, T: _DTypeLike = ..., Tout: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class ComputeAccidentalHits(_CompoundOp):
    class _Inputs:
        true_classes: _Output
        sampled_candidates: _Output
        num_true: int
        seed: int
        seed2: int
    indices: _Output
    ids: _Output
    weights: _Output
    def __init__(self, scope: _Scope, true_classes: _OperandLike, sampled_candidates: _OperandLike, num_true: int, *, seed: int = ..., seed2: int = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, true_classes: _OperandLike, sampled_candidates: _OperandLike, num_true: int, *, seed: int = ..., seed2: int = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class Concat(_OperandOp):
    class _Inputs:
        concat_dim: _Output
        values: list[_Output]
        N: int
        T: _DType
    output: _Output
    def __init__(self, scope: _Scope, concat_dim: _OperandLike, values: _Iterable[_OperandLike], *, T: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, concat_dim: _OperandLike, values: _Iterable[_OperandLike], *, T: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class ConcatOffset(_CompoundOp):
    class _Inputs:
        concat_dim: _Output
        shape: list[_Output]
        N: int
        shape_type: _DType
    offset: list[_Output]
    def __init__(self, scope: _Scope, concat_dim: _OperandLike, shape: _Iterable[_OperandLike], *, shape_type: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, concat_dim: _OperandLike, shape: _Iterable[_OperandLike], *, shape_type: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class ConcatV2(_OperandOp):
    class _Inputs:
        values: list[_Output]
        axis: _Output
        N: int
        T: _DType
        Tidx: _DType
    output: _Output
    def __init__(self, scope: _Scope, values: _Iterable[_OperandLike], axis: _OperandLike, *, T: _DTypeLike = ..., Tidx: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, values: _Iterable[_OperandLike], axis: _OperandLike, *, T: _DTypeLike = ..., Tidx: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class ConcatenateDataset(_OperandOp):
    class _Inputs:
        input_dataset: _Output
        another_dataset: _Output
        output_types: list[_DType]
        output_shapes: list[_Shape]
        metadata: str
    handle: _Output
    def __init__(self, scope: _Scope, input_dataset: _OperandLike, another_dataset: _OperandLike, output_types: _Sequence[_DTypeLike], output_shapes: _Sequence[_Sequence[int | None] | None], *, metadata: str | bytes = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, input_dataset: _OperandLike, another_dataset: _OperandLike, output_types: _Sequence[_DTypeLike], output_shapes: _Sequence[_Sequence[int | None] | None], *, metadata: str | bytes = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class Conj(_OperandOp):
    class _Inputs:
        input: _Output
        T: _DType
    output: _Output
    def __init__(self, scope: _Scope, input: _OperandLike, *, T: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, input: _OperandLike, *, T: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class ConjugateTranspose(_OperandOp):
    class _Inputs:
        x: _Output
        perm: _Output
        T: _DType
        Tperm: _DType
    y: _Output
    def __init__(self, scope: _Scope, x: _OperandLike, perm: _OperandLike, *, T: _DTypeLike = ..., Tperm: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, x: _OperandLike, perm: _OperandLike, *, T: _DTypeLike = ..., Tperm: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class Const(_OperandOp):
    class _Inputs:
        value: _Array
        dtype: _DType
    output: _Output
    def __init__(self, scope: _Scope, value: _ArrayLike, dtype: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, value: _ArrayLike, dtype: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class ConsumeMutexLock(_CompoundOp):
    class _Inputs:
        mutex_lock: _Output
    def __init__(self, scope: _Scope, mutex_lock: _OperandLike) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, mutex_lock: _OperandLike) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class ControlTrigger(_CompoundOp):
    class _Inputs: ...
    def __init__(self, scope: _Scope) -> None: ...
    @classmethod
    def create(cls, scope: _Scope) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class Conv(_OperandOp):
    class _Inputs:
        input: _Output
        filter: _Output
        T: _DType
        strides: list[int]
        padding: str
        explicit_paddings: list[int]
        data_format: str
        dilations: list[int]
        batch_dims: int
        groups: int
    output: _Output
    def __init__(self, scope: _Scope, input: _OperandLike, filter: _OperandLike, strides: _Sequence[int], padding: str | bytes, *, T: _DTypeLike = ..., explicit_paddings: _Sequence[int] = ..., data_format: str | bytes = ..., dilations: _Sequence[int] = ..., batch_dims: int = ..., groups: int = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, input: _OperandLike, filter: _OperandLike, strides: _Sequence[int], padding: str | bytes, *, T: _DTypeLike = ..., explicit_paddings: _Sequence[int] = ..., data_format: str | bytes = ..., dilations: _Sequence[int] = ..., batch_dims: int = ..., groups: int = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class Conv2D(_OperandOp):
    class _Inputs:
        input: _Output
        filter: _Output
        T: _DType
        strides: list[int]
        use_cudnn_on_gpu: bool
        padding: str
        explicit_paddings: list[int]
        data_format: str
        dilations: list[int]
    output: _Output
    def __init__(self, scope: _Scope, input: _OperandLike, filter: _OperandLike, strides: _Sequence[int], padding: str | bytes, *, T: _DTypeLike = ..., use_cudnn_on_gpu: bool = ..., explicit_paddings: _Sequence[int] = ..., data_format: str | bytes = ..., dilations: _Sequence[int] = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, input: _OperandLike, filter: _OperandLike, strides: _Sequence[int], padding: str | bytes, *, T: _DTypeLike = ..., use_cudnn_on_gpu: bool = ..., explicit_paddings: _Sequence[int] = ..., data_format: str | bytes = ..., dilations: _Sequence[int] = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class Conv2DBackpropFilter(_OperandOp):
    class _Inputs:
        input: _Output
        filter_sizes: _Output
        out_backprop: _Output
        T: _DType
        strides: list[int]
        use_cudnn_on_gpu: bool
        padding: str
        explicit_paddings: list[int]
        data_format: str
        dilations: list[int]
    output: _Output
    def __init__(self, scope: _Scope, input: _OperandLike, filter_sizes: _OperandLike, out_backprop: _OperandLike, strides: _Sequence[int], padding: str | bytes, *, T: _DTypeLike = ..., use_cudnn_on_gpu: bool = ..., explicit_paddings: _Sequence[int] = ..., data_format: str | bytes = ..., dilations: _Sequence[int] = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, input: _OperandLike, filter_sizes: _OperandLike, out_backprop: _OperandLike, strides: _Sequence[int], padding: str | bytes, *, T: _DTypeLike = ..., use_cudnn_on_gpu: bool = ..., explicit_paddings: _Sequence[int] = ..., data_format: str | bytes = ..., dilations: _Sequence[int] = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class Conv2DBackpropInput(_OperandOp):
    class _Inputs:
        input_sizes: _Output
        filter: _Output
        out_backprop: _Output
        T: _DType
        strides: list[int]
        use_cudnn_on_gpu: bool
        padding: str
        explicit_paddings: list[int]
        data_format: str
        dilations: list[int]
    output: _Output
    def __init__(self, scope: _Scope, input_sizes: _OperandLike, filter: _OperandLike, out_backprop: _OperandLike, strides: _Sequence[int], padding: str | bytes, *, T: _DTypeLike = ..., use_cudnn_on_gpu: bool = ..., explicit_paddings: _Sequence[int] = ..., data_format: str | bytes = ..., dilations: _Sequence[int] = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, input_sizes: _OperandLike, filter: _OperandLike, out_backprop: _OperandLike, strides: _Sequence[int], padding: str | bytes, *, T: _DTypeLike = ..., use_cudnn_on_gpu: bool = ..., explicit_paddings: _Sequence[int] = ..., data_format: str | bytes = ..., dilations: _Sequence[int] = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class Conv3D(_OperandOp):
    class _Inputs:
        input: _Output
        filter: _Output
        T: _DType
        strides: list[int]
        padding: str
        data_format: str
        dilations: list[int]
    output: _Output
    def __init__(self, scope: _Scope, input: _OperandLike, filter: _OperandLike, strides: _Sequence[int], padding: str | bytes, *, T: _DTypeLike = ..., data_format: str | bytes = ..., dilations: _Sequence[int] = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, input: _OperandLike, filter: _OperandLike, strides: _Sequence[int], padding: str | bytes, *, T: _DTypeLike = ..., data_format: str | bytes = ..., dilations: _Sequence[int] = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class Conv3DBackpropFilterV2(_OperandOp):
    class _Inputs:
        input: _Output
        filter_sizes: _Output
        out_backprop: _Output
        T: _DType
        strides: list[int]
        padding: str
        data_format: str
        dilations: list[int]
    output: _Output
    def __init__(self, scope: _Scope, input: _OperandLike, filter_sizes: _OperandLike, out_backprop: _OperandLike, strides: _Sequence[int], padding: str | bytes, *, T: _DTypeLike = ..., data_format: str | bytes = ..., dilations: _Sequence[int] = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, input: _OperandLike, filter_sizes: _OperandLike, out_backprop: _OperandLike, strides: _Sequence[int], padding: str | bytes, *, T: _DTypeLike = ..., data_format: str | bytes = ..., dilations: _Sequence[int] = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class Conv3DBackpropInputV2(_OperandOp):
    class _Inputs:
        input_sizes: _Output
        filter: _Output
        out_backprop: _Output
        T: _DType
        strides: list[int]
        padding: str
        data_format: str
        dilations: list[int]
        Tshape: _DType
    output: _Output
    def __init__(self, scope: _Scope, input_sizes: _OperandLike, filter: _OperandLike, out_backprop: _OperandLike, strides: _Sequence[int], padding: str | bytes, *, T: _DTypeLike = ..., data_format: str | bytes = ..., dilations: _Sequence[int] = ..., Tshape: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, input_sizes: _OperandLike, filter: _OperandLike, out_backprop: _OperandLike, strides: _Sequence[int], padding: str | bytes, *, T: _DTypeLike = ..., data_format: str | bytes = ..., dilations: _Sequence[int] = ..., Tshape: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class Cos(_OperandOp):
    class _Inputs:
        x: _Output
        T: _DType
    y: _Output
    def __init__(self, scope: _Scope, x: _OperandLike, *, T: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, x: _OperandLike, *, T: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class Cosh(_OperandOp):
    class _Inputs:
        x: _Output
        T: _DType
    y: _Output
    def __init__(self, scope: _Scope, x: _OperandLike, *, T: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, x: _OperandLike, *, T: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class CountUpTo(_OperandOp):
    class _Inputs:
        ref: _Output
        limit: int
        T: _DType
    output: _Output
    def __init__(self, scope: _Scope, ref: _OperandLike, limit: int, *, T: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, ref: _OperandLike, limit: int, *, T: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class CropAndResize(_OperandOp):
    class _Inputs:
        image: _Output
        boxes: _Output
        box_ind: _Output
        crop_size: _Output
        T: _DType
        method: str
        extrapolation_value: float
    crops: _Output
    def __init__(self, scope: _Scope, image: _OperandLike, boxes: _OperandLike, box_ind: _OperandLike, crop_size: _OperandLike, *, T: _DTypeLike = ..., method: str | bytes = ..., extrapolation_value: float = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, image: _OperandLike, boxes: _OperandLike, box_ind: _OperandLike, crop_size: _OperandLike, *, T: _DTypeLike = ..., method: str | bytes = ..., extrapolation_value: float = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class CropAndResizeGradBoxes(_OperandOp):
    class _Inputs:
        grads: _Output
        image: _Output
        boxes: _Output
        box_ind: _Output
        T: _DType
        method: str
    output: _Output
    def __init__(self, scope: _Scope, grads: _OperandLike, image: _OperandLike, boxes: _OperandLike, box_ind: _OperandLike, *, T: _DTypeLike = ..., method: str | bytes = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, grads: _OperandLike, image: _OperandLike, boxes: _OperandLike, box_ind: _OperandLike, *, T: _DTypeLike = ..., method: str | bytes = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class CropAndResizeGradImage(_OperandOp):
    class _Inputs:
        grads: _Output
        boxes: _Output
        box_ind: _Output
        image_size: _Output
        T: _DType
        method: str
    output: _Output
    def __init__(self, scope: _Scope, grads: _OperandLike, boxes: _OperandLike, box_ind: _OperandLike, image_size: _OperandLike, T: _DTypeLike, *, method: str | bytes = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, grads: _OperandLike, boxes: _OperandLike, box_ind: _OperandLike, image_size: _OperandLike, T: _DTypeLike, *, method: str | bytes = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class Cross(_OperandOp):
    class _Inputs:
        a: _Output
        b: _Output
        T: _DType
    product: _Output
    def __init__(self, scope: _Scope, a: _OperandLike, b: _OperandLike, *, T: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, a: _OperandLike, b: _OperandLike, *, T: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class CudnnRNN(_CompoundOp):
    class _Inputs:
        input: _Output
        input_h: _Output
        input_c: _Output
        params: _Output
        T: _DType
        rnn_mode: str
        input_mode: str
        direction: str
        dropout: float
        seed: int
        seed2: int
        is_training: bool
    output: _Output
    output_h: _Output
    output_c: _Output
    reserve_space: _Output
    def __init__(self, scope: _Scope, input: _OperandLike, input_h: _OperandLike, input_c: _OperandLike, params: _OperandLike, *, T: _DTypeLike = ..., rnn_mode: str | bytes = ..., input_mode: str | bytes = ..., direction: str | bytes = ..., dropout: float = ..., seed: int = ..., seed2: int = ..., is_training: bool = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, input: _OperandLike, input_h: _OperandLike, input_c: _OperandLike, params: _OperandLike, *, T: _DTypeLike = ..., rnn_mode: str | bytes = ..., input_mode: str | bytes = ..., direction: str | bytes = ..., dropout: float = ..., seed: int = ..., seed2: int = ..., is_training: bool = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class CudnnRNNCanonicalToParams(_OperandOp):
    class _Inputs:
        num_layers: _Output
        num_units: _Output
        input_size: _Output
        weights: list[_Output]
        biases: list[_Output]
        T: _DType
        num_params: int
        rnn_mode: str
        input_mode: str
        direction: str
        dropout: float
        seed: int
        seed2: int
    params: _Output
    def __init__(self, scope: _Scope, num_layers: _OperandLike, num_units: _OperandLike, input_size: _OperandLike, weights: _Iterable[_OperandLike], biases: _Iterable[_OperandLike], *, T: _DTypeLike = ..., rnn_mode: str | bytes = ..., input_mode: str | bytes = ..., direction: str | bytes = ..., dropout: float = ..., seed: int = ..., seed2: int = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, num_layers: _OperandLike, num_units: _OperandLike, input_size: _OperandLike, weights: _Iterable[_OperandLike], biases: _Iterable[_OperandLike], *, T: _DTypeLike = ..., rnn_mode: str | bytes = ..., input_mode: str | bytes = ..., direction: str | bytes = ..., dropout: float = ..., seed: int = ..., seed2: int = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class CudnnRNNParamsSize(_OperandOp):
    class _Inputs:
        num_layers: _Output
        num_units: _Output
        input_size: _Output
        T: _DType
        S: _DType
        rnn_mode: str
        input_mode: str
        direction: str
        dropout: float
        seed: int
        seed2: int
        num_proj: int
    params_size: _Output
    def __init__(self, scope: _Scope, num_layers: _OperandLike, num_units: _OperandLike, input_size: _OperandLike, T: _DTypeLike, S: _DTypeLike, *, rnn_mode: str | bytes = ..., input_mode: str | bytes = ..., direction: str | bytes = ..., dropout: float = ..., seed: int = ..., seed2: int = ..., num_proj: int = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, num_layers: _OperandLike, num_units: _OperandLike, input_size: _OperandLike, T: _DTypeLike, S: _DTypeLike, *, rnn_mode: str | bytes = ..., input_mode: str | bytes = ..., direction: str | bytes = ..., dropout: float = ..., seed: int = ..., seed2: int = ..., num_proj: int = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class CudnnRNNParamsToCanonical(_CompoundOp):
    class _Inputs:
        num_layers: _Output
        num_units: _Output
        input_size: _Output
        params: _Output
        T: _DType
        num_params: int
        rnn_mode: str
        input_mode: str
        direction: str
        dropout: float
        seed: int
        seed2: int
    weights: list[_Output]
    biases: list[_Output]
    def __init__(self, scope: _Scope, num_layers: _OperandLike, num_units: _OperandLike, input_size: _OperandLike, params: _OperandLike, num_params: int, *, T: _DTypeLike = ..., rnn_mode: str | bytes = ..., input_mode: str | bytes = ..., direction: str | bytes = ..., dropout: float = ..., seed: int = ..., seed2: int = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, num_layers: _OperandLike, num_units: _OperandLike, input_size: _OperandLike, params: _OperandLike, num_params: int, *, T: _DTypeLike = ..., rnn_mode: str | bytes = ..., input_mode: str | bytes = ..., direction: str | bytes = ..., dropout: float = ..., seed: int = ..., seed2: int = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class CudnnRNNV2(_CompoundOp):
    class _Inputs:
        input: _Output
        input_h: _Output
        input_c: _Output
        params: _Output
        T: _DType
        rnn_mode: str
        input_mode: str
        direction: str
        dropout: float
        seed: int
        seed2: int
        is_training: bool
    output: _Output
    output_h: _Output
    output_c: _Output
    reserve_space: _Output
    host_reserved: _Output
    def __init__(self, scope: _Scope, input: _OperandLike, input_h: _OperandLike, input_c: _OperandLike, params: _OperandLike, *, T: _DTypeLike = ..., rnn_mode: str | bytes = ..., input_mode: str | bytes = ..., direction: str | bytes = ..., dropout: float = ..., seed: int = ..., seed2: int = ..., is_training: bool = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, input: _OperandLike, input_h: _OperandLike, input_c: _OperandLike, params: _OperandLike, *, T: _DTypeLike = ..., rnn_mode: str | bytes = ..., input_mode: str | bytes = ..., direction: str | bytes = ..., dropout: float = ..., seed: int = ..., seed2: int = ..., is_training: bool = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class CudnnRNNV3(_CompoundOp):
    class _Inputs:
        input: _Output
        input_h: _Output
        input_c: _Output
        params: _Output
        sequence_lengths: _Output
        T: _DType
        rnn_mode: str
        input_mode: str
        direction: str
        dropout: float
        seed: int
        seed2: int
        num_proj: int
        is_training: bool
        time_major: bool
    output: _Output
    output_h: _Output
    output_c: _Output
    reserve_space: _Output
    host_reserved: _Output
    def __init__(self, scope: _Scope, input: _OperandLike, input_h: _OperandLike, input_c: _OperandLike, params: _OperandLike, sequence_lengths: _OperandLike, *, T: _DTypeLike = ..., rnn_mode: str | bytes = ..., input_mode: str | bytes = ..., direction: str | bytes = ..., dropout: float = ..., seed: int = ..., seed2: int = ..., num_proj: int = ..., is_training: bool = ..., time_major: bool = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, input: _OperandLike, input_h: _OperandLike, input_c: _OperandLike, params: _OperandLike, sequence_lengths: _OperandLike, *, T: _DTypeLike = ..., rnn_mode: str | bytes = ..., input_mode: str | bytes = ..., direction: str | bytes = ..., dropout: float = ..., seed: int = ..., seed2: int = ..., num_proj: int = ..., is_training: bool = ..., time_major: bool = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class Cumprod(_OperandOp):
    class _Inputs:
        x: _Output
        axis: _Output
        exclusive: bool
        reverse: bool
        T: _DType
        Tidx: _DType
    out: _Output
    def __init__(self, scope: _Scope, x: _OperandLike, axis: _OperandLike, *, exclusive: bool = ..., reverse: bool = ..., T: _DTypeLike = ..., Tidx: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, x: _OperandLike, axis: _OperandLike, *, exclusive: bool = ..., reverse: bool = ..., T: _DTypeLike = ..., Tidx: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class Cumsum(_OperandOp):
    class _Inputs:
        x: _Output
        axis: _Output
        exclusive: bool
        reverse: bool
        T: _DType
        Tidx: _DType
    out: _Output
    def __init__(self, scope: _Scope, x: _OperandLike, axis: _OperandLike, *, exclusive: bool = ..., reverse: bool = ..., T: _DTypeLike = ..., Tidx: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, x: _OperandLike, axis: _OperandLike, *, exclusive: bool = ..., reverse: bool = ..., T: _DTypeLike = ..., Tidx: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class CumulativeLogsumexp(_OperandOp):
    class _Inputs:
        x: _Output
        axis: _Output
        exclusive: bool
        reverse: bool
        T: _DType
        Tidx: _DType
    out: _Output
    def __init__(self, scope: _Scope, x: _OperandLike, axis: _OperandLike, *, exclusive: bool = ..., reverse: bool = ..., T: _DTypeLike = ..., Tidx: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, x: _OperandLike, axis: _OperandLike, *, exclusive: bool = ..., reverse: bool = ..., T: _DTypeLike = ..., Tidx: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class DataFormatDimMap(_OperandOp):
    class _Inputs:
        x: _Output
        T: _DType
        src_format: str
        dst_format: str
    y: _Output
    def __init__(self, scope: _Scope, x: _OperandLike, *, T: _DTypeLike = ..., src_format: str | bytes = ..., dst_format: str | bytes = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, x: _OperandLike, *, T: _DTypeLike = ..., src_format: str | bytes = ..., dst_format: str | bytes = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class DataFormatVecPermute(_OperandOp):
    class _Inputs:
        x: _Output
        T: _DType
        src_format: str
        dst_format: str
    y: _Output
    def __init__(self, scope: _Scope, x: _OperandLike, *, T: _DTypeLike = ..., src_format: str | bytes = ..., dst_format: str | bytes = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, x: _OperandLike, *, T: _DTypeLike = ..., src_format: str | bytes = ..., dst_format: str | bytes = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class DatasetCardinality(_OperandOp):
    class _Inputs:
        input_dataset: _Output
        cardinality_options: str
    cardinality: _Output
    def __init__(self, scope: _Scope, input_dataset: _OperandLike, *, cardinality_options: str | bytes = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, input_dataset: _OperandLike, *, cardinality_options: str | bytes = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class DatasetToSingleElement(_CompoundOp):
    class _Inputs:
        dataset: _Output
        output_types: list[_DType]
        output_shapes: list[_Shape]
        metadata: str
    components: list[_Output]
    def __init__(self, scope: _Scope, dataset: _OperandLike, output_types: _Sequence[_DTypeLike], output_shapes: _Sequence[_Sequence[int | None] | None], *, metadata: str | bytes = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, dataset: _OperandLike, output_types: _Sequence[_DTypeLike], output_shapes: _Sequence[_Sequence[int | None] | None], *, metadata: str | bytes = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class Dawsn(_OperandOp):
    class _Inputs:
        x: _Output
        T: _DType
    y: _Output
    def __init__(self, scope: _Scope, x: _OperandLike, *, T: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, x: _OperandLike, *, T: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class DebugGradientIdentity(_OperandOp):
    class _Inputs:
        input: _Output
        T: _DType
    output: _Output
    def __init__(self, scope: _Scope, input: _OperandLike, *, T: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, input: _OperandLike, *, T: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class DecodeAndCropJpeg(_OperandOp):
    class _Inputs:
        contents: _Output
        crop_window: _Output
        channels: int
        ratio: int
        fancy_upscaling: bool
        try_recover_truncated: bool
        acceptable_fraction: float
        dct_method: str
    image: _Output
    def __init__(self, scope: _Scope, contents: _OperandLike, crop_window: _OperandLike, *, channels: int = ..., ratio: int = ..., fancy_upscaling: bool = ..., try_recover_truncated: bool = ..., acceptable_fraction: float = ..., dct_method: str | bytes = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, contents: _OperandLike, crop_window: _OperandLike, *, channels: int = ..., ratio: int = ..., fancy_upscaling: bool = ..., try_recover_truncated: bool = ..., acceptable_fraction: float = ..., dct_method: str | bytes = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class DecodeBase64(_OperandOp):
    class _Inputs:
        input: _Output
    output: _Output
    def __init__(self, scope: _Scope, input: _OperandLike) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, input: _OperandLike) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class DecodeBmp(_OperandOp):
    class _Inputs:
        contents: _Output
        channels: int
    image: _Output
    def __init__(self, scope: _Scope, contents: _OperandLike, *, channels: int = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, contents: _OperandLike, *, channels: int = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class DecodeCSV(_CompoundOp):
    class _Inputs:
        records: _Output
        record_defaults: list[_Output]
        OUT_TYPE: list[_DType]
        field_delim: str
        use_quote_delim: bool
        na_value: str
        select_cols: list[int]
    output: list[_Output]
    def __init__(self, scope: _Scope, records: _OperandLike, record_defaults: _Iterable[_OperandLike], *, OUT_TYPE: _Sequence[_DTypeLike] = ..., field_delim: str | bytes = ..., use_quote_delim: bool = ..., na_value: str | bytes = ..., select_cols: _Sequence[int] = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, records: _OperandLike, record_defaults: _Iterable[_OperandLike], *, OUT_TYPE: _Sequence[_DTypeLike] = ..., field_delim: str | bytes = ..., use_quote_delim: bool = ..., na_value: str | bytes = ..., select_cols: _Sequence[int] = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class DecodeCompressed(_OperandOp):
    class _Inputs:
        bytes: _Output
        compression_type: str
    output: _Output
    def __init__(self, scope: _Scope, bytes: _OperandLike, *, compression_type: str | bytes = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, bytes: _OperandLike, *, compression_type: str | bytes = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class DecodeGif(_OperandOp):
    class _Inputs:
        contents: _Output
    image: _Output
    def __init__(self, scope: _Scope, contents: _OperandLike) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, contents: _OperandLike) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class DecodeImage(_OperandOp):
    class _Inputs:
        contents: _Output
        channels: int
        dtype: _DType
        expand_animations: bool
    image: _Output
    def __init__(self, scope: _Scope, contents: _OperandLike, *, channels: int = ..., dtype: _DTypeLike = ..., expand_animations: bool = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, contents: _OperandLike, *, channels: int = ..., dtype: _DTypeLike = ..., expand_animations: bool = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class DecodeJSONExample(_OperandOp):
    class _Inputs:
        json_examples: _Output
    binary_examples: _Output
    def __init__(self, scope: _Scope, json_examples: _OperandLike) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, json_examples: _OperandLike) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class DecodeJpeg(_OperandOp):
    class _Inputs:
        contents: _Output
        channels: int
        ratio: int
        fancy_upscaling: bool
        try_recover_truncated: bool
        acceptable_fraction: float
        dct_method: str
    image: _Output
    def __init__(self, scope: _Scope, contents: _OperandLike, *, channels: int = ..., ratio: int = ..., fancy_upscaling: bool = ..., try_recover_truncated: bool = ..., acceptable_fraction: float = ..., dct_method: str | bytes = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, contents: _OperandLike, *, channels: int = ..., ratio: int = ..., fancy_upscaling: bool = ..., try_recover_truncated: bool = ..., acceptable_fraction: float = ..., dct_method: str | bytes = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class DecodePaddedRaw(_OperandOp):
    class _Inputs:
        input_bytes: _Output
        fixed_length: _Output
        out_type: _DType
        little_endian: bool
    output: _Output
    def __init__(self, scope: _Scope, input_bytes: _OperandLike, fixed_length: _OperandLike, out_type: _DTypeLike, *, little_endian: bool = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, input_bytes: _OperandLike, fixed_length: _OperandLike, out_type: _DTypeLike, *, little_endian: bool = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class DecodePng(_OperandOp):
    class _Inputs:
        contents: _Output
        channels: int
        dtype: _DType
    image: _Output
    def __init__(self, scope: _Scope, contents: _OperandLike, *, channels: int = ..., dtype: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, contents: _OperandLike, *, channels: int = ..., dtype: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class DecodeProtoV2(_CompoundOp):
    class _Inputs:
        bytes: _Output
        message_type: str
        field_names: list[str]
        output_types: list[_DType]
        descriptor_source: str
        message_format: str
        sanitize: bool
    sizes: _Output
    values: list[_Output]
    def __init__(self, scope: _Scope, bytes: _OperandLike, message_type: str | bytes, field_names: _Sequence[str | bytes], output_types: _Sequence[_DTypeLike], *, descriptor_source: str | bytes = ..., message_format: str | bytes = ..., sanitize: bool = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, bytes: _OperandLike, message_type: str | bytes, field_names: _Sequence[str | bytes], output_types: _Sequence[_DTypeLike], *, descriptor_source: str | bytes = ..., message_format: str | bytes = ..., sanitize: bool = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class DecodeRaw(_OperandOp):
    class _Inputs:
        bytes: _Output
        out_type: _DType
        little_endian: bool
    output: _Output
    def __init__(self, scope: _Scope, bytes: _OperandLike, out_type: _DTypeLike, *, little_endian: bool = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, bytes: _OperandLike, out_type: _DTypeLike, *, little_endian: bool = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class DecodeWav(_CompoundOp):
    class _Inputs:
        contents: _Output
        desired_channels: int
        desired_samples: int
    audio: _Output
    sample_rate: _Output
    def __init__(self, scope: _Scope, contents: _OperandLike, *, desired_channels: int = ..., desired_samples: int = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, contents: _OperandLike, *, desired_channels: int = ..., desired_samples: int = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class DecodeWebP(_OperandOp):
    class _Inputs:
        contents: _Output
        channels: int
        dtype: _DType
    image: _Output
    def __init__(self, scope: _Scope, contents: _OperandLike, *, channels: int = ..., dtype: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, contents: _OperandLike, *, channels: int = ..., dtype: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class DeepCopy(_OperandOp):
    class _Inputs:
        x: _Output
        T: _DType
    y: _Output
    def __init__(self, scope: _Scope, x: _OperandLike, *, T: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, x: _OperandLike, *, T: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class DeleteIterator(_CompoundOp):
    class _Inputs:
        handle: _Output
        deleter: _Output
    def __init__(self, scope: _Scope, handle: _OperandLike, deleter: _OperandLike) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, handle: _OperandLike, deleter: _OperandLike) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class DeleteRandomSeedGenerator(_CompoundOp):
    class _Inputs:
        handle: _Output
        deleter: _Output
    def __init__(self, scope: _Scope, handle: _OperandLike, deleter: _OperandLike) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, handle: _OperandLike, deleter: _OperandLike) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class DeleteSeedGenerator(_CompoundOp):
    class _Inputs:
        handle: _Output
        deleter: _Output
    def __init__(self, scope: _Scope, handle: _OperandLike, deleter: _OperandLike) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, handle: _OperandLike, deleter: _OperandLike) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class DenseBincount(_OperandOp):
    class _Inputs:
        input: _Output
        size: _Output
        weights: _Output
        Tidx: _DType
        T: _DType
        binary_output: bool
    output: _Output
    def __init__(self, scope: _Scope, input: _OperandLike, size: _OperandLike, weights: _OperandLike, *, Tidx: _DTypeLike = ..., T: _DTypeLike = ..., binary_output: bool = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, input: _OperandLike, size: _OperandLike, weights: _OperandLike, *, Tidx: _DTypeLike = ..., T: _DTypeLike = ..., binary_output: bool = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class DenseToDenseSetOperation(_CompoundOp):
    class _Inputs:
        set1: _Output
        set2: _Output
        set_operation: str
        validate_indices: bool
        T: _DType
    result_indices: _Output
    result_values: _Output
    result_shape: _Output
    def __init__(self, scope: _Scope, set1: _OperandLike, set2: _OperandLike, set_operation: str | bytes, *, validate_indices: bool = ..., T: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, set1: _OperandLike, set2: _OperandLike, set_operation: str | bytes, *, validate_indices: bool = ..., T: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class DenseToSparseBatchDataset(_OperandOp):
    class _Inputs:
        input_dataset: _Output
        batch_size: _Output
        row_shape: _Output
        output_types: list[_DType]
        output_shapes: list[_Shape]
    handle: _Output
    def __init__(self, scope: _Scope, input_dataset: _OperandLike, batch_size: _OperandLike, row_shape: _OperandLike, output_types: _Sequence[_DTypeLike], output_shapes: _Sequence[_Sequence[int | None] | None]) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, input_dataset: _OperandLike, batch_size: _OperandLike, row_shape: _OperandLike, output_types: _Sequence[_DTypeLike], output_shapes: _Sequence[_Sequence[int | None] | None]) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class DenseToSparseSetOperation(_CompoundOp):
    class _Inputs:
        set1: _Output
        set2_indices: _Output
        set2_values: _Output
        set2_shape: _Output
        set_operation: str
        validate_indices: bool
        T: _DType
    result_indices: _Output
    result_values: _Output
    result_shape: _Output
    def __init__(self, scope: _Scope, set1: _OperandLike, set2_indices: _OperandLike, set2_values: _OperandLike, set2_shape: _OperandLike, set_operation: str | bytes, *, validate_indices: bool = ..., T: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, set1: _OperandLike, set2_indices: _OperandLike, set2_values: _OperandLike, set2_shape: _OperandLike, set_operation: str | bytes, *, validate_indices: bool = ..., T: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class DepthToSpace(_OperandOp):
    class _Inputs:
        input: _Output
        T: _DType
        block_size: int
        data_format: str
    output: _Output
    def __init__(self, scope: _Scope, input: _OperandLike, block_size: int, *, T: _DTypeLike = ..., data_format: str | bytes = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, input: _OperandLike, block_size: int, *, T: _DTypeLike = ..., data_format: str | bytes = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class DepthwiseConv2dNative(_OperandOp):
    class _Inputs:
        input: _Output
        filter: _Output
        T: _DType
        strides: list[int]
        padding: str
        explicit_paddings: list[int]
        data_format: str
        dilations: list[int]
    output: _Output
    def __init__(self, scope: _Scope, input: _OperandLike, filter: _OperandLike, strides: _Sequence[int], padding: str | bytes, *, T: _DTypeLike = ..., explicit_paddings: _Sequence[int] = ..., data_format: str | bytes = ..., dilations: _Sequence[int] = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, input: _OperandLike, filter: _OperandLike, strides: _Sequence[int], padding: str | bytes, *, T: _DTypeLike = ..., explicit_paddings: _Sequence[int] = ..., data_format: str | bytes = ..., dilations: _Sequence[int] = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class DepthwiseConv2dNativeBackpropFilter(_OperandOp):
    class _Inputs:
        input: _Output
        filter_sizes: _Output
        out_backprop: _Output
        T: _DType
        strides: list[int]
        padding: str
        explicit_paddings: list[int]
        data_format: str
        dilations: list[int]
    output: _Output
    def __init__(self, scope: _Scope, input: _OperandLike, filter_sizes: _OperandLike, out_backprop: _OperandLike, strides: _Sequence[int], padding: str | bytes, *, T: _DTypeLike = ..., explicit_paddings: _Sequence[int] = ..., data_format: str | bytes = ..., dilations: _Sequence[int] = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, input: _OperandLike, filter_sizes: _OperandLike, out_backprop: _OperandLike, strides: _Sequence[int], padding: str | bytes, *, T: _DTypeLike = ..., explicit_paddings: _Sequence[int] = ..., data_format: str | bytes = ..., dilations: _Sequence[int] = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class DepthwiseConv2dNativeBackpropInput(_OperandOp):
    class _Inputs:
        input_sizes: _Output
        filter: _Output
        out_backprop: _Output
        T: _DType
        strides: list[int]
        padding: str
        explicit_paddings: list[int]
        data_format: str
        dilations: list[int]
    output: _Output
    def __init__(self, scope: _Scope, input_sizes: _OperandLike, filter: _OperandLike, out_backprop: _OperandLike, strides: _Sequence[int], padding: str | bytes, *, T: _DTypeLike = ..., explicit_paddings: _Sequence[int] = ..., data_format: str | bytes = ..., dilations: _Sequence[int] = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, input_sizes: _OperandLike, filter: _OperandLike, out_backprop: _OperandLike, strides: _Sequence[int], padding: str | bytes, *, T: _DTypeLike = ..., explicit_paddings: _Sequence[int] = ..., data_format: str | bytes = ..., dilations: _Sequence[int] = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class Dequantize(_OperandOp):
    class _Inputs:
        input: _Output
        min_range: _Output
        max_range: _Output
        T: _DType
        mode: str
        narrow_range: bool
        axis: int
        dtype: _DType
    output: _Output
    def __init__(self, scope: _Scope, input: _OperandLike, min_range: _OperandLike, max_range: _OperandLike, *, T: _DTypeLike = ..., mode: str | bytes = ..., narrow_range: bool = ..., axis: int = ..., dtype: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, input: _OperandLike, min_range: _OperandLike, max_range: _OperandLike, *, T: _DTypeLike = ..., mode: str | bytes = ..., narrow_range: bool = ..., axis: int = ..., dtype: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class DeserializeIterator(_CompoundOp):
    class _Inputs:
        resource_handle: _Output
        serialized: _Output
    def __init__(self, scope: _Scope, resource_handle: _OperandLike, serialized: _OperandLike) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, resource_handle: _OperandLike, serialized: _OperandLike) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class DeserializeManySparse(_CompoundOp):
    class _Inputs:
        serialized_sparse: _Output
        dtype: _DType
    sparse_indices: _Output
    sparse_values: _Output
    sparse_shape: _Output
    def __init__(self, scope: _Scope, serialized_sparse: _OperandLike, dtype: _DTypeLike) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, serialized_sparse: _OperandLike, dtype: _DTypeLike) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class DeserializeSparse(_CompoundOp):
    class _Inputs:
        serialized_sparse: _Output
        dtype: _DType
        Tserialized: _DType
    sparse_indices: _Output
    sparse_values: _Output
    sparse_shape: _Output
    def __init__(self, scope: _Scope, serialized_sparse: _OperandLike, dtype: _DTypeLike, *, Tserialized: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, serialized_sparse: _OperandLike, dtype: _DTypeLike, *, Tserialized: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class DestroyResourceOp(_CompoundOp):
    class _Inputs:
        resource: _Output
        ignore_lookup_error: bool
    def __init__(self, scope: _Scope, resource: _OperandLike, *, ignore_lookup_error: bool = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, resource: _OperandLike, *, ignore_lookup_error: bool = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class DestroyTemporaryVariable(_OperandOp):
    class _Inputs:
        ref: _Output
        T: _DType
        var_name: str
    value: _Output
    def __init__(self, scope: _Scope, ref: _OperandLike, var_name: str | bytes, *, T: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, ref: _OperandLike, var_name: str | bytes, *, T: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class Diag(_OperandOp):
    class _Inputs:
        diagonal: _Output
        T: _DType
    output: _Output
    def __init__(self, scope: _Scope, diagonal: _OperandLike, *, T: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, diagonal: _OperandLike, *, T: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class DiagPart(_OperandOp):
    class _Inputs:
        input: _Output
        T: _DType
    diagonal: _Output
    def __init__(self, scope: _Scope, input: _OperandLike, *, T: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, input: _OperandLike, *, T: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class Digamma(_OperandOp):
    class _Inputs:
        x: _Output
        T: _DType
    y: _Output
    def __init__(self, scope: _Scope, x: _OperandLike, *, T: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, x: _OperandLike, *, T: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class Dilation2D(_OperandOp):
    class _Inputs:
        input: _Output
        filter: _Output
        T: _DType
        strides: list[int]
        rates: list[int]
        padding: str
    output: _Output
    def __init__(self, scope: _Scope, input: _OperandLike, filter: _OperandLike, strides: _Sequence[int], rates: _Sequence[int], padding: str | bytes, *, T: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, input: _OperandLike, filter: _OperandLike, strides: _Sequence[int], rates: _Sequence[int], padding: str | bytes, *, T: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class Dilation2DBackpropFilter(_OperandOp):
    class _Inputs:
        input: _Output
        filter: _Output
        out_backprop: _Output
        T: _DType
        strides: list[int]
        rates: list[int]
        padding: str
    filter_backprop: _Output
    def __init__(self, scope: _Scope, input: _OperandLike, filter: _OperandLike, out_backprop: _OperandLike, strides: _Sequence[int], rates: _Sequence[int], padding: str | bytes, *, T: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, input: _OperandLike, filter: _OperandLike, out_backprop: _OperandLike, strides: _Sequence[int], rates: _Sequence[int], padding: str | bytes, *, T: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class Dilation2DBackpropInput(_OperandOp):
    class _Inputs:
        input: _Output
        filter: _Output
        out_backprop: _Output
        T: _DType
        strides: list[int]
        rates: list[int]
        padding: str
    in_backprop: _Output
    def __init__(self, scope: _Scope, input: _OperandLike, filter: _OperandLike, out_backprop: _OperandLike, strides: _Sequence[int], rates: _Sequence[int], padding: str | bytes, *, T: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, input: _OperandLike, filter: _OperandLike, out_backprop: _OperandLike, strides: _Sequence[int], rates: _Sequence[int], padding: str | bytes, *, T: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class DirectedInterleaveDataset(_OperandOp):
    class _Inputs:
        selector_input_dataset: _Output
        data_input_datasets: list[_Output]
        output_types: list[_DType]
        output_shapes: list[_Shape]
        N: int
        stop_on_empty_dataset: bool
    handle: _Output
    def __init__(self, scope: _Scope, selector_input_dataset: _OperandLike, data_input_datasets: _Iterable[_OperandLike], output_types: _Sequence[_DTypeLike], output_shapes: _Sequence[_Sequence[int | None] | None], *, stop_on_empty_dataset: bool = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, selector_input_dataset: _OperandLike, data_input_datasets: _Iterable[_OperandLike], output_types: _Sequence[_DTypeLike], output_shapes: _Sequence[_Sequence[int | None] | None], *, stop_on_empty_dataset: bool = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class DisableCopyOnRead(_CompoundOp):
    class _Inputs:
        resource: _Output
    def __init__(self, scope: _Scope, resource: _OperandLike) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, resource: _OperandLike) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class Div(_OperandOp):
    class _Inputs:
        x: _Output
        y: _Output
        T: _DType
    z: _Output
    def __init__(self, scope: _Scope, x: _OperandLike, y: _OperandLike, *, T: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, x: _OperandLike, y: _OperandLike, *, T: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class DivNoNan(_OperandOp):
    class _Inputs:
        x: _Output
        y: _Output
        T: _DType
    z: _Output
    def __init__(self, scope: _Scope, x: _OperandLike, y: _OperandLike, *, T: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, x: _OperandLike, y: _OperandLike, *, T: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class DrawBoundingBoxesV2(_OperandOp):
    class _Inputs:
        images: _Output
        boxes: _Output
        colors: _Output
        T: _DType
    output: _Output
    def __init__(self, scope: _Scope, images: _OperandLike, boxes: _OperandLike, colors: _OperandLike, *, T: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, images: _OperandLike, boxes: _OperandLike, colors: _OperandLike, *, T: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class DummyMemoryCache(_OperandOp):
    class _Inputs: ...
    handle: _Output
    def __init__(self, scope: _Scope) -> None: ...
    @classmethod
    def create(cls, scope: _Scope) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class DummySeedGenerator(_OperandOp):
    class _Inputs: ...
    handle: _Output
    def __init__(self, scope: _Scope) -> None: ...
    @classmethod
    def create(cls, scope: _Scope) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class DynamicPartition(_CompoundOp):
    class _Inputs:
        data: _Output
        partitions: _Output
        num_partitions: int
        T: _DType
    outputs: list[_Output]
    def __init__(self, scope: _Scope, data: _OperandLike, partitions: _OperandLike, num_partitions: int, *, T: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, data: _OperandLike, partitions: _OperandLike, num_partitions: int, *, T: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class DynamicStitch(_OperandOp):
    class _Inputs:
        indices: list[_Output]
        data: list[_Output]
        N: int
        T: _DType
    merged: _Output
    def __init__(self, scope: _Scope, indices: _Iterable[_OperandLike], data: _Iterable[_OperandLike], *, T: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, indices: _Iterable[_OperandLike], data: _Iterable[_OperandLike], *, T: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class EditDistance(_OperandOp):
    class _Inputs:
        hypothesis_indices: _Output
        hypothesis_values: _Output
        hypothesis_shape: _Output
        truth_indices: _Output
        truth_values: _Output
        truth_shape: _Output
        normalize: bool
        T: _DType
    output: _Output
    def __init__(self, scope: _Scope, hypothesis_indices: _OperandLike, hypothesis_values: _OperandLike, hypothesis_shape: _OperandLike, truth_indices: _OperandLike, truth_values: _OperandLike, truth_shape: _OperandLike, *, normalize: bool = ..., T: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, hypothesis_indices: _OperandLike, hypothesis_values: _OperandLike, hypothesis_shape: _OperandLike, truth_indices: _OperandLike, truth_values: _OperandLike, truth_shape: _OperandLike, *, normalize: bool = ..., T: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class Eig(_CompoundOp):
    class _Inputs:
        input: _Output
        compute_v: bool
        T: _DType
        Tout: _DType
    e: _Output
    v: _Output
    def __init__(self, scope: _Scope, input: _OperandLike, Tout: _DTypeLike, *, compute_v: bool = ..., T: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, input: _OperandLike, Tout: _DTypeLike, *, compute_v: bool = ..., T: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class Einsum(_OperandOp):
    class _Inputs:
        inputs: list[_Output]
        equation: str
        N: int
        T: _DType
    output: _Output
    def __init__(self, scope: _Scope, inputs: _Iterable[_OperandLike], equation: str | bytes, *, T: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, inputs: _Iterable[_OperandLike], equation: str | bytes, *, T: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class Elu(_OperandOp):
    class _Inputs:
        features: _Output
        T: _DType
    activations: _Output
    def __init__(self, scope: _Scope, features: _OperandLike, *, T: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, features: _OperandLike, *, T: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class EluGrad(_OperandOp):
    class _Inputs:
        gradients: _Output
        outputs: _Output
        T: _DType
    backprops: _Output
    def __init__(self, scope: _Scope, gradients: _OperandLike, outputs: _OperandLike, *, T: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, gradients: _OperandLike, outputs: _OperandLike, *, T: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class Empty(_OperandOp):
    class _Inputs:
        shape: _Output
        dtype: _DType
        init: bool
    output: _Output
    def __init__(self, scope: _Scope, shape: _OperandLike, dtype: _DTypeLike, *, init: bool = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, shape: _OperandLike, dtype: _DTypeLike, *, init: bool = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class EmptyTensorList(_OperandOp):
    class _Inputs:
        element_shape: _Output
        max_num_elements: _Output
        element_dtype: _DType
        shape_type: _DType
    handle: _Output
    def __init__(self, scope: _Scope, element_shape: _OperandLike, max_num_elements: _OperandLike, element_dtype: _DTypeLike, *, shape_type: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, element_shape: _OperandLike, max_num_elements: _OperandLike, element_dtype: _DTypeLike, *, shape_type: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class EmptyTensorMap(_OperandOp):
    class _Inputs: ...
    handle: _Output
    def __init__(self, scope: _Scope) -> None: ...
    @classmethod
    def create(cls, scope: _Scope) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class EncodeBase64(_OperandOp):
    class _Inputs:
        input: _Output
        pad: bool
    output: _Output
    def __init__(self, scope: _Scope, input: _OperandLike, *, pad: bool = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, input: _OperandLike, *, pad: bool = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class EncodeJpeg(_OperandOp):
    class _Inputs:
        image: _Output
        format: str
        quality: int
        progressive: bool
        optimize_size: bool
        chroma_downsampling: bool
        density_unit: str
        x_density: int
        y_density: int
        xmp_metadata: str
    contents: _Output
    def __init__(self, scope: _Scope, image: _OperandLike, *, format: str | bytes = ..., quality: int = ..., progressive: bool = ..., optimize_size: bool = ..., chroma_downsampling: bool = ..., density_unit: str | bytes = ..., x_density: int = ..., y_density: int = ..., xmp_metadata: str | bytes = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, image: _OperandLike, *, format: str | bytes = ..., quality: int = ..., progressive: bool = ..., optimize_size: bool = ..., chroma_downsampling: bool = ..., density_unit: str | bytes = ..., x_density: int = ..., y_density: int = ..., xmp_metadata: str | bytes = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class EncodeJpegVariableQuality(_OperandOp):
    class _Inputs:
        images: _Output
        quality: _Output
    contents: _Output
    def __init__(self, scope: _Scope, images: _OperandLike, quality: _OperandLike) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, images: _OperandLike, quality: _OperandLike) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class EncodePng(_OperandOp):
    class _Inputs:
        image: _Output
        compression: int
        T: _DType
    contents: _Output
    def __init__(self, scope: _Scope, image: _OperandLike, *, compression: int = ..., T: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, image: _OperandLike, *, compression: int = ..., T: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class EncodeWav(_OperandOp):
    class _Inputs:
        audio: _Output
        sample_rate: _Output
    contents: _Output
    def __init__(self, scope: _Scope, audio: _OperandLike, sample_rate: _OperandLike) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, audio: _OperandLike, sample_rate: _OperandLike) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class EnsureShape(_OperandOp):
    class _Inputs:
        input: _Output
        shape: _Shape
        T: _DType
    output: _Output
    def __init__(self, scope: _Scope, input: _OperandLike, shape: _Sequence[int | None] | None, *, T: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, input: _OperandLike, shape: _Sequence[int | None] | None, *, T: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class Enter(_OperandOp):
    class _Inputs:
        data: _Output
        T: _DType
        frame_name: str
        is_constant: bool
        parallel_iterations: int
    output: _Output
    def __init__(self, scope: _Scope, data: _OperandLike, frame_name: str | bytes, *, T: _DTypeLike = ..., is_constant: bool = ..., parallel_iterations: int = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, data: _OperandLike, frame_name: str | bytes, *, T: _DTypeLike = ..., is_constant: bool = ..., parallel_iterations: int = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class Equal(_OperandOp):
    class _Inputs:
        x: _Output
        y: _Output
        T: _DType
        incompatible_shape_error: bool
    z: _Output
    def __init__(self, scope: _Scope, x: _OperandLike, y: _OperandLike, *, T: _DTypeLike = ..., incompatible_shape_error: bool = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, x: _OperandLike, y: _OperandLike, *, T: _DTypeLike = ..., incompatible_shape_error: bool = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class Erf(_OperandOp):
    class _Inputs:
        x: _Output
        T: _DType
    y: _Output
    def __init__(self, scope: _Scope, x: _OperandLike, *, T: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, x: _OperandLike, *, T: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class Erfc(_OperandOp):
    class _Inputs:
        x: _Output
        T: _DType
    y: _Output
    def __init__(self, scope: _Scope, x: _OperandLike, *, T: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, x: _OperandLike, *, T: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class Erfinv(_OperandOp):
    class _Inputs:
        x: _Output
        T: _DType
    y: _Output
    def __init__(self, scope: _Scope, x: _OperandLike, *, T: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, x: _OperandLike, *, T: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class EuclideanNorm(_OperandOp):
    class _Inputs:
        input: _Output
        reduction_indices: _Output
        keep_dims: bool
        T: _DType
        Tidx: _DType
    output: _Output
    def __init__(self, scope: _Scope, input: _OperandLike, reduction_indices: _OperandLike, *, keep_dims: bool = ..., T: _DTypeLike = ..., Tidx: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, input: _OperandLike, reduction_indices: _OperandLike, *, keep_dims: bool = ..., T: _DTypeLike = ..., Tidx: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class Exit(_OperandOp):
    class _Inputs:
        data: _Output
        T: _DType
    output: _Output
    def __init__(self, scope: _Scope, data: _OperandLike, *, T: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, data: _OperandLike, *, T: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class Exp(_OperandOp):
    class _Inputs:
        x: _Output
        T: _DType
    y: _Output
    def __init__(self, scope: _Scope, x: _OperandLike, *, T: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, x: _OperandLike, *, T: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class ExpandDims(_OperandOp):
    class _Inputs:
        input: _Output
        dim: _Output
        T: _DType
        Tdim: _DType
    output: _Output
    def __init__(self, scope: _Scope, input: _OperandLike, dim: _OperandLike, *, T: _DTypeLike = ..., Tdim: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, input: _OperandLike, dim: _OperandLike, *, T: _DTypeLike = ..., Tdim: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class ExperimentalGroupByReducerDataset(_OperandOp):
    class _Inputs:
        input_dataset: _Output
        key_func_other_arguments: list[_Output]
        init_func_other_arguments: list[_Output]
        reduce_func_other_arguments: list[_Output]
        finalize_func_other_arguments: list[_Output]
        key_func: _FunctionRef
        init_func: _FunctionRef
        reduce_func: _FunctionRef
        finalize_func: _FunctionRef
        Tkey_func_other_arguments: list[_DType]
        Tinit_func_other_arguments: list[_DType]
        Treduce_func_other_arguments: list[_DType]
        Tfinalize_func_other_arguments: list[_DType]
        output_types: list[_DType]
        output_shapes: list[_Shape]
    handle: _Output
    def __init__(self, scope: _Scope, input_dataset: _OperandLike, key_func_other_arguments: _Iterable[_OperandLike], init_func_other_arguments: _Iterable[_OperandLike], reduce_func_other_arguments: _Iterable[_OperandLike], finalize_func_other_arguments: _Iterable[_OperandLike], key_func: _Function, init_func: _Function, reduce_func: _Function, finalize_func: _Function, output_types: _Sequence[_DTypeLike], output_shapes: _Sequence[_Sequence[int | None] | None], *, Tkey_func_other_arguments: _Sequence[_DTypeLike] = ..., Tinit_func_other_arguments: _Sequence[_DTypeLike] = ..., Treduce_func_other_arguments: _Sequence[_DTypeLike] = ..., Tfinalize_func_other_arguments: _Sequence[_DTypeLike] = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, input_dataset: _OperandLike, key_func_other_arguments: _Iterable[_OperandLike], init_func_other_arguments: _Iterable[_OperandLike], reduce_func_other_arguments: _Iterable[_OperandLike], finalize_func_other_arguments: _Iterable[_OperandLike], key_func: _Function, init_func: _Function, reduce_func: _Function, finalize_func: _Function, output_types: _Sequence[_DTypeLike], output_shapes: _Sequence[_Sequence[int | None] | None], *, Tkey_func_other_arguments: _Sequence[_DTypeLike] = ..., Tinit_func_other_arguments: _Sequence[_DTypeLike] = ..., Treduce_func_other_arguments: _Sequence[_DTypeLike] = ..., Tfinalize_func_other_arguments: _Sequence[_DTypeLike] = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class Expint(_OperandOp):
    class _Inputs:
        x: _Output
        T: _DType
    y: _Output
    def __init__(self, scope: _Scope, x: _OperandLike, *, T: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, x: _OperandLike, *, T: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class Expm1(_OperandOp):
    class _Inputs:
        x: _Output
        T: _DType
    y: _Output
    def __init__(self, scope: _Scope, x: _OperandLike, *, T: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, x: _OperandLike, *, T: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class ExtractGlimpseV2(_OperandOp):
    class _Inputs:
        input: _Output
        size: _Output
        offsets: _Output
        centered: bool
        normalized: bool
        uniform_noise: bool
        noise: str
    glimpse: _Output
    def __init__(self, scope: _Scope, input: _OperandLike, size: _OperandLike, offsets: _OperandLike, *, centered: bool = ..., normalized: bool = ..., uniform_noise: bool = ..., noise: str | bytes = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, input: _OperandLike, size: _OperandLike, offsets: _OperandLike, *, centered: bool = ..., normalized: bool = ..., uniform_noise: bool = ..., noise: str | bytes = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class ExtractImagePatches(_OperandOp):
    class _Inputs:
        images: _Output
        ksizes: list[int]
        strides: list[int]
        rates: list[int]
        T: _DType
        padding: str
    patches: _Output
    def __init__(self, scope: _Scope, images: _OperandLike, ksizes: _Sequence[int], strides: _Sequence[int], rates: _Sequence[int], padding: str | bytes, *, T: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, images: _OperandLike, ksizes: _Sequence[int], strides: _Sequence[int], rates: _Sequence[int], padding: str | bytes, *, T: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class ExtractJpegShape(_OperandOp):
    class _Inputs:
        contents: _Output
        output_type: _DType
    image_shape: _Output
    def __init__(self, scope: _Scope, contents: _OperandLike, *, output_type: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, contents: _OperandLike, *, output_type: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class ExtractVolumePatches(_OperandOp):
    class _Inputs:
        input: _Output
        ksizes: list[int]
        strides: list[int]
        T: _DType
        padding: str
    patches: _Output
    def __init__(self, scope: _Scope, input: _OperandLike, ksizes: _Sequence[int], strides: _Sequence[int], padding: str | bytes, *, T: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, input: _OperandLike, ksizes: _Sequence[int], strides: _Sequence[int], padding: str | bytes, *, T: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class FFT(_OperandOp):
    class _Inputs:
        input: _Output
        Tcomplex: _DType
    output: _Output
    def __init__(self, scope: _Scope, input: _OperandLike, *, Tcomplex: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, input: _OperandLike, *, Tcomplex: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class FFT2D(_OperandOp):
    class _Inputs:
        input: _Output
        Tcomplex: _DType
    output: _Output
    def __init__(self, scope: _Scope, input: _OperandLike, *, Tcomplex: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, input: _OperandLike, *, Tcomplex: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class FFT3D(_OperandOp):
    class _Inputs:
        input: _Output
        Tcomplex: _DType
    output: _Output
    def __init__(self, scope: _Scope, input: _OperandLike, *, Tcomplex: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, input: _OperandLike, *, Tcomplex: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class FIFOQueue(_OperandOp):
    class _Inputs:
        component_types: list[_DType]
        shapes: list[_Shape]
        capacity: int
        container: str
        shared_name: str
    handle: _Output
    def __init__(self, scope: _Scope, component_types: _Sequence[_DTypeLike], *, shapes: _Sequence[_Sequence[int | None] | None] = ..., capacity: int = ..., container: str | bytes = ..., shared_name: str | bytes = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, component_types: _Sequence[_DTypeLike], *, shapes: _Sequence[_Sequence[int | None] | None] = ..., capacity: int = ..., container: str | bytes = ..., shared_name: str | bytes = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class FIFOQueueV2(_OperandOp):
    class _Inputs:
        component_types: list[_DType]
        shapes: list[_Shape]
        capacity: int
        container: str
        shared_name: str
    handle: _Output
    def __init__(self, scope: _Scope, component_types: _Sequence[_DTypeLike], *, shapes: _Sequence[_Sequence[int | None] | None] = ..., capacity: int = ..., container: str | bytes = ..., shared_name: str | bytes = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, component_types: _Sequence[_DTypeLike], *, shapes: _Sequence[_Sequence[int | None] | None] = ..., capacity: int = ..., container: str | bytes = ..., shared_name: str | bytes = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class FakeParam(_OperandOp):
    class _Inputs:
        dtype: _DType
        shape: _Shape
    output: _Output
    def __init__(self, scope: _Scope, dtype: _DTypeLike, shape: _Sequence[int | None] | None) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, dtype: _DTypeLike, shape: _Sequence[int | None] | None) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class FakeQuantWithMinMaxArgs(_OperandOp):
    class _Inputs:
        inputs: _Output
        min: float
        max: float
        num_bits: int
        narrow_range: bool
    outputs: _Output
    def __init__(self, scope: _Scope, inputs: _OperandLike, *, min: float = ..., max: float = ..., num_bits: int = ..., narrow_range: bool = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, inputs: _OperandLike, *, min: float = ..., max: float = ..., num_bits: int = ..., narrow_range: bool = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class FakeQuantWithMinMaxArgsGradient(_OperandOp):
    class _Inputs:
        gradients: _Output
        inputs: _Output
        min: float
        max: float
        num_bits: int
        narrow_range: bool
    backprops: _Output
    def __init__(self, scope: _Scope, gradients: _OperandLike, inputs: _OperandLike, *, min: float = ..., max: float = ..., num_bits: int = ..., narrow_range: bool = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, gradients: _OperandLike, inputs: _OperandLike, *, min: float = ..., max: float = ..., num_bits: int = ..., narrow_range: bool = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class FakeQuantWithMinMaxVars(_OperandOp):
    class _Inputs:
        inputs: _Output
        min: _Output
        max: _Output
        num_bits: int
        narrow_range: bool
    outputs: _Output
    def __init__(self, scope: _Scope, inputs: _OperandLike, min: _OperandLike, max: _OperandLike, *, num_bits: int = ..., narrow_range: bool = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, inputs: _OperandLike, min: _OperandLike, max: _OperandLike, *, num_bits: int = ..., narrow_range: bool = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class FakeQuantWithMinMaxVarsGradient(_CompoundOp):
    class _Inputs:
        gradients: _Output
        inputs: _Output
        min: _Output
        max: _Output
        num_bits: int
        narrow_range: bool
    backprops_wrt_input: _Output
    backprop_wrt_min: _Output
    backprop_wrt_max: _Output
    def __init__(self, scope: _Scope, gradients: _OperandLike, inputs: _OperandLike, min: _OperandLike, max: _OperandLike, *, num_bits: int = ..., narrow_range: bool = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, gradients: _OperandLike, inputs: _OperandLike, min: _OperandLike, max: _OperandLike, *, num_bits: int = ..., narrow_range: bool = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class FakeQuantWithMinMaxVarsPerChannel(_OperandOp):
    class _Inputs:
        inputs: _Output
        min: _Output
        max: _Output
        num_bits: int
        narrow_range: bool
    outputs: _Output
    def __init__(self, scope: _Scope, inputs: _OperandLike, min: _OperandLike, max: _OperandLike, *, num_bits: int = ..., narrow_range: bool = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, inputs: _OperandLike, min: _OperandLike, max: _OperandLike, *, num_bits: int = ..., narrow_range: bool = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class FakeQuantWithMinMaxVarsPerChannelGradient(_CompoundOp):
    class _Inputs:
        gradients: _Output
        inputs: _Output
        min: _Output
        max: _Output
        num_bits: int
        narrow_range: bool
    backprops_wrt_input: _Output
    backprop_wrt_min: _Output
    backprop_wrt_max: _Output
    def __init__(self, scope: _Scope, gradients: _OperandLike, inputs: _OperandLike, min: _OperandLike, max: _OperandLike, *, num_bits: int = ..., narrow_range: bool = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, gradients: _OperandLike, inputs: _OperandLike, min: _OperandLike, max: _OperandLike, *, num_bits: int = ..., narrow_range: bool = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class Fill(_OperandOp):
    class _Inputs:
        dims: _Output
        value: _Output
        T: _DType
        index_type: _DType
    output: _Output
    def __init__(self, scope: _Scope, dims: _OperandLike, value: _OperandLike, *, T: _DTypeLike = ..., index_type: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, dims: _OperandLike, value: _OperandLike, *, T: _DTypeLike = ..., index_type: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class FilterDataset(_OperandOp):
    class _Inputs:
        input_dataset: _Output
        other_arguments: list[_Output]
        predicate: _FunctionRef
        Targuments: list[_DType]
        output_types: list[_DType]
        output_shapes: list[_Shape]
        metadata: str
    handle: _Output
    def __init__(self, scope: _Scope, input_dataset: _OperandLike, other_arguments: _Iterable[_OperandLike], predicate: _Function, output_types: _Sequence[_DTypeLike], output_shapes: _Sequence[_Sequence[int | None] | None], *, Targuments: _Sequence[_DTypeLike] = ..., metadata: str | bytes = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, input_dataset: _OperandLike, other_arguments: _Iterable[_OperandLike], predicate: _Function, output_types: _Sequence[_DTypeLike], output_shapes: _Sequence[_Sequence[int | None] | None], *, Targuments: _Sequence[_DTypeLike] = ..., metadata: str | bytes = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class FinalizeDataset(_OperandOp):
    class _Inputs:
        input_dataset: _Output
        has_captured_ref: bool
        output_types: list[_DType]
        output_shapes: list[_Shape]
    handle: _Output
    def __init__(self, scope: _Scope, input_dataset: _OperandLike, output_types: _Sequence[_DTypeLike], output_shapes: _Sequence[_Sequence[int | None] | None], *, has_captured_ref: bool = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, input_dataset: _OperandLike, output_types: _Sequence[_DTypeLike], output_shapes: _Sequence[_Sequence[int | None] | None], *, has_captured_ref: bool = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class Fingerprint(_OperandOp):
    class _Inputs:
        data: _Output
        method: _Output
        T: _DType
    fingerprint: _Output
    def __init__(self, scope: _Scope, data: _OperandLike, method: _OperandLike, *, T: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, data: _OperandLike, method: _OperandLike, *, T: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class FixedLengthRecordDataset(_OperandOp):
    class _Inputs:
        filenames: _Output
        header_bytes: _Output
        record_bytes: _Output
        footer_bytes: _Output
        buffer_size: _Output
        metadata: str
    handle: _Output
    def __init__(self, scope: _Scope, filenames: _OperandLike, header_bytes: _OperandLike, record_bytes: _OperandLike, footer_bytes: _OperandLike, buffer_size: _OperandLike, *, metadata: str | bytes = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, filenames: _OperandLike, header_bytes: _OperandLike, record_bytes: _OperandLike, footer_bytes: _OperandLike, buffer_size: _OperandLike, *, metadata: str | bytes = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class FixedLengthRecordDatasetV2(_OperandOp):
    class _Inputs:
        filenames: _Output
        header_bytes: _Output
        record_bytes: _Output
        footer_bytes: _Output
        buffer_size: _Output
        compression_type: _Output
        metadata: str
    handle: _Output
    def __init__(self, scope: _Scope, filenames: _OperandLike, header_bytes: _OperandLike, record_bytes: _OperandLike, footer_bytes: _OperandLike, buffer_size: _OperandLike, compression_type: _OperandLike, *, metadata: str | bytes = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, filenames: _OperandLike, header_bytes: _OperandLike, record_bytes: _OperandLike, footer_bytes: _OperandLike, buffer_size: _OperandLike, compression_type: _OperandLike, *, metadata: str | bytes = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class FixedLengthRecordReaderV2(_OperandOp):
    class _Inputs:
        header_bytes: int
        record_bytes: int
        footer_bytes: int
        hop_bytes: int
        container: str
        shared_name: str
        encoding: str
    reader_handle: _Output
    def __init__(self, scope: _Scope, record_bytes: int, *, header_bytes: int = ..., footer_bytes: int = ..., hop_bytes: int = ..., container: str | bytes = ..., shared_name: str | bytes = ..., encoding: str | bytes = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, record_bytes: int, *, header_bytes: int = ..., footer_bytes: int = ..., hop_bytes: int = ..., container: str | bytes = ..., shared_name: str | bytes = ..., encoding: str | bytes = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class FixedUnigramCandidateSampler(_CompoundOp):
    class _Inputs:
        true_classes: _Output
        num_true: int
        num_sampled: int
        unique: bool
        range_max: int
        vocab_file: str
        distortion: float
        num_reserved_ids: int
        num_shards: int
        shard: int
        unigrams: list[float]
        seed: int
        seed2: int
    sampled_candidates: _Output
    true_expected_count: _Output
    sampled_expected_count: _Output
    def __init__(self, scope: _Scope, true_classes: _OperandLike, num_true: int, num_sampled: int, unique: bool, range_max: int, *, vocab_file: str | bytes = ..., distortion: float = ..., num_reserved_ids: int = ..., num_shards: int = ..., shard: int = ..., unigrams: _Sequence[float] = ..., seed: int = ..., seed2: int = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, true_classes: _OperandLike, num_true: int, num_sampled: int, unique: bool, range_max: int, *, vocab_file: str | bytes = ..., distortion: float = ..., num_reserved_ids: int = ..., num_shards: int = ..., shard: int = ..., unigrams: _Sequence[float] = ..., seed: int = ..., seed2: int = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class FlatMapDataset(_OperandOp):
    class _Inputs:
        input_dataset: _Output
        other_arguments: list[_Output]
        f: _FunctionRef
        Targuments: list[_DType]
        output_types: list[_DType]
        output_shapes: list[_Shape]
        metadata: str
    handle: _Output
    def __init__(self, scope: _Scope, input_dataset: _OperandLike, other_arguments: _Iterable[_OperandLike], f: _Function, output_types: _Sequence[_DTypeLike], output_shapes: _Sequence[_Sequence[int | None] | None], *, Targuments: _Sequence[_DTypeLike] = ..., metadata: str | bytes = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, input_dataset: _OperandLike, other_arguments: _Iterable[_OperandLike], f: _Function, output_types: _Sequence[_DTypeLike], output_shapes: _Sequence[_Sequence[int | None] | None], *, Targuments: _Sequence[_DTypeLike] = ..., metadata: str | bytes = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class Floor(_OperandOp):
    class _Inputs:
        x: _Output
        T: _DType
    y: _Output
    def __init__(self, scope: _Scope, x: _OperandLike, *, T: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, x: _OperandLike, *, T: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class FloorDiv(_OperandOp):
    class _Inputs:
        x: _Output
        y: _Output
        T: _DType
    z: _Output
    def __init__(self, scope: _Scope, x: _OperandLike, y: _OperandLike, *, T: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, x: _OperandLike, y: _OperandLike, *, T: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class FloorMod(_OperandOp):
    class _Inputs:
        x: _Output
        y: _Output
        T: _DType
    z: _Output
    def __init__(self, scope: _Scope, x: _OperandLike, y: _OperandLike, *, T: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, x: _OperandLike, y: _OperandLike, *, T: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class For(_CompoundOp):
    class _Inputs:
        start: _Output
        limit: _Output
        delta: _Output
        input: list[_Output]
        T: list[_DType]
        body: _FunctionRef
    output: list[_Output]
    def __init__(self, scope: _Scope, start: _OperandLike, limit: _OperandLike, delta: _OperandLike, input: _Iterable[_OperandLike], body: _Function, *, T: _Sequence[_DTypeLike] = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, start: _OperandLike, limit: _OperandLike, delta: _OperandLike, input: _Iterable[_OperandLike], body: _Function, *, T: _Sequence[_DTypeLike] = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class FractionalAvgPool(_CompoundOp):
    class _Inputs:
        value: _Output
        pooling_ratio: list[float]
        pseudo_random: bool
        overlapping: bool
        deterministic: bool
        seed: int
        seed2: int
        T: _DType
    output: _Output
    row_pooling_sequence: _Output
    col_pooling_sequence: _Output
    def __init__(self, scope: _Scope, value: _OperandLike, pooling_ratio: _Sequence[float], *, pseudo_random: bool = ..., overlapping: bool = ..., deterministic: bool = ..., seed: int = ..., seed2: int = ..., T: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, value: _OperandLike, pooling_ratio: _Sequence[float], *, pseudo_random: bool = ..., overlapping: bool = ..., deterministic: bool = ..., seed: int = ..., seed2: int = ..., T: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class FractionalMaxPool(_CompoundOp):
    class _Inputs:
        value: _Output
        pooling_ratio: list[float]
        pseudo_random: bool
        overlapping: bool
        deterministic: bool
        seed: int
        seed2: int
        T: _DType
    output: _Output
    row_pooling_sequence: _Output
    col_pooling_sequence: _Output
    def __init__(self, scope: _Scope, value: _OperandLike, pooling_ratio: _Sequence[float], *, pseudo_random: bool = ..., overlapping: bool = ..., deterministic: bool = ..., seed: int = ..., seed2: int = ..., T: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, value: _OperandLike, pooling_ratio: _Sequence[float], *, pseudo_random: bool = ..., overlapping: bool = ..., deterministic: bool = ..., seed: int = ..., seed2: int = ..., T: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class FusedBatchNorm(_CompoundOp):
    class _Inputs:
        x: _Output
        scale: _Output
        offset: _Output
        mean: _Output
        variance: _Output
        T: _DType
        epsilon: float
        exponential_avg_factor: float
        data_format: str
        is_training: bool
    y: _Output
    batch_mean: _Output
    batch_variance: _Output
    reserve_space_1: _Output
    reserve_space_2: _Output
    def __init__(self, scope: _Scope, x: _OperandLike, scale: _OperandLike, offset: _OperandLike, mean: _OperandLike, variance: _OperandLike, *, T: _DTypeLike = ..., epsilon: float = ..., exponential_avg_factor: float = ..., data_format: str | bytes = ..., is_training: bool = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, x: _OperandLike, scale: _OperandLike, offset: _OperandLike, mean: _OperandLike, variance: _OperandLike, *, T: _DTypeLike = ..., epsilon: float = ..., exponential_avg_factor: float = ..., data_format: str | bytes = ..., is_training: bool = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class FusedBatchNormGrad(_CompoundOp):
    class _Inputs:
        y_backprop: _Output
        x: _Output
        scale: _Output
        reserve_space_1: _Output
        reserve_space_2: _Output
        T: _DType
        epsilon: float
        data_format: str
        is_training: bool
    x_backprop: _Output
    scale_backprop: _Output
    offset_backprop: _Output
    reserve_space_3: _Output
    reserve_space_4: _Output
    def __init__(self, scope: _Scope, y_backprop: _OperandLike, x: _OperandLike, scale: _OperandLike, reserve_space_1: _OperandLike, reserve_space_2: _OperandLike, *, T: _DTypeLike = ..., epsilon: float = ..., data_format: str | bytes = ..., is_training: bool = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, y_backprop: _OperandLike, x: _OperandLike, scale: _OperandLike, reserve_space_1: _OperandLike, reserve_space_2: _OperandLike, *, T: _DTypeLike = ..., epsilon: float = ..., data_format: str | bytes = ..., is_training: bool = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class FusedBatchNormGradV2(_CompoundOp):
    class _Inputs:
        y_backprop: _Output
        x: _Output
        scale: _Output
        reserve_space_1: _Output
        reserve_space_2: _Output
        T: _DType
        U: _DType
        epsilon: float
        data_format: str
        is_training: bool
    x_backprop: _Output
    scale_backprop: _Output
    offset_backprop: _Output
    reserve_space_3: _Output
    reserve_space_4: _Output
    def __init__(self, scope: _Scope, y_backprop: _OperandLike, x: _OperandLike, scale: _OperandLike, reserve_space_1: _OperandLike, reserve_space_2: _OperandLike, *, T: _DTypeLike = ..., U: _DTypeLike = ..., epsilon: float = ..., data_format: str | bytes = ..., is_training: bool = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, y_backprop: _OperandLike, x: _OperandLike, scale: _OperandLike, reserve_space_1: _OperandLike, reserve_space_2: _OperandLike, *, T: _DTypeLike = ..., U: _DTypeLike = ..., epsilon: float = ..., data_format: str | bytes = ..., is_training: bool = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class FusedBatchNormGradV3(_CompoundOp):
    class _Inputs:
        y_backprop: _Output
        x: _Output
        scale: _Output
        reserve_space_1: _Output
        reserve_space_2: _Output
        reserve_space_3: _Output
        T: _DType
        U: _DType
        epsilon: float
        data_format: str
        is_training: bool
    x_backprop: _Output
    scale_backprop: _Output
    offset_backprop: _Output
    reserve_space_4: _Output
    reserve_space_5: _Output
    def __init__(self, scope: _Scope, y_backprop: _OperandLike, x: _OperandLike, scale: _OperandLike, reserve_space_1: _OperandLike, reserve_space_2: _OperandLike, reserve_space_3: _OperandLike, *, T: _DTypeLike = ..., U: _DTypeLike = ..., epsilon: float = ..., data_format: str | bytes = ..., is_training: bool = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, y_backprop: _OperandLike, x: _OperandLike, scale: _OperandLike, reserve_space_1: _OperandLike, reserve_space_2: _OperandLike, reserve_space_3: _OperandLike, *, T: _DTypeLike = ..., U: _DTypeLike = ..., epsilon: float = ..., data_format: str | bytes = ..., is_training: bool = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class FusedBatchNormV2(_CompoundOp):
    class _Inputs:
        x: _Output
        scale: _Output
        offset: _Output
        mean: _Output
        variance: _Output
        T: _DType
        U: _DType
        epsilon: float
        exponential_avg_factor: float
        data_format: str
        is_training: bool
    y: _Output
    batch_mean: _Output
    batch_variance: _Output
    reserve_space_1: _Output
    reserve_space_2: _Output
    def __init__(self, scope: _Scope, x: _OperandLike, scale: _OperandLike, offset: _OperandLike, mean: _OperandLike, variance: _OperandLike, *, T: _DTypeLike = ..., U: _DTypeLike = ..., epsilon: float = ..., exponential_avg_factor: float = ..., data_format: str | bytes = ..., is_training: bool = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, x: _OperandLike, scale: _OperandLike, offset: _OperandLike, mean: _OperandLike, variance: _OperandLike, *, T: _DTypeLike = ..., U: _DTypeLike = ..., epsilon: float = ..., exponential_avg_factor: float = ..., data_format: str | bytes = ..., is_training: bool = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class FusedBatchNormV3(_CompoundOp):
    class _Inputs:
        x: _Output
        scale: _Output
        offset: _Output
        mean: _Output
        variance: _Output
        T: _DType
        U: _DType
        epsilon: float
        exponential_avg_factor: float
        data_format: str
        is_training: bool
    y: _Output
    batch_mean: _Output
    batch_variance: _Output
    reserve_space_1: _Output
    reserve_space_2: _Output
    reserve_space_3: _Output
    def __init__(self, scope: _Scope, x: _OperandLike, scale: _OperandLike, offset: _OperandLike, mean: _OperandLike, variance: _OperandLike, *, T: _DTypeLike = ..., U: _DTypeLike = ..., epsilon: float = ..., exponential_avg_factor: float = ..., data_format: str | bytes = ..., is_training: bool = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, x: _OperandLike, scale: _OperandLike, offset: _OperandLike, mean: _OperandLike, variance: _OperandLike, *, T: _DTypeLike = ..., U: _DTypeLike = ..., epsilon: float = ..., exponential_avg_factor: float = ..., data_format: str | bytes = ..., is_training: bool = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class FusedPadConv2D(_OperandOp):
    class _Inputs:
        input: _Output
        paddings: _Output
        filter: _Output
        T: _DType
        mode: str
        strides: list[int]
        padding: str
    output: _Output
    def __init__(self, scope: _Scope, input: _OperandLike, paddings: _OperandLike, filter: _OperandLike, mode: str | bytes, strides: _Sequence[int], padding: str | bytes, *, T: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, input: _OperandLike, paddings: _OperandLike, filter: _OperandLike, mode: str | bytes, strides: _Sequence[int], padding: str | bytes, *, T: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class FusedResizeAndPadConv2D(_OperandOp):
    class _Inputs:
        input: _Output
        size: _Output
        paddings: _Output
        filter: _Output
        T: _DType
        resize_align_corners: bool
        mode: str
        strides: list[int]
        padding: str
    output: _Output
    def __init__(self, scope: _Scope, input: _OperandLike, size: _OperandLike, paddings: _OperandLike, filter: _OperandLike, mode: str | bytes, strides: _Sequence[int], padding: str | bytes, *, T: _DTypeLike = ..., resize_align_corners: bool = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, input: _OperandLike, size: _OperandLike, paddings: _OperandLike, filter: _OperandLike, mode: str | bytes, strides: _Sequence[int], padding: str | bytes, *, T: _DTypeLike = ..., resize_align_corners: bool = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class GRUBlockCell(_CompoundOp):
    class _Inputs:
        x: _Output
        h_prev: _Output
        w_ru: _Output
        w_c: _Output
        b_ru: _Output
        b_c: _Output
        T: _DType
    r: _Output
    u: _Output
    c: _Output
    h: _Output
    def __init__(self, scope: _Scope, x: _OperandLike, h_prev: _OperandLike, w_ru: _OperandLike, w_c: _OperandLike, b_ru: _OperandLike, b_c: _OperandLike, *, T: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, x: _OperandLike, h_prev: _OperandLike, w_ru: _OperandLike, w_c: _OperandLike, b_ru: _OperandLike, b_c: _OperandLike, *, T: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class GRUBlockCellGrad(_CompoundOp):
    class _Inputs:
        x: _Output
        h_prev: _Output
        w_ru: _Output
        w_c: _Output
        b_ru: _Output
        b_c: _Output
        r: _Output
        u: _Output
        c: _Output
        d_h: _Output
        T: _DType
    d_x: _Output
    d_h_prev: _Output
    d_c_bar: _Output
    d_r_bar_u_bar: _Output
    def __init__(self, scope: _Scope, x: _OperandLike, h_prev: _OperandLike, w_ru: _OperandLike, w_c: _OperandLike, b_ru: _OperandLike, b_c: _OperandLike, r: _OperandLike, u: _OperandLike, c: _OperandLike, d_h: _OperandLike, *, T: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, x: _OperandLike, h_prev: _OperandLike, w_ru: _OperandLike, w_c: _OperandLike, b_ru: _OperandLike, b_c: _OperandLike, r: _OperandLike, u: _OperandLike, c: _OperandLike, d_h: _OperandLike, *, T: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class Gather(_OperandOp):
    class _Inputs:
        params: _Output
        indices: _Output
        validate_indices: bool
        Tparams: _DType
        Tindices: _DType
    output: _Output
    def __init__(self, scope: _Scope, params: _OperandLike, indices: _OperandLike, *, validate_indices: bool = ..., Tparams: _DTypeLike = ..., Tindices: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, params: _OperandLike, indices: _OperandLike, *, validate_indices: bool = ..., Tparams: _DTypeLike = ..., Tindices: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class GatherNd(_OperandOp):
    class _Inputs:
        params: _Output
        indices: _Output
        Tparams: _DType
        Tindices: _DType
        bad_indices_policy: str
    output: _Output
    def __init__(self, scope: _Scope, params: _OperandLike, indices: _OperandLike, *, Tparams: _DTypeLike = ..., Tindices: _DTypeLike = ..., bad_indices_policy: str | bytes = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, params: _OperandLike, indices: _OperandLike, *, Tparams: _DTypeLike = ..., Tindices: _DTypeLike = ..., bad_indices_policy: str | bytes = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class GatherV2(_OperandOp):
    class _Inputs:
        params: _Output
        indices: _Output
        axis: _Output
        batch_dims: int
        Tparams: _DType
        Tindices: _DType
        Taxis: _DType
    output: _Output
    def __init__(self, scope: _Scope, params: _OperandLike, indices: _OperandLike, axis: _OperandLike, *, batch_dims: int = ..., Tparams: _DTypeLike = ..., Tindices: _DTypeLike = ..., Taxis: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, params: _OperandLike, indices: _OperandLike, axis: _OperandLike, *, batch_dims: int = ..., Tparams: _DTypeLike = ..., Tindices: _DTypeLike = ..., Taxis: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class GetElementAtIndex(_CompoundOp):
    class _Inputs:
        dataset: _Output
        index: _Output
        output_types: list[_DType]
        output_shapes: list[_Shape]
    components: list[_Output]
    def __init__(self, scope: _Scope, dataset: _OperandLike, index: _OperandLike, output_types: _Sequence[_DTypeLike], output_shapes: _Sequence[_Sequence[int | None] | None]) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, dataset: _OperandLike, index: _OperandLike, output_types: _Sequence[_DTypeLike], output_shapes: _Sequence[_Sequence[int | None] | None]) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class GlobalShuffleDataset(_OperandOp):
    class _Inputs:
        input_dataset: _Output
        seed: _Output
        seed2: _Output
        seed_generator: _Output
        reshuffle_each_iteration: bool
        output_types: list[_DType]
        output_shapes: list[_Shape]
        metadata: str
    handle: _Output
    def __init__(self, scope: _Scope, input_dataset: _OperandLike, seed: _OperandLike, seed2: _OperandLike, seed_generator: _OperandLike, output_types: _Sequence[_DTypeLike], output_shapes: _Sequence[_Sequence[int | None] | None], *, reshuffle_each_iteration: bool = ..., metadata: str | bytes = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, input_dataset: _OperandLike, seed: _OperandLike, seed2: _OperandLike, seed_generator: _OperandLike, output_types: _Sequence[_DTypeLike], output_shapes: _Sequence[_Sequence[int | None] | None], *, reshuffle_each_iteration: bool = ..., metadata: str | bytes = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class Greater(_OperandOp):
    class _Inputs:
        x: _Output
        y: _Output
        T: _DType
    z: _Output
    def __init__(self, scope: _Scope, x: _OperandLike, y: _OperandLike, *, T: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, x: _OperandLike, y: _OperandLike, *, T: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class GreaterEqual(_OperandOp):
    class _Inputs:
        x: _Output
        y: _Output
        T: _DType
    z: _Output
    def __init__(self, scope: _Scope, x: _OperandLike, y: _OperandLike, *, T: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, x: _OperandLike, y: _OperandLike, *, T: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class GroupByReducerDataset(_OperandOp):
    class _Inputs:
        input_dataset: _Output
        key_func_other_arguments: list[_Output]
        init_func_other_arguments: list[_Output]
        reduce_func_other_arguments: list[_Output]
        finalize_func_other_arguments: list[_Output]
        key_func: _FunctionRef
        init_func: _FunctionRef
        reduce_func: _FunctionRef
        finalize_func: _FunctionRef
        Tkey_func_other_arguments: list[_DType]
        Tinit_func_other_arguments: list[_DType]
        Treduce_func_other_arguments: list[_DType]
        Tfinalize_func_other_arguments: list[_DType]
        output_types: list[_DType]
        output_shapes: list[_Shape]
    handle: _Output
    def __init__(self, scope: _Scope, input_dataset: _OperandLike, key_func_other_arguments: _Iterable[_OperandLike], init_func_other_arguments: _Iterable[_OperandLike], reduce_func_other_arguments: _Iterable[_OperandLike], finalize_func_other_arguments: _Iterable[_OperandLike], key_func: _Function, init_func: _Function, reduce_func: _Function, finalize_func: _Function, output_types: _Sequence[_DTypeLike], output_shapes: _Sequence[_Sequence[int | None] | None], *, Tkey_func_other_arguments: _Sequence[_DTypeLike] = ..., Tinit_func_other_arguments: _Sequence[_DTypeLike] = ..., Treduce_func_other_arguments: _Sequence[_DTypeLike] = ..., Tfinalize_func_other_arguments: _Sequence[_DTypeLike] = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, input_dataset: _OperandLike, key_func_other_arguments: _Iterable[_OperandLike], init_func_other_arguments: _Iterable[_OperandLike], reduce_func_other_arguments: _Iterable[_OperandLike], finalize_func_other_arguments: _Iterable[_OperandLike], key_func: _Function, init_func: _Function, reduce_func: _Function, finalize_func: _Function, output_types: _Sequence[_DTypeLike], output_shapes: _Sequence[_Sequence[int | None] | None], *, Tkey_func_other_arguments: _Sequence[_DTypeLike] = ..., Tinit_func_other_arguments: _Sequence[_DTypeLike] = ..., Treduce_func_other_arguments: _Sequence[_DTypeLike] = ..., Tfinalize_func_other_arguments: _Sequence[_DTypeLike] = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class GroupByWindowDataset(_OperandOp):
    class _Inputs:
        input_dataset: _Output
        key_func_other_arguments: list[_Output]
        reduce_func_other_arguments: list[_Output]
        window_size_func_other_arguments: list[_Output]
        key_func: _FunctionRef
        reduce_func: _FunctionRef
        window_size_func: _FunctionRef
        Tkey_func_other_arguments: list[_DType]
        Treduce_func_other_arguments: list[_DType]
        Twindow_size_func_other_arguments: list[_DType]
        output_types: list[_DType]
        output_shapes: list[_Shape]
        metadata: str
    handle: _Output
    def __init__(self, scope: _Scope, input_dataset: _OperandLike, key_func_other_arguments: _Iterable[_OperandLike], reduce_func_other_arguments: _Iterable[_OperandLike], window_size_func_other_arguments: _Iterable[_OperandLike], key_func: _Function, reduce_func: _Function, window_size_func: _Function, output_types: _Sequence[_DTypeLike], output_shapes: _Sequence[_Sequence[int | None] | None], *, Tkey_func_other_arguments: _Sequence[_DTypeLike] = ..., Treduce_func_other_arguments: _Sequence[_DTypeLike] = ..., Twindow_size_func_other_arguments: _Sequence[_DTypeLike] = ..., metadata: str | bytes = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, input_dataset: _OperandLike, key_func_other_arguments: _Iterable[_OperandLike], reduce_func_other_arguments: _Iterable[_OperandLike], window_size_func_other_arguments: _Iterable[_OperandLike], key_func: _Function, reduce_func: _Function, window_size_func: _Function, output_types: _Sequence[_DTypeLike], output_shapes: _Sequence[_Sequence[int | None] | None], *, Tkey_func_other_arguments: _Sequence[_DTypeLike] = ..., Treduce_func_other_arguments: _Sequence[_DTypeLike] = ..., Twindow_size_func_other_arguments: _Sequence[_DTypeLike] = ..., metadata: str | bytes = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class GuaranteeConst(_OperandOp):
    class _Inputs:
        input: _Output
        T: _DType
    output: _Output
    def __init__(self, scope: _Scope, input: _OperandLike, *, T: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, input: _OperandLike, *, T: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class HSVToRGB(_OperandOp):
    class _Inputs:
        images: _Output
        T: _DType
    output: _Output
    def __init__(self, scope: _Scope, images: _OperandLike, *, T: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, images: _OperandLike, *, T: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class HashTable(_OperandOp):
    class _Inputs:
        container: str
        shared_name: str
        use_node_name_sharing: bool
        key_dtype: _DType
        value_dtype: _DType
    table_handle: _Output
    def __init__(self, scope: _Scope, key_dtype: _DTypeLike, value_dtype: _DTypeLike, *, container: str | bytes = ..., shared_name: str | bytes = ..., use_node_name_sharing: bool = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, key_dtype: _DTypeLike, value_dtype: _DTypeLike, *, container: str | bytes = ..., shared_name: str | bytes = ..., use_node_name_sharing: bool = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class HashTableV2(_OperandOp):
    class _Inputs:
        container: str
        shared_name: str
        use_node_name_sharing: bool
        key_dtype: _DType
        value_dtype: _DType
    table_handle: _Output
    def __init__(self, scope: _Scope, key_dtype: _DTypeLike, value_dtype: _DTypeLike, *, container: str | bytes = ..., shared_name: str | bytes = ..., use_node_name_sharing: bool = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, key_dtype: _DTypeLike, value_dtype: _DTypeLike, *, container: str | bytes = ..., shared_name: str | bytes = ..., use_node_name_sharing: bool = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class HistogramFixedWidth(_OperandOp):
    class _Inputs:
        values: _Output
        value_range: _Output
        nbins: _Output
        T: _DType
        dtype: _DType
    out: _Output
    def __init__(self, scope: _Scope, values: _OperandLike, value_range: _OperandLike, nbins: _OperandLike, *, T: _DTypeLike = ..., dtype: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, values: _OperandLike, value_range: _OperandLike, nbins: _OperandLike, *, T: _DTypeLike = ..., dtype: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class HistogramSummary(_OperandOp):
    class _Inputs:
        tag: _Output
        values: _Output
        T: _DType
    summary: _Output
    def __init__(self, scope: _Scope, tag: _OperandLike, values: _OperandLike, *, T: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, tag: _OperandLike, values: _OperandLike, *, T: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class HostConst(_OperandOp):
    class _Inputs:
        value: _Array
        dtype: _DType
    output: _Output
    def __init__(self, scope: _Scope, value: _ArrayLike, dtype: _DTypeLike) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, value: _ArrayLike, dtype: _DTypeLike) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class IFFT(_OperandOp):
    class _Inputs:
        input: _Output
        Tcomplex: _DType
    output: _Output
    def __init__(self, scope: _Scope, input: _OperandLike, *, Tcomplex: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, input: _OperandLike, *, Tcomplex: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class IFFT2D(_OperandOp):
    class _Inputs:
        input: _Output
        Tcomplex: _DType
    output: _Output
    def __init__(self, scope: _Scope, input: _OperandLike, *, Tcomplex: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, input: _OperandLike, *, Tcomplex: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class IFFT3D(_OperandOp):
    class _Inputs:
        input: _Output
        Tcomplex: _DType
    output: _Output
    def __init__(self, scope: _Scope, input: _OperandLike, *, Tcomplex: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, input: _OperandLike, *, Tcomplex: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class IRFFT(_OperandOp):
    class _Inputs:
        input: _Output
        fft_length: _Output
        Treal: _DType
        Tcomplex: _DType
    output: _Output
    def __init__(self, scope: _Scope, input: _OperandLike, fft_length: _OperandLike, *, Treal: _DTypeLike = ..., Tcomplex: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, input: _OperandLike, fft_length: _OperandLike, *, Treal: _DTypeLike = ..., Tcomplex: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class IRFFT2D(_OperandOp):
    class _Inputs:
        input: _Output
        fft_length: _Output
        Treal: _DType
        Tcomplex: _DType
    output: _Output
    def __init__(self, scope: _Scope, input: _OperandLike, fft_length: _OperandLike, *, Treal: _DTypeLike = ..., Tcomplex: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, input: _OperandLike, fft_length: _OperandLike, *, Treal: _DTypeLike = ..., Tcomplex: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class IRFFT3D(_OperandOp):
    class _Inputs:
        input: _Output
        fft_length: _Output
        Treal: _DType
        Tcomplex: _DType
    output: _Output
    def __init__(self, scope: _Scope, input: _OperandLike, fft_length: _OperandLike, *, Treal: _DTypeLike = ..., Tcomplex: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, input: _OperandLike, fft_length: _OperandLike, *, Treal: _DTypeLike = ..., Tcomplex: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class Identity(_OperandOp):
    class _Inputs:
        input: _Output
        T: _DType
    output: _Output
    def __init__(self, scope: _Scope, input: _OperandLike, *, T: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, input: _OperandLike, *, T: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class IdentityN(_CompoundOp):
    class _Inputs:
        input: list[_Output]
        T: list[_DType]
    output: list[_Output]
    def __init__(self, scope: _Scope, input: _Iterable[_OperandLike], *, T: _Sequence[_DTypeLike] = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, input: _Iterable[_OperandLike], *, T: _Sequence[_DTypeLike] = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class IdentityReaderV2(_OperandOp):
    class _Inputs:
        container: str
        shared_name: str
    reader_handle: _Output
    def __init__(self, scope: _Scope, *, container: str | bytes = ..., shared_name: str | bytes = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, *, container: str | bytes = ..., shared_name: str | bytes = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class If(_CompoundOp):
    class _Inputs:
        cond: _Output
        input: list[_Output]
        Tcond: _DType
        Tin: list[_DType]
        Tout: list[_DType]
        then_branch: _FunctionRef
        else_branch: _FunctionRef
        output_shapes: list[_Shape]
    output: list[_Output]
    def __init__(self, scope: _Scope, cond: _OperandLike, input: _Iterable[_OperandLike], Tout: _Sequence[_DTypeLike], then_branch: _Function, else_branch: _Function, *, Tcond: _DTypeLike = ..., Tin: _Sequence[_DTypeLike] = ..., output_shapes: _Sequence[_Sequence[int | None] | None] = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, cond: _OperandLike, input: _Iterable[_OperandLike], Tout: _Sequence[_DTypeLike], then_branch: _Function, else_branch: _Function, *, Tcond: _DTypeLike = ..., Tin: _Sequence[_DTypeLike] = ..., output_shapes: _Sequence[_Sequence[int | None] | None] = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class Igamma(_OperandOp):
    class _Inputs:
        a: _Output
        x: _Output
        T: _DType
    z: _Output
    def __init__(self, scope: _Scope, a: _OperandLike, x: _OperandLike, *, T: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, a: _OperandLike, x: _OperandLike, *, T: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class Igammac(_OperandOp):
    class _Inputs:
        a: _Output
        x: _Output
        T: _DType
    z: _Output
    def __init__(self, scope: _Scope, a: _OperandLike, x: _OperandLike, *, T: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, a: _OperandLike, x: _OperandLike, *, T: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class IgnoreErrorsDataset(_OperandOp):
    class _Inputs:
        input_dataset: _Output
        output_types: list[_DType]
        output_shapes: list[_Shape]
        log_warning: bool
    handle: _Output
    def __init__(self, scope: _Scope, input_dataset: _OperandLike, output_types: _Sequence[_DTypeLike], output_shapes: _Sequence[_Sequence[int | None] | None], *, log_warning: bool = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, input_dataset: _OperandLike, output_types: _Sequence[_DTypeLike], output_shapes: _Sequence[_Sequence[int | None] | None], *, log_warning: bool = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class Imag(_OperandOp):
    class _Inputs:
        input: _Output
        T: _DType
        Tout: _DType
    output: _Output
    def __init__(self, scope: _Scope, input: _OperandLike, *, T: _DTypeLike = ..., Tout: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, input: _OperandLike, *, T: _DTypeLike = ..., Tout: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class ImageProjectiveTransformV2(_OperandOp):
    class _Inputs:
        images: _Output
        transforms: _Output
        output_shape: _Output
        dtype: _DType
        interpolation: str
        fill_mode: str
    transformed_images: _Output
    def __init__(self, scope: _Scope, images: _OperandLike, transforms: _OperandLike, output_shape: _OperandLike, interpolation: str | bytes, *, dtype: _DTypeLike = ..., fill_mode: str | bytes = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, images: _OperandLike, transforms: _OperandLike, output_shape: _OperandLike, interpolation: str | bytes, *, dtype: _DTypeLike = ..., fill_mode: str | bytes = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class ImageProjectiveTransformV3(_OperandOp):
    class _Inputs:
        images: _Output
        transforms: _Output
        output_shape: _Output
        fill_value: _Output
        dtype: _DType
        interpolation: str
        fill_mode: str
    transformed_images: _Output
    def __init__(self, scope: _Scope, images: _OperandLike, transforms: _OperandLike, output_shape: _OperandLike, fill_value: _OperandLike, interpolation: str | bytes, *, dtype: _DTypeLike = ..., fill_mode: str | bytes = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, images: _OperandLike, transforms: _OperandLike, output_shape: _OperandLike, fill_value: _OperandLike, interpolation: str | bytes, *, dtype: _DTypeLike = ..., fill_mode: str | bytes = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class ImageSummary(_OperandOp):
    class _Inputs:
        tag: _Output
        tensor: _Output
        max_images: int
        T: _DType
        bad_color: _Array
    summary: _Output
    def __init__(self, scope: _Scope, tag: _OperandLike, tensor: _OperandLike, *, max_images: int = ..., T: _DTypeLike = ..., bad_color: _ArrayLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, tag: _OperandLike, tensor: _OperandLike, *, max_images: int = ..., T: _DTypeLike = ..., bad_color: _ArrayLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class InTopK(_OperandOp):
    class _Inputs:
        predictions: _Output
        targets: _Output
        k: int
        T: _DType
    precision: _Output
    def __init__(self, scope: _Scope, predictions: _OperandLike, targets: _OperandLike, k: int, *, T: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, predictions: _OperandLike, targets: _OperandLike, k: int, *, T: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class InTopKV2(_OperandOp):
    class _Inputs:
        predictions: _Output
        targets: _Output
        k: _Output
        T: _DType
    precision: _Output
    def __init__(self, scope: _Scope, predictions: _OperandLike, targets: _OperandLike, k: _OperandLike, *, T: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, predictions: _OperandLike, targets: _OperandLike, k: _OperandLike, *, T: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class InitializeTable(_CompoundOp):
    class _Inputs:
        table_handle: _Output
        keys: _Output
        values: _Output
        Tkey: _DType
        Tval: _DType
    def __init__(self, scope: _Scope, table_handle: _OperandLike, keys: _OperandLike, values: _OperandLike, *, Tkey: _DTypeLike = ..., Tval: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, table_handle: _OperandLike, keys: _OperandLike, values: _OperandLike, *, Tkey: _DTypeLike = ..., Tval: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class InitializeTableFromDataset(_CompoundOp):
    class _Inputs:
        table_handle: _Output
        dataset: _Output
    def __init__(self, scope: _Scope, table_handle: _OperandLike, dataset: _OperandLike) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, table_handle: _OperandLike, dataset: _OperandLike) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class InitializeTableFromTextFile(_CompoundOp):
    class _Inputs:
        table_handle: _Output
        filename: _Output
        key_index: int
        value_index: int
        vocab_size: int
        delimiter: str
        offset: int
    def __init__(self, scope: _Scope, table_handle: _OperandLike, filename: _OperandLike, key_index: int, value_index: int, *, vocab_size: int = ..., delimiter: str | bytes = ..., offset: int = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, table_handle: _OperandLike, filename: _OperandLike, key_index: int, value_index: int, *, vocab_size: int = ..., delimiter: str | bytes = ..., offset: int = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class InitializeTableFromTextFileV2(_CompoundOp):
    class _Inputs:
        table_handle: _Output
        filename: _Output
        key_index: int
        value_index: int
        vocab_size: int
        delimiter: str
        offset: int
    def __init__(self, scope: _Scope, table_handle: _OperandLike, filename: _OperandLike, key_index: int, value_index: int, *, vocab_size: int = ..., delimiter: str | bytes = ..., offset: int = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, table_handle: _OperandLike, filename: _OperandLike, key_index: int, value_index: int, *, vocab_size: int = ..., delimiter: str | bytes = ..., offset: int = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class InitializeTableV2(_CompoundOp):
    class _Inputs:
        table_handle: _Output
        keys: _Output
        values: _Output
        Tkey: _DType
        Tval: _DType
    def __init__(self, scope: _Scope, table_handle: _OperandLike, keys: _OperandLike, values: _OperandLike, *, Tkey: _DTypeLike = ..., Tval: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, table_handle: _OperandLike, keys: _OperandLike, values: _OperandLike, *, Tkey: _DTypeLike = ..., Tval: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class InplaceAdd(_OperandOp):
    class _Inputs:
        x: _Output
        i: _Output
        v: _Output
        T: _DType
    y: _Output
    def __init__(self, scope: _Scope, x: _OperandLike, i: _OperandLike, v: _OperandLike, *, T: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, x: _OperandLike, i: _OperandLike, v: _OperandLike, *, T: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class InplaceSub(_OperandOp):
    class _Inputs:
        x: _Output
        i: _Output
        v: _Output
        T: _DType
    y: _Output
    def __init__(self, scope: _Scope, x: _OperandLike, i: _OperandLike, v: _OperandLike, *, T: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, x: _OperandLike, i: _OperandLike, v: _OperandLike, *, T: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class InplaceUpdate(_OperandOp):
    class _Inputs:
        x: _Output
        i: _Output
        v: _Output
        T: _DType
    y: _Output
    def __init__(self, scope: _Scope, x: _OperandLike, i: _OperandLike, v: _OperandLike, *, T: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, x: _OperandLike, i: _OperandLike, v: _OperandLike, *, T: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class InterleaveDataset(_OperandOp):
    class _Inputs:
        input_dataset: _Output
        other_arguments: list[_Output]
        cycle_length: _Output
        block_length: _Output
        f: _FunctionRef
        Targuments: list[_DType]
        output_types: list[_DType]
        output_shapes: list[_Shape]
        metadata: str
    handle: _Output
    def __init__(self, scope: _Scope, input_dataset: _OperandLike, other_arguments: _Iterable[_OperandLike], cycle_length: _OperandLike, block_length: _OperandLike, f: _Function, output_types: _Sequence[_DTypeLike], output_shapes: _Sequence[_Sequence[int | None] | None], *, Targuments: _Sequence[_DTypeLike] = ..., metadata: str | bytes = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, input_dataset: _OperandLike, other_arguments: _Iterable[_OperandLike], cycle_length: _OperandLike, block_length: _OperandLike, f: _Function, output_types: _Sequence[_DTypeLike], output_shapes: _Sequence[_Sequence[int | None] | None], *, Targuments: _Sequence[_DTypeLike] = ..., metadata: str | bytes = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class Inv(_OperandOp):
    class _Inputs:
        x: _Output
        T: _DType
    y: _Output
    def __init__(self, scope: _Scope, x: _OperandLike, *, T: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, x: _OperandLike, *, T: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class InvGrad(_OperandOp):
    class _Inputs:
        y: _Output
        dy: _Output
        T: _DType
    z: _Output
    def __init__(self, scope: _Scope, y: _OperandLike, dy: _OperandLike, *, T: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, y: _OperandLike, dy: _OperandLike, *, T: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class Invert(_OperandOp):
    class _Inputs:
        x: _Output
        T: _DType
    y: _Output
    def __init__(self, scope: _Scope, x: _OperandLike, *, T: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, x: _OperandLike, *, T: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class InvertPermutation(_OperandOp):
    class _Inputs:
        x: _Output
        T: _DType
    y: _Output
    def __init__(self, scope: _Scope, x: _OperandLike, *, T: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, x: _OperandLike, *, T: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class IsFinite(_OperandOp):
    class _Inputs:
        x: _Output
        T: _DType
    y: _Output
    def __init__(self, scope: _Scope, x: _OperandLike, *, T: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, x: _OperandLike, *, T: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class IsInf(_OperandOp):
    class _Inputs:
        x: _Output
        T: _DType
    y: _Output
    def __init__(self, scope: _Scope, x: _OperandLike, *, T: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, x: _OperandLike, *, T: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class IsNan(_OperandOp):
    class _Inputs:
        x: _Output
        T: _DType
    y: _Output
    def __init__(self, scope: _Scope, x: _OperandLike, *, T: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, x: _OperandLike, *, T: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class IsVariableInitialized(_OperandOp):
    class _Inputs:
        ref: _Output
        dtype: _DType
    is_initialized: _Output
    def __init__(self, scope: _Scope, ref: _OperandLike, *, dtype: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, ref: _OperandLike, *, dtype: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class IsotonicRegression(_CompoundOp):
    class _Inputs:
        input: _Output
        T: _DType
        output_dtype: _DType
    output: _Output
    segments: _Output
    def __init__(self, scope: _Scope, input: _OperandLike, *, T: _DTypeLike = ..., output_dtype: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, input: _OperandLike, *, T: _DTypeLike = ..., output_dtype: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class Iterator(_OperandOp):
    class _Inputs:
        shared_name: str
        container: str
        output_types: list[_DType]
        output_shapes: list[_Shape]
    handle: _Output
    def __init__(self, scope: _Scope, shared_name: str | bytes, container: str | bytes, output_types: _Sequence[_DTypeLike], output_shapes: _Sequence[_Sequence[int | None] | None]) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, shared_name: str | bytes, container: str | bytes, output_types: _Sequence[_DTypeLike], output_shapes: _Sequence[_Sequence[int | None] | None]) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class IteratorFromStringHandle(_OperandOp):
    class _Inputs:
        string_handle: _Output
        output_types: list[_DType]
        output_shapes: list[_Shape]
    resource_handle: _Output
    def __init__(self, scope: _Scope, string_handle: _OperandLike, *, output_types: _Sequence[_DTypeLike] = ..., output_shapes: _Sequence[_Sequence[int | None] | None] = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, string_handle: _OperandLike, *, output_types: _Sequence[_DTypeLike] = ..., output_shapes: _Sequence[_Sequence[int | None] | None] = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class IteratorFromStringHandleV2(_OperandOp):
    class _Inputs:
        string_handle: _Output
        output_types: list[_DType]
        output_shapes: list[_Shape]
    resource_handle: _Output
    def __init__(self, scope: _Scope, string_handle: _OperandLike, *, output_types: _Sequence[_DTypeLike] = ..., output_shapes: _Sequence[_Sequence[int | None] | None] = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, string_handle: _OperandLike, *, output_types: _Sequence[_DTypeLike] = ..., output_shapes: _Sequence[_Sequence[int | None] | None] = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class IteratorGetNext(_CompoundOp):
    class _Inputs:
        iterator: _Output
        output_types: list[_DType]
        output_shapes: list[_Shape]
    components: list[_Output]
    def __init__(self, scope: _Scope, iterator: _OperandLike, output_types: _Sequence[_DTypeLike], output_shapes: _Sequence[_Sequence[int | None] | None]) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, iterator: _OperandLike, output_types: _Sequence[_DTypeLike], output_shapes: _Sequence[_Sequence[int | None] | None]) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class IteratorGetNextAsOptional(_OperandOp):
    class _Inputs:
        iterator: _Output
        output_types: list[_DType]
        output_shapes: list[_Shape]
    optional: _Output
    def __init__(self, scope: _Scope, iterator: _OperandLike, output_types: _Sequence[_DTypeLike], output_shapes: _Sequence[_Sequence[int | None] | None]) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, iterator: _OperandLike, output_types: _Sequence[_DTypeLike], output_shapes: _Sequence[_Sequence[int | None] | None]) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class IteratorGetNextSync(_CompoundOp):
    class _Inputs:
        iterator: _Output
        output_types: list[_DType]
        output_shapes: list[_Shape]
    components: list[_Output]
    def __init__(self, scope: _Scope, iterator: _OperandLike, output_types: _Sequence[_DTypeLike], output_shapes: _Sequence[_Sequence[int | None] | None]) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, iterator: _OperandLike, output_types: _Sequence[_DTypeLike], output_shapes: _Sequence[_Sequence[int | None] | None]) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class IteratorToStringHandle(_OperandOp):
    class _Inputs:
        resource_handle: _Output
    string_handle: _Output
    def __init__(self, scope: _Scope, resource_handle: _OperandLike) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, resource_handle: _OperandLike) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class IteratorV2(_OperandOp):
    class _Inputs:
        shared_name: str
        container: str
        output_types: list[_DType]
        output_shapes: list[_Shape]
    handle: _Output
    def __init__(self, scope: _Scope, shared_name: str | bytes, container: str | bytes, output_types: _Sequence[_DTypeLike], output_shapes: _Sequence[_Sequence[int | None] | None]) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, shared_name: str | bytes, container: str | bytes, output_types: _Sequence[_DTypeLike], output_shapes: _Sequence[_Sequence[int | None] | None]) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class L2Loss(_OperandOp):
    class _Inputs:
        t: _Output
        T: _DType
    output: _Output
    def __init__(self, scope: _Scope, t: _OperandLike, *, T: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, t: _OperandLike, *, T: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class LRN(_OperandOp):
    class _Inputs:
        input: _Output
        depth_radius: int
        bias: float
        alpha: float
        beta: float
        T: _DType
    output: _Output
    def __init__(self, scope: _Scope, input: _OperandLike, *, depth_radius: int = ..., bias: float = ..., alpha: float = ..., beta: float = ..., T: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, input: _OperandLike, *, depth_radius: int = ..., bias: float = ..., alpha: float = ..., beta: float = ..., T: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class LRNGrad(_OperandOp):
    class _Inputs:
        input_grads: _Output
        input_image: _Output
        output_image: _Output
        depth_radius: int
        bias: float
        alpha: float
        beta: float
        T: _DType
    output: _Output
    def __init__(self, scope: _Scope, input_grads: _OperandLike, input_image: _OperandLike, output_image: _OperandLike, *, depth_radius: int = ..., bias: float = ..., alpha: float = ..., beta: float = ..., T: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, input_grads: _OperandLike, input_image: _OperandLike, output_image: _OperandLike, *, depth_radius: int = ..., bias: float = ..., alpha: float = ..., beta: float = ..., T: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class LSTMBlockCell(_CompoundOp):
    class _Inputs:
        x: _Output
        cs_prev: _Output
        h_prev: _Output
        w: _Output
        wci: _Output
        wcf: _Output
        wco: _Output
        b: _Output
        forget_bias: float
        cell_clip: float
        use_peephole: bool
        T: _DType
    i: _Output
    cs: _Output
    f: _Output
    o: _Output
    ci: _Output
    co: _Output
    h: _Output
    def __init__(self, scope: _Scope, x: _OperandLike, cs_prev: _OperandLike, h_prev: _OperandLike, w: _OperandLike, wci: _OperandLike, wcf: _OperandLike, wco: _OperandLike, b: _OperandLike, *, forget_bias: float = ..., cell_clip: float = ..., use_peephole: bool = ..., T: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, x: _OperandLike, cs_prev: _OperandLike, h_prev: _OperandLike, w: _OperandLike, wci: _OperandLike, wcf: _OperandLike, wco: _OperandLike, b: _OperandLike, *, forget_bias: float = ..., cell_clip: float = ..., use_peephole: bool = ..., T: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class LSTMBlockCellGrad(_CompoundOp):
    class _Inputs:
        x: _Output
        cs_prev: _Output
        h_prev: _Output
        w: _Output
        wci: _Output
        wcf: _Output
        wco: _Output
        b: _Output
        i: _Output
        cs: _Output
        f: _Output
        o: _Output
        ci: _Output
        co: _Output
        cs_grad: _Output
        h_grad: _Output
        use_peephole: bool
        T: _DType
    cs_prev_grad: _Output
    dicfo: _Output
    wci_grad: _Output
    wcf_grad: _Output
    wco_grad: _Output
    def __init__(self, scope: _Scope, x: _OperandLike, cs_prev: _OperandLike, h_prev: _OperandLike, w: _OperandLike, wci: _OperandLike, wcf: _OperandLike, wco: _OperandLike, b: _OperandLike, i: _OperandLike, cs: _OperandLike, f: _OperandLike, o: _OperandLike, ci: _OperandLike, co: _OperandLike, cs_grad: _OperandLike, h_grad: _OperandLike, use_peephole: bool, *, T: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, x: _OperandLike, cs_prev: _OperandLike, h_prev: _OperandLike, w: _OperandLike, wci: _OperandLike, wcf: _OperandLike, wco: _OperandLike, b: _OperandLike, i: _OperandLike, cs: _OperandLike, f: _OperandLike, o: _OperandLike, ci: _OperandLike, co: _OperandLike, cs_grad: _OperandLike, h_grad: _OperandLike, use_peephole: bool, *, T: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class LeakyRelu(_OperandOp):
    class _Inputs:
        features: _Output
        alpha: float
        T: _DType
    activations: _Output
    def __init__(self, scope: _Scope, features: _OperandLike, *, alpha: float = ..., T: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, features: _OperandLike, *, alpha: float = ..., T: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class LeakyReluGrad(_OperandOp):
    class _Inputs:
        gradients: _Output
        features: _Output
        alpha: float
        T: _DType
    backprops: _Output
    def __init__(self, scope: _Scope, gradients: _OperandLike, features: _OperandLike, *, alpha: float = ..., T: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, gradients: _OperandLike, features: _OperandLike, *, alpha: float = ..., T: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class LeftShift(_OperandOp):
    class _Inputs:
        x: _Output
        y: _Output
        T: _DType
    z: _Output
    def __init__(self, scope: _Scope, x: _OperandLike, y: _OperandLike, *, T: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, x: _OperandLike, y: _OperandLike, *, T: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class LegacyParallelInterleaveDatasetV2(_OperandOp):
    class _Inputs:
        input_dataset: _Output
        other_arguments: list[_Output]
        cycle_length: _Output
        block_length: _Output
        buffer_output_elements: _Output
        prefetch_input_elements: _Output
        f: _FunctionRef
        deterministic: str
        Targuments: list[_DType]
        output_types: list[_DType]
        output_shapes: list[_Shape]
        metadata: str
    handle: _Output
    def __init__(self, scope: _Scope, input_dataset: _OperandLike, other_arguments: _Iterable[_OperandLike], cycle_length: _OperandLike, block_length: _OperandLike, buffer_output_elements: _OperandLike, prefetch_input_elements: _OperandLike, f: _Function, output_types: _Sequence[_DTypeLike], output_shapes: _Sequence[_Sequence[int | None] | None], *, deterministic: str | bytes = ..., Targuments: _Sequence[_DTypeLike] = ..., metadata: str | bytes = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, input_dataset: _OperandLike, other_arguments: _Iterable[_OperandLike], cycle_length: _OperandLike, block_length: _OperandLike, buffer_output_elements: _OperandLike, prefetch_input_elements: _OperandLike, f: _Function, output_types: _Sequence[_DTypeLike], output_shapes: _Sequence[_Sequence[int | None] | None], *, deterministic: str | bytes = ..., Targuments: _Sequence[_DTypeLike] = ..., metadata: str | bytes = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class Less(_OperandOp):
    class _Inputs:
        x: _Output
        y: _Output
        T: _DType
    z: _Output
    def __init__(self, scope: _Scope, x: _OperandLike, y: _OperandLike, *, T: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, x: _OperandLike, y: _OperandLike, *, T: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class LessEqual(_OperandOp):
    class _Inputs:
        x: _Output
        y: _Output
        T: _DType
    z: _Output
    def __init__(self, scope: _Scope, x: _OperandLike, y: _OperandLike, *, T: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, x: _OperandLike, y: _OperandLike, *, T: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class Lgamma(_OperandOp):
    class _Inputs:
        x: _Output
        T: _DType
    y: _Output
    def __init__(self, scope: _Scope, x: _OperandLike, *, T: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, x: _OperandLike, *, T: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class LinSpace(_OperandOp):
    class _Inputs:
        start: _Output
        stop: _Output
        num: _Output
        T: _DType
        Tidx: _DType
    output: _Output
    def __init__(self, scope: _Scope, start: _OperandLike, stop: _OperandLike, num: _OperandLike, *, T: _DTypeLike = ..., Tidx: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, start: _OperandLike, stop: _OperandLike, num: _OperandLike, *, T: _DTypeLike = ..., Tidx: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class ListDataset(_OperandOp):
    class _Inputs:
        tensors: list[_Output]
        Tinput_types: list[_DType]
        output_types: list[_DType]
        output_shapes: list[_Shape]
        metadata: str
    handle: _Output
    def __init__(self, scope: _Scope, tensors: _Iterable[_OperandLike], output_types: _Sequence[_DTypeLike], output_shapes: _Sequence[_Sequence[int | None] | None], *, Tinput_types: _Sequence[_DTypeLike] = ..., metadata: str | bytes = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, tensors: _Iterable[_OperandLike], output_types: _Sequence[_DTypeLike], output_shapes: _Sequence[_Sequence[int | None] | None], *, Tinput_types: _Sequence[_DTypeLike] = ..., metadata: str | bytes = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class ListDiff(_CompoundOp):
    class _Inputs:
        x: _Output
        y: _Output
        T: _DType
        out_idx: _DType
    out: _Output
    idx: _Output
    def __init__(self, scope: _Scope, x: _OperandLike, y: _OperandLike, *, T: _DTypeLike = ..., out_idx: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, x: _OperandLike, y: _OperandLike, *, T: _DTypeLike = ..., out_idx: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class Log(_OperandOp):
    class _Inputs:
        x: _Output
        T: _DType
    y: _Output
    def __init__(self, scope: _Scope, x: _OperandLike, *, T: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, x: _OperandLike, *, T: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class Log1p(_OperandOp):
    class _Inputs:
        x: _Output
        T: _DType
    y: _Output
    def __init__(self, scope: _Scope, x: _OperandLike, *, T: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, x: _OperandLike, *, T: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class LogMatrixDeterminant(_CompoundOp):
    class _Inputs:
        input: _Output
        T: _DType
    sign: _Output
    log_abs_determinant: _Output
    def __init__(self, scope: _Scope, input: _OperandLike, *, T: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, input: _OperandLike, *, T: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class LogSoftmax(_OperandOp):
    class _Inputs:
        logits: _Output
        T: _DType
    logsoftmax: _Output
    def __init__(self, scope: _Scope, logits: _OperandLike, *, T: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, logits: _OperandLike, *, T: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class LogUniformCandidateSampler(_CompoundOp):
    class _Inputs:
        true_classes: _Output
        num_true: int
        num_sampled: int
        unique: bool
        range_max: int
        seed: int
        seed2: int
    sampled_candidates: _Output
    true_expected_count: _Output
    sampled_expected_count: _Output
    def __init__(self, scope: _Scope, true_classes: _OperandLike, num_true: int, num_sampled: int, unique: bool, range_max: int, *, seed: int = ..., seed2: int = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, true_classes: _OperandLike, num_true: int, num_sampled: int, unique: bool, range_max: int, *, seed: int = ..., seed2: int = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class LogicalAnd(_OperandOp):
    class _Inputs:
        x: _Output
        y: _Output
    z: _Output
    def __init__(self, scope: _Scope, x: _OperandLike, y: _OperandLike) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, x: _OperandLike, y: _OperandLike) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class LogicalNot(_OperandOp):
    class _Inputs:
        x: _Output
    y: _Output
    def __init__(self, scope: _Scope, x: _OperandLike) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, x: _OperandLike) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class LogicalOr(_OperandOp):
    class _Inputs:
        x: _Output
        y: _Output
    z: _Output
    def __init__(self, scope: _Scope, x: _OperandLike, y: _OperandLike) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, x: _OperandLike, y: _OperandLike) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class LookupTableExport(_CompoundOp):
    class _Inputs:
        table_handle: _Output
        Tkeys: _DType
        Tvalues: _DType
    keys: _Output
    values: _Output
    def __init__(self, scope: _Scope, table_handle: _OperandLike, Tkeys: _DTypeLike, Tvalues: _DTypeLike) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, table_handle: _OperandLike, Tkeys: _DTypeLike, Tvalues: _DTypeLike) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class LookupTableExportV2(_CompoundOp):
    class _Inputs:
        table_handle: _Output
        Tkeys: _DType
        Tvalues: _DType
    keys: _Output
    values: _Output
    def __init__(self, scope: _Scope, table_handle: _OperandLike, Tkeys: _DTypeLike, Tvalues: _DTypeLike) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, table_handle: _OperandLike, Tkeys: _DTypeLike, Tvalues: _DTypeLike) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class LookupTableFind(_OperandOp):
    class _Inputs:
        table_handle: _Output
        keys: _Output
        default_value: _Output
        Tin: _DType
        Tout: _DType
    values: _Output
    def __init__(self, scope: _Scope, table_handle: _OperandLike, keys: _OperandLike, default_value: _OperandLike, *, Tin: _DTypeLike = ..., Tout: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, table_handle: _OperandLike, keys: _OperandLike, default_value: _OperandLike, *, Tin: _DTypeLike = ..., Tout: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class LookupTableFindV2(_OperandOp):
    class _Inputs:
        table_handle: _Output
        keys: _Output
        default_value: _Output
        Tin: _DType
        Tout: _DType
    values: _Output
    def __init__(self, scope: _Scope, table_handle: _OperandLike, keys: _OperandLike, default_value: _OperandLike, *, Tin: _DTypeLike = ..., Tout: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, table_handle: _OperandLike, keys: _OperandLike, default_value: _OperandLike, *, Tin: _DTypeLike = ..., Tout: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class LookupTableImport(_CompoundOp):
    class _Inputs:
        table_handle: _Output
        keys: _Output
        values: _Output
        Tin: _DType
        Tout: _DType
    def __init__(self, scope: _Scope, table_handle: _OperandLike, keys: _OperandLike, values: _OperandLike, *, Tin: _DTypeLike = ..., Tout: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, table_handle: _OperandLike, keys: _OperandLike, values: _OperandLike, *, Tin: _DTypeLike = ..., Tout: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class LookupTableImportV2(_CompoundOp):
    class _Inputs:
        table_handle: _Output
        keys: _Output
        values: _Output
        Tin: _DType
        Tout: _DType
    def __init__(self, scope: _Scope, table_handle: _OperandLike, keys: _OperandLike, values: _OperandLike, *, Tin: _DTypeLike = ..., Tout: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, table_handle: _OperandLike, keys: _OperandLike, values: _OperandLike, *, Tin: _DTypeLike = ..., Tout: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class LookupTableInsert(_CompoundOp):
    class _Inputs:
        table_handle: _Output
        keys: _Output
        values: _Output
        Tin: _DType
        Tout: _DType
    def __init__(self, scope: _Scope, table_handle: _OperandLike, keys: _OperandLike, values: _OperandLike, *, Tin: _DTypeLike = ..., Tout: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, table_handle: _OperandLike, keys: _OperandLike, values: _OperandLike, *, Tin: _DTypeLike = ..., Tout: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class LookupTableInsertV2(_CompoundOp):
    class _Inputs:
        table_handle: _Output
        keys: _Output
        values: _Output
        Tin: _DType
        Tout: _DType
    def __init__(self, scope: _Scope, table_handle: _OperandLike, keys: _OperandLike, values: _OperandLike, *, Tin: _DTypeLike = ..., Tout: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, table_handle: _OperandLike, keys: _OperandLike, values: _OperandLike, *, Tin: _DTypeLike = ..., Tout: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class LookupTableRemoveV2(_CompoundOp):
    class _Inputs:
        table_handle: _Output
        keys: _Output
        Tin: _DType
    def __init__(self, scope: _Scope, table_handle: _OperandLike, keys: _OperandLike, *, Tin: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, table_handle: _OperandLike, keys: _OperandLike, *, Tin: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class LookupTableSize(_OperandOp):
    """The number of distinct keys in a table, as the int64 `size`.

    `table_handle` is a V1 ref, or a resource, for which the node is a LookupTableSizeV2. A static table
    has the size 0 until it is initialised.

    >>> import tfless
    >>> from tfless import ops
    >>> scope = tfless.Scope(graph := tfless.Graph())
    >>> session = tfless.Session(graph)
    >>> colours = tfless.StaticTable(scope, ["red", "green"], [0, 1], default=-1)
    >>> size = ops.LookupTableSize(scope, colours).size
    >>> int(session.run(size))
    0
    >>> session.initialize()
    >>> int(session.run(size))
    2
    """
    class _Inputs:
        table_handle: _Output
    size: _Output
    def __init__(self, scope: _Scope, table_handle: _OperandLike) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, table_handle: _OperandLike) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class LookupTableSizeV2(_OperandOp):
    class _Inputs:
        table_handle: _Output
    size: _Output
    def __init__(self, scope: _Scope, table_handle: _OperandLike) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, table_handle: _OperandLike) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class LoopCond(_OperandOp):
    """Marks the boolean that decides whether a dataflow loop goes on, and passes it on as `output`.

    Each loop variable goes Enter, Merge, Switch (on this op's output), and then either Exit or the body
    and NextIteration, which leads back to the Merge. `tfless.while_loop` does this wiring for you.

    >>> import tfless
    >>> from tfless import ops
    >>> scope = tfless.Scope(graph := tfless.Graph())
    >>> session = tfless.Session(graph)
    >>> def enter(value, **options):
    ...     return ops.Enter(scope, value, frame_name="doubling", **options)
    >>> start = enter(1)
    >>> x = ops.Merge(scope, [start, start])
    >>> goes_on = ops.LoopCond(scope, x.output < enter(100, is_constant=True))
    >>> done, again = ops.Switch(scope, x.output, goes_on)
    >>> x.operation.set_input(1, ops.NextIteration(scope, again + again))
    >>> int(session.run(ops.Exit(scope, done)))
    128
    """
    class _Inputs:
        input: _Output
    output: _Output
    def __init__(self, scope: _Scope, input: _OperandLike) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, input: _OperandLike) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class LowerBound(_OperandOp):
    class _Inputs:
        sorted_inputs: _Output
        values: _Output
        T: _DType
        out_type: _DType
    output: _Output
    def __init__(self, scope: _Scope, sorted_inputs: _OperandLike, values: _OperandLike, *, T: _DTypeLike = ..., out_type: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, sorted_inputs: _OperandLike, values: _OperandLike, *, T: _DTypeLike = ..., out_type: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class Lu(_CompoundOp):
    class _Inputs:
        input: _Output
        T: _DType
        output_idx_type: _DType
    lu: _Output
    p: _Output
    def __init__(self, scope: _Scope, input: _OperandLike, *, T: _DTypeLike = ..., output_idx_type: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, input: _OperandLike, *, T: _DTypeLike = ..., output_idx_type: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class MakeIterator(_CompoundOp):
    class _Inputs:
        dataset: _Output
        iterator: _Output
    def __init__(self, scope: _Scope, dataset: _OperandLike, iterator: _OperandLike) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, dataset: _OperandLike, iterator: _OperandLike) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class MapAndBatchDataset(_OperandOp):
    class _Inputs:
        input_dataset: _Output
        other_arguments: list[_Output]
        batch_size: _Output
        num_parallel_calls: _Output
        drop_remainder: _Output
        f: _FunctionRef
        Targuments: list[_DType]
        output_types: list[_DType]
        output_shapes: list[_Shape]
        preserve_cardinality: bool
        metadata: str
    handle: _Output
    def __init__(self, scope: _Scope, input_dataset: _OperandLike, other_arguments: _Iterable[_OperandLike], batch_size: _OperandLike, num_parallel_calls: _OperandLike, drop_remainder: _OperandLike, f: _Function, output_types: _Sequence[_DTypeLike], output_shapes: _Sequence[_Sequence[int | None] | None], *, Targuments: _Sequence[_DTypeLike] = ..., preserve_cardinality: bool = ..., metadata: str | bytes = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, input_dataset: _OperandLike, other_arguments: _Iterable[_OperandLike], batch_size: _OperandLike, num_parallel_calls: _OperandLike, drop_remainder: _OperandLike, f: _Function, output_types: _Sequence[_DTypeLike], output_shapes: _Sequence[_Sequence[int | None] | None], *, Targuments: _Sequence[_DTypeLike] = ..., preserve_cardinality: bool = ..., metadata: str | bytes = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class MapClear(_CompoundOp):
    class _Inputs:
        capacity: int
        memory_limit: int
        dtypes: list[_DType]
        container: str
        shared_name: str
    def __init__(self, scope: _Scope, dtypes: _Sequence[_DTypeLike], *, capacity: int = ..., memory_limit: int = ..., container: str | bytes = ..., shared_name: str | bytes = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, dtypes: _Sequence[_DTypeLike], *, capacity: int = ..., memory_limit: int = ..., container: str | bytes = ..., shared_name: str | bytes = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class MapDataset(_OperandOp):
    class _Inputs:
        input_dataset: _Output
        other_arguments: list[_Output]
        f: _FunctionRef
        Targuments: list[_DType]
        output_types: list[_DType]
        output_shapes: list[_Shape]
        use_inter_op_parallelism: bool
        preserve_cardinality: bool
        force_synchronous: bool
        metadata: str
    handle: _Output
    def __init__(self, scope: _Scope, input_dataset: _OperandLike, other_arguments: _Iterable[_OperandLike], f: _Function, output_types: _Sequence[_DTypeLike], output_shapes: _Sequence[_Sequence[int | None] | None], *, Targuments: _Sequence[_DTypeLike] = ..., use_inter_op_parallelism: bool = ..., preserve_cardinality: bool = ..., force_synchronous: bool = ..., metadata: str | bytes = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, input_dataset: _OperandLike, other_arguments: _Iterable[_OperandLike], f: _Function, output_types: _Sequence[_DTypeLike], output_shapes: _Sequence[_Sequence[int | None] | None], *, Targuments: _Sequence[_DTypeLike] = ..., use_inter_op_parallelism: bool = ..., preserve_cardinality: bool = ..., force_synchronous: bool = ..., metadata: str | bytes = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class MapDefun(_CompoundOp):
    class _Inputs:
        arguments: list[_Output]
        captured_inputs: list[_Output]
        Targuments: list[_DType]
        Tcaptured: list[_DType]
        output_types: list[_DType]
        output_shapes: list[_Shape]
        f: _FunctionRef
        max_intra_op_parallelism: int
    output: list[_Output]
    def __init__(self, scope: _Scope, arguments: _Iterable[_OperandLike], captured_inputs: _Iterable[_OperandLike], output_types: _Sequence[_DTypeLike], output_shapes: _Sequence[_Sequence[int | None] | None], f: _Function, *, Targuments: _Sequence[_DTypeLike] = ..., Tcaptured: _Sequence[_DTypeLike] = ..., max_intra_op_parallelism: int = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, arguments: _Iterable[_OperandLike], captured_inputs: _Iterable[_OperandLike], output_types: _Sequence[_DTypeLike], output_shapes: _Sequence[_Sequence[int | None] | None], f: _Function, *, Targuments: _Sequence[_DTypeLike] = ..., Tcaptured: _Sequence[_DTypeLike] = ..., max_intra_op_parallelism: int = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class MapIncompleteSize(_OperandOp):
    class _Inputs:
        capacity: int
        memory_limit: int
        dtypes: list[_DType]
        container: str
        shared_name: str
    size: _Output
    def __init__(self, scope: _Scope, dtypes: _Sequence[_DTypeLike], *, capacity: int = ..., memory_limit: int = ..., container: str | bytes = ..., shared_name: str | bytes = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, dtypes: _Sequence[_DTypeLike], *, capacity: int = ..., memory_limit: int = ..., container: str | bytes = ..., shared_name: str | bytes = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class MapPeek(_CompoundOp):
    class _Inputs:
        key: _Output
        indices: _Output
        capacity: int
        memory_limit: int
        dtypes: list[_DType]
        container: str
        shared_name: str
    values: list[_Output]
    def __init__(self, scope: _Scope, key: _OperandLike, indices: _OperandLike, dtypes: _Sequence[_DTypeLike], *, capacity: int = ..., memory_limit: int = ..., container: str | bytes = ..., shared_name: str | bytes = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, key: _OperandLike, indices: _OperandLike, dtypes: _Sequence[_DTypeLike], *, capacity: int = ..., memory_limit: int = ..., container: str | bytes = ..., shared_name: str | bytes = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class MapSize(_OperandOp):
    class _Inputs:
        capacity: int
        memory_limit: int
        dtypes: list[_DType]
        container: str
        shared_name: str
    size: _Output
    def __init__(self, scope: _Scope, dtypes: _Sequence[_DTypeLike], *, capacity: int = ..., memory_limit: int = ..., container: str | bytes = ..., shared_name: str | bytes = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, dtypes: _Sequence[_DTypeLike], *, capacity: int = ..., memory_limit: int = ..., container: str | bytes = ..., shared_name: str | bytes = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class MapStage(_CompoundOp):
    class _Inputs:
        key: _Output
        indices: _Output
        values: list[_Output]
        capacity: int
        memory_limit: int
        dtypes: list[_DType]
        fake_dtypes: list[_DType]
        container: str
        shared_name: str
    def __init__(self, scope: _Scope, key: _OperandLike, indices: _OperandLike, values: _Iterable[_OperandLike], dtypes: _Sequence[_DTypeLike], *, capacity: int = ..., memory_limit: int = ..., fake_dtypes: _Sequence[_DTypeLike] = ..., container: str | bytes = ..., shared_name: str | bytes = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, key: _OperandLike, indices: _OperandLike, values: _Iterable[_OperandLike], dtypes: _Sequence[_DTypeLike], *, capacity: int = ..., memory_limit: int = ..., fake_dtypes: _Sequence[_DTypeLike] = ..., container: str | bytes = ..., shared_name: str | bytes = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class MapUnstage(_CompoundOp):
    class _Inputs:
        key: _Output
        indices: _Output
        capacity: int
        memory_limit: int
        dtypes: list[_DType]
        container: str
        shared_name: str
    values: list[_Output]
    def __init__(self, scope: _Scope, key: _OperandLike, indices: _OperandLike, dtypes: _Sequence[_DTypeLike], *, capacity: int = ..., memory_limit: int = ..., container: str | bytes = ..., shared_name: str | bytes = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, key: _OperandLike, indices: _OperandLike, dtypes: _Sequence[_DTypeLike], *, capacity: int = ..., memory_limit: int = ..., container: str | bytes = ..., shared_name: str | bytes = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class MapUnstageNoKey(_CompoundOp):
    class _Inputs:
        indices: _Output
        capacity: int
        memory_limit: int
        dtypes: list[_DType]
        container: str
        shared_name: str
    key: _Output
    values: list[_Output]
    def __init__(self, scope: _Scope, indices: _OperandLike, dtypes: _Sequence[_DTypeLike], *, capacity: int = ..., memory_limit: int = ..., container: str | bytes = ..., shared_name: str | bytes = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, indices: _OperandLike, dtypes: _Sequence[_DTypeLike], *, capacity: int = ..., memory_limit: int = ..., container: str | bytes = ..., shared_name: str | bytes = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class MatMul(_OperandOp):
    class _Inputs:
        a: _Output
        b: _Output
        transpose_a: bool
        transpose_b: bool
        T: _DType
        grad_a: bool
        grad_b: bool
    product: _Output
    def __init__(self, scope: _Scope, a: _OperandLike, b: _OperandLike, *, transpose_a: bool = ..., transpose_b: bool = ..., T: _DTypeLike = ..., grad_a: bool = ..., grad_b: bool = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, a: _OperandLike, b: _OperandLike, *, transpose_a: bool = ..., transpose_b: bool = ..., T: _DTypeLike = ..., grad_a: bool = ..., grad_b: bool = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class MatchingFiles(_OperandOp):
    class _Inputs:
        pattern: _Output
    filenames: _Output
    def __init__(self, scope: _Scope, pattern: _OperandLike) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, pattern: _OperandLike) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class MatchingFilesDataset(_OperandOp):
    class _Inputs:
        patterns: _Output
    handle: _Output
    def __init__(self, scope: _Scope, patterns: _OperandLike) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, patterns: _OperandLike) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class MatrixBandPart(_OperandOp):
    class _Inputs:
        input: _Output
        num_lower: _Output
        num_upper: _Output
        T: _DType
        Tindex: _DType
    band: _Output
    def __init__(self, scope: _Scope, input: _OperandLike, num_lower: _OperandLike, num_upper: _OperandLike, *, T: _DTypeLike = ..., Tindex: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, input: _OperandLike, num_lower: _OperandLike, num_upper: _OperandLike, *, T: _DTypeLike = ..., Tindex: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class MatrixDeterminant(_OperandOp):
    class _Inputs:
        input: _Output
        T: _DType
    output: _Output
    def __init__(self, scope: _Scope, input: _OperandLike, *, T: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, input: _OperandLike, *, T: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class MatrixDiag(_OperandOp):
    class _Inputs:
        diagonal: _Output
        T: _DType
    output: _Output
    def __init__(self, scope: _Scope, diagonal: _OperandLike, *, T: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, diagonal: _OperandLike, *, T: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class MatrixDiagPart(_OperandOp):
    class _Inputs:
        input: _Output
        T: _DType
    diagonal: _Output
    def __init__(self, scope: _Scope, input: _OperandLike, *, T: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, input: _OperandLike, *, T: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class MatrixDiagPartV2(_OperandOp):
    class _Inputs:
        input: _Output
        k: _Output
        padding_value: _Output
        T: _DType
    diagonal: _Output
    def __init__(self, scope: _Scope, input: _OperandLike, k: _OperandLike, padding_value: _OperandLike, *, T: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, input: _OperandLike, k: _OperandLike, padding_value: _OperandLike, *, T: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class MatrixDiagPartV3(_OperandOp):
    class _Inputs:
        input: _Output
        k: _Output
        padding_value: _Output
        T: _DType
        align: str
    diagonal: _Output
    def __init__(self, scope: _Scope, input: _OperandLike, k: _OperandLike, padding_value: _OperandLike, *, T: _DTypeLike = ..., align: str | bytes = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, input: _OperandLike, k: _OperandLike, padding_value: _OperandLike, *, T: _DTypeLike = ..., align: str | bytes = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class MatrixDiagV2(_OperandOp):
    class _Inputs:
        diagonal: _Output
        k: _Output
        num_rows: _Output
        num_cols: _Output
        padding_value: _Output
        T: _DType
    output: _Output
    def __init__(self, scope: _Scope, diagonal: _OperandLike, k: _OperandLike, num_rows: _OperandLike, num_cols: _OperandLike, padding_value: _OperandLike, *, T: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, diagonal: _OperandLike, k: _OperandLike, num_rows: _OperandLike, num_cols: _OperandLike, padding_value: _OperandLike, *, T: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class MatrixDiagV3(_OperandOp):
    class _Inputs:
        diagonal: _Output
        k: _Output
        num_rows: _Output
        num_cols: _Output
        padding_value: _Output
        T: _DType
        align: str
    output: _Output
    def __init__(self, scope: _Scope, diagonal: _OperandLike, k: _OperandLike, num_rows: _OperandLike, num_cols: _OperandLike, padding_value: _OperandLike, *, T: _DTypeLike = ..., align: str | bytes = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, diagonal: _OperandLike, k: _OperandLike, num_rows: _OperandLike, num_cols: _OperandLike, padding_value: _OperandLike, *, T: _DTypeLike = ..., align: str | bytes = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class MatrixInverse(_OperandOp):
    class _Inputs:
        input: _Output
        adjoint: bool
        T: _DType
    output: _Output
    def __init__(self, scope: _Scope, input: _OperandLike, *, adjoint: bool = ..., T: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, input: _OperandLike, *, adjoint: bool = ..., T: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class MatrixSetDiag(_OperandOp):
    class _Inputs:
        input: _Output
        diagonal: _Output
        T: _DType
    output: _Output
    def __init__(self, scope: _Scope, input: _OperandLike, diagonal: _OperandLike, *, T: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, input: _OperandLike, diagonal: _OperandLike, *, T: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class MatrixSetDiagV2(_OperandOp):
    class _Inputs:
        input: _Output
        diagonal: _Output
        k: _Output
        T: _DType
    output: _Output
    def __init__(self, scope: _Scope, input: _OperandLike, diagonal: _OperandLike, k: _OperandLike, *, T: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, input: _OperandLike, diagonal: _OperandLike, k: _OperandLike, *, T: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class MatrixSetDiagV3(_OperandOp):
    class _Inputs:
        input: _Output
        diagonal: _Output
        k: _Output
        T: _DType
        align: str
    output: _Output
    def __init__(self, scope: _Scope, input: _OperandLike, diagonal: _OperandLike, k: _OperandLike, *, T: _DTypeLike = ..., align: str | bytes = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, input: _OperandLike, diagonal: _OperandLike, k: _OperandLike, *, T: _DTypeLike = ..., align: str | bytes = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class MatrixSolve(_OperandOp):
    class _Inputs:
        matrix: _Output
        rhs: _Output
        adjoint: bool
        T: _DType
    output: _Output
    def __init__(self, scope: _Scope, matrix: _OperandLike, rhs: _OperandLike, *, adjoint: bool = ..., T: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, matrix: _OperandLike, rhs: _OperandLike, *, adjoint: bool = ..., T: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class MatrixSolveLs(_OperandOp):
    class _Inputs:
        matrix: _Output
        rhs: _Output
        l2_regularizer: _Output
        T: _DType
        fast: bool
    output: _Output
    def __init__(self, scope: _Scope, matrix: _OperandLike, rhs: _OperandLike, l2_regularizer: _OperandLike, *, T: _DTypeLike = ..., fast: bool = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, matrix: _OperandLike, rhs: _OperandLike, l2_regularizer: _OperandLike, *, T: _DTypeLike = ..., fast: bool = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class MatrixSquareRoot(_OperandOp):
    class _Inputs:
        input: _Output
        T: _DType
    output: _Output
    def __init__(self, scope: _Scope, input: _OperandLike, *, T: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, input: _OperandLike, *, T: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class MatrixTriangularSolve(_OperandOp):
    class _Inputs:
        matrix: _Output
        rhs: _Output
        lower: bool
        adjoint: bool
        T: _DType
    output: _Output
    def __init__(self, scope: _Scope, matrix: _OperandLike, rhs: _OperandLike, *, lower: bool = ..., adjoint: bool = ..., T: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, matrix: _OperandLike, rhs: _OperandLike, *, lower: bool = ..., adjoint: bool = ..., T: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class Max(_OperandOp):
    class _Inputs:
        input: _Output
        reduction_indices: _Output
        keep_dims: bool
        T: _DType
        Tidx: _DType
    output: _Output
    def __init__(self, scope: _Scope, input: _OperandLike, reduction_indices: _OperandLike, *, keep_dims: bool = ..., T: _DTypeLike = ..., Tidx: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, input: _OperandLike, reduction_indices: _OperandLike, *, keep_dims: bool = ..., T: _DTypeLike = ..., Tidx: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class MaxIntraOpParallelismDataset(_OperandOp):
    class _Inputs:
        input_dataset: _Output
        max_intra_op_parallelism: _Output
        output_types: list[_DType]
        output_shapes: list[_Shape]
    handle: _Output
    def __init__(self, scope: _Scope, input_dataset: _OperandLike, max_intra_op_parallelism: _OperandLike, output_types: _Sequence[_DTypeLike], output_shapes: _Sequence[_Sequence[int | None] | None]) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, input_dataset: _OperandLike, max_intra_op_parallelism: _OperandLike, output_types: _Sequence[_DTypeLike], output_shapes: _Sequence[_Sequence[int | None] | None]) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class MaxPool(_OperandOp):
    class _Inputs:
        input: _Output
        T: _DType
        ksize: list[int]
        strides: list[int]
        padding: str
        explicit_paddings: list[int]
        data_format: str
    output: _Output
    def __init__(self, scope: _Scope, input: _OperandLike, ksize: _Sequence[int], strides: _Sequence[int], padding: str | bytes, *, T: _DTypeLike = ..., explicit_paddings: _Sequence[int] = ..., data_format: str | bytes = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, input: _OperandLike, ksize: _Sequence[int], strides: _Sequence[int], padding: str | bytes, *, T: _DTypeLike = ..., explicit_paddings: _Sequence[int] = ..., data_format: str | bytes = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class MaxPool3D(_OperandOp):
    class _Inputs:
        input: _Output
        ksize: list[int]
        strides: list[int]
        padding: str
        data_format: str
        T: _DType
    output: _Output
    def __init__(self, scope: _Scope, input: _OperandLike, ksize: _Sequence[int], strides: _Sequence[int], padding: str | bytes, *, data_format: str | bytes = ..., T: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, input: _OperandLike, ksize: _Sequence[int], strides: _Sequence[int], padding: str | bytes, *, data_format: str | bytes = ..., T: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class MaxPool3DGrad(_OperandOp):
    class _Inputs:
        orig_input: _Output
        orig_output: _Output
        grad: _Output
        ksize: list[int]
        strides: list[int]
        padding: str
        data_format: str
        T: _DType
        TInput: _DType
    output: _Output
    def __init__(self, scope: _Scope, orig_input: _OperandLike, orig_output: _OperandLike, grad: _OperandLike, ksize: _Sequence[int], strides: _Sequence[int], padding: str | bytes, *, data_format: str | bytes = ..., T: _DTypeLike = ..., TInput: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, orig_input: _OperandLike, orig_output: _OperandLike, grad: _OperandLike, ksize: _Sequence[int], strides: _Sequence[int], padding: str | bytes, *, data_format: str | bytes = ..., T: _DTypeLike = ..., TInput: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class MaxPool3DGradGrad(_OperandOp):
    class _Inputs:
        orig_input: _Output
        orig_output: _Output
        grad: _Output
        ksize: list[int]
        strides: list[int]
        padding: str
        data_format: str
        T: _DType
    output: _Output
    def __init__(self, scope: _Scope, orig_input: _OperandLike, orig_output: _OperandLike, grad: _OperandLike, ksize: _Sequence[int], strides: _Sequence[int], padding: str | bytes, *, data_format: str | bytes = ..., T: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, orig_input: _OperandLike, orig_output: _OperandLike, grad: _OperandLike, ksize: _Sequence[int], strides: _Sequence[int], padding: str | bytes, *, data_format: str | bytes = ..., T: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class MaxPoolGrad(_OperandOp):
    class _Inputs:
        orig_input: _Output
        orig_output: _Output
        grad: _Output
        ksize: list[int]
        strides: list[int]
        padding: str
        explicit_paddings: list[int]
        data_format: str
        T: _DType
    output: _Output
    def __init__(self, scope: _Scope, orig_input: _OperandLike, orig_output: _OperandLike, grad: _OperandLike, ksize: _Sequence[int], strides: _Sequence[int], padding: str | bytes, *, explicit_paddings: _Sequence[int] = ..., data_format: str | bytes = ..., T: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, orig_input: _OperandLike, orig_output: _OperandLike, grad: _OperandLike, ksize: _Sequence[int], strides: _Sequence[int], padding: str | bytes, *, explicit_paddings: _Sequence[int] = ..., data_format: str | bytes = ..., T: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class MaxPoolGradGrad(_OperandOp):
    class _Inputs:
        orig_input: _Output
        orig_output: _Output
        grad: _Output
        ksize: list[int]
        strides: list[int]
        padding: str
        data_format: str
        T: _DType
    output: _Output
    def __init__(self, scope: _Scope, orig_input: _OperandLike, orig_output: _OperandLike, grad: _OperandLike, ksize: _Sequence[int], strides: _Sequence[int], padding: str | bytes, *, data_format: str | bytes = ..., T: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, orig_input: _OperandLike, orig_output: _OperandLike, grad: _OperandLike, ksize: _Sequence[int], strides: _Sequence[int], padding: str | bytes, *, data_format: str | bytes = ..., T: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class MaxPoolGradGradV2(_OperandOp):
    class _Inputs:
        orig_input: _Output
        orig_output: _Output
        grad: _Output
        ksize: _Output
        strides: _Output
        padding: str
        data_format: str
        T: _DType
    output: _Output
    def __init__(self, scope: _Scope, orig_input: _OperandLike, orig_output: _OperandLike, grad: _OperandLike, ksize: _OperandLike, strides: _OperandLike, padding: str | bytes, *, data_format: str | bytes = ..., T: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, orig_input: _OperandLike, orig_output: _OperandLike, grad: _OperandLike, ksize: _OperandLike, strides: _OperandLike, padding: str | bytes, *, data_format: str | bytes = ..., T: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class MaxPoolGradV2(_OperandOp):
    class _Inputs:
        orig_input: _Output
        orig_output: _Output
        grad: _Output
        ksize: _Output
        strides: _Output
        padding: str
        data_format: str
        T: _DType
    output: _Output
    def __init__(self, scope: _Scope, orig_input: _OperandLike, orig_output: _OperandLike, grad: _OperandLike, ksize: _OperandLike, strides: _OperandLike, padding: str | bytes, *, data_format: str | bytes = ..., T: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, orig_input: _OperandLike, orig_output: _OperandLike, grad: _OperandLike, ksize: _OperandLike, strides: _OperandLike, padding: str | bytes, *, data_format: str | bytes = ..., T: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class MaxPoolGradWithArgmax(_OperandOp):
    class _Inputs:
        input: _Output
        grad: _Output
        argmax: _Output
        ksize: list[int]
        strides: list[int]
        padding: str
        include_batch_in_index: bool
        Targmax: _DType
        T: _DType
    output: _Output
    def __init__(self, scope: _Scope, input: _OperandLike, grad: _OperandLike, argmax: _OperandLike, ksize: _Sequence[int], strides: _Sequence[int], padding: str | bytes, *, include_batch_in_index: bool = ..., Targmax: _DTypeLike = ..., T: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, input: _OperandLike, grad: _OperandLike, argmax: _OperandLike, ksize: _Sequence[int], strides: _Sequence[int], padding: str | bytes, *, include_batch_in_index: bool = ..., Targmax: _DTypeLike = ..., T: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class MaxPoolV2(_OperandOp):
    class _Inputs:
        input: _Output
        ksize: _Output
        strides: _Output
        T: _DType
        padding: str
        data_format: str
    output: _Output
    def __init__(self, scope: _Scope, input: _OperandLike, ksize: _OperandLike, strides: _OperandLike, padding: str | bytes, *, T: _DTypeLike = ..., data_format: str | bytes = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, input: _OperandLike, ksize: _OperandLike, strides: _OperandLike, padding: str | bytes, *, T: _DTypeLike = ..., data_format: str | bytes = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class MaxPoolWithArgmax(_CompoundOp):
    class _Inputs:
        input: _Output
        ksize: list[int]
        strides: list[int]
        Targmax: _DType
        padding: str
        include_batch_in_index: bool
        T: _DType
    output: _Output
    argmax: _Output
    def __init__(self, scope: _Scope, input: _OperandLike, ksize: _Sequence[int], strides: _Sequence[int], padding: str | bytes, *, Targmax: _DTypeLike = ..., include_batch_in_index: bool = ..., T: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, input: _OperandLike, ksize: _Sequence[int], strides: _Sequence[int], padding: str | bytes, *, Targmax: _DTypeLike = ..., include_batch_in_index: bool = ..., T: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class Maximum(_OperandOp):
    class _Inputs:
        x: _Output
        y: _Output
        T: _DType
    z: _Output
    def __init__(self, scope: _Scope, x: _OperandLike, y: _OperandLike, *, T: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, x: _OperandLike, y: _OperandLike, *, T: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class Mean(_OperandOp):
    class _Inputs:
        input: _Output
        reduction_indices: _Output
        keep_dims: bool
        T: _DType
        Tidx: _DType
    output: _Output
    def __init__(self, scope: _Scope, input: _OperandLike, reduction_indices: _OperandLike, *, keep_dims: bool = ..., T: _DTypeLike = ..., Tidx: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, input: _OperandLike, reduction_indices: _OperandLike, *, keep_dims: bool = ..., T: _DTypeLike = ..., Tidx: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class Merge(_CompoundOp):
    class _Inputs:
        inputs: list[_Output]
        T: _DType
        N: int
    output: _Output
    value_index: _Output
    def __init__(self, scope: _Scope, inputs: _Iterable[_OperandLike], *, T: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, inputs: _Iterable[_OperandLike], *, T: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class MergeSummary(_OperandOp):
    class _Inputs:
        inputs: list[_Output]
        N: int
    summary: _Output
    def __init__(self, scope: _Scope, inputs: _Iterable[_OperandLike]) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, inputs: _Iterable[_OperandLike]) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class MergeV2Checkpoints(_CompoundOp):
    class _Inputs:
        checkpoint_prefixes: _Output
        destination_prefix: _Output
        delete_old_dirs: bool
        allow_missing_files: bool
    def __init__(self, scope: _Scope, checkpoint_prefixes: _OperandLike, destination_prefix: _OperandLike, *, delete_old_dirs: bool = ..., allow_missing_files: bool = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, checkpoint_prefixes: _OperandLike, destination_prefix: _OperandLike, *, delete_old_dirs: bool = ..., allow_missing_files: bool = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class Mfcc(_OperandOp):
    class _Inputs:
        spectrogram: _Output
        sample_rate: _Output
        upper_frequency_limit: float
        lower_frequency_limit: float
        filterbank_channel_count: int
        dct_coefficient_count: int
    output: _Output
    def __init__(self, scope: _Scope, spectrogram: _OperandLike, sample_rate: _OperandLike, *, upper_frequency_limit: float = ..., lower_frequency_limit: float = ..., filterbank_channel_count: int = ..., dct_coefficient_count: int = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, spectrogram: _OperandLike, sample_rate: _OperandLike, *, upper_frequency_limit: float = ..., lower_frequency_limit: float = ..., filterbank_channel_count: int = ..., dct_coefficient_count: int = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class Min(_OperandOp):
    class _Inputs:
        input: _Output
        reduction_indices: _Output
        keep_dims: bool
        T: _DType
        Tidx: _DType
    output: _Output
    def __init__(self, scope: _Scope, input: _OperandLike, reduction_indices: _OperandLike, *, keep_dims: bool = ..., T: _DTypeLike = ..., Tidx: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, input: _OperandLike, reduction_indices: _OperandLike, *, keep_dims: bool = ..., T: _DTypeLike = ..., Tidx: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class Minimum(_OperandOp):
    class _Inputs:
        x: _Output
        y: _Output
        T: _DType
    z: _Output
    def __init__(self, scope: _Scope, x: _OperandLike, y: _OperandLike, *, T: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, x: _OperandLike, y: _OperandLike, *, T: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class MirrorPad(_OperandOp):
    class _Inputs:
        input: _Output
        paddings: _Output
        T: _DType
        Tpaddings: _DType
        mode: str
    output: _Output
    def __init__(self, scope: _Scope, input: _OperandLike, paddings: _OperandLike, mode: str | bytes, *, T: _DTypeLike = ..., Tpaddings: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, input: _OperandLike, paddings: _OperandLike, mode: str | bytes, *, T: _DTypeLike = ..., Tpaddings: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class MirrorPadGrad(_OperandOp):
    class _Inputs:
        input: _Output
        paddings: _Output
        T: _DType
        Tpaddings: _DType
        mode: str
    output: _Output
    def __init__(self, scope: _Scope, input: _OperandLike, paddings: _OperandLike, mode: str | bytes, *, T: _DTypeLike = ..., Tpaddings: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, input: _OperandLike, paddings: _OperandLike, mode: str | bytes, *, T: _DTypeLike = ..., Tpaddings: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class Mod(_OperandOp):
    class _Inputs:
        x: _Output
        y: _Output
        T: _DType
    z: _Output
    def __init__(self, scope: _Scope, x: _OperandLike, y: _OperandLike, *, T: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, x: _OperandLike, y: _OperandLike, *, T: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class ModelDataset(_OperandOp):
    class _Inputs:
        input_dataset: _Output
        algorithm: int
        cpu_budget: int
        ram_budget: int
        output_types: list[_DType]
        output_shapes: list[_Shape]
    handle: _Output
    def __init__(self, scope: _Scope, input_dataset: _OperandLike, output_types: _Sequence[_DTypeLike], output_shapes: _Sequence[_Sequence[int | None] | None], *, algorithm: int = ..., cpu_budget: int = ..., ram_budget: int = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, input_dataset: _OperandLike, output_types: _Sequence[_DTypeLike], output_shapes: _Sequence[_Sequence[int | None] | None], *, algorithm: int = ..., cpu_budget: int = ..., ram_budget: int = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class Mul(_OperandOp):
    class _Inputs:
        x: _Output
        y: _Output
        T: _DType
    z: _Output
    def __init__(self, scope: _Scope, x: _OperandLike, y: _OperandLike, *, T: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, x: _OperandLike, y: _OperandLike, *, T: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class MulNoNan(_OperandOp):
    class _Inputs:
        x: _Output
        y: _Output
        T: _DType
    z: _Output
    def __init__(self, scope: _Scope, x: _OperandLike, y: _OperandLike, *, T: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, x: _OperandLike, y: _OperandLike, *, T: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class Multinomial(_OperandOp):
    class _Inputs:
        logits: _Output
        num_samples: _Output
        seed: int
        seed2: int
        T: _DType
        output_dtype: _DType
    output: _Output
    def __init__(self, scope: _Scope, logits: _OperandLike, num_samples: _OperandLike, *, seed: int = ..., seed2: int = ..., T: _DTypeLike = ..., output_dtype: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, logits: _OperandLike, num_samples: _OperandLike, *, seed: int = ..., seed2: int = ..., T: _DTypeLike = ..., output_dtype: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class MutableDenseHashTable(_OperandOp):
    class _Inputs:
        empty_key: _Output
        container: str
        shared_name: str
        use_node_name_sharing: bool
        key_dtype: _DType
        value_dtype: _DType
        value_shape: _Shape
        initial_num_buckets: int
        max_load_factor: float
    table_handle: _Output
    def __init__(self, scope: _Scope, empty_key: _OperandLike, value_dtype: _DTypeLike, *, container: str | bytes = ..., shared_name: str | bytes = ..., use_node_name_sharing: bool = ..., key_dtype: _DTypeLike = ..., value_shape: _Sequence[int | None] | None = ..., initial_num_buckets: int = ..., max_load_factor: float = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, empty_key: _OperandLike, value_dtype: _DTypeLike, *, container: str | bytes = ..., shared_name: str | bytes = ..., use_node_name_sharing: bool = ..., key_dtype: _DTypeLike = ..., value_shape: _Sequence[int | None] | None = ..., initial_num_buckets: int = ..., max_load_factor: float = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class MutableDenseHashTableV2(_OperandOp):
    class _Inputs:
        empty_key: _Output
        deleted_key: _Output
        container: str
        shared_name: str
        use_node_name_sharing: bool
        key_dtype: _DType
        value_dtype: _DType
        value_shape: _Shape
        initial_num_buckets: int
        max_load_factor: float
    table_handle: _Output
    def __init__(self, scope: _Scope, empty_key: _OperandLike, deleted_key: _OperandLike, value_dtype: _DTypeLike, *, container: str | bytes = ..., shared_name: str | bytes = ..., use_node_name_sharing: bool = ..., key_dtype: _DTypeLike = ..., value_shape: _Sequence[int | None] | None = ..., initial_num_buckets: int = ..., max_load_factor: float = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, empty_key: _OperandLike, deleted_key: _OperandLike, value_dtype: _DTypeLike, *, container: str | bytes = ..., shared_name: str | bytes = ..., use_node_name_sharing: bool = ..., key_dtype: _DTypeLike = ..., value_shape: _Sequence[int | None] | None = ..., initial_num_buckets: int = ..., max_load_factor: float = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class MutableHashTable(_OperandOp):
    class _Inputs:
        container: str
        shared_name: str
        use_node_name_sharing: bool
        key_dtype: _DType
        value_dtype: _DType
    table_handle: _Output
    def __init__(self, scope: _Scope, key_dtype: _DTypeLike, value_dtype: _DTypeLike, *, container: str | bytes = ..., shared_name: str | bytes = ..., use_node_name_sharing: bool = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, key_dtype: _DTypeLike, value_dtype: _DTypeLike, *, container: str | bytes = ..., shared_name: str | bytes = ..., use_node_name_sharing: bool = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class MutableHashTableOfTensors(_OperandOp):
    class _Inputs:
        container: str
        shared_name: str
        use_node_name_sharing: bool
        key_dtype: _DType
        value_dtype: _DType
        value_shape: _Shape
    table_handle: _Output
    def __init__(self, scope: _Scope, key_dtype: _DTypeLike, value_dtype: _DTypeLike, *, container: str | bytes = ..., shared_name: str | bytes = ..., use_node_name_sharing: bool = ..., value_shape: _Sequence[int | None] | None = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, key_dtype: _DTypeLike, value_dtype: _DTypeLike, *, container: str | bytes = ..., shared_name: str | bytes = ..., use_node_name_sharing: bool = ..., value_shape: _Sequence[int | None] | None = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class MutableHashTableOfTensorsV2(_OperandOp):
    class _Inputs:
        container: str
        shared_name: str
        use_node_name_sharing: bool
        key_dtype: _DType
        value_dtype: _DType
        value_shape: _Shape
    table_handle: _Output
    def __init__(self, scope: _Scope, key_dtype: _DTypeLike, value_dtype: _DTypeLike, *, container: str | bytes = ..., shared_name: str | bytes = ..., use_node_name_sharing: bool = ..., value_shape: _Sequence[int | None] | None = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, key_dtype: _DTypeLike, value_dtype: _DTypeLike, *, container: str | bytes = ..., shared_name: str | bytes = ..., use_node_name_sharing: bool = ..., value_shape: _Sequence[int | None] | None = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class MutableHashTableV2(_OperandOp):
    class _Inputs:
        container: str
        shared_name: str
        use_node_name_sharing: bool
        key_dtype: _DType
        value_dtype: _DType
    table_handle: _Output
    def __init__(self, scope: _Scope, key_dtype: _DTypeLike, value_dtype: _DTypeLike, *, container: str | bytes = ..., shared_name: str | bytes = ..., use_node_name_sharing: bool = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, key_dtype: _DTypeLike, value_dtype: _DTypeLike, *, container: str | bytes = ..., shared_name: str | bytes = ..., use_node_name_sharing: bool = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class MutexLock(_OperandOp):
    class _Inputs:
        mutex: _Output
    mutex_lock: _Output
    def __init__(self, scope: _Scope, mutex: _OperandLike) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, mutex: _OperandLike) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class MutexV2(_OperandOp):
    class _Inputs:
        container: str
        shared_name: str
    resource: _Output
    def __init__(self, scope: _Scope, *, container: str | bytes = ..., shared_name: str | bytes = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, *, container: str | bytes = ..., shared_name: str | bytes = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class Ndtri(_OperandOp):
    class _Inputs:
        x: _Output
        T: _DType
    y: _Output
    def __init__(self, scope: _Scope, x: _OperandLike, *, T: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, x: _OperandLike, *, T: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class Neg(_OperandOp):
    class _Inputs:
        x: _Output
        T: _DType
    y: _Output
    def __init__(self, scope: _Scope, x: _OperandLike, *, T: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, x: _OperandLike, *, T: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class NextAfter(_OperandOp):
    class _Inputs:
        x1: _Output
        x2: _Output
        T: _DType
    output: _Output
    def __init__(self, scope: _Scope, x1: _OperandLike, x2: _OperandLike, *, T: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, x1: _OperandLike, x2: _OperandLike, *, T: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class NextIteration(_OperandOp):
    class _Inputs:
        data: _Output
        T: _DType
    output: _Output
    def __init__(self, scope: _Scope, data: _OperandLike, *, T: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, data: _OperandLike, *, T: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class NoOp(_CompoundOp):
    class _Inputs: ...
    def __init__(self, scope: _Scope) -> None: ...
    @classmethod
    def create(cls, scope: _Scope) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class NonMaxSuppression(_OperandOp):
    class _Inputs:
        boxes: _Output
        scores: _Output
        max_output_size: _Output
        iou_threshold: float
    selected_indices: _Output
    def __init__(self, scope: _Scope, boxes: _OperandLike, scores: _OperandLike, max_output_size: _OperandLike, *, iou_threshold: float = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, boxes: _OperandLike, scores: _OperandLike, max_output_size: _OperandLike, *, iou_threshold: float = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class NonMaxSuppressionV2(_OperandOp):
    class _Inputs:
        boxes: _Output
        scores: _Output
        max_output_size: _Output
        iou_threshold: _Output
        T: _DType
        T_threshold: _DType
    selected_indices: _Output
    def __init__(self, scope: _Scope, boxes: _OperandLike, scores: _OperandLike, max_output_size: _OperandLike, iou_threshold: _OperandLike, *, T: _DTypeLike = ..., T_threshold: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, boxes: _OperandLike, scores: _OperandLike, max_output_size: _OperandLike, iou_threshold: _OperandLike, *, T: _DTypeLike = ..., T_threshold: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class NonMaxSuppressionV3(_OperandOp):
    class _Inputs:
        boxes: _Output
        scores: _Output
        max_output_size: _Output
        iou_threshold: _Output
        score_threshold: _Output
        T: _DType
        T_threshold: _DType
    selected_indices: _Output
    def __init__(self, scope: _Scope, boxes: _OperandLike, scores: _OperandLike, max_output_size: _OperandLike, iou_threshold: _OperandLike, score_threshold: _OperandLike, *, T: _DTypeLike = ..., T_threshold: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, boxes: _OperandLike, scores: _OperandLike, max_output_size: _OperandLike, iou_threshold: _OperandLike, score_threshold: _OperandLike, *, T: _DTypeLike = ..., T_threshold: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class NonMaxSuppressionV4(_CompoundOp):
    class _Inputs:
        boxes: _Output
        scores: _Output
        max_output_size: _Output
        iou_threshold: _Output
        score_threshold: _Output
        T: _DType
        T_threshold: _DType
        pad_to_max_output_size: bool
    selected_indices: _Output
    valid_outputs: _Output
    def __init__(self, scope: _Scope, boxes: _OperandLike, scores: _OperandLike, max_output_size: _OperandLike, iou_threshold: _OperandLike, score_threshold: _OperandLike, *, T: _DTypeLike = ..., T_threshold: _DTypeLike = ..., pad_to_max_output_size: bool = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, boxes: _OperandLike, scores: _OperandLike, max_output_size: _OperandLike, iou_threshold: _OperandLike, score_threshold: _OperandLike, *, T: _DTypeLike = ..., T_threshold: _DTypeLike = ..., pad_to_max_output_size: bool = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class NonMaxSuppressionV5(_CompoundOp):
    class _Inputs:
        boxes: _Output
        scores: _Output
        max_output_size: _Output
        iou_threshold: _Output
        score_threshold: _Output
        soft_nms_sigma: _Output
        T: _DType
        pad_to_max_output_size: bool
    selected_indices: _Output
    selected_scores: _Output
    valid_outputs: _Output
    def __init__(self, scope: _Scope, boxes: _OperandLike, scores: _OperandLike, max_output_size: _OperandLike, iou_threshold: _OperandLike, score_threshold: _OperandLike, soft_nms_sigma: _OperandLike, *, T: _DTypeLike = ..., pad_to_max_output_size: bool = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, boxes: _OperandLike, scores: _OperandLike, max_output_size: _OperandLike, iou_threshold: _OperandLike, score_threshold: _OperandLike, soft_nms_sigma: _OperandLike, *, T: _DTypeLike = ..., pad_to_max_output_size: bool = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class NonMaxSuppressionWithOverlaps(_OperandOp):
    class _Inputs:
        overlaps: _Output
        scores: _Output
        max_output_size: _Output
        overlap_threshold: _Output
        score_threshold: _Output
    selected_indices: _Output
    def __init__(self, scope: _Scope, overlaps: _OperandLike, scores: _OperandLike, max_output_size: _OperandLike, overlap_threshold: _OperandLike, score_threshold: _OperandLike) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, overlaps: _OperandLike, scores: _OperandLike, max_output_size: _OperandLike, overlap_threshold: _OperandLike, score_threshold: _OperandLike) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class NonSerializableDataset(_OperandOp):
    class _Inputs:
        input_dataset: _Output
        output_types: list[_DType]
        output_shapes: list[_Shape]
    handle: _Output
    def __init__(self, scope: _Scope, input_dataset: _OperandLike, output_types: _Sequence[_DTypeLike], output_shapes: _Sequence[_Sequence[int | None] | None]) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, input_dataset: _OperandLike, output_types: _Sequence[_DTypeLike], output_shapes: _Sequence[_Sequence[int | None] | None]) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class NotEqual(_OperandOp):
    class _Inputs:
        x: _Output
        y: _Output
        T: _DType
        incompatible_shape_error: bool
    z: _Output
    def __init__(self, scope: _Scope, x: _OperandLike, y: _OperandLike, *, T: _DTypeLike = ..., incompatible_shape_error: bool = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, x: _OperandLike, y: _OperandLike, *, T: _DTypeLike = ..., incompatible_shape_error: bool = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class NthElement(_OperandOp):
    class _Inputs:
        input: _Output
        n: _Output
        reverse: bool
        T: _DType
    values: _Output
    def __init__(self, scope: _Scope, input: _OperandLike, n: _OperandLike, *, reverse: bool = ..., T: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, input: _OperandLike, n: _OperandLike, *, reverse: bool = ..., T: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class OneHot(_OperandOp):
    class _Inputs:
        indices: _Output
        depth: _Output
        on_value: _Output
        off_value: _Output
        axis: int
        T: _DType
        TI: _DType
    output: _Output
    def __init__(self, scope: _Scope, indices: _OperandLike, depth: _OperandLike, on_value: _OperandLike, off_value: _OperandLike, *, axis: int = ..., T: _DTypeLike = ..., TI: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, indices: _OperandLike, depth: _OperandLike, on_value: _OperandLike, off_value: _OperandLike, *, axis: int = ..., T: _DTypeLike = ..., TI: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class OneShotIterator(_OperandOp):
    class _Inputs:
        dataset_factory: _FunctionRef
        output_types: list[_DType]
        output_shapes: list[_Shape]
        container: str
        shared_name: str
    handle: _Output
    def __init__(self, scope: _Scope, dataset_factory: _Function, output_types: _Sequence[_DTypeLike], output_shapes: _Sequence[_Sequence[int | None] | None], *, container: str | bytes = ..., shared_name: str | bytes = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, dataset_factory: _Function, output_types: _Sequence[_DTypeLike], output_shapes: _Sequence[_Sequence[int | None] | None], *, container: str | bytes = ..., shared_name: str | bytes = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class OnesLike(_OperandOp):
    class _Inputs:
        x: _Output
        T: _DType
    y: _Output
    def __init__(self, scope: _Scope, x: _OperandLike, *, T: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, x: _OperandLike, *, T: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class OptimizeDataset(_OperandOp):
    class _Inputs:
        input_dataset: _Output
        optimizations: _Output
        output_types: list[_DType]
        output_shapes: list[_Shape]
        optimization_configs: list[str]
    handle: _Output
    def __init__(self, scope: _Scope, input_dataset: _OperandLike, optimizations: _OperandLike, output_types: _Sequence[_DTypeLike], output_shapes: _Sequence[_Sequence[int | None] | None], *, optimization_configs: _Sequence[str | bytes] = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, input_dataset: _OperandLike, optimizations: _OperandLike, output_types: _Sequence[_DTypeLike], output_shapes: _Sequence[_Sequence[int | None] | None], *, optimization_configs: _Sequence[str | bytes] = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class OptimizeDatasetV2(_OperandOp):
    class _Inputs:
        input_dataset: _Output
        optimizations_enabled: _Output
        optimizations_disabled: _Output
        optimizations_default: _Output
        output_types: list[_DType]
        output_shapes: list[_Shape]
        optimization_configs: list[str]
    handle: _Output
    def __init__(self, scope: _Scope, input_dataset: _OperandLike, optimizations_enabled: _OperandLike, optimizations_disabled: _OperandLike, optimizations_default: _OperandLike, output_types: _Sequence[_DTypeLike], output_shapes: _Sequence[_Sequence[int | None] | None], *, optimization_configs: _Sequence[str | bytes] = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, input_dataset: _OperandLike, optimizations_enabled: _OperandLike, optimizations_disabled: _OperandLike, optimizations_default: _OperandLike, output_types: _Sequence[_DTypeLike], output_shapes: _Sequence[_Sequence[int | None] | None], *, optimization_configs: _Sequence[str | bytes] = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class OptionalFromValue(_OperandOp):
    class _Inputs:
        components: list[_Output]
        Toutput_types: list[_DType]
    optional: _Output
    def __init__(self, scope: _Scope, components: _Iterable[_OperandLike], *, Toutput_types: _Sequence[_DTypeLike] = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, components: _Iterable[_OperandLike], *, Toutput_types: _Sequence[_DTypeLike] = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class OptionalGetValue(_CompoundOp):
    class _Inputs:
        optional: _Output
        output_types: list[_DType]
        output_shapes: list[_Shape]
    components: list[_Output]
    def __init__(self, scope: _Scope, optional: _OperandLike, output_types: _Sequence[_DTypeLike], output_shapes: _Sequence[_Sequence[int | None] | None]) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, optional: _OperandLike, output_types: _Sequence[_DTypeLike], output_shapes: _Sequence[_Sequence[int | None] | None]) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class OptionalHasValue(_OperandOp):
    class _Inputs:
        optional: _Output
    has_value: _Output
    def __init__(self, scope: _Scope, optional: _OperandLike) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, optional: _OperandLike) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class OptionalNone(_OperandOp):
    class _Inputs: ...
    optional: _Output
    def __init__(self, scope: _Scope) -> None: ...
    @classmethod
    def create(cls, scope: _Scope) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class OptionsDataset(_OperandOp):
    class _Inputs:
        input_dataset: _Output
        serialized_options: str
        output_types: list[_DType]
        output_shapes: list[_Shape]
        metadata: str
    handle: _Output
    def __init__(self, scope: _Scope, input_dataset: _OperandLike, serialized_options: str | bytes, output_types: _Sequence[_DTypeLike], output_shapes: _Sequence[_Sequence[int | None] | None], *, metadata: str | bytes = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, input_dataset: _OperandLike, serialized_options: str | bytes, output_types: _Sequence[_DTypeLike], output_shapes: _Sequence[_Sequence[int | None] | None], *, metadata: str | bytes = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class OrderedMapClear(_CompoundOp):
    class _Inputs:
        capacity: int
        memory_limit: int
        dtypes: list[_DType]
        container: str
        shared_name: str
    def __init__(self, scope: _Scope, dtypes: _Sequence[_DTypeLike], *, capacity: int = ..., memory_limit: int = ..., container: str | bytes = ..., shared_name: str | bytes = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, dtypes: _Sequence[_DTypeLike], *, capacity: int = ..., memory_limit: int = ..., container: str | bytes = ..., shared_name: str | bytes = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class OrderedMapIncompleteSize(_OperandOp):
    """The number of keys in an ordered staging map that still lack parts, as the int32 `size`.

    A key stops counting when its last part arrives; from then on OrderedMapSize counts it. Ops share a
    map through `container` and `shared_name`. The first to run sets its `dtypes`, its `capacity` in
    tuples and its `memory_limit` in bytes (0 for no bound).

    >>> import tfless
    >>> from tfless import ops
    >>> scope = tfless.Scope(graph := tfless.Graph())
    >>> session = tfless.Session(graph)
    >>> area = {"dtypes": ["int32", "string"], "shared_name": "orders"}
    >>> waiting = ops.OrderedMapIncompleteSize(scope, **area).size
    >>> session.run(ops.OrderedMapStage(scope, 7, [0], [250], **area))
    >>> int(session.run(waiting))
    1
    >>> session.run(ops.OrderedMapStage(scope, 7, [1], ["paid"], **area))
    >>> int(session.run(waiting))
    0
    """
    class _Inputs:
        capacity: int
        memory_limit: int
        dtypes: list[_DType]
        container: str
        shared_name: str
    size: _Output
    def __init__(self, scope: _Scope, dtypes: _Sequence[_DTypeLike], *, capacity: int = ..., memory_limit: int = ..., container: str | bytes = ..., shared_name: str | bytes = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, dtypes: _Sequence[_DTypeLike], *, capacity: int = ..., memory_limit: int = ..., container: str | bytes = ..., shared_name: str | bytes = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class OrderedMapPeek(_CompoundOp):
    class _Inputs:
        key: _Output
        indices: _Output
        capacity: int
        memory_limit: int
        dtypes: list[_DType]
        container: str
        shared_name: str
    values: list[_Output]
    def __init__(self, scope: _Scope, key: _OperandLike, indices: _OperandLike, dtypes: _Sequence[_DTypeLike], *, capacity: int = ..., memory_limit: int = ..., container: str | bytes = ..., shared_name: str | bytes = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, key: _OperandLike, indices: _OperandLike, dtypes: _Sequence[_DTypeLike], *, capacity: int = ..., memory_limit: int = ..., container: str | bytes = ..., shared_name: str | bytes = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class OrderedMapSize(_OperandOp):
    class _Inputs:
        capacity: int
        memory_limit: int
        dtypes: list[_DType]
        container: str
        shared_name: str
    size: _Output
    def __init__(self, scope: _Scope, dtypes: _Sequence[_DTypeLike], *, capacity: int = ..., memory_limit: int = ..., container: str | bytes = ..., shared_name: str | bytes = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, dtypes: _Sequence[_DTypeLike], *, capacity: int = ..., memory_limit: int = ..., container: str | bytes = ..., shared_name: str | bytes = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class OrderedMapStage(_CompoundOp):
    class _Inputs:
        key: _Output
        indices: _Output
        values: list[_Output]
        capacity: int
        memory_limit: int
        dtypes: list[_DType]
        fake_dtypes: list[_DType]
        container: str
        shared_name: str
    def __init__(self, scope: _Scope, key: _OperandLike, indices: _OperandLike, values: _Iterable[_OperandLike], dtypes: _Sequence[_DTypeLike], *, capacity: int = ..., memory_limit: int = ..., fake_dtypes: _Sequence[_DTypeLike] = ..., container: str | bytes = ..., shared_name: str | bytes = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, key: _OperandLike, indices: _OperandLike, values: _Iterable[_OperandLike], dtypes: _Sequence[_DTypeLike], *, capacity: int = ..., memory_limit: int = ..., fake_dtypes: _Sequence[_DTypeLike] = ..., container: str | bytes = ..., shared_name: str | bytes = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class OrderedMapUnstage(_CompoundOp):
    class _Inputs:
        key: _Output
        indices: _Output
        capacity: int
        memory_limit: int
        dtypes: list[_DType]
        container: str
        shared_name: str
    values: list[_Output]
    def __init__(self, scope: _Scope, key: _OperandLike, indices: _OperandLike, dtypes: _Sequence[_DTypeLike], *, capacity: int = ..., memory_limit: int = ..., container: str | bytes = ..., shared_name: str | bytes = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, key: _OperandLike, indices: _OperandLike, dtypes: _Sequence[_DTypeLike], *, capacity: int = ..., memory_limit: int = ..., container: str | bytes = ..., shared_name: str | bytes = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class OrderedMapUnstageNoKey(_CompoundOp):
    class _Inputs:
        indices: _Output
        capacity: int
        memory_limit: int
        dtypes: list[_DType]
        container: str
        shared_name: str
    key: _Output
    values: list[_Output]
    def __init__(self, scope: _Scope, indices: _OperandLike, dtypes: _Sequence[_DTypeLike], *, capacity: int = ..., memory_limit: int = ..., container: str | bytes = ..., shared_name: str | bytes = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, indices: _OperandLike, dtypes: _Sequence[_DTypeLike], *, capacity: int = ..., memory_limit: int = ..., container: str | bytes = ..., shared_name: str | bytes = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class Pack(_OperandOp):
    class _Inputs:
        values: list[_Output]
        N: int
        T: _DType
        axis: int
    output: _Output
    def __init__(self, scope: _Scope, values: _Iterable[_OperandLike], *, T: _DTypeLike = ..., axis: int = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, values: _Iterable[_OperandLike], *, T: _DTypeLike = ..., axis: int = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class Pad(_OperandOp):
    class _Inputs:
        input: _Output
        paddings: _Output
        T: _DType
        Tpaddings: _DType
    output: _Output
    def __init__(self, scope: _Scope, input: _OperandLike, paddings: _OperandLike, *, T: _DTypeLike = ..., Tpaddings: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, input: _OperandLike, paddings: _OperandLike, *, T: _DTypeLike = ..., Tpaddings: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class PadV2(_OperandOp):
    class _Inputs:
        input: _Output
        paddings: _Output
        constant_values: _Output
        T: _DType
        Tpaddings: _DType
    output: _Output
    def __init__(self, scope: _Scope, input: _OperandLike, paddings: _OperandLike, constant_values: _OperandLike, *, T: _DTypeLike = ..., Tpaddings: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, input: _OperandLike, paddings: _OperandLike, constant_values: _OperandLike, *, T: _DTypeLike = ..., Tpaddings: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class PaddedBatchDataset(_OperandOp):
    class _Inputs:
        input_dataset: _Output
        batch_size: _Output
        padded_shapes: list[_Output]
        padding_values: list[_Output]
        Toutput_types: list[_DType]
        output_shapes: list[_Shape]
        N: int
        metadata: str
    handle: _Output
    def __init__(self, scope: _Scope, input_dataset: _OperandLike, batch_size: _OperandLike, padded_shapes: _Iterable[_OperandLike], padding_values: _Iterable[_OperandLike], output_shapes: _Sequence[_Sequence[int | None] | None], *, Toutput_types: _Sequence[_DTypeLike] = ..., metadata: str | bytes = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, input_dataset: _OperandLike, batch_size: _OperandLike, padded_shapes: _Iterable[_OperandLike], padding_values: _Iterable[_OperandLike], output_shapes: _Sequence[_Sequence[int | None] | None], *, Toutput_types: _Sequence[_DTypeLike] = ..., metadata: str | bytes = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class PaddedBatchDatasetV2(_OperandOp):
    class _Inputs:
        input_dataset: _Output
        batch_size: _Output
        padded_shapes: list[_Output]
        padding_values: list[_Output]
        drop_remainder: _Output
        parallel_copy: bool
        Toutput_types: list[_DType]
        output_shapes: list[_Shape]
        N: int
        metadata: str
    handle: _Output
    def __init__(self, scope: _Scope, input_dataset: _OperandLike, batch_size: _OperandLike, padded_shapes: _Iterable[_OperandLike], padding_values: _Iterable[_OperandLike], drop_remainder: _OperandLike, output_shapes: _Sequence[_Sequence[int | None] | None], *, parallel_copy: bool = ..., Toutput_types: _Sequence[_DTypeLike] = ..., metadata: str | bytes = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, input_dataset: _OperandLike, batch_size: _OperandLike, padded_shapes: _Iterable[_OperandLike], padding_values: _Iterable[_OperandLike], drop_remainder: _OperandLike, output_shapes: _Sequence[_Sequence[int | None] | None], *, parallel_copy: bool = ..., Toutput_types: _Sequence[_DTypeLike] = ..., metadata: str | bytes = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class PaddingFIFOQueue(_OperandOp):
    class _Inputs:
        component_types: list[_DType]
        shapes: list[_Shape]
        capacity: int
        container: str
        shared_name: str
    handle: _Output
    def __init__(self, scope: _Scope, component_types: _Sequence[_DTypeLike], *, shapes: _Sequence[_Sequence[int | None] | None] = ..., capacity: int = ..., container: str | bytes = ..., shared_name: str | bytes = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, component_types: _Sequence[_DTypeLike], *, shapes: _Sequence[_Sequence[int | None] | None] = ..., capacity: int = ..., container: str | bytes = ..., shared_name: str | bytes = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class PaddingFIFOQueueV2(_OperandOp):
    class _Inputs:
        component_types: list[_DType]
        shapes: list[_Shape]
        capacity: int
        container: str
        shared_name: str
    handle: _Output
    def __init__(self, scope: _Scope, component_types: _Sequence[_DTypeLike], *, shapes: _Sequence[_Sequence[int | None] | None] = ..., capacity: int = ..., container: str | bytes = ..., shared_name: str | bytes = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, component_types: _Sequence[_DTypeLike], *, shapes: _Sequence[_Sequence[int | None] | None] = ..., capacity: int = ..., container: str | bytes = ..., shared_name: str | bytes = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class ParallelBatchDataset(_OperandOp):
    class _Inputs:
        input_dataset: _Output
        batch_size: _Output
        num_parallel_calls: _Output
        drop_remainder: _Output
        parallel_copy: bool
        output_types: list[_DType]
        output_shapes: list[_Shape]
        deterministic: str
        metadata: str
    handle: _Output
    def __init__(self, scope: _Scope, input_dataset: _OperandLike, batch_size: _OperandLike, num_parallel_calls: _OperandLike, drop_remainder: _OperandLike, output_types: _Sequence[_DTypeLike], output_shapes: _Sequence[_Sequence[int | None] | None], *, parallel_copy: bool = ..., deterministic: str | bytes = ..., metadata: str | bytes = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, input_dataset: _OperandLike, batch_size: _OperandLike, num_parallel_calls: _OperandLike, drop_remainder: _OperandLike, output_types: _Sequence[_DTypeLike], output_shapes: _Sequence[_Sequence[int | None] | None], *, parallel_copy: bool = ..., deterministic: str | bytes = ..., metadata: str | bytes = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class ParallelConcat(_OperandOp):
    class _Inputs:
        values: list[_Output]
        N: int
        T: _DType
        shape: _Shape
    output: _Output
    def __init__(self, scope: _Scope, values: _Iterable[_OperandLike], shape: _Sequence[int | None] | None, *, T: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, values: _Iterable[_OperandLike], shape: _Sequence[int | None] | None, *, T: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class ParallelDynamicStitch(_OperandOp):
    class _Inputs:
        indices: list[_Output]
        data: list[_Output]
        N: int
        T: _DType
    merged: _Output
    def __init__(self, scope: _Scope, indices: _Iterable[_OperandLike], data: _Iterable[_OperandLike], *, T: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, indices: _Iterable[_OperandLike], data: _Iterable[_OperandLike], *, T: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class ParallelInterleaveDataset(_OperandOp):
    class _Inputs:
        input_dataset: _Output
        other_arguments: list[_Output]
        cycle_length: _Output
        block_length: _Output
        sloppy: _Output
        buffer_output_elements: _Output
        prefetch_input_elements: _Output
        f: _FunctionRef
        Targuments: list[_DType]
        output_types: list[_DType]
        output_shapes: list[_Shape]
        metadata: str
    handle: _Output
    def __init__(self, scope: _Scope, input_dataset: _OperandLike, other_arguments: _Iterable[_OperandLike], cycle_length: _OperandLike, block_length: _OperandLike, sloppy: _OperandLike, buffer_output_elements: _OperandLike, prefetch_input_elements: _OperandLike, f: _Function, output_types: _Sequence[_DTypeLike], output_shapes: _Sequence[_Sequence[int | None] | None], *, Targuments: _Sequence[_DTypeLike] = ..., metadata: str | bytes = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, input_dataset: _OperandLike, other_arguments: _Iterable[_OperandLike], cycle_length: _OperandLike, block_length: _OperandLike, sloppy: _OperandLike, buffer_output_elements: _OperandLike, prefetch_input_elements: _OperandLike, f: _Function, output_types: _Sequence[_DTypeLike], output_shapes: _Sequence[_Sequence[int | None] | None], *, Targuments: _Sequence[_DTypeLike] = ..., metadata: str | bytes = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class ParallelInterleaveDatasetV2(_OperandOp):
    class _Inputs:
        input_dataset: _Output
        other_arguments: list[_Output]
        cycle_length: _Output
        block_length: _Output
        num_parallel_calls: _Output
        f: _FunctionRef
        Targuments: list[_DType]
        output_types: list[_DType]
        output_shapes: list[_Shape]
        sloppy: bool
        metadata: str
    handle: _Output
    def __init__(self, scope: _Scope, input_dataset: _OperandLike, other_arguments: _Iterable[_OperandLike], cycle_length: _OperandLike, block_length: _OperandLike, num_parallel_calls: _OperandLike, f: _Function, output_types: _Sequence[_DTypeLike], output_shapes: _Sequence[_Sequence[int | None] | None], *, Targuments: _Sequence[_DTypeLike] = ..., sloppy: bool = ..., metadata: str | bytes = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, input_dataset: _OperandLike, other_arguments: _Iterable[_OperandLike], cycle_length: _OperandLike, block_length: _OperandLike, num_parallel_calls: _OperandLike, f: _Function, output_types: _Sequence[_DTypeLike], output_shapes: _Sequence[_Sequence[int | None] | None], *, Targuments: _Sequence[_DTypeLike] = ..., sloppy: bool = ..., metadata: str | bytes = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class ParallelInterleaveDatasetV3(_OperandOp):
    class _Inputs:
        input_dataset: _Output
        other_arguments: list[_Output]
        cycle_length: _Output
        block_length: _Output
        num_parallel_calls: _Output
        f: _FunctionRef
        deterministic: str
        Targuments: list[_DType]
        output_types: list[_DType]
        output_shapes: list[_Shape]
        metadata: str
    handle: _Output
    def __init__(self, scope: _Scope, input_dataset: _OperandLike, other_arguments: _Iterable[_OperandLike], cycle_length: _OperandLike, block_length: _OperandLike, num_parallel_calls: _OperandLike, f: _Function, output_types: _Sequence[_DTypeLike], output_shapes: _Sequence[_Sequence[int | None] | None], *, deterministic: str | bytes = ..., Targuments: _Sequence[_DTypeLike] = ..., metadata: str | bytes = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, input_dataset: _OperandLike, other_arguments: _Iterable[_OperandLike], cycle_length: _OperandLike, block_length: _OperandLike, num_parallel_calls: _OperandLike, f: _Function, output_types: _Sequence[_DTypeLike], output_shapes: _Sequence[_Sequence[int | None] | None], *, deterministic: str | bytes = ..., Targuments: _Sequence[_DTypeLike] = ..., metadata: str | bytes = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class ParallelInterleaveDatasetV4(_OperandOp):
    class _Inputs:
        input_dataset: _Output
        other_arguments: list[_Output]
        cycle_length: _Output
        block_length: _Output
        buffer_output_elements: _Output
        prefetch_input_elements: _Output
        num_parallel_calls: _Output
        f: _FunctionRef
        deterministic: str
        Targuments: list[_DType]
        output_types: list[_DType]
        output_shapes: list[_Shape]
        metadata: str
    handle: _Output
    def __init__(self, scope: _Scope, input_dataset: _OperandLike, other_arguments: _Iterable[_OperandLike], cycle_length: _OperandLike, block_length: _OperandLike, buffer_output_elements: _OperandLike, prefetch_input_elements: _OperandLike, num_parallel_calls: _OperandLike, f: _Function, output_types: _Sequence[_DTypeLike], output_shapes: _Sequence[_Sequence[int | None] | None], *, deterministic: str | bytes = ..., Targuments: _Sequence[_DTypeLike] = ..., metadata: str | bytes = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, input_dataset: _OperandLike, other_arguments: _Iterable[_OperandLike], cycle_length: _OperandLike, block_length: _OperandLike, buffer_output_elements: _OperandLike, prefetch_input_elements: _OperandLike, num_parallel_calls: _OperandLike, f: _Function, output_types: _Sequence[_DTypeLike], output_shapes: _Sequence[_Sequence[int | None] | None], *, deterministic: str | bytes = ..., Targuments: _Sequence[_DTypeLike] = ..., metadata: str | bytes = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class ParallelMapDataset(_OperandOp):
    class _Inputs:
        input_dataset: _Output
        other_arguments: list[_Output]
        num_parallel_calls: _Output
        f: _FunctionRef
        Targuments: list[_DType]
        output_types: list[_DType]
        output_shapes: list[_Shape]
        use_inter_op_parallelism: bool
        sloppy: bool
        preserve_cardinality: bool
        metadata: str
    handle: _Output
    def __init__(self, scope: _Scope, input_dataset: _OperandLike, other_arguments: _Iterable[_OperandLike], num_parallel_calls: _OperandLike, f: _Function, output_types: _Sequence[_DTypeLike], output_shapes: _Sequence[_Sequence[int | None] | None], *, Targuments: _Sequence[_DTypeLike] = ..., use_inter_op_parallelism: bool = ..., sloppy: bool = ..., preserve_cardinality: bool = ..., metadata: str | bytes = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, input_dataset: _OperandLike, other_arguments: _Iterable[_OperandLike], num_parallel_calls: _OperandLike, f: _Function, output_types: _Sequence[_DTypeLike], output_shapes: _Sequence[_Sequence[int | None] | None], *, Targuments: _Sequence[_DTypeLike] = ..., use_inter_op_parallelism: bool = ..., sloppy: bool = ..., preserve_cardinality: bool = ..., metadata: str | bytes = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class ParallelMapDatasetV2(_OperandOp):
    class _Inputs:
        input_dataset: _Output
        other_arguments: list[_Output]
        num_parallel_calls: _Output
        f: _FunctionRef
        Targuments: list[_DType]
        output_types: list[_DType]
        output_shapes: list[_Shape]
        use_inter_op_parallelism: bool
        deterministic: str
        preserve_cardinality: bool
        use_unbounded_threadpool: bool
        metadata: str
    handle: _Output
    def __init__(self, scope: _Scope, input_dataset: _OperandLike, other_arguments: _Iterable[_OperandLike], num_parallel_calls: _OperandLike, f: _Function, output_types: _Sequence[_DTypeLike], output_shapes: _Sequence[_Sequence[int | None] | None], *, Targuments: _Sequence[_DTypeLike] = ..., use_inter_op_parallelism: bool = ..., deterministic: str | bytes = ..., preserve_cardinality: bool = ..., use_unbounded_threadpool: bool = ..., metadata: str | bytes = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, input_dataset: _OperandLike, other_arguments: _Iterable[_OperandLike], num_parallel_calls: _OperandLike, f: _Function, output_types: _Sequence[_DTypeLike], output_shapes: _Sequence[_Sequence[int | None] | None], *, Targuments: _Sequence[_DTypeLike] = ..., use_inter_op_parallelism: bool = ..., deterministic: str | bytes = ..., preserve_cardinality: bool = ..., use_unbounded_threadpool: bool = ..., metadata: str | bytes = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class ParameterizedTruncatedNormal(_OperandOp):
    class _Inputs:
        shape: _Output
        means: _Output
        stdevs: _Output
        minvals: _Output
        maxvals: _Output
        seed: int
        seed2: int
        dtype: _DType
        T: _DType
    output: _Output
    def __init__(self, scope: _Scope, shape: _OperandLike, means: _OperandLike, stdevs: _OperandLike, minvals: _OperandLike, maxvals: _OperandLike, *, seed: int = ..., seed2: int = ..., dtype: _DTypeLike = ..., T: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, shape: _OperandLike, means: _OperandLike, stdevs: _OperandLike, minvals: _OperandLike, maxvals: _OperandLike, *, seed: int = ..., seed2: int = ..., dtype: _DTypeLike = ..., T: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class ParseExample(_CompoundOp):
    class _Inputs:
        serialized: _Output
        names: _Output
        sparse_keys: list[_Output]
        dense_keys: list[_Output]
        dense_defaults: list[_Output]
        Nsparse: int
        Ndense: int
        sparse_types: list[_DType]
        Tdense: list[_DType]
        dense_shapes: list[_Shape]
    sparse_indices: list[_Output]
    sparse_values: list[_Output]
    sparse_shapes: list[_Output]
    dense_values: list[_Output]
    def __init__(self, scope: _Scope, serialized: _OperandLike, names: _OperandLike, sparse_keys: _Iterable[_OperandLike], dense_keys: _Iterable[_OperandLike], dense_defaults: _Iterable[_OperandLike], sparse_types: _Sequence[_DTypeLike], dense_shapes: _Sequence[_Sequence[int | None] | None], *, Tdense: _Sequence[_DTypeLike] = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, serialized: _OperandLike, names: _OperandLike, sparse_keys: _Iterable[_OperandLike], dense_keys: _Iterable[_OperandLike], dense_defaults: _Iterable[_OperandLike], sparse_types: _Sequence[_DTypeLike], dense_shapes: _Sequence[_Sequence[int | None] | None], *, Tdense: _Sequence[_DTypeLike] = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class ParseExampleDataset(_OperandOp):
    class _Inputs:
        input_dataset: _Output
        num_parallel_calls: _Output
        dense_defaults: list[_Output]
        sparse_keys: list[str]
        dense_keys: list[str]
        sparse_types: list[_DType]
        Tdense: list[_DType]
        dense_shapes: list[_Shape]
        output_types: list[_DType]
        output_shapes: list[_Shape]
        sloppy: bool
        ragged_keys: list[str]
        ragged_value_types: list[_DType]
        ragged_split_types: list[_DType]
    handle: _Output
    def __init__(self, scope: _Scope, input_dataset: _OperandLike, num_parallel_calls: _OperandLike, dense_defaults: _Iterable[_OperandLike], sparse_keys: _Sequence[str | bytes], dense_keys: _Sequence[str | bytes], sparse_types: _Sequence[_DTypeLike], dense_shapes: _Sequence[_Sequence[int | None] | None], output_types: _Sequence[_DTypeLike], output_shapes: _Sequence[_Sequence[int | None] | None], *, Tdense: _Sequence[_DTypeLike] = ..., sloppy: bool = ..., ragged_keys: _Sequence[str | bytes] = ..., ragged_value_types: _Sequence[_DTypeLike] = ..., ragged_split_types: _Sequence[_DTypeLike] = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, input_dataset: _OperandLike, num_parallel_calls: _OperandLike, dense_defaults: _Iterable[_OperandLike], sparse_keys: _Sequence[str | bytes], dense_keys: _Sequence[str | bytes], sparse_types: _Sequence[_DTypeLike], dense_shapes: _Sequence[_Sequence[int | None] | None], output_types: _Sequence[_DTypeLike], output_shapes: _Sequence[_Sequence[int | None] | None], *, Tdense: _Sequence[_DTypeLike] = ..., sloppy: bool = ..., ragged_keys: _Sequence[str | bytes] = ..., ragged_value_types: _Sequence[_DTypeLike] = ..., ragged_split_types: _Sequence[_DTypeLike] = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class ParseExampleDatasetV2(_OperandOp):
    class _Inputs:
        input_dataset: _Output
        num_parallel_calls: _Output
        dense_defaults: list[_Output]
        sparse_keys: list[str]
        dense_keys: list[str]
        sparse_types: list[_DType]
        Tdense: list[_DType]
        dense_shapes: list[_Shape]
        output_types: list[_DType]
        output_shapes: list[_Shape]
        deterministic: str
        ragged_keys: list[str]
        ragged_value_types: list[_DType]
        ragged_split_types: list[_DType]
    handle: _Output
    def __init__(self, scope: _Scope, input_dataset: _OperandLike, num_parallel_calls: _OperandLike, dense_defaults: _Iterable[_OperandLike], sparse_keys: _Sequence[str | bytes], dense_keys: _Sequence[str | bytes], sparse_types: _Sequence[_DTypeLike], dense_shapes: _Sequence[_Sequence[int | None] | None], output_types: _Sequence[_DTypeLike], output_shapes: _Sequence[_Sequence[int | None] | None], *, Tdense: _Sequence[_DTypeLike] = ..., deterministic: str | bytes = ..., ragged_keys: _Sequence[str | bytes] = ..., ragged_value_types: _Sequence[_DTypeLike] = ..., ragged_split_types: _Sequence[_DTypeLike] = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, input_dataset: _OperandLike, num_parallel_calls: _OperandLike, dense_defaults: _Iterable[_OperandLike], sparse_keys: _Sequence[str | bytes], dense_keys: _Sequence[str | bytes], sparse_types: _Sequence[_DTypeLike], dense_shapes: _Sequence[_Sequence[int | None] | None], output_types: _Sequence[_DTypeLike], output_shapes: _Sequence[_Sequence[int | None] | None], *, Tdense: _Sequence[_DTypeLike] = ..., deterministic: str | bytes = ..., ragged_keys: _Sequence[str | bytes] = ..., ragged_value_types: _Sequence[_DTypeLike] = ..., ragged_split_types: _Sequence[_DTypeLike] = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class ParseExampleV2(_CompoundOp):
    class _Inputs:
        serialized: _Output
        names: _Output
        sparse_keys: _Output
        dense_keys: _Output
        ragged_keys: _Output
        dense_defaults: list[_Output]
        Tdense: list[_DType]
        num_sparse: int
        sparse_types: list[_DType]
        ragged_value_types: list[_DType]
        ragged_split_types: list[_DType]
        dense_shapes: list[_Shape]
    sparse_indices: list[_Output]
    sparse_values: list[_Output]
    sparse_shapes: list[_Output]
    dense_values: list[_Output]
    ragged_values: list[_Output]
    ragged_row_splits: list[_Output]
    def __init__(self, scope: _Scope, serialized: _OperandLike, names: _OperandLike, sparse_keys: _OperandLike, dense_keys: _OperandLike, ragged_keys: _OperandLike, dense_defaults: _Iterable[_OperandLike], num_sparse: int, sparse_types: _Sequence[_DTypeLike], ragged_value_types: _Sequence[_DTypeLike], ragged_split_types: _Sequence[_DTypeLike], dense_shapes: _Sequence[_Sequence[int | None] | None], *, Tdense: _Sequence[_DTypeLike] = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, serialized: _OperandLike, names: _OperandLike, sparse_keys: _OperandLike, dense_keys: _OperandLike, ragged_keys: _OperandLike, dense_defaults: _Iterable[_OperandLike], num_sparse: int, sparse_types: _Sequence[_DTypeLike], ragged_value_types: _Sequence[_DTypeLike], ragged_split_types: _Sequence[_DTypeLike], dense_shapes: _Sequence[_Sequence[int | None] | None], *, Tdense: _Sequence[_DTypeLike] = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class ParseSequenceExample(_CompoundOp):
    class _Inputs:
        serialized: _Output
        debug_name: _Output
        context_dense_defaults: list[_Output]
        feature_list_dense_missing_assumed_empty: list[str]
        context_sparse_keys: list[str]
        context_dense_keys: list[str]
        feature_list_sparse_keys: list[str]
        feature_list_dense_keys: list[str]
        Ncontext_sparse: int
        Ncontext_dense: int
        Nfeature_list_sparse: int
        Nfeature_list_dense: int
        context_sparse_types: list[_DType]
        Tcontext_dense: list[_DType]
        feature_list_dense_types: list[_DType]
        context_dense_shapes: list[_Shape]
        feature_list_sparse_types: list[_DType]
        feature_list_dense_shapes: list[_Shape]
    context_sparse_indices: list[_Output]
    context_sparse_values: list[_Output]
    context_sparse_shapes: list[_Output]
    context_dense_values: list[_Output]
    feature_list_sparse_indices: list[_Output]
    feature_list_sparse_values: list[_Output]
    feature_list_sparse_shapes: list[_Output]
    feature_list_dense_values: list[_Output]
    feature_list_dense_lengths: list[_Output]
    def __init__(self, scope: _Scope, serialized: _OperandLike, debug_name: _OperandLike, context_dense_defaults: _Iterable[_OperandLike], feature_list_dense_missing_assumed_empty: _Sequence[str | bytes], context_sparse_keys: _Sequence[str | bytes], context_dense_keys: _Sequence[str | bytes], feature_list_sparse_keys: _Sequence[str | bytes], feature_list_dense_keys: _Sequence[str | bytes], *, Ncontext_sparse: int = ..., Ncontext_dense: int = ..., Nfeature_list_sparse: int = ..., Nfeature_list_dense: int = ..., context_sparse_types: _Sequence[_DTypeLike] = ..., Tcontext_dense: _Sequence[_DTypeLike] = ..., feature_list_dense_types: _Sequence[_DTypeLike] = ..., context_dense_shapes: _Sequence[_Sequence[int | None] | None] = ..., feature_list_sparse_types: _Sequence[_DTypeLike] = ..., feature_list_dense_shapes: _Sequence[_Sequence[int | None] | None] = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, serialized: _OperandLike, debug_name: _OperandLike, context_dense_defaults: _Iterable[_OperandLike], feature_list_dense_missing_assumed_empty: _Sequence[str | bytes], context_sparse_keys: _Sequence[str | bytes], context_dense_keys: _Sequence[str | bytes], feature_list_sparse_keys: _Sequence[str | bytes], feature_list_dense_keys: _Sequence[str | bytes], *, Ncontext_sparse: int = ..., Ncontext_dense: int = ..., Nfeature_list_sparse: int = ..., Nfeature_list_dense: int = ..., context_sparse_types: _Sequence[_DTypeLike] = ..., Tcontext_dense: _Sequence[_DTypeLike] = ..., feature_list_dense_types: _Sequence[_DTypeLike] = ..., context_dense_shapes: _Sequence[_Sequence[int | None] | None] = ..., feature_list_sparse_types: _Sequence[_DTypeLike] = ..., feature_list_dense_shapes: _Sequence[_Sequence[int | None] | None] = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class ParseSequenceExampleV2(_CompoundOp):
    class _Inputs:
        serialized: _Output
        debug_name: _Output
        context_sparse_keys: _Output
        context_dense_keys: _Output
        context_ragged_keys: _Output
        feature_list_sparse_keys: _Output
        feature_list_dense_keys: _Output
        feature_list_ragged_keys: _Output
        feature_list_dense_missing_assumed_empty: _Output
        context_dense_defaults: list[_Output]
        Ncontext_sparse: int
        Tcontext_dense: list[_DType]
        context_sparse_types: list[_DType]
        context_ragged_value_types: list[_DType]
        context_ragged_split_types: list[_DType]
        context_dense_shapes: list[_Shape]
        Nfeature_list_sparse: int
        Nfeature_list_dense: int
        feature_list_dense_types: list[_DType]
        feature_list_sparse_types: list[_DType]
        feature_list_ragged_value_types: list[_DType]
        feature_list_ragged_split_types: list[_DType]
        feature_list_dense_shapes: list[_Shape]
    context_sparse_indices: list[_Output]
    context_sparse_values: list[_Output]
    context_sparse_shapes: list[_Output]
    context_dense_values: list[_Output]
    context_ragged_values: list[_Output]
    context_ragged_row_splits: list[_Output]
    feature_list_sparse_indices: list[_Output]
    feature_list_sparse_values: list[_Output]
    feature_list_sparse_shapes: list[_Output]
    feature_list_dense_values: list[_Output]
    feature_list_dense_lengths: list[_Output]
    feature_list_ragged_values: list[_Output]
    feature_list_ragged_outer_splits: list[_Output]
    feature_list_ragged_inner_splits: list[_Output]
    def __init__(self, scope: _Scope, serialized: _OperandLike, debug_name: _OperandLike, context_sparse_keys: _OperandLike, context_dense_keys: _OperandLike, context_ragged_keys: _OperandLike, feature_list_sparse_keys: _OperandLike, feature_list_dense_keys: _OperandLike, feature_list_ragged_keys: _OperandLike, feature_list_dense_missing_assumed_empty: _OperandLike, context_dense_defaults: _Iterable[_OperandLike], *, Ncontext_sparse: int = ..., Tcontext_dense: _Sequence[_DTypeLike] = ..., context_sparse_types: _Sequence[_DTypeLike] = ..., context_ragged_value_types: _Sequence[_DTypeLike] = ..., context_ragged_split_types: _Sequence[_DTypeLike] = ..., context_dense_shapes: _Sequence[_Sequence[int | None] | None] = ..., Nfeature_list_sparse: int = ..., Nfeature_list_dense: int = ..., feature_list_dense_types: _Sequence[_DTypeLike] = ..., feature_list_sparse_types: _Sequence[_DTypeLike] = ..., feature_list_ragged_value_types: _Sequence[_DTypeLike] = ..., feature_list_ragged_split_types: _Sequence[_DTypeLike] = ..., feature_list_dense_shapes: _Sequence[_Sequence[int | None] | None] = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, serialized: _OperandLike, debug_name: _OperandLike, context_sparse_keys: _OperandLike, context_dense_keys: _OperandLike, context_ragged_keys: _OperandLike, feature_list_sparse_keys: _OperandLike, feature_list_dense_keys: _OperandLike, feature_list_ragged_keys: _OperandLike, feature_list_dense_missing_assumed_empty: _OperandLike, context_dense_defaults: _Iterable[_OperandLike], *, Ncontext_sparse: int = ..., Tcontext_dense: _Sequence[_DTypeLike] = ..., context_sparse_types: _Sequence[_DTypeLike] = ..., context_ragged_value_types: _Sequence[_DTypeLike] = ..., context_ragged_split_types: _Sequence[_DTypeLike] = ..., context_dense_shapes: _Sequence[_Sequence[int | None] | None] = ..., Nfeature_list_sparse: int = ..., Nfeature_list_dense: int = ..., feature_list_dense_types: _Sequence[_DTypeLike] = ..., feature_list_sparse_types: _Sequence[_DTypeLike] = ..., feature_list_ragged_value_types: _Sequence[_DTypeLike] = ..., feature_list_ragged_split_types: _Sequence[_DTypeLike] = ..., feature_list_dense_shapes: _Sequence[_Sequence[int | None] | None] = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class ParseSingleExample(_CompoundOp):
    class _Inputs:
        serialized: _Output
        dense_defaults: list[_Output]
        num_sparse: int
        sparse_keys: list[str]
        dense_keys: list[str]
        sparse_types: list[_DType]
        Tdense: list[_DType]
        dense_shapes: list[_Shape]
    sparse_indices: list[_Output]
    sparse_values: list[_Output]
    sparse_shapes: list[_Output]
    dense_values: list[_Output]
    def __init__(self, scope: _Scope, serialized: _OperandLike, dense_defaults: _Iterable[_OperandLike], num_sparse: int, sparse_keys: _Sequence[str | bytes], dense_keys: _Sequence[str | bytes], sparse_types: _Sequence[_DTypeLike], dense_shapes: _Sequence[_Sequence[int | None] | None], *, Tdense: _Sequence[_DTypeLike] = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, serialized: _OperandLike, dense_defaults: _Iterable[_OperandLike], num_sparse: int, sparse_keys: _Sequence[str | bytes], dense_keys: _Sequence[str | bytes], sparse_types: _Sequence[_DTypeLike], dense_shapes: _Sequence[_Sequence[int | None] | None], *, Tdense: _Sequence[_DTypeLike] = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class ParseSingleSequenceExample(_CompoundOp):
    class _Inputs:
        serialized: _Output
        feature_list_dense_missing_assumed_empty: _Output
        context_sparse_keys: list[_Output]
        context_dense_keys: list[_Output]
        feature_list_sparse_keys: list[_Output]
        feature_list_dense_keys: list[_Output]
        context_dense_defaults: list[_Output]
        debug_name: _Output
        Ncontext_sparse: int
        Ncontext_dense: int
        Nfeature_list_sparse: int
        Nfeature_list_dense: int
        context_sparse_types: list[_DType]
        Tcontext_dense: list[_DType]
        feature_list_dense_types: list[_DType]
        context_dense_shapes: list[_Shape]
        feature_list_sparse_types: list[_DType]
        feature_list_dense_shapes: list[_Shape]
    context_sparse_indices: list[_Output]
    context_sparse_values: list[_Output]
    context_sparse_shapes: list[_Output]
    context_dense_values: list[_Output]
    feature_list_sparse_indices: list[_Output]
    feature_list_sparse_values: list[_Output]
    feature_list_sparse_shapes: list[_Output]
    feature_list_dense_values: list[_Output]
    def __init__(self, scope: _Scope, serialized: _OperandLike, feature_list_dense_missing_assumed_empty: _OperandLike, context_sparse_keys: _Iterable[_OperandLike], context_dense_keys: _Iterable[_OperandLike], feature_list_sparse_keys: _Iterable[_OperandLike], feature_list_dense_keys: _Iterable[_OperandLike], context_dense_defaults: _Iterable[_OperandLike], debug_name: _OperandLike, *, context_sparse_types: _Sequence[_DTypeLike] = ..., Tcontext_dense: _Sequence[_DTypeLike] = ..., feature_list_dense_types: _Sequence[_DTypeLike] = ..., context_dense_shapes: _Sequence[_Sequence[int | None] | None] = ..., feature_list_sparse_types: _Sequence[_DTypeLike] = ..., feature_list_dense_shapes: _Sequence[_Sequence[int | None] | None] = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, serialized: _OperandLike, feature_list_dense_missing_assumed_empty: _OperandLike, context_sparse_keys: _Iterable[_OperandLike], context_dense_keys: _Iterable[_OperandLike], feature_list_sparse_keys: _Iterable[_OperandLike], feature_list_dense_keys: _Iterable[_OperandLike], context_dense_defaults: _Iterable[_OperandLike], debug_name: _OperandLike, *, context_sparse_types: _Sequence[_DTypeLike] = ..., Tcontext_dense: _Sequence[_DTypeLike] = ..., feature_list_dense_types: _Sequence[_DTypeLike] = ..., context_dense_shapes: _Sequence[_Sequence[int | None] | None] = ..., feature_list_sparse_types: _Sequence[_DTypeLike] = ..., feature_list_dense_shapes: _Sequence[_Sequence[int | None] | None] = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class ParseTensor(_OperandOp):
    class _Inputs:
        serialized: _Output
        out_type: _DType
    output: _Output
    def __init__(self, scope: _Scope, serialized: _OperandLike, out_type: _DTypeLike) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, serialized: _OperandLike, out_type: _DTypeLike) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class PartitionedCall(_CompoundOp):
    class _Inputs:
        args: list[_Output]
        Tin: list[_DType]
        Tout: list[_DType]
        f: _FunctionRef
        config: str
        config_proto: str
        executor_type: str
    output: list[_Output]
    def __init__(self, scope: _Scope, args: _Iterable[_OperandLike], Tout: _Sequence[_DTypeLike], f: _Function, *, Tin: _Sequence[_DTypeLike] = ..., config: str | bytes = ..., config_proto: str | bytes = ..., executor_type: str | bytes = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, args: _Iterable[_OperandLike], Tout: _Sequence[_DTypeLike], f: _Function, *, Tin: _Sequence[_DTypeLike] = ..., config: str | bytes = ..., config_proto: str | bytes = ..., executor_type: str | bytes = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class Placeholder(_OperandOp):
    class _Inputs:
        dtype: _DType
        shape: _Shape
    output: _Output
    def __init__(self, scope: _Scope, dtype: _DTypeLike, *, shape: _Sequence[int | None] | None = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, dtype: _DTypeLike, *, shape: _Sequence[int | None] | None = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class PlaceholderV2(_OperandOp):
    class _Inputs:
        dtype: _DType
        shape: _Shape
    output: _Output
    def __init__(self, scope: _Scope, dtype: _DTypeLike, shape: _Sequence[int | None] | None) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, dtype: _DTypeLike, shape: _Sequence[int | None] | None) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class PlaceholderWithDefault(_OperandOp):
    class _Inputs:
        input: _Output
        dtype: _DType
        shape: _Shape
    output: _Output
    def __init__(self, scope: _Scope, input: _OperandLike, shape: _Sequence[int | None] | None, *, dtype: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, input: _OperandLike, shape: _Sequence[int | None] | None, *, dtype: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class Polygamma(_OperandOp):
    class _Inputs:
        a: _Output
        x: _Output
        T: _DType
    z: _Output
    def __init__(self, scope: _Scope, a: _OperandLike, x: _OperandLike, *, T: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, a: _OperandLike, x: _OperandLike, *, T: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class PopulationCount(_OperandOp):
    class _Inputs:
        x: _Output
        T: _DType
    y: _Output
    def __init__(self, scope: _Scope, x: _OperandLike, *, T: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, x: _OperandLike, *, T: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class Pow(_OperandOp):
    class _Inputs:
        x: _Output
        y: _Output
        T: _DType
    z: _Output
    def __init__(self, scope: _Scope, x: _OperandLike, y: _OperandLike, *, T: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, x: _OperandLike, y: _OperandLike, *, T: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class PrefetchDataset(_OperandOp):
    class _Inputs:
        input_dataset: _Output
        buffer_size: _Output
        output_types: list[_DType]
        output_shapes: list[_Shape]
        slack_period: int
        legacy_autotune: bool
        buffer_size_min: int
        metadata: str
    handle: _Output
    def __init__(self, scope: _Scope, input_dataset: _OperandLike, buffer_size: _OperandLike, output_types: _Sequence[_DTypeLike], output_shapes: _Sequence[_Sequence[int | None] | None], *, slack_period: int = ..., legacy_autotune: bool = ..., buffer_size_min: int = ..., metadata: str | bytes = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, input_dataset: _OperandLike, buffer_size: _OperandLike, output_types: _Sequence[_DTypeLike], output_shapes: _Sequence[_Sequence[int | None] | None], *, slack_period: int = ..., legacy_autotune: bool = ..., buffer_size_min: int = ..., metadata: str | bytes = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class PreventGradient(_OperandOp):
    class _Inputs:
        input: _Output
        T: _DType
        message: str
    output: _Output
    def __init__(self, scope: _Scope, input: _OperandLike, *, T: _DTypeLike = ..., message: str | bytes = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, input: _OperandLike, *, T: _DTypeLike = ..., message: str | bytes = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class Print(_OperandOp):
    class _Inputs:
        input: _Output
        data: list[_Output]
        T: _DType
        U: list[_DType]
        message: str
        first_n: int
        summarize: int
    output: _Output
    def __init__(self, scope: _Scope, input: _OperandLike, data: _Iterable[_OperandLike], *, T: _DTypeLike = ..., U: _Sequence[_DTypeLike] = ..., message: str | bytes = ..., first_n: int = ..., summarize: int = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, input: _OperandLike, data: _Iterable[_OperandLike], *, T: _DTypeLike = ..., U: _Sequence[_DTypeLike] = ..., message: str | bytes = ..., first_n: int = ..., summarize: int = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class PrintV2(_CompoundOp):
    class _Inputs:
        input: _Output
        output_stream: str
        end: str
    def __init__(self, scope: _Scope, input: _OperandLike, *, output_stream: str | bytes = ..., end: str | bytes = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, input: _OperandLike, *, output_stream: str | bytes = ..., end: str | bytes = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class PriorityQueue(_OperandOp):
    class _Inputs:
        component_types: list[_DType]
        shapes: list[_Shape]
        capacity: int
        container: str
        shared_name: str
    handle: _Output
    def __init__(self, scope: _Scope, shapes: _Sequence[_Sequence[int | None] | None], *, component_types: _Sequence[_DTypeLike] = ..., capacity: int = ..., container: str | bytes = ..., shared_name: str | bytes = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, shapes: _Sequence[_Sequence[int | None] | None], *, component_types: _Sequence[_DTypeLike] = ..., capacity: int = ..., container: str | bytes = ..., shared_name: str | bytes = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class PriorityQueueV2(_OperandOp):
    class _Inputs:
        component_types: list[_DType]
        shapes: list[_Shape]
        capacity: int
        container: str
        shared_name: str
    handle: _Output
    def __init__(self, scope: _Scope, shapes: _Sequence[_Sequence[int | None] | None], *, component_types: _Sequence[_DTypeLike] = ..., capacity: int = ..., container: str | bytes = ..., shared_name: str | bytes = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, shapes: _Sequence[_Sequence[int | None] | None], *, component_types: _Sequence[_DTypeLike] = ..., capacity: int = ..., container: str | bytes = ..., shared_name: str | bytes = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class PrivateThreadPoolDataset(_OperandOp):
    class _Inputs:
        input_dataset: _Output
        num_threads: _Output
        output_types: list[_DType]
        output_shapes: list[_Shape]
    handle: _Output
    def __init__(self, scope: _Scope, input_dataset: _OperandLike, num_threads: _OperandLike, output_types: _Sequence[_DTypeLike], output_shapes: _Sequence[_Sequence[int | None] | None]) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, input_dataset: _OperandLike, num_threads: _OperandLike, output_types: _Sequence[_DTypeLike], output_shapes: _Sequence[_Sequence[int | None] | None]) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class Prod(_OperandOp):
    class _Inputs:
        input: _Output
        reduction_indices: _Output
        keep_dims: bool
        T: _DType
        Tidx: _DType
    output: _Output
    def __init__(self, scope: _Scope, input: _OperandLike, reduction_indices: _OperandLike, *, keep_dims: bool = ..., T: _DTypeLike = ..., Tidx: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, input: _OperandLike, reduction_indices: _OperandLike, *, keep_dims: bool = ..., T: _DTypeLike = ..., Tidx: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class Qr(_CompoundOp):
    class _Inputs:
        input: _Output
        full_matrices: bool
        T: _DType
    q: _Output
    r: _Output
    def __init__(self, scope: _Scope, input: _OperandLike, *, full_matrices: bool = ..., T: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, input: _OperandLike, *, full_matrices: bool = ..., T: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class QuantizeAndDequantizeV2(_OperandOp):
    class _Inputs:
        input: _Output
        input_min: _Output
        input_max: _Output
        signed_input: bool
        num_bits: int
        range_given: bool
        T: _DType
        round_mode: str
        narrow_range: bool
        axis: int
    output: _Output
    def __init__(self, scope: _Scope, input: _OperandLike, input_min: _OperandLike, input_max: _OperandLike, *, signed_input: bool = ..., num_bits: int = ..., range_given: bool = ..., T: _DTypeLike = ..., round_mode: str | bytes = ..., narrow_range: bool = ..., axis: int = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, input: _OperandLike, input_min: _OperandLike, input_max: _OperandLike, *, signed_input: bool = ..., num_bits: int = ..., range_given: bool = ..., T: _DTypeLike = ..., round_mode: str | bytes = ..., narrow_range: bool = ..., axis: int = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class QuantizeAndDequantizeV3(_OperandOp):
    class _Inputs:
        input: _Output
        input_min: _Output
        input_max: _Output
        num_bits: _Output
        signed_input: bool
        range_given: bool
        T: _DType
        narrow_range: bool
        axis: int
    output: _Output
    def __init__(self, scope: _Scope, input: _OperandLike, input_min: _OperandLike, input_max: _OperandLike, num_bits: _OperandLike, *, signed_input: bool = ..., range_given: bool = ..., T: _DTypeLike = ..., narrow_range: bool = ..., axis: int = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, input: _OperandLike, input_min: _OperandLike, input_max: _OperandLike, num_bits: _OperandLike, *, signed_input: bool = ..., range_given: bool = ..., T: _DTypeLike = ..., narrow_range: bool = ..., axis: int = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class QuantizeAndDequantizeV4(_OperandOp):
    class _Inputs:
        input: _Output
        input_min: _Output
        input_max: _Output
        signed_input: bool
        num_bits: int
        range_given: bool
        T: _DType
        round_mode: str
        narrow_range: bool
        axis: int
    output: _Output
    def __init__(self, scope: _Scope, input: _OperandLike, input_min: _OperandLike, input_max: _OperandLike, *, signed_input: bool = ..., num_bits: int = ..., range_given: bool = ..., T: _DTypeLike = ..., round_mode: str | bytes = ..., narrow_range: bool = ..., axis: int = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, input: _OperandLike, input_min: _OperandLike, input_max: _OperandLike, *, signed_input: bool = ..., num_bits: int = ..., range_given: bool = ..., T: _DTypeLike = ..., round_mode: str | bytes = ..., narrow_range: bool = ..., axis: int = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class QuantizeDownAndShrinkRange(_CompoundOp):
    class _Inputs:
        input: _Output
        input_min: _Output
        input_max: _Output
        Tinput: _DType
        out_type: _DType
    output: _Output
    output_min: _Output
    output_max: _Output
    def __init__(self, scope: _Scope, input: _OperandLike, input_min: _OperandLike, input_max: _OperandLike, out_type: _DTypeLike, *, Tinput: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, input: _OperandLike, input_min: _OperandLike, input_max: _OperandLike, out_type: _DTypeLike, *, Tinput: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class QuantizeV2(_CompoundOp):
    class _Inputs:
        input: _Output
        min_range: _Output
        max_range: _Output
        T: _DType
        mode: str
        round_mode: str
        narrow_range: bool
        axis: int
        ensure_minimum_range: float
    output: _Output
    output_min: _Output
    output_max: _Output
    def __init__(self, scope: _Scope, input: _OperandLike, min_range: _OperandLike, max_range: _OperandLike, T: _DTypeLike, *, mode: str | bytes = ..., round_mode: str | bytes = ..., narrow_range: bool = ..., axis: int = ..., ensure_minimum_range: float = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, input: _OperandLike, min_range: _OperandLike, max_range: _OperandLike, T: _DTypeLike, *, mode: str | bytes = ..., round_mode: str | bytes = ..., narrow_range: bool = ..., axis: int = ..., ensure_minimum_range: float = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class QuantizedAdd(_CompoundOp):
    class _Inputs:
        x: _Output
        y: _Output
        min_x: _Output
        max_x: _Output
        min_y: _Output
        max_y: _Output
        T1: _DType
        T2: _DType
        Toutput: _DType
    z: _Output
    min_z: _Output
    max_z: _Output
    def __init__(self, scope: _Scope, x: _OperandLike, y: _OperandLike, min_x: _OperandLike, max_x: _OperandLike, min_y: _OperandLike, max_y: _OperandLike, *, T1: _DTypeLike = ..., T2: _DTypeLike = ..., Toutput: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, x: _OperandLike, y: _OperandLike, min_x: _OperandLike, max_x: _OperandLike, min_y: _OperandLike, max_y: _OperandLike, *, T1: _DTypeLike = ..., T2: _DTypeLike = ..., Toutput: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class QuantizedAvgPool(_CompoundOp):
    class _Inputs:
        input: _Output
        min_input: _Output
        max_input: _Output
        T: _DType
        ksize: list[int]
        strides: list[int]
        padding: str
    output: _Output
    min_output: _Output
    max_output: _Output
    def __init__(self, scope: _Scope, input: _OperandLike, min_input: _OperandLike, max_input: _OperandLike, ksize: _Sequence[int], strides: _Sequence[int], padding: str | bytes, *, T: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, input: _OperandLike, min_input: _OperandLike, max_input: _OperandLike, ksize: _Sequence[int], strides: _Sequence[int], padding: str | bytes, *, T: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class QuantizedBiasAdd(_CompoundOp):
    class _Inputs:
        input: _Output
        bias: _Output
        min_input: _Output
        max_input: _Output
        min_bias: _Output
        max_bias: _Output
        T1: _DType
        T2: _DType
        out_type: _DType
    output: _Output
    min_out: _Output
    max_out: _Output
    def __init__(self, scope: _Scope, input: _OperandLike, bias: _OperandLike, min_input: _OperandLike, max_input: _OperandLike, min_bias: _OperandLike, max_bias: _OperandLike, out_type: _DTypeLike, *, T1: _DTypeLike = ..., T2: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, input: _OperandLike, bias: _OperandLike, min_input: _OperandLike, max_input: _OperandLike, min_bias: _OperandLike, max_bias: _OperandLike, out_type: _DTypeLike, *, T1: _DTypeLike = ..., T2: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class QuantizedConcat(_CompoundOp):
    class _Inputs:
        concat_dim: _Output
        values: list[_Output]
        input_mins: list[_Output]
        input_maxes: list[_Output]
        N: int
        T: _DType
    output: _Output
    output_min: _Output
    output_max: _Output
    def __init__(self, scope: _Scope, concat_dim: _OperandLike, values: _Iterable[_OperandLike], input_mins: _Iterable[_OperandLike], input_maxes: _Iterable[_OperandLike], *, T: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, concat_dim: _OperandLike, values: _Iterable[_OperandLike], input_mins: _Iterable[_OperandLike], input_maxes: _Iterable[_OperandLike], *, T: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class QuantizedConv2D(_CompoundOp):
    class _Inputs:
        input: _Output
        filter: _Output
        min_input: _Output
        max_input: _Output
        min_filter: _Output
        max_filter: _Output
        Tinput: _DType
        Tfilter: _DType
        out_type: _DType
        strides: list[int]
        padding: str
        dilations: list[int]
    output: _Output
    min_output: _Output
    max_output: _Output
    def __init__(self, scope: _Scope, input: _OperandLike, filter: _OperandLike, min_input: _OperandLike, max_input: _OperandLike, min_filter: _OperandLike, max_filter: _OperandLike, strides: _Sequence[int], padding: str | bytes, *, Tinput: _DTypeLike = ..., Tfilter: _DTypeLike = ..., out_type: _DTypeLike = ..., dilations: _Sequence[int] = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, input: _OperandLike, filter: _OperandLike, min_input: _OperandLike, max_input: _OperandLike, min_filter: _OperandLike, max_filter: _OperandLike, strides: _Sequence[int], padding: str | bytes, *, Tinput: _DTypeLike = ..., Tfilter: _DTypeLike = ..., out_type: _DTypeLike = ..., dilations: _Sequence[int] = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class QuantizedMatMul(_CompoundOp):
    class _Inputs:
        a: _Output
        b: _Output
        min_a: _Output
        max_a: _Output
        min_b: _Output
        max_b: _Output
        T1: _DType
        T2: _DType
        Toutput: _DType
        transpose_a: bool
        transpose_b: bool
        Tactivation: _DType
    out: _Output
    min_out: _Output
    max_out: _Output
    def __init__(self, scope: _Scope, a: _OperandLike, b: _OperandLike, min_a: _OperandLike, max_a: _OperandLike, min_b: _OperandLike, max_b: _OperandLike, *, T1: _DTypeLike = ..., T2: _DTypeLike = ..., Toutput: _DTypeLike = ..., transpose_a: bool = ..., transpose_b: bool = ..., Tactivation: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, a: _OperandLike, b: _OperandLike, min_a: _OperandLike, max_a: _OperandLike, min_b: _OperandLike, max_b: _OperandLike, *, T1: _DTypeLike = ..., T2: _DTypeLike = ..., Toutput: _DTypeLike = ..., transpose_a: bool = ..., transpose_b: bool = ..., Tactivation: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class QuantizedMaxPool(_CompoundOp):
    class _Inputs:
        input: _Output
        min_input: _Output
        max_input: _Output
        T: _DType
        ksize: list[int]
        strides: list[int]
        padding: str
    output: _Output
    min_output: _Output
    max_output: _Output
    def __init__(self, scope: _Scope, input: _OperandLike, min_input: _OperandLike, max_input: _OperandLike, ksize: _Sequence[int], strides: _Sequence[int], padding: str | bytes, *, T: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, input: _OperandLike, min_input: _OperandLike, max_input: _OperandLike, ksize: _Sequence[int], strides: _Sequence[int], padding: str | bytes, *, T: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class QuantizedMul(_CompoundOp):
    class _Inputs:
        x: _Output
        y: _Output
        min_x: _Output
        max_x: _Output
        min_y: _Output
        max_y: _Output
        T1: _DType
        T2: _DType
        Toutput: _DType
    z: _Output
    min_z: _Output
    max_z: _Output
    def __init__(self, scope: _Scope, x: _OperandLike, y: _OperandLike, min_x: _OperandLike, max_x: _OperandLike, min_y: _OperandLike, max_y: _OperandLike, *, T1: _DTypeLike = ..., T2: _DTypeLike = ..., Toutput: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, x: _OperandLike, y: _OperandLike, min_x: _OperandLike, max_x: _OperandLike, min_y: _OperandLike, max_y: _OperandLike, *, T1: _DTypeLike = ..., T2: _DTypeLike = ..., Toutput: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class QuantizedRelu(_CompoundOp):
    class _Inputs:
        features: _Output
        min_features: _Output
        max_features: _Output
        Tinput: _DType
        out_type: _DType
    activations: _Output
    min_activations: _Output
    max_activations: _Output
    def __init__(self, scope: _Scope, features: _OperandLike, min_features: _OperandLike, max_features: _OperandLike, *, Tinput: _DTypeLike = ..., out_type: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, features: _OperandLike, min_features: _OperandLike, max_features: _OperandLike, *, Tinput: _DTypeLike = ..., out_type: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class QuantizedRelu6(_CompoundOp):
    class _Inputs:
        features: _Output
        min_features: _Output
        max_features: _Output
        Tinput: _DType
        out_type: _DType
    activations: _Output
    min_activations: _Output
    max_activations: _Output
    def __init__(self, scope: _Scope, features: _OperandLike, min_features: _OperandLike, max_features: _OperandLike, *, Tinput: _DTypeLike = ..., out_type: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, features: _OperandLike, min_features: _OperandLike, max_features: _OperandLike, *, Tinput: _DTypeLike = ..., out_type: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class QuantizedReshape(_CompoundOp):
    class _Inputs:
        tensor: _Output
        shape: _Output
        input_min: _Output
        input_max: _Output
        T: _DType
        Tshape: _DType
    output: _Output
    output_min: _Output
    output_max: _Output
    def __init__(self, scope: _Scope, tensor: _OperandLike, shape: _OperandLike, input_min: _OperandLike, input_max: _OperandLike, *, T: _DTypeLike = ..., Tshape: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, tensor: _OperandLike, shape: _OperandLike, input_min: _OperandLike, input_max: _OperandLike, *, T: _DTypeLike = ..., Tshape: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class QuantizedResizeBilinear(_CompoundOp):
    class _Inputs:
        images: _Output
        size: _Output
        min: _Output
        max: _Output
        T: _DType
        align_corners: bool
        half_pixel_centers: bool
    resized_images: _Output
    out_min: _Output
    out_max: _Output
    def __init__(self, scope: _Scope, images: _OperandLike, size: _OperandLike, min: _OperandLike, max: _OperandLike, *, T: _DTypeLike = ..., align_corners: bool = ..., half_pixel_centers: bool = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, images: _OperandLike, size: _OperandLike, min: _OperandLike, max: _OperandLike, *, T: _DTypeLike = ..., align_corners: bool = ..., half_pixel_centers: bool = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class QueueClose(_CompoundOp):
    class _Inputs:
        handle: _Output
        cancel_pending_enqueues: bool
    def __init__(self, scope: _Scope, handle: _OperandLike, *, cancel_pending_enqueues: bool = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, handle: _OperandLike, *, cancel_pending_enqueues: bool = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class QueueCloseV2(_CompoundOp):
    class _Inputs:
        handle: _Output
        cancel_pending_enqueues: bool
    def __init__(self, scope: _Scope, handle: _OperandLike, *, cancel_pending_enqueues: bool = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, handle: _OperandLike, *, cancel_pending_enqueues: bool = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class QueueDequeue(_CompoundOp):
    class _Inputs:
        handle: _Output
        component_types: list[_DType]
        timeout_ms: int
    components: list[_Output]
    def __init__(self, scope: _Scope, handle: _OperandLike, component_types: _Sequence[_DTypeLike], *, timeout_ms: int = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, handle: _OperandLike, component_types: _Sequence[_DTypeLike], *, timeout_ms: int = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class QueueDequeueMany(_CompoundOp):
    class _Inputs:
        handle: _Output
        n: _Output
        component_types: list[_DType]
        timeout_ms: int
    components: list[_Output]
    def __init__(self, scope: _Scope, handle: _OperandLike, n: _OperandLike, component_types: _Sequence[_DTypeLike], *, timeout_ms: int = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, handle: _OperandLike, n: _OperandLike, component_types: _Sequence[_DTypeLike], *, timeout_ms: int = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class QueueDequeueManyV2(_CompoundOp):
    class _Inputs:
        handle: _Output
        n: _Output
        component_types: list[_DType]
        timeout_ms: int
    components: list[_Output]
    def __init__(self, scope: _Scope, handle: _OperandLike, n: _OperandLike, component_types: _Sequence[_DTypeLike], *, timeout_ms: int = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, handle: _OperandLike, n: _OperandLike, component_types: _Sequence[_DTypeLike], *, timeout_ms: int = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class QueueDequeueUpTo(_CompoundOp):
    class _Inputs:
        handle: _Output
        n: _Output
        component_types: list[_DType]
        timeout_ms: int
    components: list[_Output]
    def __init__(self, scope: _Scope, handle: _OperandLike, n: _OperandLike, component_types: _Sequence[_DTypeLike], *, timeout_ms: int = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, handle: _OperandLike, n: _OperandLike, component_types: _Sequence[_DTypeLike], *, timeout_ms: int = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class QueueDequeueUpToV2(_CompoundOp):
    class _Inputs:
        handle: _Output
        n: _Output
        component_types: list[_DType]
        timeout_ms: int
    components: list[_Output]
    def __init__(self, scope: _Scope, handle: _OperandLike, n: _OperandLike, component_types: _Sequence[_DTypeLike], *, timeout_ms: int = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, handle: _OperandLike, n: _OperandLike, component_types: _Sequence[_DTypeLike], *, timeout_ms: int = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class QueueDequeueV2(_CompoundOp):
    class _Inputs:
        handle: _Output
        component_types: list[_DType]
        timeout_ms: int
    components: list[_Output]
    def __init__(self, scope: _Scope, handle: _OperandLike, component_types: _Sequence[_DTypeLike], *, timeout_ms: int = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, handle: _OperandLike, component_types: _Sequence[_DTypeLike], *, timeout_ms: int = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class QueueEnqueue(_CompoundOp):
    class _Inputs:
        handle: _Output
        components: list[_Output]
        Tcomponents: list[_DType]
        timeout_ms: int
    def __init__(self, scope: _Scope, handle: _OperandLike, components: _Iterable[_OperandLike], *, Tcomponents: _Sequence[_DTypeLike] = ..., timeout_ms: int = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, handle: _OperandLike, components: _Iterable[_OperandLike], *, Tcomponents: _Sequence[_DTypeLike] = ..., timeout_ms: int = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class QueueEnqueueMany(_CompoundOp):
    class _Inputs:
        handle: _Output
        components: list[_Output]
        Tcomponents: list[_DType]
        timeout_ms: int
    def __init__(self, scope: _Scope, handle: _OperandLike, components: _Iterable[_OperandLike], *, Tcomponents: _Sequence[_DTypeLike] = ..., timeout_ms: int = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, handle: _OperandLike, components: _Iterable[_OperandLike], *, Tcomponents: _Sequence[_DTypeLike] = ..., timeout_ms: int = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class QueueEnqueueManyV2(_CompoundOp):
    class _Inputs:
        handle: _Output
        components: list[_Output]
        Tcomponents: list[_DType]
        timeout_ms: int
    def __init__(self, scope: _Scope, handle: _OperandLike, components: _Iterable[_OperandLike], *, Tcomponents: _Sequence[_DTypeLike] = ..., timeout_ms: int = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, handle: _OperandLike, components: _Iterable[_OperandLike], *, Tcomponents: _Sequence[_DTypeLike] = ..., timeout_ms: int = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class QueueEnqueueV2(_CompoundOp):
    class _Inputs:
        handle: _Output
        components: list[_Output]
        Tcomponents: list[_DType]
        timeout_ms: int
    def __init__(self, scope: _Scope, handle: _OperandLike, components: _Iterable[_OperandLike], *, Tcomponents: _Sequence[_DTypeLike] = ..., timeout_ms: int = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, handle: _OperandLike, components: _Iterable[_OperandLike], *, Tcomponents: _Sequence[_DTypeLike] = ..., timeout_ms: int = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class QueueIsClosed(_OperandOp):
    class _Inputs:
        handle: _Output
    is_closed: _Output
    def __init__(self, scope: _Scope, handle: _OperandLike) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, handle: _OperandLike) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class QueueIsClosedV2(_OperandOp):
    class _Inputs:
        handle: _Output
    is_closed: _Output
    def __init__(self, scope: _Scope, handle: _OperandLike) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, handle: _OperandLike) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class QueueSize(_OperandOp):
    class _Inputs:
        handle: _Output
    size: _Output
    def __init__(self, scope: _Scope, handle: _OperandLike) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, handle: _OperandLike) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class QueueSizeV2(_OperandOp):
    class _Inputs:
        handle: _Output
    size: _Output
    def __init__(self, scope: _Scope, handle: _OperandLike) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, handle: _OperandLike) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class RFFT(_OperandOp):
    class _Inputs:
        input: _Output
        fft_length: _Output
        Treal: _DType
        Tcomplex: _DType
    output: _Output
    def __init__(self, scope: _Scope, input: _OperandLike, fft_length: _OperandLike, *, Treal: _DTypeLike = ..., Tcomplex: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, input: _OperandLike, fft_length: _OperandLike, *, Treal: _DTypeLike = ..., Tcomplex: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class RFFT2D(_OperandOp):
    class _Inputs:
        input: _Output
        fft_length: _Output
        Treal: _DType
        Tcomplex: _DType
    output: _Output
    def __init__(self, scope: _Scope, input: _OperandLike, fft_length: _OperandLike, *, Treal: _DTypeLike = ..., Tcomplex: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, input: _OperandLike, fft_length: _OperandLike, *, Treal: _DTypeLike = ..., Tcomplex: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class RFFT3D(_OperandOp):
    class _Inputs:
        input: _Output
        fft_length: _Output
        Treal: _DType
        Tcomplex: _DType
    output: _Output
    def __init__(self, scope: _Scope, input: _OperandLike, fft_length: _OperandLike, *, Treal: _DTypeLike = ..., Tcomplex: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, input: _OperandLike, fft_length: _OperandLike, *, Treal: _DTypeLike = ..., Tcomplex: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class RGBToHSV(_OperandOp):
    class _Inputs:
        images: _Output
        T: _DType
    output: _Output
    def __init__(self, scope: _Scope, images: _OperandLike, *, T: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, images: _OperandLike, *, T: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class RaggedBincount(_OperandOp):
    class _Inputs:
        splits: _Output
        values: _Output
        size: _Output
        weights: _Output
        Tidx: _DType
        T: _DType
        binary_output: bool
    output: _Output
    def __init__(self, scope: _Scope, splits: _OperandLike, values: _OperandLike, size: _OperandLike, weights: _OperandLike, *, Tidx: _DTypeLike = ..., T: _DTypeLike = ..., binary_output: bool = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, splits: _OperandLike, values: _OperandLike, size: _OperandLike, weights: _OperandLike, *, Tidx: _DTypeLike = ..., T: _DTypeLike = ..., binary_output: bool = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class RaggedCross(_CompoundOp):
    class _Inputs:
        ragged_values: list[_Output]
        ragged_row_splits: list[_Output]
        sparse_indices: list[_Output]
        sparse_values: list[_Output]
        sparse_shape: list[_Output]
        dense_inputs: list[_Output]
        Nsparse: int
        input_order: str
        hashed_output: bool
        num_buckets: int
        hash_key: int
        ragged_values_types: list[_DType]
        ragged_splits_types: list[_DType]
        sparse_values_types: list[_DType]
        dense_types: list[_DType]
        out_values_type: _DType
        out_row_splits_type: _DType
    output_values: _Output
    output_row_splits: _Output
    def __init__(self, scope: _Scope, ragged_values: _Iterable[_OperandLike], ragged_row_splits: _Iterable[_OperandLike], sparse_indices: _Iterable[_OperandLike], sparse_values: _Iterable[_OperandLike], sparse_shape: _Iterable[_OperandLike], dense_inputs: _Iterable[_OperandLike], input_order: str | bytes, hashed_output: bool, num_buckets: int, hash_key: int, out_values_type: _DTypeLike, out_row_splits_type: _DTypeLike, *, ragged_values_types: _Sequence[_DTypeLike] = ..., ragged_splits_types: _Sequence[_DTypeLike] = ..., sparse_values_types: _Sequence[_DTypeLike] = ..., dense_types: _Sequence[_DTypeLike] = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, ragged_values: _Iterable[_OperandLike], ragged_row_splits: _Iterable[_OperandLike], sparse_indices: _Iterable[_OperandLike], sparse_values: _Iterable[_OperandLike], sparse_shape: _Iterable[_OperandLike], dense_inputs: _Iterable[_OperandLike], input_order: str | bytes, hashed_output: bool, num_buckets: int, hash_key: int, out_values_type: _DTypeLike, out_row_splits_type: _DTypeLike, *, ragged_values_types: _Sequence[_DTypeLike] = ..., ragged_splits_types: _Sequence[_DTypeLike] = ..., sparse_values_types: _Sequence[_DTypeLike] = ..., dense_types: _Sequence[_DTypeLike] = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class RaggedFillEmptyRows(_CompoundOp):
    class _Inputs:
        value_rowids: _Output
        values: _Output
        nrows: _Output
        default_value: _Output
        T: _DType
    output_value_rowids: _Output
    output_values: _Output
    empty_row_indicator: _Output
    reverse_index_map: _Output
    def __init__(self, scope: _Scope, value_rowids: _OperandLike, values: _OperandLike, nrows: _OperandLike, default_value: _OperandLike, *, T: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, value_rowids: _OperandLike, values: _OperandLike, nrows: _OperandLike, default_value: _OperandLike, *, T: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class RaggedFillEmptyRowsGrad(_CompoundOp):
    class _Inputs:
        reverse_index_map: _Output
        grad_values: _Output
        T: _DType
    d_values: _Output
    d_default_value: _Output
    def __init__(self, scope: _Scope, reverse_index_map: _OperandLike, grad_values: _OperandLike, *, T: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, reverse_index_map: _OperandLike, grad_values: _OperandLike, *, T: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class RaggedGather(_CompoundOp):
    class _Inputs:
        params_nested_splits: list[_Output]
        params_dense_values: _Output
        indices: _Output
        Tvalues: _DType
        Tindices: _DType
        Tsplits: _DType
        PARAMS_RAGGED_RANK: int
        OUTPUT_RAGGED_RANK: int
    output_nested_splits: list[_Output]
    output_dense_values: _Output
    def __init__(self, scope: _Scope, params_nested_splits: _Iterable[_OperandLike], params_dense_values: _OperandLike, indices: _OperandLike, OUTPUT_RAGGED_RANK: int, *, Tvalues: _DTypeLike = ..., Tindices: _DTypeLike = ..., Tsplits: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, params_nested_splits: _Iterable[_OperandLike], params_dense_values: _OperandLike, indices: _OperandLike, OUTPUT_RAGGED_RANK: int, *, Tvalues: _DTypeLike = ..., Tindices: _DTypeLike = ..., Tsplits: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class RaggedRange(_CompoundOp):
    class _Inputs:
        starts: _Output
        limits: _Output
        deltas: _Output
        T: _DType
        Tsplits: _DType
    rt_nested_splits: _Output
    rt_dense_values: _Output
    def __init__(self, scope: _Scope, starts: _OperandLike, limits: _OperandLike, deltas: _OperandLike, *, T: _DTypeLike = ..., Tsplits: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, starts: _OperandLike, limits: _OperandLike, deltas: _OperandLike, *, T: _DTypeLike = ..., Tsplits: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class RaggedTensorFromVariant(_CompoundOp):
    class _Inputs:
        encoded_ragged: _Output
        input_ragged_rank: int
        output_ragged_rank: int
        Tvalues: _DType
        Tsplits: _DType
    output_nested_splits: list[_Output]
    output_dense_values: _Output
    def __init__(self, scope: _Scope, encoded_ragged: _OperandLike, input_ragged_rank: int, output_ragged_rank: int, Tvalues: _DTypeLike, *, Tsplits: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, encoded_ragged: _OperandLike, input_ragged_rank: int, output_ragged_rank: int, Tvalues: _DTypeLike, *, Tsplits: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class RaggedTensorToSparse(_CompoundOp):
    class _Inputs:
        rt_nested_splits: list[_Output]
        rt_dense_values: _Output
        RAGGED_RANK: int
        T: _DType
        Tsplits: _DType
    sparse_indices: _Output
    sparse_values: _Output
    sparse_dense_shape: _Output
    def __init__(self, scope: _Scope, rt_nested_splits: _Iterable[_OperandLike], rt_dense_values: _OperandLike, *, T: _DTypeLike = ..., Tsplits: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, rt_nested_splits: _Iterable[_OperandLike], rt_dense_values: _OperandLike, *, T: _DTypeLike = ..., Tsplits: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class RaggedTensorToTensor(_OperandOp):
    class _Inputs:
        shape: _Output
        values: _Output
        default_value: _Output
        row_partition_tensors: list[_Output]
        T: _DType
        Tindex: _DType
        Tshape: _DType
        num_row_partition_tensors: int
        row_partition_types: list[str]
    result: _Output
    def __init__(self, scope: _Scope, shape: _OperandLike, values: _OperandLike, default_value: _OperandLike, row_partition_tensors: _Iterable[_OperandLike], row_partition_types: _Sequence[str | bytes], *, T: _DTypeLike = ..., Tindex: _DTypeLike = ..., Tshape: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, shape: _OperandLike, values: _OperandLike, default_value: _OperandLike, row_partition_tensors: _Iterable[_OperandLike], row_partition_types: _Sequence[str | bytes], *, T: _DTypeLike = ..., Tindex: _DTypeLike = ..., Tshape: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class RaggedTensorToVariant(_OperandOp):
    class _Inputs:
        rt_nested_splits: list[_Output]
        rt_dense_values: _Output
        RAGGED_RANK: int
        Tvalues: _DType
        Tsplits: _DType
        batched_input: bool
    encoded_ragged: _Output
    def __init__(self, scope: _Scope, rt_nested_splits: _Iterable[_OperandLike], rt_dense_values: _OperandLike, batched_input: bool, *, Tvalues: _DTypeLike = ..., Tsplits: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, rt_nested_splits: _Iterable[_OperandLike], rt_dense_values: _OperandLike, batched_input: bool, *, Tvalues: _DTypeLike = ..., Tsplits: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class RaggedTensorToVariantGradient(_OperandOp):
    class _Inputs:
        encoded_ragged_grad: _Output
        row_splits: _Output
        dense_values_shape: _Output
        Tvalues: _DType
        Tsplits: _DType
    dense_values_grad: _Output
    def __init__(self, scope: _Scope, encoded_ragged_grad: _OperandLike, row_splits: _OperandLike, dense_values_shape: _OperandLike, Tvalues: _DTypeLike, *, Tsplits: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, encoded_ragged_grad: _OperandLike, row_splits: _OperandLike, dense_values_shape: _OperandLike, Tvalues: _DTypeLike, *, Tsplits: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class RandomDataset(_OperandOp):
    class _Inputs:
        seed: _Output
        seed2: _Output
        output_types: list[_DType]
        output_shapes: list[_Shape]
        metadata: str
    handle: _Output
    def __init__(self, scope: _Scope, seed: _OperandLike, seed2: _OperandLike, output_types: _Sequence[_DTypeLike], output_shapes: _Sequence[_Sequence[int | None] | None], *, metadata: str | bytes = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, seed: _OperandLike, seed2: _OperandLike, output_types: _Sequence[_DTypeLike], output_shapes: _Sequence[_Sequence[int | None] | None], *, metadata: str | bytes = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class RandomDatasetV2(_OperandOp):
    class _Inputs:
        seed: _Output
        seed2: _Output
        seed_generator: _Output
        rerandomize_each_iteration: bool
        output_types: list[_DType]
        output_shapes: list[_Shape]
        metadata: str
    handle: _Output
    def __init__(self, scope: _Scope, seed: _OperandLike, seed2: _OperandLike, seed_generator: _OperandLike, output_types: _Sequence[_DTypeLike], output_shapes: _Sequence[_Sequence[int | None] | None], *, rerandomize_each_iteration: bool = ..., metadata: str | bytes = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, seed: _OperandLike, seed2: _OperandLike, seed_generator: _OperandLike, output_types: _Sequence[_DTypeLike], output_shapes: _Sequence[_Sequence[int | None] | None], *, rerandomize_each_iteration: bool = ..., metadata: str | bytes = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class RandomGamma(_OperandOp):
    class _Inputs:
        shape: _Output
        alpha: _Output
        seed: int
        seed2: int
        S: _DType
        T: _DType
    output: _Output
    def __init__(self, scope: _Scope, shape: _OperandLike, alpha: _OperandLike, *, seed: int = ..., seed2: int = ..., S: _DTypeLike = ..., T: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, shape: _OperandLike, alpha: _OperandLike, *, seed: int = ..., seed2: int = ..., S: _DTypeLike = ..., T: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class RandomIndexShuffle(_OperandOp):
    class _Inputs:
        index: _Output
        seed: _Output
        max_index: _Output
        rounds: int
        dtype: _DType
        Tseed: _DType
    output: _Output
    def __init__(self, scope: _Scope, index: _OperandLike, seed: _OperandLike, max_index: _OperandLike, *, rounds: int = ..., dtype: _DTypeLike = ..., Tseed: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, index: _OperandLike, seed: _OperandLike, max_index: _OperandLike, *, rounds: int = ..., dtype: _DTypeLike = ..., Tseed: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class RandomPoissonV2(_OperandOp):
    class _Inputs:
        shape: _Output
        rate: _Output
        seed: int
        seed2: int
        S: _DType
        R: _DType
        dtype: _DType
    output: _Output
    def __init__(self, scope: _Scope, shape: _OperandLike, rate: _OperandLike, *, seed: int = ..., seed2: int = ..., S: _DTypeLike = ..., R: _DTypeLike = ..., dtype: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, shape: _OperandLike, rate: _OperandLike, *, seed: int = ..., seed2: int = ..., S: _DTypeLike = ..., R: _DTypeLike = ..., dtype: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class RandomShuffle(_OperandOp):
    class _Inputs:
        value: _Output
        seed: int
        seed2: int
        T: _DType
    output: _Output
    def __init__(self, scope: _Scope, value: _OperandLike, *, seed: int = ..., seed2: int = ..., T: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, value: _OperandLike, *, seed: int = ..., seed2: int = ..., T: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class RandomShuffleQueue(_OperandOp):
    class _Inputs:
        component_types: list[_DType]
        shapes: list[_Shape]
        capacity: int
        min_after_dequeue: int
        seed: int
        seed2: int
        container: str
        shared_name: str
    handle: _Output
    def __init__(self, scope: _Scope, component_types: _Sequence[_DTypeLike], *, shapes: _Sequence[_Sequence[int | None] | None] = ..., capacity: int = ..., min_after_dequeue: int = ..., seed: int = ..., seed2: int = ..., container: str | bytes = ..., shared_name: str | bytes = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, component_types: _Sequence[_DTypeLike], *, shapes: _Sequence[_Sequence[int | None] | None] = ..., capacity: int = ..., min_after_dequeue: int = ..., seed: int = ..., seed2: int = ..., container: str | bytes = ..., shared_name: str | bytes = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class RandomShuffleQueueV2(_OperandOp):
    class _Inputs:
        component_types: list[_DType]
        shapes: list[_Shape]
        capacity: int
        min_after_dequeue: int
        seed: int
        seed2: int
        container: str
        shared_name: str
    handle: _Output
    def __init__(self, scope: _Scope, component_types: _Sequence[_DTypeLike], *, shapes: _Sequence[_Sequence[int | None] | None] = ..., capacity: int = ..., min_after_dequeue: int = ..., seed: int = ..., seed2: int = ..., container: str | bytes = ..., shared_name: str | bytes = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, component_types: _Sequence[_DTypeLike], *, shapes: _Sequence[_Sequence[int | None] | None] = ..., capacity: int = ..., min_after_dequeue: int = ..., seed: int = ..., seed2: int = ..., container: str | bytes = ..., shared_name: str | bytes = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class RandomStandardNormal(_OperandOp):
    class _Inputs:
        shape: _Output
        seed: int
        seed2: int
        dtype: _DType
        T: _DType
    output: _Output
    def __init__(self, scope: _Scope, shape: _OperandLike, dtype: _DTypeLike, *, seed: int = ..., seed2: int = ..., T: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, shape: _OperandLike, dtype: _DTypeLike, *, seed: int = ..., seed2: int = ..., T: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class RandomUniform(_OperandOp):
    class _Inputs:
        shape: _Output
        seed: int
        seed2: int
        dtype: _DType
        T: _DType
    output: _Output
    def __init__(self, scope: _Scope, shape: _OperandLike, dtype: _DTypeLike, *, seed: int = ..., seed2: int = ..., T: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, shape: _OperandLike, dtype: _DTypeLike, *, seed: int = ..., seed2: int = ..., T: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class RandomUniformInt(_OperandOp):
    class _Inputs:
        shape: _Output
        minval: _Output
        maxval: _Output
        seed: int
        seed2: int
        Tout: _DType
        T: _DType
    output: _Output
    def __init__(self, scope: _Scope, shape: _OperandLike, minval: _OperandLike, maxval: _OperandLike, *, seed: int = ..., seed2: int = ..., Tout: _DTypeLike = ..., T: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, shape: _OperandLike, minval: _OperandLike, maxval: _OperandLike, *, seed: int = ..., seed2: int = ..., Tout: _DTypeLike = ..., T: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class Range(_OperandOp):
    class _Inputs:
        start: _Output
        limit: _Output
        delta: _Output
        Tidx: _DType
    output: _Output
    def __init__(self, scope: _Scope, start: _OperandLike, limit: _OperandLike, delta: _OperandLike, *, Tidx: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, start: _OperandLike, limit: _OperandLike, delta: _OperandLike, *, Tidx: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class RangeDataset(_OperandOp):
    """A dataset of the numbers from `start` up to but not including `stop`, in steps of `step`.

    The numbers are made as they are asked for. Each is a scalar of `output_types[0]`, by default int64.
    `metadata` and `replicate_on_split` change nothing in one process. `handle` is the dataset.

    >>> import tfless
    >>> from tfless import ops
    >>> scope = tfless.Scope(graph := tfless.Graph())
    >>> session = tfless.Session(graph)
    >>> numbers = ops.RangeDataset(scope, 10, 0, -4)
    >>> int(session.run(ops.DatasetCardinality(scope, numbers.handle)))
    3
    >>> [int(number) for number in tfless.Dataset.from_handle(numbers).elements(session)]
    [10, 6, 2]
    """
    class _Inputs:
        start: _Output
        stop: _Output
        step: _Output
        output_types: list[_DType]
        output_shapes: list[_Shape]
        metadata: str
        replicate_on_split: bool
    handle: _Output
    def __init__(self, scope: _Scope, start: _OperandLike, stop: _OperandLike, step: _OperandLike, output_types: _Sequence[_DTypeLike] = ..., output_shapes: _Sequence[_Sequence[int | None] | None] = ..., *, metadata: str | bytes = ..., replicate_on_split: bool = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, start: _OperandLike, stop: _OperandLike, step: _OperandLike, output_types: _Sequence[_DTypeLike] = ..., output_shapes: _Sequence[_Sequence[int | None] | None] = ..., *, metadata: str | bytes = ..., replicate_on_split: bool = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class Rank(_OperandOp):
    class _Inputs:
        input: _Output
        T: _DType
    output: _Output
    def __init__(self, scope: _Scope, input: _OperandLike, *, T: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, input: _OperandLike, *, T: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class ReadFile(_OperandOp):
    class _Inputs:
        filename: _Output
    contents: _Output
    def __init__(self, scope: _Scope, filename: _OperandLike) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, filename: _OperandLike) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class ReadVariableOp(_OperandOp):
    class _Inputs:
        resource: _Output
        dtype: _DType
    value: _Output
    def __init__(self, scope: _Scope, resource: _OperandLike, dtype: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, resource: _OperandLike, dtype: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class ReaderNumRecordsProducedV2(_OperandOp):
    class _Inputs:
        reader_handle: _Output
    records_produced: _Output
    def __init__(self, scope: _Scope, reader_handle: _OperandLike) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, reader_handle: _OperandLike) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class ReaderNumWorkUnitsCompletedV2(_OperandOp):
    class _Inputs:
        reader_handle: _Output
    units_completed: _Output
    def __init__(self, scope: _Scope, reader_handle: _OperandLike) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, reader_handle: _OperandLike) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class ReaderReadUpToV2(_CompoundOp):
    class _Inputs:
        reader_handle: _Output
        queue_handle: _Output
        num_records: _Output
    keys: _Output
    values: _Output
    def __init__(self, scope: _Scope, reader_handle: _OperandLike, queue_handle: _OperandLike, num_records: _OperandLike) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, reader_handle: _OperandLike, queue_handle: _OperandLike, num_records: _OperandLike) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class ReaderReadV2(_CompoundOp):
    class _Inputs:
        reader_handle: _Output
        queue_handle: _Output
    key: _Output
    value: _Output
    def __init__(self, scope: _Scope, reader_handle: _OperandLike, queue_handle: _OperandLike) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, reader_handle: _OperandLike, queue_handle: _OperandLike) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class ReaderResetV2(_CompoundOp):
    class _Inputs:
        reader_handle: _Output
    def __init__(self, scope: _Scope, reader_handle: _OperandLike) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, reader_handle: _OperandLike) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class Real(_OperandOp):
    class _Inputs:
        input: _Output
        T: _DType
        Tout: _DType
    output: _Output
    def __init__(self, scope: _Scope, input: _OperandLike, *, T: _DTypeLike = ..., Tout: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, input: _OperandLike, *, T: _DTypeLike = ..., Tout: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class RealDiv(_OperandOp):
    class _Inputs:
        x: _Output
        y: _Output
        T: _DType
    z: _Output
    def __init__(self, scope: _Scope, x: _OperandLike, y: _OperandLike, *, T: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, x: _OperandLike, y: _OperandLike, *, T: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class RebatchDatasetV2(_OperandOp):
    class _Inputs:
        input_dataset: _Output
        batch_sizes: _Output
        drop_remainder: _Output
        output_types: list[_DType]
        output_shapes: list[_Shape]
    handle: _Output
    def __init__(self, scope: _Scope, input_dataset: _OperandLike, batch_sizes: _OperandLike, drop_remainder: _OperandLike, output_types: _Sequence[_DTypeLike], output_shapes: _Sequence[_Sequence[int | None] | None]) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, input_dataset: _OperandLike, batch_sizes: _OperandLike, drop_remainder: _OperandLike, output_types: _Sequence[_DTypeLike], output_shapes: _Sequence[_Sequence[int | None] | None]) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class Reciprocal(_OperandOp):
    class _Inputs:
        x: _Output
        T: _DType
    y: _Output
    def __init__(self, scope: _Scope, x: _OperandLike, *, T: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, x: _OperandLike, *, T: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class ReciprocalGrad(_OperandOp):
    class _Inputs:
        y: _Output
        dy: _Output
        T: _DType
    z: _Output
    def __init__(self, scope: _Scope, y: _OperandLike, dy: _OperandLike, *, T: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, y: _OperandLike, dy: _OperandLike, *, T: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class ReduceDataset(_CompoundOp):
    class _Inputs:
        input_dataset: _Output
        initial_state: list[_Output]
        other_arguments: list[_Output]
        f: _FunctionRef
        Tstate: list[_DType]
        Targuments: list[_DType]
        output_types: list[_DType]
        output_shapes: list[_Shape]
        use_inter_op_parallelism: bool
        metadata: str
    components: list[_Output]
    def __init__(self, scope: _Scope, input_dataset: _OperandLike, initial_state: _Iterable[_OperandLike], other_arguments: _Iterable[_OperandLike], f: _Function, output_types: _Sequence[_DTypeLike], output_shapes: _Sequence[_Sequence[int | None] | None], *, Tstate: _Sequence[_DTypeLike] = ..., Targuments: _Sequence[_DTypeLike] = ..., use_inter_op_parallelism: bool = ..., metadata: str | bytes = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, input_dataset: _OperandLike, initial_state: _Iterable[_OperandLike], other_arguments: _Iterable[_OperandLike], f: _Function, output_types: _Sequence[_DTypeLike], output_shapes: _Sequence[_Sequence[int | None] | None], *, Tstate: _Sequence[_DTypeLike] = ..., Targuments: _Sequence[_DTypeLike] = ..., use_inter_op_parallelism: bool = ..., metadata: str | bytes = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class ReduceJoin(_OperandOp):
    class _Inputs:
        inputs: _Output
        reduction_indices: _Output
        keep_dims: bool
        separator: str
    output: _Output
    def __init__(self, scope: _Scope, inputs: _OperandLike, reduction_indices: _OperandLike, *, keep_dims: bool = ..., separator: str | bytes = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, inputs: _OperandLike, reduction_indices: _OperandLike, *, keep_dims: bool = ..., separator: str | bytes = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class RefEnter(_OperandOp):
    class _Inputs:
        data: _Output
        T: _DType
        frame_name: str
        is_constant: bool
        parallel_iterations: int
    output: _Output
    def __init__(self, scope: _Scope, data: _OperandLike, frame_name: str | bytes, *, T: _DTypeLike = ..., is_constant: bool = ..., parallel_iterations: int = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, data: _OperandLike, frame_name: str | bytes, *, T: _DTypeLike = ..., is_constant: bool = ..., parallel_iterations: int = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class RefExit(_OperandOp):
    class _Inputs:
        data: _Output
        T: _DType
    output: _Output
    def __init__(self, scope: _Scope, data: _OperandLike, *, T: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, data: _OperandLike, *, T: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class RefIdentity(_OperandOp):
    class _Inputs:
        input: _Output
        T: _DType
    output: _Output
    def __init__(self, scope: _Scope, input: _OperandLike, *, T: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, input: _OperandLike, *, T: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class RefMerge(_CompoundOp):
    class _Inputs:
        inputs: list[_Output]
        T: _DType
        N: int
    output: _Output
    value_index: _Output
    def __init__(self, scope: _Scope, inputs: _Iterable[_OperandLike], *, T: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, inputs: _Iterable[_OperandLike], *, T: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class RefNextIteration(_OperandOp):
    class _Inputs:
        data: _Output
        T: _DType
    output: _Output
    def __init__(self, scope: _Scope, data: _OperandLike, *, T: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, data: _OperandLike, *, T: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class RefSelect(_OperandOp):
    class _Inputs:
        index: _Output
        inputs: list[_Output]
        T: _DType
        N: int
    output: _Output
    def __init__(self, scope: _Scope, index: _OperandLike, inputs: _Iterable[_OperandLike], *, T: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, index: _OperandLike, inputs: _Iterable[_OperandLike], *, T: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class RefSwitch(_CompoundOp):
    class _Inputs:
        data: _Output
        pred: _Output
        T: _DType
    output_false: _Output
    output_true: _Output
    def __init__(self, scope: _Scope, data: _OperandLike, pred: _OperandLike, *, T: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, data: _OperandLike, pred: _OperandLike, *, T: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class RegexFullMatch(_OperandOp):
    class _Inputs:
        input: _Output
        pattern: _Output
    output: _Output
    def __init__(self, scope: _Scope, input: _OperandLike, pattern: _OperandLike) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, input: _OperandLike, pattern: _OperandLike) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class RegexReplace(_OperandOp):
    class _Inputs:
        input: _Output
        pattern: _Output
        rewrite: _Output
        replace_global: bool
    output: _Output
    def __init__(self, scope: _Scope, input: _OperandLike, pattern: _OperandLike, rewrite: _OperandLike, *, replace_global: bool = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, input: _OperandLike, pattern: _OperandLike, rewrite: _OperandLike, *, replace_global: bool = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class Relu(_OperandOp):
    class _Inputs:
        features: _Output
        T: _DType
    activations: _Output
    def __init__(self, scope: _Scope, features: _OperandLike, *, T: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, features: _OperandLike, *, T: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class Relu6(_OperandOp):
    class _Inputs:
        features: _Output
        T: _DType
    activations: _Output
    def __init__(self, scope: _Scope, features: _OperandLike, *, T: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, features: _OperandLike, *, T: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class Relu6Grad(_OperandOp):
    class _Inputs:
        gradients: _Output
        features: _Output
        T: _DType
    backprops: _Output
    def __init__(self, scope: _Scope, gradients: _OperandLike, features: _OperandLike, *, T: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, gradients: _OperandLike, features: _OperandLike, *, T: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class ReluGrad(_OperandOp):
    class _Inputs:
        gradients: _Output
        features: _Output
        T: _DType
    backprops: _Output
    def __init__(self, scope: _Scope, gradients: _OperandLike, features: _OperandLike, *, T: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, gradients: _OperandLike, features: _OperandLike, *, T: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class RepeatDataset(_OperandOp):
    class _Inputs:
        input_dataset: _Output
        count: _Output
        output_types: list[_DType]
        output_shapes: list[_Shape]
        metadata: str
    handle: _Output
    def __init__(self, scope: _Scope, input_dataset: _OperandLike, count: _OperandLike, output_types: _Sequence[_DTypeLike], output_shapes: _Sequence[_Sequence[int | None] | None], *, metadata: str | bytes = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, input_dataset: _OperandLike, count: _OperandLike, output_types: _Sequence[_DTypeLike], output_shapes: _Sequence[_Sequence[int | None] | None], *, metadata: str | bytes = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class RequantizationRange(_CompoundOp):
    class _Inputs:
        input: _Output
        input_min: _Output
        input_max: _Output
        Tinput: _DType
    output_min: _Output
    output_max: _Output
    def __init__(self, scope: _Scope, input: _OperandLike, input_min: _OperandLike, input_max: _OperandLike, *, Tinput: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, input: _OperandLike, input_min: _OperandLike, input_max: _OperandLike, *, Tinput: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class Requantize(_CompoundOp):
    class _Inputs:
        input: _Output
        input_min: _Output
        input_max: _Output
        requested_output_min: _Output
        requested_output_max: _Output
        Tinput: _DType
        out_type: _DType
    output: _Output
    output_min: _Output
    output_max: _Output
    def __init__(self, scope: _Scope, input: _OperandLike, input_min: _OperandLike, input_max: _OperandLike, requested_output_min: _OperandLike, requested_output_max: _OperandLike, out_type: _DTypeLike, *, Tinput: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, input: _OperandLike, input_min: _OperandLike, input_max: _OperandLike, requested_output_min: _OperandLike, requested_output_max: _OperandLike, out_type: _DTypeLike, *, Tinput: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class Reshape(_OperandOp):
    class _Inputs:
        tensor: _Output
        shape: _Output
        T: _DType
        Tshape: _DType
    output: _Output
    def __init__(self, scope: _Scope, tensor: _OperandLike, shape: _OperandLike, *, T: _DTypeLike = ..., Tshape: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, tensor: _OperandLike, shape: _OperandLike, *, T: _DTypeLike = ..., Tshape: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class ResizeArea(_OperandOp):
    class _Inputs:
        images: _Output
        size: _Output
        T: _DType
        align_corners: bool
    resized_images: _Output
    def __init__(self, scope: _Scope, images: _OperandLike, size: _OperandLike, *, T: _DTypeLike = ..., align_corners: bool = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, images: _OperandLike, size: _OperandLike, *, T: _DTypeLike = ..., align_corners: bool = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class ResizeBicubic(_OperandOp):
    class _Inputs:
        images: _Output
        size: _Output
        T: _DType
        align_corners: bool
        half_pixel_centers: bool
    resized_images: _Output
    def __init__(self, scope: _Scope, images: _OperandLike, size: _OperandLike, *, T: _DTypeLike = ..., align_corners: bool = ..., half_pixel_centers: bool = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, images: _OperandLike, size: _OperandLike, *, T: _DTypeLike = ..., align_corners: bool = ..., half_pixel_centers: bool = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class ResizeBicubicGrad(_OperandOp):
    class _Inputs:
        grads: _Output
        original_image: _Output
        T: _DType
        align_corners: bool
        half_pixel_centers: bool
    output: _Output
    def __init__(self, scope: _Scope, grads: _OperandLike, original_image: _OperandLike, *, T: _DTypeLike = ..., align_corners: bool = ..., half_pixel_centers: bool = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, grads: _OperandLike, original_image: _OperandLike, *, T: _DTypeLike = ..., align_corners: bool = ..., half_pixel_centers: bool = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class ResizeBilinear(_OperandOp):
    class _Inputs:
        images: _Output
        size: _Output
        T: _DType
        align_corners: bool
        half_pixel_centers: bool
    resized_images: _Output
    def __init__(self, scope: _Scope, images: _OperandLike, size: _OperandLike, *, T: _DTypeLike = ..., align_corners: bool = ..., half_pixel_centers: bool = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, images: _OperandLike, size: _OperandLike, *, T: _DTypeLike = ..., align_corners: bool = ..., half_pixel_centers: bool = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class ResizeBilinearGrad(_OperandOp):
    class _Inputs:
        grads: _Output
        original_image: _Output
        T: _DType
        align_corners: bool
        half_pixel_centers: bool
    output: _Output
    def __init__(self, scope: _Scope, grads: _OperandLike, original_image: _OperandLike, *, T: _DTypeLike = ..., align_corners: bool = ..., half_pixel_centers: bool = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, grads: _OperandLike, original_image: _OperandLike, *, T: _DTypeLike = ..., align_corners: bool = ..., half_pixel_centers: bool = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class ResizeNearestNeighbor(_OperandOp):
    class _Inputs:
        images: _Output
        size: _Output
        T: _DType
        align_corners: bool
        half_pixel_centers: bool
    resized_images: _Output
    def __init__(self, scope: _Scope, images: _OperandLike, size: _OperandLike, *, T: _DTypeLike = ..., align_corners: bool = ..., half_pixel_centers: bool = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, images: _OperandLike, size: _OperandLike, *, T: _DTypeLike = ..., align_corners: bool = ..., half_pixel_centers: bool = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class ResizeNearestNeighborGrad(_OperandOp):
    class _Inputs:
        grads: _Output
        size: _Output
        T: _DType
        align_corners: bool
        half_pixel_centers: bool
    output: _Output
    def __init__(self, scope: _Scope, grads: _OperandLike, size: _OperandLike, *, T: _DTypeLike = ..., align_corners: bool = ..., half_pixel_centers: bool = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, grads: _OperandLike, size: _OperandLike, *, T: _DTypeLike = ..., align_corners: bool = ..., half_pixel_centers: bool = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class ResourceApplyAdaMax(_CompoundOp):
    class _Inputs:
        var: _Output
        m: _Output
        v: _Output
        beta1_power: _Output
        lr: _Output
        beta1: _Output
        beta2: _Output
        epsilon: _Output
        grad: _Output
        T: _DType
        use_locking: bool
    def __init__(self, scope: _Scope, var: _OperandLike, m: _OperandLike, v: _OperandLike, beta1_power: _OperandLike, lr: _OperandLike, beta1: _OperandLike, beta2: _OperandLike, epsilon: _OperandLike, grad: _OperandLike, *, T: _DTypeLike = ..., use_locking: bool = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, var: _OperandLike, m: _OperandLike, v: _OperandLike, beta1_power: _OperandLike, lr: _OperandLike, beta1: _OperandLike, beta2: _OperandLike, epsilon: _OperandLike, grad: _OperandLike, *, T: _DTypeLike = ..., use_locking: bool = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class ResourceApplyAdadelta(_CompoundOp):
    class _Inputs:
        var: _Output
        accum: _Output
        accum_update: _Output
        lr: _Output
        rho: _Output
        epsilon: _Output
        grad: _Output
        T: _DType
        use_locking: bool
    def __init__(self, scope: _Scope, var: _OperandLike, accum: _OperandLike, accum_update: _OperandLike, lr: _OperandLike, rho: _OperandLike, epsilon: _OperandLike, grad: _OperandLike, *, T: _DTypeLike = ..., use_locking: bool = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, var: _OperandLike, accum: _OperandLike, accum_update: _OperandLike, lr: _OperandLike, rho: _OperandLike, epsilon: _OperandLike, grad: _OperandLike, *, T: _DTypeLike = ..., use_locking: bool = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class ResourceApplyAdagrad(_CompoundOp):
    class _Inputs:
        var: _Output
        accum: _Output
        lr: _Output
        grad: _Output
        T: _DType
        use_locking: bool
        update_slots: bool
    def __init__(self, scope: _Scope, var: _OperandLike, accum: _OperandLike, lr: _OperandLike, grad: _OperandLike, *, T: _DTypeLike = ..., use_locking: bool = ..., update_slots: bool = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, var: _OperandLike, accum: _OperandLike, lr: _OperandLike, grad: _OperandLike, *, T: _DTypeLike = ..., use_locking: bool = ..., update_slots: bool = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class ResourceApplyAdagradV2(_CompoundOp):
    class _Inputs:
        var: _Output
        accum: _Output
        lr: _Output
        epsilon: _Output
        grad: _Output
        T: _DType
        use_locking: bool
        update_slots: bool
    def __init__(self, scope: _Scope, var: _OperandLike, accum: _OperandLike, lr: _OperandLike, epsilon: _OperandLike, grad: _OperandLike, *, T: _DTypeLike = ..., use_locking: bool = ..., update_slots: bool = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, var: _OperandLike, accum: _OperandLike, lr: _OperandLike, epsilon: _OperandLike, grad: _OperandLike, *, T: _DTypeLike = ..., use_locking: bool = ..., update_slots: bool = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class ResourceApplyAdam(_CompoundOp):
    class _Inputs:
        var: _Output
        m: _Output
        v: _Output
        beta1_power: _Output
        beta2_power: _Output
        lr: _Output
        beta1: _Output
        beta2: _Output
        epsilon: _Output
        grad: _Output
        T: _DType
        use_locking: bool
        use_nesterov: bool
    def __init__(self, scope: _Scope, var: _OperandLike, m: _OperandLike, v: _OperandLike, beta1_power: _OperandLike, beta2_power: _OperandLike, lr: _OperandLike, beta1: _OperandLike, beta2: _OperandLike, epsilon: _OperandLike, grad: _OperandLike, *, T: _DTypeLike = ..., use_locking: bool = ..., use_nesterov: bool = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, var: _OperandLike, m: _OperandLike, v: _OperandLike, beta1_power: _OperandLike, beta2_power: _OperandLike, lr: _OperandLike, beta1: _OperandLike, beta2: _OperandLike, epsilon: _OperandLike, grad: _OperandLike, *, T: _DTypeLike = ..., use_locking: bool = ..., use_nesterov: bool = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class ResourceApplyAdamWithAmsgrad(_CompoundOp):
    class _Inputs:
        var: _Output
        m: _Output
        v: _Output
        vhat: _Output
        beta1_power: _Output
        beta2_power: _Output
        lr: _Output
        beta1: _Output
        beta2: _Output
        epsilon: _Output
        grad: _Output
        T: _DType
        use_locking: bool
    def __init__(self, scope: _Scope, var: _OperandLike, m: _OperandLike, v: _OperandLike, vhat: _OperandLike, beta1_power: _OperandLike, beta2_power: _OperandLike, lr: _OperandLike, beta1: _OperandLike, beta2: _OperandLike, epsilon: _OperandLike, grad: _OperandLike, *, T: _DTypeLike = ..., use_locking: bool = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, var: _OperandLike, m: _OperandLike, v: _OperandLike, vhat: _OperandLike, beta1_power: _OperandLike, beta2_power: _OperandLike, lr: _OperandLike, beta1: _OperandLike, beta2: _OperandLike, epsilon: _OperandLike, grad: _OperandLike, *, T: _DTypeLike = ..., use_locking: bool = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class ResourceApplyCenteredRMSProp(_CompoundOp):
    class _Inputs:
        var: _Output
        mg: _Output
        ms: _Output
        mom: _Output
        lr: _Output
        rho: _Output
        momentum: _Output
        epsilon: _Output
        grad: _Output
        T: _DType
        use_locking: bool
    def __init__(self, scope: _Scope, var: _OperandLike, mg: _OperandLike, ms: _OperandLike, mom: _OperandLike, lr: _OperandLike, rho: _OperandLike, momentum: _OperandLike, epsilon: _OperandLike, grad: _OperandLike, *, T: _DTypeLike = ..., use_locking: bool = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, var: _OperandLike, mg: _OperandLike, ms: _OperandLike, mom: _OperandLike, lr: _OperandLike, rho: _OperandLike, momentum: _OperandLike, epsilon: _OperandLike, grad: _OperandLike, *, T: _DTypeLike = ..., use_locking: bool = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class ResourceApplyFtrl(_CompoundOp):
    class _Inputs:
        var: _Output
        accum: _Output
        linear: _Output
        grad: _Output
        lr: _Output
        l1: _Output
        l2: _Output
        lr_power: _Output
        T: _DType
        use_locking: bool
        multiply_linear_by_lr: bool
    def __init__(self, scope: _Scope, var: _OperandLike, accum: _OperandLike, linear: _OperandLike, grad: _OperandLike, lr: _OperandLike, l1: _OperandLike, l2: _OperandLike, lr_power: _OperandLike, *, T: _DTypeLike = ..., use_locking: bool = ..., multiply_linear_by_lr: bool = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, var: _OperandLike, accum: _OperandLike, linear: _OperandLike, grad: _OperandLike, lr: _OperandLike, l1: _OperandLike, l2: _OperandLike, lr_power: _OperandLike, *, T: _DTypeLike = ..., use_locking: bool = ..., multiply_linear_by_lr: bool = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class ResourceApplyFtrlV2(_CompoundOp):
    class _Inputs:
        var: _Output
        accum: _Output
        linear: _Output
        grad: _Output
        lr: _Output
        l1: _Output
        l2: _Output
        l2_shrinkage: _Output
        lr_power: _Output
        T: _DType
        use_locking: bool
        multiply_linear_by_lr: bool
    def __init__(self, scope: _Scope, var: _OperandLike, accum: _OperandLike, linear: _OperandLike, grad: _OperandLike, lr: _OperandLike, l1: _OperandLike, l2: _OperandLike, l2_shrinkage: _OperandLike, lr_power: _OperandLike, *, T: _DTypeLike = ..., use_locking: bool = ..., multiply_linear_by_lr: bool = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, var: _OperandLike, accum: _OperandLike, linear: _OperandLike, grad: _OperandLike, lr: _OperandLike, l1: _OperandLike, l2: _OperandLike, l2_shrinkage: _OperandLike, lr_power: _OperandLike, *, T: _DTypeLike = ..., use_locking: bool = ..., multiply_linear_by_lr: bool = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class ResourceApplyGradientDescent(_CompoundOp):
    class _Inputs:
        var: _Output
        alpha: _Output
        delta: _Output
        T: _DType
        use_locking: bool
    def __init__(self, scope: _Scope, var: _OperandLike, alpha: _OperandLike, delta: _OperandLike, *, T: _DTypeLike = ..., use_locking: bool = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, var: _OperandLike, alpha: _OperandLike, delta: _OperandLike, *, T: _DTypeLike = ..., use_locking: bool = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class ResourceApplyKerasMomentum(_CompoundOp):
    class _Inputs:
        var: _Output
        accum: _Output
        lr: _Output
        grad: _Output
        momentum: _Output
        T: _DType
        use_locking: bool
        use_nesterov: bool
    def __init__(self, scope: _Scope, var: _OperandLike, accum: _OperandLike, lr: _OperandLike, grad: _OperandLike, momentum: _OperandLike, *, T: _DTypeLike = ..., use_locking: bool = ..., use_nesterov: bool = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, var: _OperandLike, accum: _OperandLike, lr: _OperandLike, grad: _OperandLike, momentum: _OperandLike, *, T: _DTypeLike = ..., use_locking: bool = ..., use_nesterov: bool = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class ResourceApplyMomentum(_CompoundOp):
    class _Inputs:
        var: _Output
        accum: _Output
        lr: _Output
        grad: _Output
        momentum: _Output
        T: _DType
        use_locking: bool
        use_nesterov: bool
    def __init__(self, scope: _Scope, var: _OperandLike, accum: _OperandLike, lr: _OperandLike, grad: _OperandLike, momentum: _OperandLike, *, T: _DTypeLike = ..., use_locking: bool = ..., use_nesterov: bool = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, var: _OperandLike, accum: _OperandLike, lr: _OperandLike, grad: _OperandLike, momentum: _OperandLike, *, T: _DTypeLike = ..., use_locking: bool = ..., use_nesterov: bool = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class ResourceApplyProximalAdagrad(_CompoundOp):
    class _Inputs:
        var: _Output
        accum: _Output
        lr: _Output
        l1: _Output
        l2: _Output
        grad: _Output
        T: _DType
        use_locking: bool
    def __init__(self, scope: _Scope, var: _OperandLike, accum: _OperandLike, lr: _OperandLike, l1: _OperandLike, l2: _OperandLike, grad: _OperandLike, *, T: _DTypeLike = ..., use_locking: bool = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, var: _OperandLike, accum: _OperandLike, lr: _OperandLike, l1: _OperandLike, l2: _OperandLike, grad: _OperandLike, *, T: _DTypeLike = ..., use_locking: bool = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class ResourceApplyProximalGradientDescent(_CompoundOp):
    class _Inputs:
        var: _Output
        alpha: _Output
        l1: _Output
        l2: _Output
        delta: _Output
        T: _DType
        use_locking: bool
    def __init__(self, scope: _Scope, var: _OperandLike, alpha: _OperandLike, l1: _OperandLike, l2: _OperandLike, delta: _OperandLike, *, T: _DTypeLike = ..., use_locking: bool = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, var: _OperandLike, alpha: _OperandLike, l1: _OperandLike, l2: _OperandLike, delta: _OperandLike, *, T: _DTypeLike = ..., use_locking: bool = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class ResourceApplyRMSProp(_CompoundOp):
    class _Inputs:
        var: _Output
        ms: _Output
        mom: _Output
        lr: _Output
        rho: _Output
        momentum: _Output
        epsilon: _Output
        grad: _Output
        T: _DType
        use_locking: bool
    def __init__(self, scope: _Scope, var: _OperandLike, ms: _OperandLike, mom: _OperandLike, lr: _OperandLike, rho: _OperandLike, momentum: _OperandLike, epsilon: _OperandLike, grad: _OperandLike, *, T: _DTypeLike = ..., use_locking: bool = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, var: _OperandLike, ms: _OperandLike, mom: _OperandLike, lr: _OperandLike, rho: _OperandLike, momentum: _OperandLike, epsilon: _OperandLike, grad: _OperandLike, *, T: _DTypeLike = ..., use_locking: bool = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class ResourceCountUpTo(_OperandOp):
    """Draws the next number from a counter.

    In one atomic step, gives the variable's value as `output` and stores that value plus one. Once the
    value has reached `limit`, it raises `OutOfRangeError` and changes nothing. `resource` is an int32 or
    int64 scalar variable, whose dtype `T` is inferred.

    >>> import tfless
    >>> from tfless import ops
    >>> scope = tfless.Scope(graph := tfless.Graph())
    >>> session = tfless.Session(graph)
    >>> counter = tfless.Variable(scope, 0, dtype="int64")
    >>> ticket = ops.ResourceCountUpTo(scope, counter, limit=2)
    >>> session.initialize()
    >>> int(session.run(ticket)), int(session.run(ticket))
    (0, 1)
    >>> try:
    ...     session.run(ticket)
    ... except tfless.errors.OutOfRangeError as error:
    ...     print(error.code)
    OUT_OF_RANGE
    """
    class _Inputs:
        resource: _Output
        limit: int
        T: _DType
    output: _Output
    def __init__(self, scope: _Scope, resource: _OperandLike, limit: int, T: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, resource: _OperandLike, limit: int, T: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class ResourceGather(_OperandOp):
    class _Inputs:
        resource: _Output
        indices: _Output
        batch_dims: int
        validate_indices: bool
        dtype: _DType
        Tindices: _DType
    output: _Output
    def __init__(self, scope: _Scope, resource: _OperandLike, indices: _OperandLike, dtype: _DTypeLike = ..., *, batch_dims: int = ..., validate_indices: bool = ..., Tindices: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, resource: _OperandLike, indices: _OperandLike, dtype: _DTypeLike = ..., *, batch_dims: int = ..., validate_indices: bool = ..., Tindices: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class ResourceGatherNd(_OperandOp):
    class _Inputs:
        resource: _Output
        indices: _Output
        dtype: _DType
        Tindices: _DType
    output: _Output
    def __init__(self, scope: _Scope, resource: _OperandLike, indices: _OperandLike, dtype: _DTypeLike = ..., *, Tindices: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, resource: _OperandLike, indices: _OperandLike, dtype: _DTypeLike = ..., *, Tindices: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class ResourceScatterAdd(_CompoundOp):
    class _Inputs:
        resource: _Output
        indices: _Output
        updates: _Output
        dtype: _DType
        Tindices: _DType
    def __init__(self, scope: _Scope, resource: _OperandLike, indices: _OperandLike, updates: _OperandLike, *, dtype: _DTypeLike = ..., Tindices: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, resource: _OperandLike, indices: _OperandLike, updates: _OperandLike, *, dtype: _DTypeLike = ..., Tindices: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class ResourceScatterDiv(_CompoundOp):
    class _Inputs:
        resource: _Output
        indices: _Output
        updates: _Output
        dtype: _DType
        Tindices: _DType
    def __init__(self, scope: _Scope, resource: _OperandLike, indices: _OperandLike, updates: _OperandLike, *, dtype: _DTypeLike = ..., Tindices: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, resource: _OperandLike, indices: _OperandLike, updates: _OperandLike, *, dtype: _DTypeLike = ..., Tindices: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class ResourceScatterMax(_CompoundOp):
    class _Inputs:
        resource: _Output
        indices: _Output
        updates: _Output
        dtype: _DType
        Tindices: _DType
    def __init__(self, scope: _Scope, resource: _OperandLike, indices: _OperandLike, updates: _OperandLike, *, dtype: _DTypeLike = ..., Tindices: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, resource: _OperandLike, indices: _OperandLike, updates: _OperandLike, *, dtype: _DTypeLike = ..., Tindices: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class ResourceScatterMin(_CompoundOp):
    class _Inputs:
        resource: _Output
        indices: _Output
        updates: _Output
        dtype: _DType
        Tindices: _DType
    def __init__(self, scope: _Scope, resource: _OperandLike, indices: _OperandLike, updates: _OperandLike, *, dtype: _DTypeLike = ..., Tindices: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, resource: _OperandLike, indices: _OperandLike, updates: _OperandLike, *, dtype: _DTypeLike = ..., Tindices: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class ResourceScatterMul(_CompoundOp):
    class _Inputs:
        resource: _Output
        indices: _Output
        updates: _Output
        dtype: _DType
        Tindices: _DType
    def __init__(self, scope: _Scope, resource: _OperandLike, indices: _OperandLike, updates: _OperandLike, *, dtype: _DTypeLike = ..., Tindices: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, resource: _OperandLike, indices: _OperandLike, updates: _OperandLike, *, dtype: _DTypeLike = ..., Tindices: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class ResourceScatterNdAdd(_CompoundOp):
    class _Inputs:
        ref: _Output
        indices: _Output
        updates: _Output
        T: _DType
        Tindices: _DType
        use_locking: bool
        bad_indices_policy: str
    def __init__(self, scope: _Scope, ref: _OperandLike, indices: _OperandLike, updates: _OperandLike, *, T: _DTypeLike = ..., Tindices: _DTypeLike = ..., use_locking: bool = ..., bad_indices_policy: str | bytes = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, ref: _OperandLike, indices: _OperandLike, updates: _OperandLike, *, T: _DTypeLike = ..., Tindices: _DTypeLike = ..., use_locking: bool = ..., bad_indices_policy: str | bytes = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class ResourceScatterNdMax(_CompoundOp):
    class _Inputs:
        ref: _Output
        indices: _Output
        updates: _Output
        T: _DType
        Tindices: _DType
        use_locking: bool
        bad_indices_policy: str
    def __init__(self, scope: _Scope, ref: _OperandLike, indices: _OperandLike, updates: _OperandLike, *, T: _DTypeLike = ..., Tindices: _DTypeLike = ..., use_locking: bool = ..., bad_indices_policy: str | bytes = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, ref: _OperandLike, indices: _OperandLike, updates: _OperandLike, *, T: _DTypeLike = ..., Tindices: _DTypeLike = ..., use_locking: bool = ..., bad_indices_policy: str | bytes = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class ResourceScatterNdMin(_CompoundOp):
    class _Inputs:
        ref: _Output
        indices: _Output
        updates: _Output
        T: _DType
        Tindices: _DType
        use_locking: bool
        bad_indices_policy: str
    def __init__(self, scope: _Scope, ref: _OperandLike, indices: _OperandLike, updates: _OperandLike, *, T: _DTypeLike = ..., Tindices: _DTypeLike = ..., use_locking: bool = ..., bad_indices_policy: str | bytes = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, ref: _OperandLike, indices: _OperandLike, updates: _OperandLike, *, T: _DTypeLike = ..., Tindices: _DTypeLike = ..., use_locking: bool = ..., bad_indices_policy: str | bytes = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class ResourceScatterNdSub(_CompoundOp):
    class _Inputs:
        ref: _Output
        indices: _Output
        updates: _Output
        T: _DType
        Tindices: _DType
        use_locking: bool
        bad_indices_policy: str
    def __init__(self, scope: _Scope, ref: _OperandLike, indices: _OperandLike, updates: _OperandLike, *, T: _DTypeLike = ..., Tindices: _DTypeLike = ..., use_locking: bool = ..., bad_indices_policy: str | bytes = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, ref: _OperandLike, indices: _OperandLike, updates: _OperandLike, *, T: _DTypeLike = ..., Tindices: _DTypeLike = ..., use_locking: bool = ..., bad_indices_policy: str | bytes = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class ResourceScatterNdUpdate(_CompoundOp):
    class _Inputs:
        ref: _Output
        indices: _Output
        updates: _Output
        T: _DType
        Tindices: _DType
        use_locking: bool
        bad_indices_policy: str
    def __init__(self, scope: _Scope, ref: _OperandLike, indices: _OperandLike, updates: _OperandLike, *, T: _DTypeLike = ..., Tindices: _DTypeLike = ..., use_locking: bool = ..., bad_indices_policy: str | bytes = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, ref: _OperandLike, indices: _OperandLike, updates: _OperandLike, *, T: _DTypeLike = ..., Tindices: _DTypeLike = ..., use_locking: bool = ..., bad_indices_policy: str | bytes = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class ResourceScatterSub(_CompoundOp):
    class _Inputs:
        resource: _Output
        indices: _Output
        updates: _Output
        dtype: _DType
        Tindices: _DType
    def __init__(self, scope: _Scope, resource: _OperandLike, indices: _OperandLike, updates: _OperandLike, *, dtype: _DTypeLike = ..., Tindices: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, resource: _OperandLike, indices: _OperandLike, updates: _OperandLike, *, dtype: _DTypeLike = ..., Tindices: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class ResourceScatterUpdate(_CompoundOp):
    class _Inputs:
        resource: _Output
        indices: _Output
        updates: _Output
        dtype: _DType
        Tindices: _DType
    def __init__(self, scope: _Scope, resource: _OperandLike, indices: _OperandLike, updates: _OperandLike, *, dtype: _DTypeLike = ..., Tindices: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, resource: _OperandLike, indices: _OperandLike, updates: _OperandLike, *, dtype: _DTypeLike = ..., Tindices: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class ResourceSparseApplyAdadelta(_CompoundOp):
    class _Inputs:
        var: _Output
        accum: _Output
        accum_update: _Output
        lr: _Output
        rho: _Output
        epsilon: _Output
        grad: _Output
        indices: _Output
        T: _DType
        Tindices: _DType
        use_locking: bool
    def __init__(self, scope: _Scope, var: _OperandLike, accum: _OperandLike, accum_update: _OperandLike, lr: _OperandLike, rho: _OperandLike, epsilon: _OperandLike, grad: _OperandLike, indices: _OperandLike, *, T: _DTypeLike = ..., Tindices: _DTypeLike = ..., use_locking: bool = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, var: _OperandLike, accum: _OperandLike, accum_update: _OperandLike, lr: _OperandLike, rho: _OperandLike, epsilon: _OperandLike, grad: _OperandLike, indices: _OperandLike, *, T: _DTypeLike = ..., Tindices: _DTypeLike = ..., use_locking: bool = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class ResourceSparseApplyAdagrad(_CompoundOp):
    class _Inputs:
        var: _Output
        accum: _Output
        lr: _Output
        grad: _Output
        indices: _Output
        T: _DType
        Tindices: _DType
        use_locking: bool
        update_slots: bool
    def __init__(self, scope: _Scope, var: _OperandLike, accum: _OperandLike, lr: _OperandLike, grad: _OperandLike, indices: _OperandLike, *, T: _DTypeLike = ..., Tindices: _DTypeLike = ..., use_locking: bool = ..., update_slots: bool = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, var: _OperandLike, accum: _OperandLike, lr: _OperandLike, grad: _OperandLike, indices: _OperandLike, *, T: _DTypeLike = ..., Tindices: _DTypeLike = ..., use_locking: bool = ..., update_slots: bool = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class ResourceSparseApplyAdagradV2(_CompoundOp):
    class _Inputs:
        var: _Output
        accum: _Output
        lr: _Output
        epsilon: _Output
        grad: _Output
        indices: _Output
        T: _DType
        Tindices: _DType
        use_locking: bool
        update_slots: bool
    def __init__(self, scope: _Scope, var: _OperandLike, accum: _OperandLike, lr: _OperandLike, epsilon: _OperandLike, grad: _OperandLike, indices: _OperandLike, *, T: _DTypeLike = ..., Tindices: _DTypeLike = ..., use_locking: bool = ..., update_slots: bool = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, var: _OperandLike, accum: _OperandLike, lr: _OperandLike, epsilon: _OperandLike, grad: _OperandLike, indices: _OperandLike, *, T: _DTypeLike = ..., Tindices: _DTypeLike = ..., use_locking: bool = ..., update_slots: bool = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class ResourceSparseApplyCenteredRMSProp(_CompoundOp):
    class _Inputs:
        var: _Output
        mg: _Output
        ms: _Output
        mom: _Output
        lr: _Output
        rho: _Output
        momentum: _Output
        epsilon: _Output
        grad: _Output
        indices: _Output
        T: _DType
        Tindices: _DType
        use_locking: bool
    def __init__(self, scope: _Scope, var: _OperandLike, mg: _OperandLike, ms: _OperandLike, mom: _OperandLike, lr: _OperandLike, rho: _OperandLike, momentum: _OperandLike, epsilon: _OperandLike, grad: _OperandLike, indices: _OperandLike, *, T: _DTypeLike = ..., Tindices: _DTypeLike = ..., use_locking: bool = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, var: _OperandLike, mg: _OperandLike, ms: _OperandLike, mom: _OperandLike, lr: _OperandLike, rho: _OperandLike, momentum: _OperandLike, epsilon: _OperandLike, grad: _OperandLike, indices: _OperandLike, *, T: _DTypeLike = ..., Tindices: _DTypeLike = ..., use_locking: bool = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class ResourceSparseApplyFtrl(_CompoundOp):
    class _Inputs:
        var: _Output
        accum: _Output
        linear: _Output
        grad: _Output
        indices: _Output
        lr: _Output
        l1: _Output
        l2: _Output
        lr_power: _Output
        T: _DType
        Tindices: _DType
        use_locking: bool
        multiply_linear_by_lr: bool
    def __init__(self, scope: _Scope, var: _OperandLike, accum: _OperandLike, linear: _OperandLike, grad: _OperandLike, indices: _OperandLike, lr: _OperandLike, l1: _OperandLike, l2: _OperandLike, lr_power: _OperandLike, *, T: _DTypeLike = ..., Tindices: _DTypeLike = ..., use_locking: bool = ..., multiply_linear_by_lr: bool = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, var: _OperandLike, accum: _OperandLike, linear: _OperandLike, grad: _OperandLike, indices: _OperandLike, lr: _OperandLike, l1: _OperandLike, l2: _OperandLike, lr_power: _OperandLike, *, T: _DTypeLike = ..., Tindices: _DTypeLike = ..., use_locking: bool = ..., multiply_linear_by_lr: bool = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class ResourceSparseApplyFtrlV2(_CompoundOp):
    class _Inputs:
        var: _Output
        accum: _Output
        linear: _Output
        grad: _Output
        indices: _Output
        lr: _Output
        l1: _Output
        l2: _Output
        l2_shrinkage: _Output
        lr_power: _Output
        T: _DType
        Tindices: _DType
        use_locking: bool
        multiply_linear_by_lr: bool
    def __init__(self, scope: _Scope, var: _OperandLike, accum: _OperandLike, linear: _OperandLike, grad: _OperandLike, indices: _OperandLike, lr: _OperandLike, l1: _OperandLike, l2: _OperandLike, l2_shrinkage: _OperandLike, lr_power: _OperandLike, *, T: _DTypeLike = ..., Tindices: _DTypeLike = ..., use_locking: bool = ..., multiply_linear_by_lr: bool = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, var: _OperandLike, accum: _OperandLike, linear: _OperandLike, grad: _OperandLike, indices: _OperandLike, lr: _OperandLike, l1: _OperandLike, l2: _OperandLike, l2_shrinkage: _OperandLike, lr_power: _OperandLike, *, T: _DTypeLike = ..., Tindices: _DTypeLike = ..., use_locking: bool = ..., multiply_linear_by_lr: bool = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class ResourceSparseApplyKerasMomentum(_CompoundOp):
    class _Inputs:
        var: _Output
        accum: _Output
        lr: _Output
        grad: _Output
        indices: _Output
        momentum: _Output
        T: _DType
        Tindices: _DType
        use_locking: bool
        use_nesterov: bool
    def __init__(self, scope: _Scope, var: _OperandLike, accum: _OperandLike, lr: _OperandLike, grad: _OperandLike, indices: _OperandLike, momentum: _OperandLike, *, T: _DTypeLike = ..., Tindices: _DTypeLike = ..., use_locking: bool = ..., use_nesterov: bool = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, var: _OperandLike, accum: _OperandLike, lr: _OperandLike, grad: _OperandLike, indices: _OperandLike, momentum: _OperandLike, *, T: _DTypeLike = ..., Tindices: _DTypeLike = ..., use_locking: bool = ..., use_nesterov: bool = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class ResourceSparseApplyMomentum(_CompoundOp):
    class _Inputs:
        var: _Output
        accum: _Output
        lr: _Output
        grad: _Output
        indices: _Output
        momentum: _Output
        T: _DType
        Tindices: _DType
        use_locking: bool
        use_nesterov: bool
    def __init__(self, scope: _Scope, var: _OperandLike, accum: _OperandLike, lr: _OperandLike, grad: _OperandLike, indices: _OperandLike, momentum: _OperandLike, *, T: _DTypeLike = ..., Tindices: _DTypeLike = ..., use_locking: bool = ..., use_nesterov: bool = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, var: _OperandLike, accum: _OperandLike, lr: _OperandLike, grad: _OperandLike, indices: _OperandLike, momentum: _OperandLike, *, T: _DTypeLike = ..., Tindices: _DTypeLike = ..., use_locking: bool = ..., use_nesterov: bool = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class ResourceSparseApplyProximalAdagrad(_CompoundOp):
    class _Inputs:
        var: _Output
        accum: _Output
        lr: _Output
        l1: _Output
        l2: _Output
        grad: _Output
        indices: _Output
        T: _DType
        Tindices: _DType
        use_locking: bool
    def __init__(self, scope: _Scope, var: _OperandLike, accum: _OperandLike, lr: _OperandLike, l1: _OperandLike, l2: _OperandLike, grad: _OperandLike, indices: _OperandLike, *, T: _DTypeLike = ..., Tindices: _DTypeLike = ..., use_locking: bool = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, var: _OperandLike, accum: _OperandLike, lr: _OperandLike, l1: _OperandLike, l2: _OperandLike, grad: _OperandLike, indices: _OperandLike, *, T: _DTypeLike = ..., Tindices: _DTypeLike = ..., use_locking: bool = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class ResourceSparseApplyProximalGradientDescent(_CompoundOp):
    class _Inputs:
        var: _Output
        alpha: _Output
        l1: _Output
        l2: _Output
        grad: _Output
        indices: _Output
        T: _DType
        Tindices: _DType
        use_locking: bool
    def __init__(self, scope: _Scope, var: _OperandLike, alpha: _OperandLike, l1: _OperandLike, l2: _OperandLike, grad: _OperandLike, indices: _OperandLike, *, T: _DTypeLike = ..., Tindices: _DTypeLike = ..., use_locking: bool = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, var: _OperandLike, alpha: _OperandLike, l1: _OperandLike, l2: _OperandLike, grad: _OperandLike, indices: _OperandLike, *, T: _DTypeLike = ..., Tindices: _DTypeLike = ..., use_locking: bool = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class ResourceSparseApplyRMSProp(_CompoundOp):
    class _Inputs:
        var: _Output
        ms: _Output
        mom: _Output
        lr: _Output
        rho: _Output
        momentum: _Output
        epsilon: _Output
        grad: _Output
        indices: _Output
        T: _DType
        Tindices: _DType
        use_locking: bool
    def __init__(self, scope: _Scope, var: _OperandLike, ms: _OperandLike, mom: _OperandLike, lr: _OperandLike, rho: _OperandLike, momentum: _OperandLike, epsilon: _OperandLike, grad: _OperandLike, indices: _OperandLike, *, T: _DTypeLike = ..., Tindices: _DTypeLike = ..., use_locking: bool = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, var: _OperandLike, ms: _OperandLike, mom: _OperandLike, lr: _OperandLike, rho: _OperandLike, momentum: _OperandLike, epsilon: _OperandLike, grad: _OperandLike, indices: _OperandLike, *, T: _DTypeLike = ..., Tindices: _DTypeLike = ..., use_locking: bool = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class ResourceStridedSliceAssign(_CompoundOp):
    class _Inputs:
        ref: _Output
        begin: _Output
        end: _Output
        strides: _Output
        value: _Output
        T: _DType
        Index: _DType
        begin_mask: int
        end_mask: int
        ellipsis_mask: int
        new_axis_mask: int
        shrink_axis_mask: int
    def __init__(self, scope: _Scope, ref: _OperandLike, begin: _OperandLike, end: _OperandLike, strides: _OperandLike, value: _OperandLike, *, T: _DTypeLike = ..., Index: _DTypeLike = ..., begin_mask: int = ..., end_mask: int = ..., ellipsis_mask: int = ..., new_axis_mask: int = ..., shrink_axis_mask: int = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, ref: _OperandLike, begin: _OperandLike, end: _OperandLike, strides: _OperandLike, value: _OperandLike, *, T: _DTypeLike = ..., Index: _DTypeLike = ..., begin_mask: int = ..., end_mask: int = ..., ellipsis_mask: int = ..., new_axis_mask: int = ..., shrink_axis_mask: int = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class Restore(_OperandOp):
    class _Inputs:
        file_pattern: _Output
        tensor_name: _Output
        dt: _DType
        preferred_shard: int
    tensor: _Output
    def __init__(self, scope: _Scope, file_pattern: _OperandLike, tensor_name: _OperandLike, dt: _DTypeLike, *, preferred_shard: int = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, file_pattern: _OperandLike, tensor_name: _OperandLike, dt: _DTypeLike, *, preferred_shard: int = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class RestoreSlice(_OperandOp):
    class _Inputs:
        file_pattern: _Output
        tensor_name: _Output
        shape_and_slice: _Output
        dt: _DType
        preferred_shard: int
    tensor: _Output
    def __init__(self, scope: _Scope, file_pattern: _OperandLike, tensor_name: _OperandLike, shape_and_slice: _OperandLike, dt: _DTypeLike, *, preferred_shard: int = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, file_pattern: _OperandLike, tensor_name: _OperandLike, shape_and_slice: _OperandLike, dt: _DTypeLike, *, preferred_shard: int = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class RestoreV2(_CompoundOp):
    class _Inputs:
        prefix: _Output
        tensor_names: _Output
        shape_and_slices: _Output
        dtypes: list[_DType]
    tensors: list[_Output]
    def __init__(self, scope: _Scope, prefix: _OperandLike, tensor_names: _OperandLike, shape_and_slices: _OperandLike, dtypes: _Sequence[_DTypeLike]) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, prefix: _OperandLike, tensor_names: _OperandLike, shape_and_slices: _OperandLike, dtypes: _Sequence[_DTypeLike]) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class Reverse(_OperandOp):
    class _Inputs:
        tensor: _Output
        dims: _Output
        T: _DType
    output: _Output
    def __init__(self, scope: _Scope, tensor: _OperandLike, dims: _OperandLike, *, T: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, tensor: _OperandLike, dims: _OperandLike, *, T: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class ReverseSequence(_OperandOp):
    class _Inputs:
        input: _Output
        seq_lengths: _Output
        seq_dim: int
        batch_dim: int
        T: _DType
        Tlen: _DType
    output: _Output
    def __init__(self, scope: _Scope, input: _OperandLike, seq_lengths: _OperandLike, seq_dim: int, *, batch_dim: int = ..., T: _DTypeLike = ..., Tlen: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, input: _OperandLike, seq_lengths: _OperandLike, seq_dim: int, *, batch_dim: int = ..., T: _DTypeLike = ..., Tlen: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class ReverseV2(_OperandOp):
    class _Inputs:
        tensor: _Output
        axis: _Output
        Tidx: _DType
        T: _DType
    output: _Output
    def __init__(self, scope: _Scope, tensor: _OperandLike, axis: _OperandLike, *, Tidx: _DTypeLike = ..., T: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, tensor: _OperandLike, axis: _OperandLike, *, Tidx: _DTypeLike = ..., T: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class RewriteDataset(_OperandOp):
    class _Inputs:
        input_dataset: _Output
        rewrite_name: _Output
        output_types: list[_DType]
        output_shapes: list[_Shape]
    handle: _Output
    def __init__(self, scope: _Scope, input_dataset: _OperandLike, rewrite_name: _OperandLike, output_types: _Sequence[_DTypeLike], output_shapes: _Sequence[_Sequence[int | None] | None]) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, input_dataset: _OperandLike, rewrite_name: _OperandLike, output_types: _Sequence[_DTypeLike], output_shapes: _Sequence[_Sequence[int | None] | None]) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class RightShift(_OperandOp):
    class _Inputs:
        x: _Output
        y: _Output
        T: _DType
    z: _Output
    def __init__(self, scope: _Scope, x: _OperandLike, y: _OperandLike, *, T: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, x: _OperandLike, y: _OperandLike, *, T: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class Rint(_OperandOp):
    class _Inputs:
        x: _Output
        T: _DType
    y: _Output
    def __init__(self, scope: _Scope, x: _OperandLike, *, T: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, x: _OperandLike, *, T: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class RngReadAndSkip(_OperandOp):
    class _Inputs:
        resource: _Output
        alg: _Output
        delta: _Output
    value: _Output
    def __init__(self, scope: _Scope, resource: _OperandLike, alg: _OperandLike, delta: _OperandLike) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, resource: _OperandLike, alg: _OperandLike, delta: _OperandLike) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class RngSkip(_CompoundOp):
    class _Inputs:
        resource: _Output
        algorithm: _Output
        delta: _Output
    def __init__(self, scope: _Scope, resource: _OperandLike, algorithm: _OperandLike, delta: _OperandLike) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, resource: _OperandLike, algorithm: _OperandLike, delta: _OperandLike) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class Roll(_OperandOp):
    class _Inputs:
        input: _Output
        shift: _Output
        axis: _Output
        T: _DType
        Tshift: _DType
        Taxis: _DType
    output: _Output
    def __init__(self, scope: _Scope, input: _OperandLike, shift: _OperandLike, axis: _OperandLike, *, T: _DTypeLike = ..., Tshift: _DTypeLike = ..., Taxis: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, input: _OperandLike, shift: _OperandLike, axis: _OperandLike, *, T: _DTypeLike = ..., Tshift: _DTypeLike = ..., Taxis: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class Round(_OperandOp):
    class _Inputs:
        x: _Output
        T: _DType
    y: _Output
    def __init__(self, scope: _Scope, x: _OperandLike, *, T: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, x: _OperandLike, *, T: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class Rsqrt(_OperandOp):
    class _Inputs:
        x: _Output
        T: _DType
    y: _Output
    def __init__(self, scope: _Scope, x: _OperandLike, *, T: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, x: _OperandLike, *, T: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class RsqrtGrad(_OperandOp):
    class _Inputs:
        y: _Output
        dy: _Output
        T: _DType
    z: _Output
    def __init__(self, scope: _Scope, y: _OperandLike, dy: _OperandLike, *, T: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, y: _OperandLike, dy: _OperandLike, *, T: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class SampleDistortedBoundingBox(_CompoundOp):
    class _Inputs:
        image_size: _Output
        bounding_boxes: _Output
        T: _DType
        seed: int
        seed2: int
        min_object_covered: float
        aspect_ratio_range: list[float]
        area_range: list[float]
        max_attempts: int
        use_image_if_no_bounding_boxes: bool
    begin: _Output
    size: _Output
    bboxes: _Output
    def __init__(self, scope: _Scope, image_size: _OperandLike, bounding_boxes: _OperandLike, *, T: _DTypeLike = ..., seed: int = ..., seed2: int = ..., min_object_covered: float = ..., aspect_ratio_range: _Sequence[float] = ..., area_range: _Sequence[float] = ..., max_attempts: int = ..., use_image_if_no_bounding_boxes: bool = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, image_size: _OperandLike, bounding_boxes: _OperandLike, *, T: _DTypeLike = ..., seed: int = ..., seed2: int = ..., min_object_covered: float = ..., aspect_ratio_range: _Sequence[float] = ..., area_range: _Sequence[float] = ..., max_attempts: int = ..., use_image_if_no_bounding_boxes: bool = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class SampleDistortedBoundingBoxV2(_CompoundOp):
    class _Inputs:
        image_size: _Output
        bounding_boxes: _Output
        min_object_covered: _Output
        T: _DType
        seed: int
        seed2: int
        aspect_ratio_range: list[float]
        area_range: list[float]
        max_attempts: int
        use_image_if_no_bounding_boxes: bool
    begin: _Output
    size: _Output
    bboxes: _Output
    def __init__(self, scope: _Scope, image_size: _OperandLike, bounding_boxes: _OperandLike, min_object_covered: _OperandLike, *, T: _DTypeLike = ..., seed: int = ..., seed2: int = ..., aspect_ratio_range: _Sequence[float] = ..., area_range: _Sequence[float] = ..., max_attempts: int = ..., use_image_if_no_bounding_boxes: bool = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, image_size: _OperandLike, bounding_boxes: _OperandLike, min_object_covered: _OperandLike, *, T: _DTypeLike = ..., seed: int = ..., seed2: int = ..., aspect_ratio_range: _Sequence[float] = ..., area_range: _Sequence[float] = ..., max_attempts: int = ..., use_image_if_no_bounding_boxes: bool = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class SaveV2(_CompoundOp):
    class _Inputs:
        prefix: _Output
        tensor_names: _Output
        shape_and_slices: _Output
        tensors: list[_Output]
        dtypes: list[_DType]
    def __init__(self, scope: _Scope, prefix: _OperandLike, tensor_names: _OperandLike, shape_and_slices: _OperandLike, tensors: _Iterable[_OperandLike], *, dtypes: _Sequence[_DTypeLike] = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, prefix: _OperandLike, tensor_names: _OperandLike, shape_and_slices: _OperandLike, tensors: _Iterable[_OperandLike], *, dtypes: _Sequence[_DTypeLike] = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class ScalarSummary(_OperandOp):
    class _Inputs:
        tags: _Output
        values: _Output
        T: _DType
    summary: _Output
    def __init__(self, scope: _Scope, tags: _OperandLike, values: _OperandLike, *, T: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, tags: _OperandLike, values: _OperandLike, *, T: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class ScaleAndTranslate(_OperandOp):
    class _Inputs:
        images: _Output
        size: _Output
        scale: _Output
        translation: _Output
        T: _DType
        kernel_type: str
        antialias: bool
    resized_images: _Output
    def __init__(self, scope: _Scope, images: _OperandLike, size: _OperandLike, scale: _OperandLike, translation: _OperandLike, *, T: _DTypeLike = ..., kernel_type: str | bytes = ..., antialias: bool = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, images: _OperandLike, size: _OperandLike, scale: _OperandLike, translation: _OperandLike, *, T: _DTypeLike = ..., kernel_type: str | bytes = ..., antialias: bool = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class ScaleAndTranslateGrad(_OperandOp):
    class _Inputs:
        grads: _Output
        original_image: _Output
        scale: _Output
        translation: _Output
        T: _DType
        kernel_type: str
        antialias: bool
    output: _Output
    def __init__(self, scope: _Scope, grads: _OperandLike, original_image: _OperandLike, scale: _OperandLike, translation: _OperandLike, *, T: _DTypeLike = ..., kernel_type: str | bytes = ..., antialias: bool = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, grads: _OperandLike, original_image: _OperandLike, scale: _OperandLike, translation: _OperandLike, *, T: _DTypeLike = ..., kernel_type: str | bytes = ..., antialias: bool = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class ScanDataset(_OperandOp):
    class _Inputs:
        input_dataset: _Output
        initial_state: list[_Output]
        other_arguments: list[_Output]
        f: _FunctionRef
        Tstate: list[_DType]
        Targuments: list[_DType]
        output_types: list[_DType]
        output_shapes: list[_Shape]
        preserve_cardinality: bool
        use_default_device: bool
        metadata: str
    handle: _Output
    def __init__(self, scope: _Scope, input_dataset: _OperandLike, initial_state: _Iterable[_OperandLike], other_arguments: _Iterable[_OperandLike], f: _Function, output_types: _Sequence[_DTypeLike], output_shapes: _Sequence[_Sequence[int | None] | None], *, Tstate: _Sequence[_DTypeLike] = ..., Targuments: _Sequence[_DTypeLike] = ..., preserve_cardinality: bool = ..., use_default_device: bool = ..., metadata: str | bytes = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, input_dataset: _OperandLike, initial_state: _Iterable[_OperandLike], other_arguments: _Iterable[_OperandLike], f: _Function, output_types: _Sequence[_DTypeLike], output_shapes: _Sequence[_Sequence[int | None] | None], *, Tstate: _Sequence[_DTypeLike] = ..., Targuments: _Sequence[_DTypeLike] = ..., preserve_cardinality: bool = ..., use_default_device: bool = ..., metadata: str | bytes = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class ScatterAdd(_OperandOp):
    class _Inputs:
        ref: _Output
        indices: _Output
        updates: _Output
        T: _DType
        Tindices: _DType
        use_locking: bool
    output_ref: _Output
    def __init__(self, scope: _Scope, ref: _OperandLike, indices: _OperandLike, updates: _OperandLike, *, T: _DTypeLike = ..., Tindices: _DTypeLike = ..., use_locking: bool = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, ref: _OperandLike, indices: _OperandLike, updates: _OperandLike, *, T: _DTypeLike = ..., Tindices: _DTypeLike = ..., use_locking: bool = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class ScatterDiv(_OperandOp):
    class _Inputs:
        ref: _Output
        indices: _Output
        updates: _Output
        T: _DType
        Tindices: _DType
        use_locking: bool
    output_ref: _Output
    def __init__(self, scope: _Scope, ref: _OperandLike, indices: _OperandLike, updates: _OperandLike, *, T: _DTypeLike = ..., Tindices: _DTypeLike = ..., use_locking: bool = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, ref: _OperandLike, indices: _OperandLike, updates: _OperandLike, *, T: _DTypeLike = ..., Tindices: _DTypeLike = ..., use_locking: bool = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class ScatterMax(_OperandOp):
    class _Inputs:
        ref: _Output
        indices: _Output
        updates: _Output
        T: _DType
        Tindices: _DType
        use_locking: bool
    output_ref: _Output
    def __init__(self, scope: _Scope, ref: _OperandLike, indices: _OperandLike, updates: _OperandLike, *, T: _DTypeLike = ..., Tindices: _DTypeLike = ..., use_locking: bool = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, ref: _OperandLike, indices: _OperandLike, updates: _OperandLike, *, T: _DTypeLike = ..., Tindices: _DTypeLike = ..., use_locking: bool = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class ScatterMin(_OperandOp):
    class _Inputs:
        ref: _Output
        indices: _Output
        updates: _Output
        T: _DType
        Tindices: _DType
        use_locking: bool
    output_ref: _Output
    def __init__(self, scope: _Scope, ref: _OperandLike, indices: _OperandLike, updates: _OperandLike, *, T: _DTypeLike = ..., Tindices: _DTypeLike = ..., use_locking: bool = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, ref: _OperandLike, indices: _OperandLike, updates: _OperandLike, *, T: _DTypeLike = ..., Tindices: _DTypeLike = ..., use_locking: bool = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class ScatterMul(_OperandOp):
    class _Inputs:
        ref: _Output
        indices: _Output
        updates: _Output
        T: _DType
        Tindices: _DType
        use_locking: bool
    output_ref: _Output
    def __init__(self, scope: _Scope, ref: _OperandLike, indices: _OperandLike, updates: _OperandLike, *, T: _DTypeLike = ..., Tindices: _DTypeLike = ..., use_locking: bool = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, ref: _OperandLike, indices: _OperandLike, updates: _OperandLike, *, T: _DTypeLike = ..., Tindices: _DTypeLike = ..., use_locking: bool = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class ScatterNd(_OperandOp):
    class _Inputs:
        indices: _Output
        updates: _Output
        shape: _Output
        T: _DType
        Tindices: _DType
        bad_indices_policy: str
    output: _Output
    def __init__(self, scope: _Scope, indices: _OperandLike, updates: _OperandLike, shape: _OperandLike, *, T: _DTypeLike = ..., Tindices: _DTypeLike = ..., bad_indices_policy: str | bytes = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, indices: _OperandLike, updates: _OperandLike, shape: _OperandLike, *, T: _DTypeLike = ..., Tindices: _DTypeLike = ..., bad_indices_policy: str | bytes = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class ScatterNdAdd(_OperandOp):
    class _Inputs:
        ref: _Output
        indices: _Output
        updates: _Output
        T: _DType
        Tindices: _DType
        use_locking: bool
        bad_indices_policy: str
    output_ref: _Output
    def __init__(self, scope: _Scope, ref: _OperandLike, indices: _OperandLike, updates: _OperandLike, *, T: _DTypeLike = ..., Tindices: _DTypeLike = ..., use_locking: bool = ..., bad_indices_policy: str | bytes = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, ref: _OperandLike, indices: _OperandLike, updates: _OperandLike, *, T: _DTypeLike = ..., Tindices: _DTypeLike = ..., use_locking: bool = ..., bad_indices_policy: str | bytes = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class ScatterNdMax(_OperandOp):
    class _Inputs:
        ref: _Output
        indices: _Output
        updates: _Output
        T: _DType
        Tindices: _DType
        use_locking: bool
        bad_indices_policy: str
    output_ref: _Output
    def __init__(self, scope: _Scope, ref: _OperandLike, indices: _OperandLike, updates: _OperandLike, *, T: _DTypeLike = ..., Tindices: _DTypeLike = ..., use_locking: bool = ..., bad_indices_policy: str | bytes = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, ref: _OperandLike, indices: _OperandLike, updates: _OperandLike, *, T: _DTypeLike = ..., Tindices: _DTypeLike = ..., use_locking: bool = ..., bad_indices_policy: str | bytes = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class ScatterNdMin(_OperandOp):
    class _Inputs:
        ref: _Output
        indices: _Output
        updates: _Output
        T: _DType
        Tindices: _DType
        use_locking: bool
        bad_indices_policy: str
    output_ref: _Output
    def __init__(self, scope: _Scope, ref: _OperandLike, indices: _OperandLike, updates: _OperandLike, *, T: _DTypeLike = ..., Tindices: _DTypeLike = ..., use_locking: bool = ..., bad_indices_policy: str | bytes = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, ref: _OperandLike, indices: _OperandLike, updates: _OperandLike, *, T: _DTypeLike = ..., Tindices: _DTypeLike = ..., use_locking: bool = ..., bad_indices_policy: str | bytes = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class ScatterNdNonAliasingAdd(_OperandOp):
    class _Inputs:
        input: _Output
        indices: _Output
        updates: _Output
        T: _DType
        Tindices: _DType
        bad_indices_policy: str
    output: _Output
    def __init__(self, scope: _Scope, input: _OperandLike, indices: _OperandLike, updates: _OperandLike, *, T: _DTypeLike = ..., Tindices: _DTypeLike = ..., bad_indices_policy: str | bytes = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, input: _OperandLike, indices: _OperandLike, updates: _OperandLike, *, T: _DTypeLike = ..., Tindices: _DTypeLike = ..., bad_indices_policy: str | bytes = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class ScatterNdSub(_OperandOp):
    class _Inputs:
        ref: _Output
        indices: _Output
        updates: _Output
        T: _DType
        Tindices: _DType
        use_locking: bool
        bad_indices_policy: str
    output_ref: _Output
    def __init__(self, scope: _Scope, ref: _OperandLike, indices: _OperandLike, updates: _OperandLike, *, T: _DTypeLike = ..., Tindices: _DTypeLike = ..., use_locking: bool = ..., bad_indices_policy: str | bytes = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, ref: _OperandLike, indices: _OperandLike, updates: _OperandLike, *, T: _DTypeLike = ..., Tindices: _DTypeLike = ..., use_locking: bool = ..., bad_indices_policy: str | bytes = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class ScatterNdUpdate(_OperandOp):
    class _Inputs:
        ref: _Output
        indices: _Output
        updates: _Output
        T: _DType
        Tindices: _DType
        use_locking: bool
        bad_indices_policy: str
    output_ref: _Output
    def __init__(self, scope: _Scope, ref: _OperandLike, indices: _OperandLike, updates: _OperandLike, *, T: _DTypeLike = ..., Tindices: _DTypeLike = ..., use_locking: bool = ..., bad_indices_policy: str | bytes = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, ref: _OperandLike, indices: _OperandLike, updates: _OperandLike, *, T: _DTypeLike = ..., Tindices: _DTypeLike = ..., use_locking: bool = ..., bad_indices_policy: str | bytes = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class ScatterSub(_OperandOp):
    class _Inputs:
        ref: _Output
        indices: _Output
        updates: _Output
        T: _DType
        Tindices: _DType
        use_locking: bool
    output_ref: _Output
    def __init__(self, scope: _Scope, ref: _OperandLike, indices: _OperandLike, updates: _OperandLike, *, T: _DTypeLike = ..., Tindices: _DTypeLike = ..., use_locking: bool = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, ref: _OperandLike, indices: _OperandLike, updates: _OperandLike, *, T: _DTypeLike = ..., Tindices: _DTypeLike = ..., use_locking: bool = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class ScatterUpdate(_OperandOp):
    class _Inputs:
        ref: _Output
        indices: _Output
        updates: _Output
        T: _DType
        Tindices: _DType
        use_locking: bool
    output_ref: _Output
    def __init__(self, scope: _Scope, ref: _OperandLike, indices: _OperandLike, updates: _OperandLike, *, T: _DTypeLike = ..., Tindices: _DTypeLike = ..., use_locking: bool = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, ref: _OperandLike, indices: _OperandLike, updates: _OperandLike, *, T: _DTypeLike = ..., Tindices: _DTypeLike = ..., use_locking: bool = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class SegmentMax(_OperandOp):
    class _Inputs:
        data: _Output
        segment_ids: _Output
        T: _DType
        Tindices: _DType
    output: _Output
    def __init__(self, scope: _Scope, data: _OperandLike, segment_ids: _OperandLike, *, T: _DTypeLike = ..., Tindices: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, data: _OperandLike, segment_ids: _OperandLike, *, T: _DTypeLike = ..., Tindices: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class SegmentMean(_OperandOp):
    class _Inputs:
        data: _Output
        segment_ids: _Output
        T: _DType
        Tindices: _DType
    output: _Output
    def __init__(self, scope: _Scope, data: _OperandLike, segment_ids: _OperandLike, *, T: _DTypeLike = ..., Tindices: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, data: _OperandLike, segment_ids: _OperandLike, *, T: _DTypeLike = ..., Tindices: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class SegmentMin(_OperandOp):
    class _Inputs:
        data: _Output
        segment_ids: _Output
        T: _DType
        Tindices: _DType
    output: _Output
    def __init__(self, scope: _Scope, data: _OperandLike, segment_ids: _OperandLike, *, T: _DTypeLike = ..., Tindices: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, data: _OperandLike, segment_ids: _OperandLike, *, T: _DTypeLike = ..., Tindices: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class SegmentProd(_OperandOp):
    class _Inputs:
        data: _Output
        segment_ids: _Output
        T: _DType
        Tindices: _DType
    output: _Output
    def __init__(self, scope: _Scope, data: _OperandLike, segment_ids: _OperandLike, *, T: _DTypeLike = ..., Tindices: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, data: _OperandLike, segment_ids: _OperandLike, *, T: _DTypeLike = ..., Tindices: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class SegmentSum(_OperandOp):
    class _Inputs:
        data: _Output
        segment_ids: _Output
        T: _DType
        Tindices: _DType
    output: _Output
    def __init__(self, scope: _Scope, data: _OperandLike, segment_ids: _OperandLike, *, T: _DTypeLike = ..., Tindices: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, data: _OperandLike, segment_ids: _OperandLike, *, T: _DTypeLike = ..., Tindices: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class Select(_OperandOp):
    class _Inputs:
        condition: _Output
        t: _Output
        e: _Output
        T: _DType
    output: _Output
    def __init__(self, scope: _Scope, condition: _OperandLike, t: _OperandLike, e: _OperandLike, *, T: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, condition: _OperandLike, t: _OperandLike, e: _OperandLike, *, T: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class SelectV2(_OperandOp):
    class _Inputs:
        condition: _Output
        t: _Output
        e: _Output
        T: _DType
    output: _Output
    def __init__(self, scope: _Scope, condition: _OperandLike, t: _OperandLike, e: _OperandLike, *, T: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, condition: _OperandLike, t: _OperandLike, e: _OperandLike, *, T: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class SelfAdjointEigV2(_CompoundOp):
    class _Inputs:
        input: _Output
        compute_v: bool
        T: _DType
    e: _Output
    v: _Output
    def __init__(self, scope: _Scope, input: _OperandLike, *, compute_v: bool = ..., T: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, input: _OperandLike, *, compute_v: bool = ..., T: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class Selu(_OperandOp):
    class _Inputs:
        features: _Output
        T: _DType
    activations: _Output
    def __init__(self, scope: _Scope, features: _OperandLike, *, T: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, features: _OperandLike, *, T: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class SeluGrad(_OperandOp):
    class _Inputs:
        gradients: _Output
        outputs: _Output
        T: _DType
    backprops: _Output
    def __init__(self, scope: _Scope, gradients: _OperandLike, outputs: _OperandLike, *, T: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, gradients: _OperandLike, outputs: _OperandLike, *, T: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class SerializeIterator(_OperandOp):
    class _Inputs:
        resource_handle: _Output
        external_state_policy: int
    serialized: _Output
    def __init__(self, scope: _Scope, resource_handle: _OperandLike, *, external_state_policy: int = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, resource_handle: _OperandLike, *, external_state_policy: int = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class SerializeManySparse(_OperandOp):
    class _Inputs:
        sparse_indices: _Output
        sparse_values: _Output
        sparse_shape: _Output
        T: _DType
        out_type: _DType
    serialized_sparse: _Output
    def __init__(self, scope: _Scope, sparse_indices: _OperandLike, sparse_values: _OperandLike, sparse_shape: _OperandLike, *, T: _DTypeLike = ..., out_type: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, sparse_indices: _OperandLike, sparse_values: _OperandLike, sparse_shape: _OperandLike, *, T: _DTypeLike = ..., out_type: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class SerializeSparse(_OperandOp):
    class _Inputs:
        sparse_indices: _Output
        sparse_values: _Output
        sparse_shape: _Output
        T: _DType
        out_type: _DType
    serialized_sparse: _Output
    def __init__(self, scope: _Scope, sparse_indices: _OperandLike, sparse_values: _OperandLike, sparse_shape: _OperandLike, *, T: _DTypeLike = ..., out_type: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, sparse_indices: _OperandLike, sparse_values: _OperandLike, sparse_shape: _OperandLike, *, T: _DTypeLike = ..., out_type: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class SerializeTensor(_OperandOp):
    class _Inputs:
        tensor: _Output
        T: _DType
    serialized: _Output
    def __init__(self, scope: _Scope, tensor: _OperandLike, *, T: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, tensor: _OperandLike, *, T: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class SetSize(_OperandOp):
    class _Inputs:
        set_indices: _Output
        set_values: _Output
        set_shape: _Output
        validate_indices: bool
        T: _DType
    size: _Output
    def __init__(self, scope: _Scope, set_indices: _OperandLike, set_values: _OperandLike, set_shape: _OperandLike, *, validate_indices: bool = ..., T: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, set_indices: _OperandLike, set_values: _OperandLike, set_shape: _OperandLike, *, validate_indices: bool = ..., T: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class Shape(_OperandOp):
    class _Inputs:
        input: _Output
        T: _DType
        out_type: _DType
    output: _Output
    def __init__(self, scope: _Scope, input: _OperandLike, *, T: _DTypeLike = ..., out_type: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, input: _OperandLike, *, T: _DTypeLike = ..., out_type: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class ShapeN(_CompoundOp):
    class _Inputs:
        input: list[_Output]
        N: int
        T: _DType
        out_type: _DType
    output: list[_Output]
    def __init__(self, scope: _Scope, input: _Iterable[_OperandLike], *, T: _DTypeLike = ..., out_type: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, input: _Iterable[_OperandLike], *, T: _DTypeLike = ..., out_type: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class ShardDataset(_OperandOp):
    class _Inputs:
        input_dataset: _Output
        num_shards: _Output
        index: _Output
        require_non_empty: bool
        output_types: list[_DType]
        output_shapes: list[_Shape]
        metadata: str
    handle: _Output
    def __init__(self, scope: _Scope, input_dataset: _OperandLike, num_shards: _OperandLike, index: _OperandLike, output_types: _Sequence[_DTypeLike], output_shapes: _Sequence[_Sequence[int | None] | None], *, require_non_empty: bool = ..., metadata: str | bytes = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, input_dataset: _OperandLike, num_shards: _OperandLike, index: _OperandLike, output_types: _Sequence[_DTypeLike], output_shapes: _Sequence[_Sequence[int | None] | None], *, require_non_empty: bool = ..., metadata: str | bytes = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class ShardedFilename(_OperandOp):
    class _Inputs:
        basename: _Output
        shard: _Output
        num_shards: _Output
    filename: _Output
    def __init__(self, scope: _Scope, basename: _OperandLike, shard: _OperandLike, num_shards: _OperandLike) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, basename: _OperandLike, shard: _OperandLike, num_shards: _OperandLike) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class ShardedFilespec(_OperandOp):
    class _Inputs:
        basename: _Output
        num_shards: _Output
    filename: _Output
    def __init__(self, scope: _Scope, basename: _OperandLike, num_shards: _OperandLike) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, basename: _OperandLike, num_shards: _OperandLike) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class ShuffleAndRepeatDataset(_OperandOp):
    class _Inputs:
        input_dataset: _Output
        buffer_size: _Output
        seed: _Output
        seed2: _Output
        count: _Output
        output_types: list[_DType]
        output_shapes: list[_Shape]
        reshuffle_each_iteration: bool
        metadata: str
    handle: _Output
    def __init__(self, scope: _Scope, input_dataset: _OperandLike, buffer_size: _OperandLike, seed: _OperandLike, seed2: _OperandLike, count: _OperandLike, output_types: _Sequence[_DTypeLike], output_shapes: _Sequence[_Sequence[int | None] | None], *, reshuffle_each_iteration: bool = ..., metadata: str | bytes = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, input_dataset: _OperandLike, buffer_size: _OperandLike, seed: _OperandLike, seed2: _OperandLike, count: _OperandLike, output_types: _Sequence[_DTypeLike], output_shapes: _Sequence[_Sequence[int | None] | None], *, reshuffle_each_iteration: bool = ..., metadata: str | bytes = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class ShuffleAndRepeatDatasetV2(_OperandOp):
    class _Inputs:
        input_dataset: _Output
        buffer_size: _Output
        seed: _Output
        seed2: _Output
        count: _Output
        seed_generator: _Output
        reshuffle_each_iteration: bool
        output_types: list[_DType]
        output_shapes: list[_Shape]
        metadata: str
    handle: _Output
    def __init__(self, scope: _Scope, input_dataset: _OperandLike, buffer_size: _OperandLike, seed: _OperandLike, seed2: _OperandLike, count: _OperandLike, seed_generator: _OperandLike, output_types: _Sequence[_DTypeLike], output_shapes: _Sequence[_Sequence[int | None] | None], *, reshuffle_each_iteration: bool = ..., metadata: str | bytes = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, input_dataset: _OperandLike, buffer_size: _OperandLike, seed: _OperandLike, seed2: _OperandLike, count: _OperandLike, seed_generator: _OperandLike, output_types: _Sequence[_DTypeLike], output_shapes: _Sequence[_Sequence[int | None] | None], *, reshuffle_each_iteration: bool = ..., metadata: str | bytes = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class ShuffleDataset(_OperandOp):
    class _Inputs:
        input_dataset: _Output
        buffer_size: _Output
        seed: _Output
        seed2: _Output
        reshuffle_each_iteration: bool
        output_types: list[_DType]
        output_shapes: list[_Shape]
        metadata: str
    handle: _Output
    def __init__(self, scope: _Scope, input_dataset: _OperandLike, buffer_size: _OperandLike, seed: _OperandLike, seed2: _OperandLike, output_types: _Sequence[_DTypeLike], output_shapes: _Sequence[_Sequence[int | None] | None], *, reshuffle_each_iteration: bool = ..., metadata: str | bytes = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, input_dataset: _OperandLike, buffer_size: _OperandLike, seed: _OperandLike, seed2: _OperandLike, output_types: _Sequence[_DTypeLike], output_shapes: _Sequence[_Sequence[int | None] | None], *, reshuffle_each_iteration: bool = ..., metadata: str | bytes = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class ShuffleDatasetV2(_OperandOp):
    class _Inputs:
        input_dataset: _Output
        buffer_size: _Output
        seed_generator: _Output
        output_types: list[_DType]
        output_shapes: list[_Shape]
        metadata: str
    handle: _Output
    def __init__(self, scope: _Scope, input_dataset: _OperandLike, buffer_size: _OperandLike, seed_generator: _OperandLike, output_types: _Sequence[_DTypeLike], output_shapes: _Sequence[_Sequence[int | None] | None], *, metadata: str | bytes = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, input_dataset: _OperandLike, buffer_size: _OperandLike, seed_generator: _OperandLike, output_types: _Sequence[_DTypeLike], output_shapes: _Sequence[_Sequence[int | None] | None], *, metadata: str | bytes = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class ShuffleDatasetV3(_OperandOp):
    class _Inputs:
        input_dataset: _Output
        buffer_size: _Output
        seed: _Output
        seed2: _Output
        seed_generator: _Output
        reshuffle_each_iteration: bool
        output_types: list[_DType]
        output_shapes: list[_Shape]
        metadata: str
    handle: _Output
    def __init__(self, scope: _Scope, input_dataset: _OperandLike, buffer_size: _OperandLike, seed: _OperandLike, seed2: _OperandLike, seed_generator: _OperandLike, output_types: _Sequence[_DTypeLike], output_shapes: _Sequence[_Sequence[int | None] | None], *, reshuffle_each_iteration: bool = ..., metadata: str | bytes = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, input_dataset: _OperandLike, buffer_size: _OperandLike, seed: _OperandLike, seed2: _OperandLike, seed_generator: _OperandLike, output_types: _Sequence[_DTypeLike], output_shapes: _Sequence[_Sequence[int | None] | None], *, reshuffle_each_iteration: bool = ..., metadata: str | bytes = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class Sigmoid(_OperandOp):
    class _Inputs:
        x: _Output
        T: _DType
    y: _Output
    def __init__(self, scope: _Scope, x: _OperandLike, *, T: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, x: _OperandLike, *, T: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class SigmoidGrad(_OperandOp):
    class _Inputs:
        y: _Output
        dy: _Output
        T: _DType
    z: _Output
    def __init__(self, scope: _Scope, y: _OperandLike, dy: _OperandLike, *, T: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, y: _OperandLike, dy: _OperandLike, *, T: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class Sign(_OperandOp):
    class _Inputs:
        x: _Output
        T: _DType
    y: _Output
    def __init__(self, scope: _Scope, x: _OperandLike, *, T: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, x: _OperandLike, *, T: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class Sin(_OperandOp):
    class _Inputs:
        x: _Output
        T: _DType
    y: _Output
    def __init__(self, scope: _Scope, x: _OperandLike, *, T: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, x: _OperandLike, *, T: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class Sinh(_OperandOp):
    class _Inputs:
        x: _Output
        T: _DType
    y: _Output
    def __init__(self, scope: _Scope, x: _OperandLike, *, T: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, x: _OperandLike, *, T: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class Size(_OperandOp):
    class _Inputs:
        input: _Output
        T: _DType
        out_type: _DType
    output: _Output
    def __init__(self, scope: _Scope, input: _OperandLike, *, T: _DTypeLike = ..., out_type: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, input: _OperandLike, *, T: _DTypeLike = ..., out_type: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class SkipDataset(_OperandOp):
    class _Inputs:
        input_dataset: _Output
        count: _Output
        output_types: list[_DType]
        output_shapes: list[_Shape]
        metadata: str
    handle: _Output
    def __init__(self, scope: _Scope, input_dataset: _OperandLike, count: _OperandLike, output_types: _Sequence[_DTypeLike], output_shapes: _Sequence[_Sequence[int | None] | None], *, metadata: str | bytes = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, input_dataset: _OperandLike, count: _OperandLike, output_types: _Sequence[_DTypeLike], output_shapes: _Sequence[_Sequence[int | None] | None], *, metadata: str | bytes = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class Slice(_OperandOp):
    class _Inputs:
        input: _Output
        begin: _Output
        size: _Output
        T: _DType
        Index: _DType
    output: _Output
    def __init__(self, scope: _Scope, input: _OperandLike, begin: _OperandLike, size: _OperandLike, *, T: _DTypeLike = ..., Index: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, input: _OperandLike, begin: _OperandLike, size: _OperandLike, *, T: _DTypeLike = ..., Index: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class SlidingWindowDataset(_OperandOp):
    class _Inputs:
        input_dataset: _Output
        window_size: _Output
        window_shift: _Output
        window_stride: _Output
        drop_remainder: bool
        output_types: list[_DType]
        output_shapes: list[_Shape]
    handle: _Output
    def __init__(self, scope: _Scope, input_dataset: _OperandLike, window_size: _OperandLike, window_shift: _OperandLike, window_stride: _OperandLike, output_types: _Sequence[_DTypeLike], output_shapes: _Sequence[_Sequence[int | None] | None], *, drop_remainder: bool = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, input_dataset: _OperandLike, window_size: _OperandLike, window_shift: _OperandLike, window_stride: _OperandLike, output_types: _Sequence[_DTypeLike], output_shapes: _Sequence[_Sequence[int | None] | None], *, drop_remainder: bool = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class Snapshot(_OperandOp):
    class _Inputs:
        input: _Output
        T: _DType
    output: _Output
    def __init__(self, scope: _Scope, input: _OperandLike, *, T: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, input: _OperandLike, *, T: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class Softmax(_OperandOp):
    class _Inputs:
        logits: _Output
        T: _DType
    softmax: _Output
    def __init__(self, scope: _Scope, logits: _OperandLike, *, T: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, logits: _OperandLike, *, T: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class SoftmaxCrossEntropyWithLogits(_CompoundOp):
    class _Inputs:
        features: _Output
        labels: _Output
        T: _DType
    loss: _Output
    backprop: _Output
    def __init__(self, scope: _Scope, features: _OperandLike, labels: _OperandLike, *, T: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, features: _OperandLike, labels: _OperandLike, *, T: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class Softplus(_OperandOp):
    class _Inputs:
        features: _Output
        T: _DType
    activations: _Output
    def __init__(self, scope: _Scope, features: _OperandLike, *, T: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, features: _OperandLike, *, T: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class SoftplusGrad(_OperandOp):
    class _Inputs:
        gradients: _Output
        features: _Output
        T: _DType
    backprops: _Output
    def __init__(self, scope: _Scope, gradients: _OperandLike, features: _OperandLike, *, T: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, gradients: _OperandLike, features: _OperandLike, *, T: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class Softsign(_OperandOp):
    class _Inputs:
        features: _Output
        T: _DType
    activations: _Output
    def __init__(self, scope: _Scope, features: _OperandLike, *, T: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, features: _OperandLike, *, T: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class SoftsignGrad(_OperandOp):
    class _Inputs:
        gradients: _Output
        features: _Output
        T: _DType
    backprops: _Output
    def __init__(self, scope: _Scope, gradients: _OperandLike, features: _OperandLike, *, T: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, gradients: _OperandLike, features: _OperandLike, *, T: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class SpaceToBatch(_OperandOp):
    class _Inputs:
        input: _Output
        paddings: _Output
        T: _DType
        Tpaddings: _DType
        block_size: int
    output: _Output
    def __init__(self, scope: _Scope, input: _OperandLike, paddings: _OperandLike, block_size: int, *, T: _DTypeLike = ..., Tpaddings: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, input: _OperandLike, paddings: _OperandLike, block_size: int, *, T: _DTypeLike = ..., Tpaddings: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class SpaceToBatchND(_OperandOp):
    class _Inputs:
        input: _Output
        block_shape: _Output
        paddings: _Output
        T: _DType
        Tblock_shape: _DType
        Tpaddings: _DType
    output: _Output
    def __init__(self, scope: _Scope, input: _OperandLike, block_shape: _OperandLike, paddings: _OperandLike, *, T: _DTypeLike = ..., Tblock_shape: _DTypeLike = ..., Tpaddings: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, input: _OperandLike, block_shape: _OperandLike, paddings: _OperandLike, *, T: _DTypeLike = ..., Tblock_shape: _DTypeLike = ..., Tpaddings: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class SpaceToDepth(_OperandOp):
    class _Inputs:
        input: _Output
        T: _DType
        block_size: int
        data_format: str
    output: _Output
    def __init__(self, scope: _Scope, input: _OperandLike, block_size: int, *, T: _DTypeLike = ..., data_format: str | bytes = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, input: _OperandLike, block_size: int, *, T: _DTypeLike = ..., data_format: str | bytes = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class SparseAdd(_CompoundOp):
    class _Inputs:
        a_indices: _Output
        a_values: _Output
        a_shape: _Output
        b_indices: _Output
        b_values: _Output
        b_shape: _Output
        thresh: _Output
        T: _DType
        Treal: _DType
    sum_indices: _Output
    sum_values: _Output
    sum_shape: _Output
    def __init__(self, scope: _Scope, a_indices: _OperandLike, a_values: _OperandLike, a_shape: _OperandLike, b_indices: _OperandLike, b_values: _OperandLike, b_shape: _OperandLike, thresh: _OperandLike, *, T: _DTypeLike = ..., Treal: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, a_indices: _OperandLike, a_values: _OperandLike, a_shape: _OperandLike, b_indices: _OperandLike, b_values: _OperandLike, b_shape: _OperandLike, thresh: _OperandLike, *, T: _DTypeLike = ..., Treal: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class SparseAddGrad(_CompoundOp):
    class _Inputs:
        backprop_val_grad: _Output
        a_indices: _Output
        b_indices: _Output
        sum_indices: _Output
        T: _DType
    a_val_grad: _Output
    b_val_grad: _Output
    def __init__(self, scope: _Scope, backprop_val_grad: _OperandLike, a_indices: _OperandLike, b_indices: _OperandLike, sum_indices: _OperandLike, *, T: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, backprop_val_grad: _OperandLike, a_indices: _OperandLike, b_indices: _OperandLike, sum_indices: _OperandLike, *, T: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class SparseApplyAdadelta(_OperandOp):
    class _Inputs:
        var: _Output
        accum: _Output
        accum_update: _Output
        lr: _Output
        rho: _Output
        epsilon: _Output
        grad: _Output
        indices: _Output
        T: _DType
        Tindices: _DType
        use_locking: bool
    out: _Output
    def __init__(self, scope: _Scope, var: _OperandLike, accum: _OperandLike, accum_update: _OperandLike, lr: _OperandLike, rho: _OperandLike, epsilon: _OperandLike, grad: _OperandLike, indices: _OperandLike, *, T: _DTypeLike = ..., Tindices: _DTypeLike = ..., use_locking: bool = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, var: _OperandLike, accum: _OperandLike, accum_update: _OperandLike, lr: _OperandLike, rho: _OperandLike, epsilon: _OperandLike, grad: _OperandLike, indices: _OperandLike, *, T: _DTypeLike = ..., Tindices: _DTypeLike = ..., use_locking: bool = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class SparseApplyAdagrad(_OperandOp):
    class _Inputs:
        var: _Output
        accum: _Output
        lr: _Output
        grad: _Output
        indices: _Output
        T: _DType
        Tindices: _DType
        use_locking: bool
        update_slots: bool
    out: _Output
    def __init__(self, scope: _Scope, var: _OperandLike, accum: _OperandLike, lr: _OperandLike, grad: _OperandLike, indices: _OperandLike, *, T: _DTypeLike = ..., Tindices: _DTypeLike = ..., use_locking: bool = ..., update_slots: bool = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, var: _OperandLike, accum: _OperandLike, lr: _OperandLike, grad: _OperandLike, indices: _OperandLike, *, T: _DTypeLike = ..., Tindices: _DTypeLike = ..., use_locking: bool = ..., update_slots: bool = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class SparseApplyAdagradV2(_OperandOp):
    class _Inputs:
        var: _Output
        accum: _Output
        lr: _Output
        epsilon: _Output
        grad: _Output
        indices: _Output
        T: _DType
        Tindices: _DType
        use_locking: bool
        update_slots: bool
    out: _Output
    def __init__(self, scope: _Scope, var: _OperandLike, accum: _OperandLike, lr: _OperandLike, epsilon: _OperandLike, grad: _OperandLike, indices: _OperandLike, *, T: _DTypeLike = ..., Tindices: _DTypeLike = ..., use_locking: bool = ..., update_slots: bool = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, var: _OperandLike, accum: _OperandLike, lr: _OperandLike, epsilon: _OperandLike, grad: _OperandLike, indices: _OperandLike, *, T: _DTypeLike = ..., Tindices: _DTypeLike = ..., use_locking: bool = ..., update_slots: bool = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class SparseApplyCenteredRMSProp(_OperandOp):
    class _Inputs:
        var: _Output
        mg: _Output
        ms: _Output
        mom: _Output
        lr: _Output
        rho: _Output
        momentum: _Output
        epsilon: _Output
        grad: _Output
        indices: _Output
        T: _DType
        Tindices: _DType
        use_locking: bool
    out: _Output
    def __init__(self, scope: _Scope, var: _OperandLike, mg: _OperandLike, ms: _OperandLike, mom: _OperandLike, lr: _OperandLike, rho: _OperandLike, momentum: _OperandLike, epsilon: _OperandLike, grad: _OperandLike, indices: _OperandLike, *, T: _DTypeLike = ..., Tindices: _DTypeLike = ..., use_locking: bool = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, var: _OperandLike, mg: _OperandLike, ms: _OperandLike, mom: _OperandLike, lr: _OperandLike, rho: _OperandLike, momentum: _OperandLike, epsilon: _OperandLike, grad: _OperandLike, indices: _OperandLike, *, T: _DTypeLike = ..., Tindices: _DTypeLike = ..., use_locking: bool = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class SparseApplyFtrl(_OperandOp):
    class _Inputs:
        var: _Output
        accum: _Output
        linear: _Output
        grad: _Output
        indices: _Output
        lr: _Output
        l1: _Output
        l2: _Output
        lr_power: _Output
        T: _DType
        Tindices: _DType
        use_locking: bool
        multiply_linear_by_lr: bool
    out: _Output
    def __init__(self, scope: _Scope, var: _OperandLike, accum: _OperandLike, linear: _OperandLike, grad: _OperandLike, indices: _OperandLike, lr: _OperandLike, l1: _OperandLike, l2: _OperandLike, lr_power: _OperandLike, *, T: _DTypeLike = ..., Tindices: _DTypeLike = ..., use_locking: bool = ..., multiply_linear_by_lr: bool = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, var: _OperandLike, accum: _OperandLike, linear: _OperandLike, grad: _OperandLike, indices: _OperandLike, lr: _OperandLike, l1: _OperandLike, l2: _OperandLike, lr_power: _OperandLike, *, T: _DTypeLike = ..., Tindices: _DTypeLike = ..., use_locking: bool = ..., multiply_linear_by_lr: bool = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class SparseApplyFtrlV2(_OperandOp):
    class _Inputs:
        var: _Output
        accum: _Output
        linear: _Output
        grad: _Output
        indices: _Output
        lr: _Output
        l1: _Output
        l2: _Output
        l2_shrinkage: _Output
        lr_power: _Output
        T: _DType
        Tindices: _DType
        use_locking: bool
        multiply_linear_by_lr: bool
    out: _Output
    def __init__(self, scope: _Scope, var: _OperandLike, accum: _OperandLike, linear: _OperandLike, grad: _OperandLike, indices: _OperandLike, lr: _OperandLike, l1: _OperandLike, l2: _OperandLike, l2_shrinkage: _OperandLike, lr_power: _OperandLike, *, T: _DTypeLike = ..., Tindices: _DTypeLike = ..., use_locking: bool = ..., multiply_linear_by_lr: bool = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, var: _OperandLike, accum: _OperandLike, linear: _OperandLike, grad: _OperandLike, indices: _OperandLike, lr: _OperandLike, l1: _OperandLike, l2: _OperandLike, l2_shrinkage: _OperandLike, lr_power: _OperandLike, *, T: _DTypeLike = ..., Tindices: _DTypeLike = ..., use_locking: bool = ..., multiply_linear_by_lr: bool = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class SparseApplyMomentum(_OperandOp):
    class _Inputs:
        var: _Output
        accum: _Output
        lr: _Output
        grad: _Output
        indices: _Output
        momentum: _Output
        T: _DType
        Tindices: _DType
        use_locking: bool
        use_nesterov: bool
    out: _Output
    def __init__(self, scope: _Scope, var: _OperandLike, accum: _OperandLike, lr: _OperandLike, grad: _OperandLike, indices: _OperandLike, momentum: _OperandLike, *, T: _DTypeLike = ..., Tindices: _DTypeLike = ..., use_locking: bool = ..., use_nesterov: bool = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, var: _OperandLike, accum: _OperandLike, lr: _OperandLike, grad: _OperandLike, indices: _OperandLike, momentum: _OperandLike, *, T: _DTypeLike = ..., Tindices: _DTypeLike = ..., use_locking: bool = ..., use_nesterov: bool = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class SparseApplyProximalAdagrad(_OperandOp):
    class _Inputs:
        var: _Output
        accum: _Output
        lr: _Output
        l1: _Output
        l2: _Output
        grad: _Output
        indices: _Output
        T: _DType
        Tindices: _DType
        use_locking: bool
    out: _Output
    def __init__(self, scope: _Scope, var: _OperandLike, accum: _OperandLike, lr: _OperandLike, l1: _OperandLike, l2: _OperandLike, grad: _OperandLike, indices: _OperandLike, *, T: _DTypeLike = ..., Tindices: _DTypeLike = ..., use_locking: bool = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, var: _OperandLike, accum: _OperandLike, lr: _OperandLike, l1: _OperandLike, l2: _OperandLike, grad: _OperandLike, indices: _OperandLike, *, T: _DTypeLike = ..., Tindices: _DTypeLike = ..., use_locking: bool = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class SparseApplyProximalGradientDescent(_OperandOp):
    class _Inputs:
        var: _Output
        alpha: _Output
        l1: _Output
        l2: _Output
        grad: _Output
        indices: _Output
        T: _DType
        Tindices: _DType
        use_locking: bool
    out: _Output
    def __init__(self, scope: _Scope, var: _OperandLike, alpha: _OperandLike, l1: _OperandLike, l2: _OperandLike, grad: _OperandLike, indices: _OperandLike, *, T: _DTypeLike = ..., Tindices: _DTypeLike = ..., use_locking: bool = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, var: _OperandLike, alpha: _OperandLike, l1: _OperandLike, l2: _OperandLike, grad: _OperandLike, indices: _OperandLike, *, T: _DTypeLike = ..., Tindices: _DTypeLike = ..., use_locking: bool = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class SparseApplyRMSProp(_OperandOp):
    class _Inputs:
        var: _Output
        ms: _Output
        mom: _Output
        lr: _Output
        rho: _Output
        momentum: _Output
        epsilon: _Output
        grad: _Output
        indices: _Output
        T: _DType
        Tindices: _DType
        use_locking: bool
    out: _Output
    def __init__(self, scope: _Scope, var: _OperandLike, ms: _OperandLike, mom: _OperandLike, lr: _OperandLike, rho: _OperandLike, momentum: _OperandLike, epsilon: _OperandLike, grad: _OperandLike, indices: _OperandLike, *, T: _DTypeLike = ..., Tindices: _DTypeLike = ..., use_locking: bool = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, var: _OperandLike, ms: _OperandLike, mom: _OperandLike, lr: _OperandLike, rho: _OperandLike, momentum: _OperandLike, epsilon: _OperandLike, grad: _OperandLike, indices: _OperandLike, *, T: _DTypeLike = ..., Tindices: _DTypeLike = ..., use_locking: bool = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class SparseBincount(_OperandOp):
    class _Inputs:
        indices: _Output
        values: _Output
        dense_shape: _Output
        size: _Output
        weights: _Output
        Tidx: _DType
        T: _DType
        binary_output: bool
    output: _Output
    def __init__(self, scope: _Scope, indices: _OperandLike, values: _OperandLike, dense_shape: _OperandLike, size: _OperandLike, weights: _OperandLike, *, Tidx: _DTypeLike = ..., T: _DTypeLike = ..., binary_output: bool = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, indices: _OperandLike, values: _OperandLike, dense_shape: _OperandLike, size: _OperandLike, weights: _OperandLike, *, Tidx: _DTypeLike = ..., T: _DTypeLike = ..., binary_output: bool = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class SparseConcat(_CompoundOp):
    class _Inputs:
        indices: list[_Output]
        values: list[_Output]
        shapes: list[_Output]
        concat_dim: int
        N: int
        T: _DType
    output_indices: _Output
    output_values: _Output
    output_shape: _Output
    def __init__(self, scope: _Scope, indices: _Iterable[_OperandLike], values: _Iterable[_OperandLike], shapes: _Iterable[_OperandLike], concat_dim: int, *, T: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, indices: _Iterable[_OperandLike], values: _Iterable[_OperandLike], shapes: _Iterable[_OperandLike], concat_dim: int, *, T: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class SparseCross(_CompoundOp):
    class _Inputs:
        indices: list[_Output]
        values: list[_Output]
        shapes: list[_Output]
        dense_inputs: list[_Output]
        N: int
        hashed_output: bool
        num_buckets: int
        hash_key: int
        sparse_types: list[_DType]
        dense_types: list[_DType]
        out_type: _DType
        internal_type: _DType
    output_indices: _Output
    output_values: _Output
    output_shape: _Output
    def __init__(self, scope: _Scope, indices: _Iterable[_OperandLike], values: _Iterable[_OperandLike], shapes: _Iterable[_OperandLike], dense_inputs: _Iterable[_OperandLike], hashed_output: bool, num_buckets: int, hash_key: int, out_type: _DTypeLike, internal_type: _DTypeLike, *, sparse_types: _Sequence[_DTypeLike] = ..., dense_types: _Sequence[_DTypeLike] = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, indices: _Iterable[_OperandLike], values: _Iterable[_OperandLike], shapes: _Iterable[_OperandLike], dense_inputs: _Iterable[_OperandLike], hashed_output: bool, num_buckets: int, hash_key: int, out_type: _DTypeLike, internal_type: _DTypeLike, *, sparse_types: _Sequence[_DTypeLike] = ..., dense_types: _Sequence[_DTypeLike] = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class SparseCrossHashed(_CompoundOp):
    class _Inputs:
        indices: list[_Output]
        values: list[_Output]
        shapes: list[_Output]
        dense_inputs: list[_Output]
        num_buckets: _Output
        strong_hash: _Output
        salt: _Output
        N: int
        sparse_types: list[_DType]
        dense_types: list[_DType]
    output_indices: _Output
    output_values: _Output
    output_shape: _Output
    def __init__(self, scope: _Scope, indices: _Iterable[_OperandLike], values: _Iterable[_OperandLike], shapes: _Iterable[_OperandLike], dense_inputs: _Iterable[_OperandLike], num_buckets: _OperandLike, strong_hash: _OperandLike, salt: _OperandLike, *, sparse_types: _Sequence[_DTypeLike] = ..., dense_types: _Sequence[_DTypeLike] = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, indices: _Iterable[_OperandLike], values: _Iterable[_OperandLike], shapes: _Iterable[_OperandLike], dense_inputs: _Iterable[_OperandLike], num_buckets: _OperandLike, strong_hash: _OperandLike, salt: _OperandLike, *, sparse_types: _Sequence[_DTypeLike] = ..., dense_types: _Sequence[_DTypeLike] = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class SparseCrossV2(_CompoundOp):
    class _Inputs:
        indices: list[_Output]
        values: list[_Output]
        shapes: list[_Output]
        dense_inputs: list[_Output]
        sep: _Output
        N: int
        sparse_types: list[_DType]
        dense_types: list[_DType]
    output_indices: _Output
    output_values: _Output
    output_shape: _Output
    def __init__(self, scope: _Scope, indices: _Iterable[_OperandLike], values: _Iterable[_OperandLike], shapes: _Iterable[_OperandLike], dense_inputs: _Iterable[_OperandLike], sep: _OperandLike, *, sparse_types: _Sequence[_DTypeLike] = ..., dense_types: _Sequence[_DTypeLike] = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, indices: _Iterable[_OperandLike], values: _Iterable[_OperandLike], shapes: _Iterable[_OperandLike], dense_inputs: _Iterable[_OperandLike], sep: _OperandLike, *, sparse_types: _Sequence[_DTypeLike] = ..., dense_types: _Sequence[_DTypeLike] = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class SparseDenseCwiseAdd(_OperandOp):
    class _Inputs:
        sp_indices: _Output
        sp_values: _Output
        sp_shape: _Output
        dense: _Output
        T: _DType
    output: _Output
    def __init__(self, scope: _Scope, sp_indices: _OperandLike, sp_values: _OperandLike, sp_shape: _OperandLike, dense: _OperandLike, *, T: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, sp_indices: _OperandLike, sp_values: _OperandLike, sp_shape: _OperandLike, dense: _OperandLike, *, T: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class SparseDenseCwiseDiv(_OperandOp):
    class _Inputs:
        sp_indices: _Output
        sp_values: _Output
        sp_shape: _Output
        dense: _Output
        T: _DType
    output: _Output
    def __init__(self, scope: _Scope, sp_indices: _OperandLike, sp_values: _OperandLike, sp_shape: _OperandLike, dense: _OperandLike, *, T: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, sp_indices: _OperandLike, sp_values: _OperandLike, sp_shape: _OperandLike, dense: _OperandLike, *, T: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class SparseDenseCwiseMul(_OperandOp):
    class _Inputs:
        sp_indices: _Output
        sp_values: _Output
        sp_shape: _Output
        dense: _Output
        T: _DType
    output: _Output
    def __init__(self, scope: _Scope, sp_indices: _OperandLike, sp_values: _OperandLike, sp_shape: _OperandLike, dense: _OperandLike, *, T: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, sp_indices: _OperandLike, sp_values: _OperandLike, sp_shape: _OperandLike, dense: _OperandLike, *, T: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class SparseFillEmptyRows(_CompoundOp):
    class _Inputs:
        indices: _Output
        values: _Output
        dense_shape: _Output
        default_value: _Output
        T: _DType
    output_indices: _Output
    output_values: _Output
    empty_row_indicator: _Output
    reverse_index_map: _Output
    def __init__(self, scope: _Scope, indices: _OperandLike, values: _OperandLike, dense_shape: _OperandLike, default_value: _OperandLike, *, T: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, indices: _OperandLike, values: _OperandLike, dense_shape: _OperandLike, default_value: _OperandLike, *, T: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class SparseFillEmptyRowsGrad(_CompoundOp):
    class _Inputs:
        reverse_index_map: _Output
        grad_values: _Output
        T: _DType
    d_values: _Output
    d_default_value: _Output
    def __init__(self, scope: _Scope, reverse_index_map: _OperandLike, grad_values: _OperandLike, *, T: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, reverse_index_map: _OperandLike, grad_values: _OperandLike, *, T: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class SparseMatMul(_OperandOp):
    class _Inputs:
        a: _Output
        b: _Output
        transpose_a: bool
        transpose_b: bool
        a_is_sparse: bool
        b_is_sparse: bool
        Ta: _DType
        Tb: _DType
    product: _Output
    def __init__(self, scope: _Scope, a: _OperandLike, b: _OperandLike, *, transpose_a: bool = ..., transpose_b: bool = ..., a_is_sparse: bool = ..., b_is_sparse: bool = ..., Ta: _DTypeLike = ..., Tb: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, a: _OperandLike, b: _OperandLike, *, transpose_a: bool = ..., transpose_b: bool = ..., a_is_sparse: bool = ..., b_is_sparse: bool = ..., Ta: _DTypeLike = ..., Tb: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class SparseReduceMax(_OperandOp):
    class _Inputs:
        input_indices: _Output
        input_values: _Output
        input_shape: _Output
        reduction_axes: _Output
        keep_dims: bool
        T: _DType
    output: _Output
    def __init__(self, scope: _Scope, input_indices: _OperandLike, input_values: _OperandLike, input_shape: _OperandLike, reduction_axes: _OperandLike, *, keep_dims: bool = ..., T: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, input_indices: _OperandLike, input_values: _OperandLike, input_shape: _OperandLike, reduction_axes: _OperandLike, *, keep_dims: bool = ..., T: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class SparseReduceMaxSparse(_CompoundOp):
    class _Inputs:
        input_indices: _Output
        input_values: _Output
        input_shape: _Output
        reduction_axes: _Output
        keep_dims: bool
        T: _DType
    output_indices: _Output
    output_values: _Output
    output_shape: _Output
    def __init__(self, scope: _Scope, input_indices: _OperandLike, input_values: _OperandLike, input_shape: _OperandLike, reduction_axes: _OperandLike, *, keep_dims: bool = ..., T: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, input_indices: _OperandLike, input_values: _OperandLike, input_shape: _OperandLike, reduction_axes: _OperandLike, *, keep_dims: bool = ..., T: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class SparseReduceSum(_OperandOp):
    class _Inputs:
        input_indices: _Output
        input_values: _Output
        input_shape: _Output
        reduction_axes: _Output
        keep_dims: bool
        T: _DType
    output: _Output
    def __init__(self, scope: _Scope, input_indices: _OperandLike, input_values: _OperandLike, input_shape: _OperandLike, reduction_axes: _OperandLike, *, keep_dims: bool = ..., T: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, input_indices: _OperandLike, input_values: _OperandLike, input_shape: _OperandLike, reduction_axes: _OperandLike, *, keep_dims: bool = ..., T: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class SparseReduceSumSparse(_CompoundOp):
    class _Inputs:
        input_indices: _Output
        input_values: _Output
        input_shape: _Output
        reduction_axes: _Output
        keep_dims: bool
        T: _DType
    output_indices: _Output
    output_values: _Output
    output_shape: _Output
    def __init__(self, scope: _Scope, input_indices: _OperandLike, input_values: _OperandLike, input_shape: _OperandLike, reduction_axes: _OperandLike, *, keep_dims: bool = ..., T: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, input_indices: _OperandLike, input_values: _OperandLike, input_shape: _OperandLike, reduction_axes: _OperandLike, *, keep_dims: bool = ..., T: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class SparseReorder(_CompoundOp):
    class _Inputs:
        input_indices: _Output
        input_values: _Output
        input_shape: _Output
        T: _DType
    output_indices: _Output
    output_values: _Output
    def __init__(self, scope: _Scope, input_indices: _OperandLike, input_values: _OperandLike, input_shape: _OperandLike, *, T: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, input_indices: _OperandLike, input_values: _OperandLike, input_shape: _OperandLike, *, T: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class SparseReshape(_CompoundOp):
    class _Inputs:
        input_indices: _Output
        input_shape: _Output
        new_shape: _Output
    output_indices: _Output
    output_shape: _Output
    def __init__(self, scope: _Scope, input_indices: _OperandLike, input_shape: _OperandLike, new_shape: _OperandLike) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, input_indices: _OperandLike, input_shape: _OperandLike, new_shape: _OperandLike) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class SparseSegmentMean(_OperandOp):
    class _Inputs:
        data: _Output
        indices: _Output
        segment_ids: _Output
        T: _DType
        Tidx: _DType
        Tsegmentids: _DType
        sparse_gradient: bool
    output: _Output
    def __init__(self, scope: _Scope, data: _OperandLike, indices: _OperandLike, segment_ids: _OperandLike, *, T: _DTypeLike = ..., Tidx: _DTypeLike = ..., Tsegmentids: _DTypeLike = ..., sparse_gradient: bool = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, data: _OperandLike, indices: _OperandLike, segment_ids: _OperandLike, *, T: _DTypeLike = ..., Tidx: _DTypeLike = ..., Tsegmentids: _DTypeLike = ..., sparse_gradient: bool = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class SparseSegmentMeanGrad(_OperandOp):
    class _Inputs:
        grad: _Output
        indices: _Output
        segment_ids: _Output
        output_dim0: _Output
        T: _DType
        Tidx: _DType
        Tsegmentids: _DType
    output: _Output
    def __init__(self, scope: _Scope, grad: _OperandLike, indices: _OperandLike, segment_ids: _OperandLike, output_dim0: _OperandLike, *, T: _DTypeLike = ..., Tidx: _DTypeLike = ..., Tsegmentids: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, grad: _OperandLike, indices: _OperandLike, segment_ids: _OperandLike, output_dim0: _OperandLike, *, T: _DTypeLike = ..., Tidx: _DTypeLike = ..., Tsegmentids: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class SparseSegmentMeanGradV2(_CompoundOp):
    class _Inputs:
        grad: _Output
        indices: _Output
        segment_ids: _Output
        dense_output_dim0: _Output
        T: _DType
        Tidx: _DType
        Tsegmentids: _DType
    output: _Output
    sorted_unique_indices: _Output
    def __init__(self, scope: _Scope, grad: _OperandLike, indices: _OperandLike, segment_ids: _OperandLike, dense_output_dim0: _OperandLike, *, T: _DTypeLike = ..., Tidx: _DTypeLike = ..., Tsegmentids: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, grad: _OperandLike, indices: _OperandLike, segment_ids: _OperandLike, dense_output_dim0: _OperandLike, *, T: _DTypeLike = ..., Tidx: _DTypeLike = ..., Tsegmentids: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class SparseSegmentMeanWithNumSegments(_OperandOp):
    class _Inputs:
        data: _Output
        indices: _Output
        segment_ids: _Output
        num_segments: _Output
        T: _DType
        Tidx: _DType
        Tnumsegments: _DType
        Tsegmentids: _DType
        sparse_gradient: bool
    output: _Output
    def __init__(self, scope: _Scope, data: _OperandLike, indices: _OperandLike, segment_ids: _OperandLike, num_segments: _OperandLike, *, T: _DTypeLike = ..., Tidx: _DTypeLike = ..., Tnumsegments: _DTypeLike = ..., Tsegmentids: _DTypeLike = ..., sparse_gradient: bool = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, data: _OperandLike, indices: _OperandLike, segment_ids: _OperandLike, num_segments: _OperandLike, *, T: _DTypeLike = ..., Tidx: _DTypeLike = ..., Tnumsegments: _DTypeLike = ..., Tsegmentids: _DTypeLike = ..., sparse_gradient: bool = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class SparseSegmentSqrtN(_OperandOp):
    class _Inputs:
        data: _Output
        indices: _Output
        segment_ids: _Output
        T: _DType
        Tidx: _DType
        Tsegmentids: _DType
        sparse_gradient: bool
    output: _Output
    def __init__(self, scope: _Scope, data: _OperandLike, indices: _OperandLike, segment_ids: _OperandLike, *, T: _DTypeLike = ..., Tidx: _DTypeLike = ..., Tsegmentids: _DTypeLike = ..., sparse_gradient: bool = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, data: _OperandLike, indices: _OperandLike, segment_ids: _OperandLike, *, T: _DTypeLike = ..., Tidx: _DTypeLike = ..., Tsegmentids: _DTypeLike = ..., sparse_gradient: bool = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class SparseSegmentSqrtNGrad(_OperandOp):
    class _Inputs:
        grad: _Output
        indices: _Output
        segment_ids: _Output
        output_dim0: _Output
        T: _DType
        Tidx: _DType
        Tsegmentids: _DType
    output: _Output
    def __init__(self, scope: _Scope, grad: _OperandLike, indices: _OperandLike, segment_ids: _OperandLike, output_dim0: _OperandLike, *, T: _DTypeLike = ..., Tidx: _DTypeLike = ..., Tsegmentids: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, grad: _OperandLike, indices: _OperandLike, segment_ids: _OperandLike, output_dim0: _OperandLike, *, T: _DTypeLike = ..., Tidx: _DTypeLike = ..., Tsegmentids: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class SparseSegmentSqrtNGradV2(_CompoundOp):
    class _Inputs:
        grad: _Output
        indices: _Output
        segment_ids: _Output
        dense_output_dim0: _Output
        T: _DType
        Tidx: _DType
        Tsegmentids: _DType
    output: _Output
    sorted_unique_indices: _Output
    def __init__(self, scope: _Scope, grad: _OperandLike, indices: _OperandLike, segment_ids: _OperandLike, dense_output_dim0: _OperandLike, *, T: _DTypeLike = ..., Tidx: _DTypeLike = ..., Tsegmentids: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, grad: _OperandLike, indices: _OperandLike, segment_ids: _OperandLike, dense_output_dim0: _OperandLike, *, T: _DTypeLike = ..., Tidx: _DTypeLike = ..., Tsegmentids: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class SparseSegmentSqrtNWithNumSegments(_OperandOp):
    class _Inputs:
        data: _Output
        indices: _Output
        segment_ids: _Output
        num_segments: _Output
        T: _DType
        Tidx: _DType
        Tnumsegments: _DType
        Tsegmentids: _DType
        sparse_gradient: bool
    output: _Output
    def __init__(self, scope: _Scope, data: _OperandLike, indices: _OperandLike, segment_ids: _OperandLike, num_segments: _OperandLike, *, T: _DTypeLike = ..., Tidx: _DTypeLike = ..., Tnumsegments: _DTypeLike = ..., Tsegmentids: _DTypeLike = ..., sparse_gradient: bool = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, data: _OperandLike, indices: _OperandLike, segment_ids: _OperandLike, num_segments: _OperandLike, *, T: _DTypeLike = ..., Tidx: _DTypeLike = ..., Tnumsegments: _DTypeLike = ..., Tsegmentids: _DTypeLike = ..., sparse_gradient: bool = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class SparseSegmentSum(_OperandOp):
    class _Inputs:
        data: _Output
        indices: _Output
        segment_ids: _Output
        T: _DType
        Tidx: _DType
        Tsegmentids: _DType
        sparse_gradient: bool
    output: _Output
    def __init__(self, scope: _Scope, data: _OperandLike, indices: _OperandLike, segment_ids: _OperandLike, *, T: _DTypeLike = ..., Tidx: _DTypeLike = ..., Tsegmentids: _DTypeLike = ..., sparse_gradient: bool = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, data: _OperandLike, indices: _OperandLike, segment_ids: _OperandLike, *, T: _DTypeLike = ..., Tidx: _DTypeLike = ..., Tsegmentids: _DTypeLike = ..., sparse_gradient: bool = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class SparseSegmentSumGrad(_OperandOp):
    class _Inputs:
        grad: _Output
        indices: _Output
        segment_ids: _Output
        output_dim0: _Output
        T: _DType
        Tidx: _DType
        Tsegmentids: _DType
    output: _Output
    def __init__(self, scope: _Scope, grad: _OperandLike, indices: _OperandLike, segment_ids: _OperandLike, output_dim0: _OperandLike, *, T: _DTypeLike = ..., Tidx: _DTypeLike = ..., Tsegmentids: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, grad: _OperandLike, indices: _OperandLike, segment_ids: _OperandLike, output_dim0: _OperandLike, *, T: _DTypeLike = ..., Tidx: _DTypeLike = ..., Tsegmentids: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class SparseSegmentSumGradV2(_CompoundOp):
    class _Inputs:
        grad: _Output
        indices: _Output
        segment_ids: _Output
        dense_output_dim0: _Output
        T: _DType
        Tidx: _DType
        Tsegmentids: _DType
    output: _Output
    sorted_unique_indices: _Output
    def __init__(self, scope: _Scope, grad: _OperandLike, indices: _OperandLike, segment_ids: _OperandLike, dense_output_dim0: _OperandLike, *, T: _DTypeLike = ..., Tidx: _DTypeLike = ..., Tsegmentids: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, grad: _OperandLike, indices: _OperandLike, segment_ids: _OperandLike, dense_output_dim0: _OperandLike, *, T: _DTypeLike = ..., Tidx: _DTypeLike = ..., Tsegmentids: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class SparseSegmentSumWithNumSegments(_OperandOp):
    class _Inputs:
        data: _Output
        indices: _Output
        segment_ids: _Output
        num_segments: _Output
        T: _DType
        Tidx: _DType
        Tnumsegments: _DType
        Tsegmentids: _DType
        sparse_gradient: bool
    output: _Output
    def __init__(self, scope: _Scope, data: _OperandLike, indices: _OperandLike, segment_ids: _OperandLike, num_segments: _OperandLike, *, T: _DTypeLike = ..., Tidx: _DTypeLike = ..., Tnumsegments: _DTypeLike = ..., Tsegmentids: _DTypeLike = ..., sparse_gradient: bool = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, data: _OperandLike, indices: _OperandLike, segment_ids: _OperandLike, num_segments: _OperandLike, *, T: _DTypeLike = ..., Tidx: _DTypeLike = ..., Tnumsegments: _DTypeLike = ..., Tsegmentids: _DTypeLike = ..., sparse_gradient: bool = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class SparseSlice(_CompoundOp):
    class _Inputs:
        indices: _Output
        values: _Output
        shape: _Output
        start: _Output
        size: _Output
        T: _DType
    output_indices: _Output
    output_values: _Output
    output_shape: _Output
    def __init__(self, scope: _Scope, indices: _OperandLike, values: _OperandLike, shape: _OperandLike, start: _OperandLike, size: _OperandLike, *, T: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, indices: _OperandLike, values: _OperandLike, shape: _OperandLike, start: _OperandLike, size: _OperandLike, *, T: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class SparseSliceGrad(_OperandOp):
    class _Inputs:
        backprop_val_grad: _Output
        input_indices: _Output
        input_start: _Output
        output_indices: _Output
        T: _DType
    val_grad: _Output
    def __init__(self, scope: _Scope, backprop_val_grad: _OperandLike, input_indices: _OperandLike, input_start: _OperandLike, output_indices: _OperandLike, *, T: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, backprop_val_grad: _OperandLike, input_indices: _OperandLike, input_start: _OperandLike, output_indices: _OperandLike, *, T: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class SparseSoftmax(_OperandOp):
    class _Inputs:
        sp_indices: _Output
        sp_values: _Output
        sp_shape: _Output
        T: _DType
    output: _Output
    def __init__(self, scope: _Scope, sp_indices: _OperandLike, sp_values: _OperandLike, sp_shape: _OperandLike, *, T: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, sp_indices: _OperandLike, sp_values: _OperandLike, sp_shape: _OperandLike, *, T: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class SparseSoftmaxCrossEntropyWithLogits(_CompoundOp):
    class _Inputs:
        features: _Output
        labels: _Output
        T: _DType
        Tlabels: _DType
    loss: _Output
    backprop: _Output
    def __init__(self, scope: _Scope, features: _OperandLike, labels: _OperandLike, *, T: _DTypeLike = ..., Tlabels: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, features: _OperandLike, labels: _OperandLike, *, T: _DTypeLike = ..., Tlabels: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class SparseSparseMaximum(_CompoundOp):
    class _Inputs:
        a_indices: _Output
        a_values: _Output
        a_shape: _Output
        b_indices: _Output
        b_values: _Output
        b_shape: _Output
        T: _DType
    output_indices: _Output
    output_values: _Output
    def __init__(self, scope: _Scope, a_indices: _OperandLike, a_values: _OperandLike, a_shape: _OperandLike, b_indices: _OperandLike, b_values: _OperandLike, b_shape: _OperandLike, *, T: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, a_indices: _OperandLike, a_values: _OperandLike, a_shape: _OperandLike, b_indices: _OperandLike, b_values: _OperandLike, b_shape: _OperandLike, *, T: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class SparseSparseMinimum(_CompoundOp):
    class _Inputs:
        a_indices: _Output
        a_values: _Output
        a_shape: _Output
        b_indices: _Output
        b_values: _Output
        b_shape: _Output
        T: _DType
    output_indices: _Output
    output_values: _Output
    def __init__(self, scope: _Scope, a_indices: _OperandLike, a_values: _OperandLike, a_shape: _OperandLike, b_indices: _OperandLike, b_values: _OperandLike, b_shape: _OperandLike, *, T: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, a_indices: _OperandLike, a_values: _OperandLike, a_shape: _OperandLike, b_indices: _OperandLike, b_values: _OperandLike, b_shape: _OperandLike, *, T: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class SparseSplit(_CompoundOp):
    class _Inputs:
        split_dim: _Output
        indices: _Output
        values: _Output
        shape: _Output
        num_split: int
        T: _DType
    output_indices: list[_Output]
    output_values: list[_Output]
    output_shape: list[_Output]
    def __init__(self, scope: _Scope, split_dim: _OperandLike, indices: _OperandLike, values: _OperandLike, shape: _OperandLike, num_split: int, *, T: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, split_dim: _OperandLike, indices: _OperandLike, values: _OperandLike, shape: _OperandLike, num_split: int, *, T: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class SparseTensorDenseAdd(_OperandOp):
    class _Inputs:
        a_indices: _Output
        a_values: _Output
        a_shape: _Output
        b: _Output
        T: _DType
        Tindices: _DType
    output: _Output
    def __init__(self, scope: _Scope, a_indices: _OperandLike, a_values: _OperandLike, a_shape: _OperandLike, b: _OperandLike, *, T: _DTypeLike = ..., Tindices: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, a_indices: _OperandLike, a_values: _OperandLike, a_shape: _OperandLike, b: _OperandLike, *, T: _DTypeLike = ..., Tindices: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class SparseTensorDenseMatMul(_OperandOp):
    class _Inputs:
        a_indices: _Output
        a_values: _Output
        a_shape: _Output
        b: _Output
        T: _DType
        Tindices: _DType
        adjoint_a: bool
        adjoint_b: bool
    product: _Output
    def __init__(self, scope: _Scope, a_indices: _OperandLike, a_values: _OperandLike, a_shape: _OperandLike, b: _OperandLike, *, T: _DTypeLike = ..., Tindices: _DTypeLike = ..., adjoint_a: bool = ..., adjoint_b: bool = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, a_indices: _OperandLike, a_values: _OperandLike, a_shape: _OperandLike, b: _OperandLike, *, T: _DTypeLike = ..., Tindices: _DTypeLike = ..., adjoint_a: bool = ..., adjoint_b: bool = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class SparseTensorSliceDataset(_OperandOp):
    class _Inputs:
        indices: _Output
        values: _Output
        dense_shape: _Output
        Tvalues: _DType
    handle: _Output
    def __init__(self, scope: _Scope, indices: _OperandLike, values: _OperandLike, dense_shape: _OperandLike, *, Tvalues: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, indices: _OperandLike, values: _OperandLike, dense_shape: _OperandLike, *, Tvalues: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class SparseToDense(_OperandOp):
    class _Inputs:
        sparse_indices: _Output
        output_shape: _Output
        sparse_values: _Output
        default_value: _Output
        validate_indices: bool
        T: _DType
        Tindices: _DType
    dense: _Output
    def __init__(self, scope: _Scope, sparse_indices: _OperandLike, output_shape: _OperandLike, sparse_values: _OperandLike, default_value: _OperandLike, *, validate_indices: bool = ..., T: _DTypeLike = ..., Tindices: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, sparse_indices: _OperandLike, output_shape: _OperandLike, sparse_values: _OperandLike, default_value: _OperandLike, *, validate_indices: bool = ..., T: _DTypeLike = ..., Tindices: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class SparseToSparseSetOperation(_CompoundOp):
    class _Inputs:
        set1_indices: _Output
        set1_values: _Output
        set1_shape: _Output
        set2_indices: _Output
        set2_values: _Output
        set2_shape: _Output
        set_operation: str
        validate_indices: bool
        T: _DType
    result_indices: _Output
    result_values: _Output
    result_shape: _Output
    def __init__(self, scope: _Scope, set1_indices: _OperandLike, set1_values: _OperandLike, set1_shape: _OperandLike, set2_indices: _OperandLike, set2_values: _OperandLike, set2_shape: _OperandLike, set_operation: str | bytes, *, validate_indices: bool = ..., T: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, set1_indices: _OperandLike, set1_values: _OperandLike, set1_shape: _OperandLike, set2_indices: _OperandLike, set2_values: _OperandLike, set2_shape: _OperandLike, set_operation: str | bytes, *, validate_indices: bool = ..., T: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class Spence(_OperandOp):
    class _Inputs:
        x: _Output
        T: _DType
    y: _Output
    def __init__(self, scope: _Scope, x: _OperandLike, *, T: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, x: _OperandLike, *, T: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class Split(_CompoundOp):
    class _Inputs:
        split_dim: _Output
        value: _Output
        num_split: int
        T: _DType
    output: list[_Output]
    def __init__(self, scope: _Scope, split_dim: _OperandLike, value: _OperandLike, num_split: int, *, T: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, split_dim: _OperandLike, value: _OperandLike, num_split: int, *, T: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class SplitV(_CompoundOp):
    class _Inputs:
        value: _Output
        size_splits: _Output
        split_dim: _Output
        num_split: int
        T: _DType
        Tlen: _DType
    output: list[_Output]
    def __init__(self, scope: _Scope, value: _OperandLike, size_splits: _OperandLike, split_dim: _OperandLike, num_split: int, *, T: _DTypeLike = ..., Tlen: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, value: _OperandLike, size_splits: _OperandLike, split_dim: _OperandLike, num_split: int, *, T: _DTypeLike = ..., Tlen: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class Sqrt(_OperandOp):
    class _Inputs:
        x: _Output
        T: _DType
    y: _Output
    def __init__(self, scope: _Scope, x: _OperandLike, *, T: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, x: _OperandLike, *, T: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class SqrtGrad(_OperandOp):
    class _Inputs:
        y: _Output
        dy: _Output
        T: _DType
    z: _Output
    def __init__(self, scope: _Scope, y: _OperandLike, dy: _OperandLike, *, T: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, y: _OperandLike, dy: _OperandLike, *, T: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class Square(_OperandOp):
    class _Inputs:
        x: _Output
        T: _DType
    y: _Output
    def __init__(self, scope: _Scope, x: _OperandLike, *, T: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, x: _OperandLike, *, T: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class SquaredDifference(_OperandOp):
    class _Inputs:
        x: _Output
        y: _Output
        T: _DType
    z: _Output
    def __init__(self, scope: _Scope, x: _OperandLike, y: _OperandLike, *, T: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, x: _OperandLike, y: _OperandLike, *, T: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class Squeeze(_OperandOp):
    class _Inputs:
        input: _Output
        T: _DType
        squeeze_dims: list[int]
    output: _Output
    def __init__(self, scope: _Scope, input: _OperandLike, *, T: _DTypeLike = ..., squeeze_dims: _Sequence[int] = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, input: _OperandLike, *, T: _DTypeLike = ..., squeeze_dims: _Sequence[int] = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class Stack(_OperandOp):
    class _Inputs:
        elem_type: _DType
        stack_name: str
    handle: _Output
    def __init__(self, scope: _Scope, elem_type: _DTypeLike, *, stack_name: str | bytes = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, elem_type: _DTypeLike, *, stack_name: str | bytes = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class StackClose(_CompoundOp):
    class _Inputs:
        handle: _Output
    def __init__(self, scope: _Scope, handle: _OperandLike) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, handle: _OperandLike) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class StackCloseV2(_CompoundOp):
    class _Inputs:
        handle: _Output
    def __init__(self, scope: _Scope, handle: _OperandLike) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, handle: _OperandLike) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class StackPop(_OperandOp):
    class _Inputs:
        handle: _Output
        elem_type: _DType
    elem: _Output
    def __init__(self, scope: _Scope, handle: _OperandLike, elem_type: _DTypeLike) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, handle: _OperandLike, elem_type: _DTypeLike) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class StackPopV2(_OperandOp):
    class _Inputs:
        handle: _Output
        elem_type: _DType
    elem: _Output
    def __init__(self, scope: _Scope, handle: _OperandLike, elem_type: _DTypeLike) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, handle: _OperandLike, elem_type: _DTypeLike) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class StackPush(_OperandOp):
    class _Inputs:
        handle: _Output
        elem: _Output
        T: _DType
        swap_memory: bool
    output: _Output
    def __init__(self, scope: _Scope, handle: _OperandLike, elem: _OperandLike, *, T: _DTypeLike = ..., swap_memory: bool = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, handle: _OperandLike, elem: _OperandLike, *, T: _DTypeLike = ..., swap_memory: bool = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class StackPushV2(_OperandOp):
    class _Inputs:
        handle: _Output
        elem: _Output
        T: _DType
        swap_memory: bool
    output: _Output
    def __init__(self, scope: _Scope, handle: _OperandLike, elem: _OperandLike, *, T: _DTypeLike = ..., swap_memory: bool = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, handle: _OperandLike, elem: _OperandLike, *, T: _DTypeLike = ..., swap_memory: bool = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class StackV2(_OperandOp):
    class _Inputs:
        max_size: _Output
        elem_type: _DType
        stack_name: str
    handle: _Output
    def __init__(self, scope: _Scope, max_size: _OperandLike, elem_type: _DTypeLike, *, stack_name: str | bytes = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, max_size: _OperandLike, elem_type: _DTypeLike, *, stack_name: str | bytes = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class Stage(_CompoundOp):
    class _Inputs:
        values: list[_Output]
        capacity: int
        memory_limit: int
        dtypes: list[_DType]
        container: str
        shared_name: str
    def __init__(self, scope: _Scope, values: _Iterable[_OperandLike], *, capacity: int = ..., memory_limit: int = ..., dtypes: _Sequence[_DTypeLike] = ..., container: str | bytes = ..., shared_name: str | bytes = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, values: _Iterable[_OperandLike], *, capacity: int = ..., memory_limit: int = ..., dtypes: _Sequence[_DTypeLike] = ..., container: str | bytes = ..., shared_name: str | bytes = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class StageClear(_CompoundOp):
    class _Inputs:
        capacity: int
        memory_limit: int
        dtypes: list[_DType]
        container: str
        shared_name: str
    def __init__(self, scope: _Scope, dtypes: _Sequence[_DTypeLike], *, capacity: int = ..., memory_limit: int = ..., container: str | bytes = ..., shared_name: str | bytes = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, dtypes: _Sequence[_DTypeLike], *, capacity: int = ..., memory_limit: int = ..., container: str | bytes = ..., shared_name: str | bytes = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class StagePeek(_CompoundOp):
    class _Inputs:
        index: _Output
        capacity: int
        memory_limit: int
        dtypes: list[_DType]
        container: str
        shared_name: str
    values: list[_Output]
    def __init__(self, scope: _Scope, index: _OperandLike, dtypes: _Sequence[_DTypeLike], *, capacity: int = ..., memory_limit: int = ..., container: str | bytes = ..., shared_name: str | bytes = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, index: _OperandLike, dtypes: _Sequence[_DTypeLike], *, capacity: int = ..., memory_limit: int = ..., container: str | bytes = ..., shared_name: str | bytes = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class StageSize(_OperandOp):
    class _Inputs:
        capacity: int
        memory_limit: int
        dtypes: list[_DType]
        container: str
        shared_name: str
    size: _Output
    def __init__(self, scope: _Scope, dtypes: _Sequence[_DTypeLike], *, capacity: int = ..., memory_limit: int = ..., container: str | bytes = ..., shared_name: str | bytes = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, dtypes: _Sequence[_DTypeLike], *, capacity: int = ..., memory_limit: int = ..., container: str | bytes = ..., shared_name: str | bytes = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class StatefulPartitionedCall(_CompoundOp):
    class _Inputs:
        args: list[_Output]
        Tin: list[_DType]
        Tout: list[_DType]
        f: _FunctionRef
        config: str
        config_proto: str
        executor_type: str
    output: list[_Output]
    def __init__(self, scope: _Scope, args: _Iterable[_OperandLike], Tout: _Sequence[_DTypeLike], f: _Function, *, Tin: _Sequence[_DTypeLike] = ..., config: str | bytes = ..., config_proto: str | bytes = ..., executor_type: str | bytes = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, args: _Iterable[_OperandLike], Tout: _Sequence[_DTypeLike], f: _Function, *, Tin: _Sequence[_DTypeLike] = ..., config: str | bytes = ..., config_proto: str | bytes = ..., executor_type: str | bytes = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class StatefulStandardNormalV2(_OperandOp):
    class _Inputs:
        resource: _Output
        algorithm: _Output
        shape: _Output
        dtype: _DType
        shape_dtype: _DType
    output: _Output
    def __init__(self, scope: _Scope, resource: _OperandLike, algorithm: _OperandLike, shape: _OperandLike, *, dtype: _DTypeLike = ..., shape_dtype: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, resource: _OperandLike, algorithm: _OperandLike, shape: _OperandLike, *, dtype: _DTypeLike = ..., shape_dtype: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class StatefulTruncatedNormal(_OperandOp):
    class _Inputs:
        resource: _Output
        algorithm: _Output
        shape: _Output
        dtype: _DType
        shape_dtype: _DType
    output: _Output
    def __init__(self, scope: _Scope, resource: _OperandLike, algorithm: _OperandLike, shape: _OperandLike, *, dtype: _DTypeLike = ..., shape_dtype: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, resource: _OperandLike, algorithm: _OperandLike, shape: _OperandLike, *, dtype: _DTypeLike = ..., shape_dtype: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class StatefulUniform(_OperandOp):
    class _Inputs:
        resource: _Output
        algorithm: _Output
        shape: _Output
        dtype: _DType
        shape_dtype: _DType
    output: _Output
    def __init__(self, scope: _Scope, resource: _OperandLike, algorithm: _OperandLike, shape: _OperandLike, *, dtype: _DTypeLike = ..., shape_dtype: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, resource: _OperandLike, algorithm: _OperandLike, shape: _OperandLike, *, dtype: _DTypeLike = ..., shape_dtype: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class StatefulUniformFullInt(_OperandOp):
    class _Inputs:
        resource: _Output
        algorithm: _Output
        shape: _Output
        dtype: _DType
        shape_dtype: _DType
    output: _Output
    def __init__(self, scope: _Scope, resource: _OperandLike, algorithm: _OperandLike, shape: _OperandLike, *, dtype: _DTypeLike = ..., shape_dtype: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, resource: _OperandLike, algorithm: _OperandLike, shape: _OperandLike, *, dtype: _DTypeLike = ..., shape_dtype: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class StatefulUniformInt(_OperandOp):
    class _Inputs:
        resource: _Output
        algorithm: _Output
        shape: _Output
        minval: _Output
        maxval: _Output
        dtype: _DType
        shape_dtype: _DType
    output: _Output
    def __init__(self, scope: _Scope, resource: _OperandLike, algorithm: _OperandLike, shape: _OperandLike, minval: _OperandLike, maxval: _OperandLike, *, dtype: _DTypeLike = ..., shape_dtype: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, resource: _OperandLike, algorithm: _OperandLike, shape: _OperandLike, minval: _OperandLike, maxval: _OperandLike, *, dtype: _DTypeLike = ..., shape_dtype: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class StatelessCase(_CompoundOp):
    class _Inputs:
        branch_index: _Output
        input: list[_Output]
        Tin: list[_DType]
        Tout: list[_DType]
        branches: list[_FunctionRef]
        output_shapes: list[_Shape]
    output: list[_Output]
    def __init__(self, scope: _Scope, branch_index: _OperandLike, input: _Iterable[_OperandLike], Tout: _Sequence[_DTypeLike], branches: _Sequence[_Function], *, Tin: _Sequence[_DTypeLike] = ..., output_shapes: _Sequence[_Sequence[int | None] | None] = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, branch_index: _OperandLike, input: _Iterable[_OperandLike], Tout: _Sequence[_DTypeLike], branches: _Sequence[_Function], *, Tin: _Sequence[_DTypeLike] = ..., output_shapes: _Sequence[_Sequence[int | None] | None] = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class StatelessIf(_CompoundOp):
    class _Inputs:
        cond: _Output
        input: list[_Output]
        Tcond: _DType
        Tin: list[_DType]
        Tout: list[_DType]
        then_branch: _FunctionRef
        else_branch: _FunctionRef
        output_shapes: list[_Shape]
    output: list[_Output]
    def __init__(self, scope: _Scope, cond: _OperandLike, input: _Iterable[_OperandLike], Tout: _Sequence[_DTypeLike], then_branch: _Function, else_branch: _Function, *, Tcond: _DTypeLike = ..., Tin: _Sequence[_DTypeLike] = ..., output_shapes: _Sequence[_Sequence[int | None] | None] = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, cond: _OperandLike, input: _Iterable[_OperandLike], Tout: _Sequence[_DTypeLike], then_branch: _Function, else_branch: _Function, *, Tcond: _DTypeLike = ..., Tin: _Sequence[_DTypeLike] = ..., output_shapes: _Sequence[_Sequence[int | None] | None] = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class StatelessMultinomial(_OperandOp):
    class _Inputs:
        logits: _Output
        num_samples: _Output
        seed: _Output
        T: _DType
        Tseed: _DType
        output_dtype: _DType
    output: _Output
    def __init__(self, scope: _Scope, logits: _OperandLike, num_samples: _OperandLike, seed: _OperandLike, *, T: _DTypeLike = ..., Tseed: _DTypeLike = ..., output_dtype: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, logits: _OperandLike, num_samples: _OperandLike, seed: _OperandLike, *, T: _DTypeLike = ..., Tseed: _DTypeLike = ..., output_dtype: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class StatelessParameterizedTruncatedNormal(_OperandOp):
    class _Inputs:
        shape: _Output
        seed: _Output
        means: _Output
        stddevs: _Output
        minvals: _Output
        maxvals: _Output
        S: _DType
        Tseed: _DType
        dtype: _DType
    output: _Output
    def __init__(self, scope: _Scope, shape: _OperandLike, seed: _OperandLike, means: _OperandLike, stddevs: _OperandLike, minvals: _OperandLike, maxvals: _OperandLike, *, S: _DTypeLike = ..., Tseed: _DTypeLike = ..., dtype: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, shape: _OperandLike, seed: _OperandLike, means: _OperandLike, stddevs: _OperandLike, minvals: _OperandLike, maxvals: _OperandLike, *, S: _DTypeLike = ..., Tseed: _DTypeLike = ..., dtype: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class StatelessRandomBinomial(_OperandOp):
    class _Inputs:
        shape: _Output
        seed: _Output
        counts: _Output
        probs: _Output
        S: _DType
        Tseed: _DType
        T: _DType
        dtype: _DType
    output: _Output
    def __init__(self, scope: _Scope, shape: _OperandLike, seed: _OperandLike, counts: _OperandLike, probs: _OperandLike, *, S: _DTypeLike = ..., Tseed: _DTypeLike = ..., T: _DTypeLike = ..., dtype: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, shape: _OperandLike, seed: _OperandLike, counts: _OperandLike, probs: _OperandLike, *, S: _DTypeLike = ..., Tseed: _DTypeLike = ..., T: _DTypeLike = ..., dtype: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class StatelessRandomGammaV2(_OperandOp):
    class _Inputs:
        shape: _Output
        seed: _Output
        alpha: _Output
        dtype: _DType
        T: _DType
        Tseed: _DType
    output: _Output
    def __init__(self, scope: _Scope, shape: _OperandLike, seed: _OperandLike, alpha: _OperandLike, *, dtype: _DTypeLike = ..., T: _DTypeLike = ..., Tseed: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, shape: _OperandLike, seed: _OperandLike, alpha: _OperandLike, *, dtype: _DTypeLike = ..., T: _DTypeLike = ..., Tseed: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class StatelessRandomGammaV3(_OperandOp):
    class _Inputs:
        shape: _Output
        key: _Output
        counter: _Output
        alg: _Output
        alpha: _Output
        dtype: _DType
        shape_dtype: _DType
    output: _Output
    def __init__(self, scope: _Scope, shape: _OperandLike, key: _OperandLike, counter: _OperandLike, alg: _OperandLike, alpha: _OperandLike, *, dtype: _DTypeLike = ..., shape_dtype: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, shape: _OperandLike, key: _OperandLike, counter: _OperandLike, alg: _OperandLike, alpha: _OperandLike, *, dtype: _DTypeLike = ..., shape_dtype: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class StatelessRandomGetAlg(_OperandOp):
    class _Inputs: ...
    alg: _Output
    def __init__(self, scope: _Scope) -> None: ...
    @classmethod
    def create(cls, scope: _Scope) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class StatelessRandomGetKeyCounter(_CompoundOp):
    class _Inputs:
        seed: _Output
        Tseed: _DType
    key: _Output
    counter: _Output
    def __init__(self, scope: _Scope, seed: _OperandLike, *, Tseed: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, seed: _OperandLike, *, Tseed: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class StatelessRandomGetKeyCounterAlg(_CompoundOp):
    class _Inputs:
        seed: _Output
        Tseed: _DType
    key: _Output
    counter: _Output
    alg: _Output
    def __init__(self, scope: _Scope, seed: _OperandLike, *, Tseed: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, seed: _OperandLike, *, Tseed: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class StatelessRandomNormal(_OperandOp):
    class _Inputs:
        shape: _Output
        seed: _Output
        dtype: _DType
        T: _DType
        Tseed: _DType
    output: _Output
    def __init__(self, scope: _Scope, shape: _OperandLike, seed: _OperandLike, *, dtype: _DTypeLike = ..., T: _DTypeLike = ..., Tseed: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, shape: _OperandLike, seed: _OperandLike, *, dtype: _DTypeLike = ..., T: _DTypeLike = ..., Tseed: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class StatelessRandomNormalV2(_OperandOp):
    class _Inputs:
        shape: _Output
        key: _Output
        counter: _Output
        alg: _Output
        dtype: _DType
        Tshape: _DType
    output: _Output
    def __init__(self, scope: _Scope, shape: _OperandLike, key: _OperandLike, counter: _OperandLike, alg: _OperandLike, *, dtype: _DTypeLike = ..., Tshape: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, shape: _OperandLike, key: _OperandLike, counter: _OperandLike, alg: _OperandLike, *, dtype: _DTypeLike = ..., Tshape: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class StatelessRandomPoisson(_OperandOp):
    class _Inputs:
        shape: _Output
        seed: _Output
        lam: _Output
        Rtype: _DType
        dtype: _DType
        T: _DType
        Tseed: _DType
    output: _Output
    def __init__(self, scope: _Scope, shape: _OperandLike, seed: _OperandLike, lam: _OperandLike, dtype: _DTypeLike, *, Rtype: _DTypeLike = ..., T: _DTypeLike = ..., Tseed: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, shape: _OperandLike, seed: _OperandLike, lam: _OperandLike, dtype: _DTypeLike, *, Rtype: _DTypeLike = ..., T: _DTypeLike = ..., Tseed: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class StatelessRandomUniform(_OperandOp):
    class _Inputs:
        shape: _Output
        seed: _Output
        dtype: _DType
        T: _DType
        Tseed: _DType
    output: _Output
    def __init__(self, scope: _Scope, shape: _OperandLike, seed: _OperandLike, *, dtype: _DTypeLike = ..., T: _DTypeLike = ..., Tseed: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, shape: _OperandLike, seed: _OperandLike, *, dtype: _DTypeLike = ..., T: _DTypeLike = ..., Tseed: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class StatelessRandomUniformFullInt(_OperandOp):
    class _Inputs:
        shape: _Output
        seed: _Output
        dtype: _DType
        T: _DType
        Tseed: _DType
    output: _Output
    def __init__(self, scope: _Scope, shape: _OperandLike, seed: _OperandLike, *, dtype: _DTypeLike = ..., T: _DTypeLike = ..., Tseed: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, shape: _OperandLike, seed: _OperandLike, *, dtype: _DTypeLike = ..., T: _DTypeLike = ..., Tseed: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class StatelessRandomUniformFullIntV2(_OperandOp):
    class _Inputs:
        shape: _Output
        key: _Output
        counter: _Output
        alg: _Output
        dtype: _DType
        Tshape: _DType
    output: _Output
    def __init__(self, scope: _Scope, shape: _OperandLike, key: _OperandLike, counter: _OperandLike, alg: _OperandLike, *, dtype: _DTypeLike = ..., Tshape: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, shape: _OperandLike, key: _OperandLike, counter: _OperandLike, alg: _OperandLike, *, dtype: _DTypeLike = ..., Tshape: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class StatelessRandomUniformInt(_OperandOp):
    class _Inputs:
        shape: _Output
        seed: _Output
        minval: _Output
        maxval: _Output
        dtype: _DType
        T: _DType
        Tseed: _DType
    output: _Output
    def __init__(self, scope: _Scope, shape: _OperandLike, seed: _OperandLike, minval: _OperandLike, maxval: _OperandLike, *, dtype: _DTypeLike = ..., T: _DTypeLike = ..., Tseed: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, shape: _OperandLike, seed: _OperandLike, minval: _OperandLike, maxval: _OperandLike, *, dtype: _DTypeLike = ..., T: _DTypeLike = ..., Tseed: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class StatelessRandomUniformIntV2(_OperandOp):
    class _Inputs:
        shape: _Output
        key: _Output
        counter: _Output
        alg: _Output
        minval: _Output
        maxval: _Output
        dtype: _DType
        Tshape: _DType
    output: _Output
    def __init__(self, scope: _Scope, shape: _OperandLike, key: _OperandLike, counter: _OperandLike, alg: _OperandLike, minval: _OperandLike, maxval: _OperandLike, *, dtype: _DTypeLike = ..., Tshape: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, shape: _OperandLike, key: _OperandLike, counter: _OperandLike, alg: _OperandLike, minval: _OperandLike, maxval: _OperandLike, *, dtype: _DTypeLike = ..., Tshape: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class StatelessRandomUniformV2(_OperandOp):
    class _Inputs:
        shape: _Output
        key: _Output
        counter: _Output
        alg: _Output
        dtype: _DType
        Tshape: _DType
    output: _Output
    def __init__(self, scope: _Scope, shape: _OperandLike, key: _OperandLike, counter: _OperandLike, alg: _OperandLike, *, dtype: _DTypeLike = ..., Tshape: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, shape: _OperandLike, key: _OperandLike, counter: _OperandLike, alg: _OperandLike, *, dtype: _DTypeLike = ..., Tshape: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class StatelessSampleDistortedBoundingBox(_CompoundOp):
    class _Inputs:
        image_size: _Output
        bounding_boxes: _Output
        min_object_covered: _Output
        seed: _Output
        T: _DType
        Tseed: _DType
        aspect_ratio_range: list[float]
        area_range: list[float]
        max_attempts: int
        use_image_if_no_bounding_boxes: bool
    begin: _Output
    size: _Output
    bboxes: _Output
    def __init__(self, scope: _Scope, image_size: _OperandLike, bounding_boxes: _OperandLike, min_object_covered: _OperandLike, seed: _OperandLike, *, T: _DTypeLike = ..., Tseed: _DTypeLike = ..., aspect_ratio_range: _Sequence[float] = ..., area_range: _Sequence[float] = ..., max_attempts: int = ..., use_image_if_no_bounding_boxes: bool = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, image_size: _OperandLike, bounding_boxes: _OperandLike, min_object_covered: _OperandLike, seed: _OperandLike, *, T: _DTypeLike = ..., Tseed: _DTypeLike = ..., aspect_ratio_range: _Sequence[float] = ..., area_range: _Sequence[float] = ..., max_attempts: int = ..., use_image_if_no_bounding_boxes: bool = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class StatelessShuffle(_OperandOp):
    class _Inputs:
        value: _Output
        key: _Output
        counter: _Output
        alg: _Output
        T: _DType
    output: _Output
    def __init__(self, scope: _Scope, value: _OperandLike, key: _OperandLike, counter: _OperandLike, alg: _OperandLike, *, T: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, value: _OperandLike, key: _OperandLike, counter: _OperandLike, alg: _OperandLike, *, T: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class StatelessTruncatedNormal(_OperandOp):
    class _Inputs:
        shape: _Output
        seed: _Output
        dtype: _DType
        T: _DType
        Tseed: _DType
    output: _Output
    def __init__(self, scope: _Scope, shape: _OperandLike, seed: _OperandLike, *, dtype: _DTypeLike = ..., T: _DTypeLike = ..., Tseed: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, shape: _OperandLike, seed: _OperandLike, *, dtype: _DTypeLike = ..., T: _DTypeLike = ..., Tseed: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class StatelessTruncatedNormalV2(_OperandOp):
    class _Inputs:
        shape: _Output
        key: _Output
        counter: _Output
        alg: _Output
        dtype: _DType
        Tshape: _DType
    output: _Output
    def __init__(self, scope: _Scope, shape: _OperandLike, key: _OperandLike, counter: _OperandLike, alg: _OperandLike, *, dtype: _DTypeLike = ..., Tshape: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, shape: _OperandLike, key: _OperandLike, counter: _OperandLike, alg: _OperandLike, *, dtype: _DTypeLike = ..., Tshape: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class StatelessWhile(_CompoundOp):
    class _Inputs:
        input: list[_Output]
        T: list[_DType]
        cond: _FunctionRef
        body: _FunctionRef
        output_shapes: list[_Shape]
        parallel_iterations: int
    output: list[_Output]
    def __init__(self, scope: _Scope, input: _Iterable[_OperandLike], cond: _Function, body: _Function, *, T: _Sequence[_DTypeLike] = ..., output_shapes: _Sequence[_Sequence[int | None] | None] = ..., parallel_iterations: int = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, input: _Iterable[_OperandLike], cond: _Function, body: _Function, *, T: _Sequence[_DTypeLike] = ..., output_shapes: _Sequence[_Sequence[int | None] | None] = ..., parallel_iterations: int = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class StaticRegexFullMatch(_OperandOp):
    class _Inputs:
        input: _Output
        pattern: str
    output: _Output
    def __init__(self, scope: _Scope, input: _OperandLike, pattern: str | bytes) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, input: _OperandLike, pattern: str | bytes) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class StaticRegexReplace(_OperandOp):
    class _Inputs:
        input: _Output
        pattern: str
        rewrite: str
        replace_global: bool
    output: _Output
    def __init__(self, scope: _Scope, input: _OperandLike, pattern: str | bytes, rewrite: str | bytes, *, replace_global: bool = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, input: _OperandLike, pattern: str | bytes, rewrite: str | bytes, *, replace_global: bool = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class StopGradient(_OperandOp):
    class _Inputs:
        input: _Output
        T: _DType
    output: _Output
    def __init__(self, scope: _Scope, input: _OperandLike, *, T: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, input: _OperandLike, *, T: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class StridedSlice(_OperandOp):
    class _Inputs:
        input: _Output
        begin: _Output
        end: _Output
        strides: _Output
        T: _DType
        Index: _DType
        begin_mask: int
        end_mask: int
        ellipsis_mask: int
        new_axis_mask: int
        shrink_axis_mask: int
    output: _Output
    def __init__(self, scope: _Scope, input: _OperandLike, begin: _OperandLike, end: _OperandLike, strides: _OperandLike, *, T: _DTypeLike = ..., Index: _DTypeLike = ..., begin_mask: int = ..., end_mask: int = ..., ellipsis_mask: int = ..., new_axis_mask: int = ..., shrink_axis_mask: int = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, input: _OperandLike, begin: _OperandLike, end: _OperandLike, strides: _OperandLike, *, T: _DTypeLike = ..., Index: _DTypeLike = ..., begin_mask: int = ..., end_mask: int = ..., ellipsis_mask: int = ..., new_axis_mask: int = ..., shrink_axis_mask: int = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class StridedSliceAssign(_OperandOp):
    class _Inputs:
        ref: _Output
        begin: _Output
        end: _Output
        strides: _Output
        value: _Output
        T: _DType
        Index: _DType
        begin_mask: int
        end_mask: int
        ellipsis_mask: int
        new_axis_mask: int
        shrink_axis_mask: int
    output_ref: _Output
    def __init__(self, scope: _Scope, ref: _OperandLike, begin: _OperandLike, end: _OperandLike, strides: _OperandLike, value: _OperandLike, *, T: _DTypeLike = ..., Index: _DTypeLike = ..., begin_mask: int = ..., end_mask: int = ..., ellipsis_mask: int = ..., new_axis_mask: int = ..., shrink_axis_mask: int = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, ref: _OperandLike, begin: _OperandLike, end: _OperandLike, strides: _OperandLike, value: _OperandLike, *, T: _DTypeLike = ..., Index: _DTypeLike = ..., begin_mask: int = ..., end_mask: int = ..., ellipsis_mask: int = ..., new_axis_mask: int = ..., shrink_axis_mask: int = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class StridedSliceGrad(_OperandOp):
    class _Inputs:
        shape: _Output
        begin: _Output
        end: _Output
        strides: _Output
        dy: _Output
        T: _DType
        Index: _DType
        begin_mask: int
        end_mask: int
        ellipsis_mask: int
        new_axis_mask: int
        shrink_axis_mask: int
    output: _Output
    def __init__(self, scope: _Scope, shape: _OperandLike, begin: _OperandLike, end: _OperandLike, strides: _OperandLike, dy: _OperandLike, *, T: _DTypeLike = ..., Index: _DTypeLike = ..., begin_mask: int = ..., end_mask: int = ..., ellipsis_mask: int = ..., new_axis_mask: int = ..., shrink_axis_mask: int = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, shape: _OperandLike, begin: _OperandLike, end: _OperandLike, strides: _OperandLike, dy: _OperandLike, *, T: _DTypeLike = ..., Index: _DTypeLike = ..., begin_mask: int = ..., end_mask: int = ..., ellipsis_mask: int = ..., new_axis_mask: int = ..., shrink_axis_mask: int = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class StringFormat(_OperandOp):
    class _Inputs:
        inputs: list[_Output]
        T: list[_DType]
        template: str
        placeholder: str
        summarize: int
    output: _Output
    def __init__(self, scope: _Scope, inputs: _Iterable[_OperandLike], *, T: _Sequence[_DTypeLike] = ..., template: str | bytes = ..., placeholder: str | bytes = ..., summarize: int = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, inputs: _Iterable[_OperandLike], *, T: _Sequence[_DTypeLike] = ..., template: str | bytes = ..., placeholder: str | bytes = ..., summarize: int = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class StringJoin(_OperandOp):
    class _Inputs:
        inputs: list[_Output]
        N: int
        separator: str
    output: _Output
    def __init__(self, scope: _Scope, inputs: _Iterable[_OperandLike], *, separator: str | bytes = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, inputs: _Iterable[_OperandLike], *, separator: str | bytes = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class StringLength(_OperandOp):
    class _Inputs:
        input: _Output
        unit: str
    output: _Output
    def __init__(self, scope: _Scope, input: _OperandLike, *, unit: str | bytes = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, input: _OperandLike, *, unit: str | bytes = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class StringLower(_OperandOp):
    class _Inputs:
        input: _Output
        encoding: str
    output: _Output
    def __init__(self, scope: _Scope, input: _OperandLike, *, encoding: str | bytes = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, input: _OperandLike, *, encoding: str | bytes = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class StringNGrams(_CompoundOp):
    class _Inputs:
        data: _Output
        data_splits: _Output
        separator: str
        ngram_widths: list[int]
        left_pad: str
        right_pad: str
        pad_width: int
        preserve_short_sequences: bool
        Tsplits: _DType
    ngrams: _Output
    ngrams_splits: _Output
    def __init__(self, scope: _Scope, data: _OperandLike, data_splits: _OperandLike, separator: str | bytes, ngram_widths: _Sequence[int], left_pad: str | bytes, right_pad: str | bytes, pad_width: int, preserve_short_sequences: bool, *, Tsplits: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, data: _OperandLike, data_splits: _OperandLike, separator: str | bytes, ngram_widths: _Sequence[int], left_pad: str | bytes, right_pad: str | bytes, pad_width: int, preserve_short_sequences: bool, *, Tsplits: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class StringSplit(_CompoundOp):
    class _Inputs:
        input: _Output
        delimiter: _Output
        skip_empty: bool
    indices: _Output
    values: _Output
    shape: _Output
    def __init__(self, scope: _Scope, input: _OperandLike, delimiter: _OperandLike, *, skip_empty: bool = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, input: _OperandLike, delimiter: _OperandLike, *, skip_empty: bool = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class StringSplitV2(_CompoundOp):
    class _Inputs:
        input: _Output
        sep: _Output
        maxsplit: int
    indices: _Output
    values: _Output
    shape: _Output
    def __init__(self, scope: _Scope, input: _OperandLike, sep: _OperandLike, *, maxsplit: int = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, input: _OperandLike, sep: _OperandLike, *, maxsplit: int = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class StringStrip(_OperandOp):
    class _Inputs:
        input: _Output
    output: _Output
    def __init__(self, scope: _Scope, input: _OperandLike) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, input: _OperandLike) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class StringToHashBucket(_OperandOp):
    class _Inputs:
        string_tensor: _Output
        num_buckets: int
    output: _Output
    def __init__(self, scope: _Scope, string_tensor: _OperandLike, num_buckets: int) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, string_tensor: _OperandLike, num_buckets: int) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class StringToHashBucketFast(_OperandOp):
    class _Inputs:
        input: _Output
        num_buckets: int
    output: _Output
    def __init__(self, scope: _Scope, input: _OperandLike, num_buckets: int) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, input: _OperandLike, num_buckets: int) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class StringToHashBucketStrong(_OperandOp):
    class _Inputs:
        input: _Output
        num_buckets: int
        key: list[int]
    output: _Output
    def __init__(self, scope: _Scope, input: _OperandLike, num_buckets: int, key: _Sequence[int]) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, input: _OperandLike, num_buckets: int, key: _Sequence[int]) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class StringToNumber(_OperandOp):
    class _Inputs:
        string_tensor: _Output
        out_type: _DType
    output: _Output
    def __init__(self, scope: _Scope, string_tensor: _OperandLike, *, out_type: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, string_tensor: _OperandLike, *, out_type: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class StringUpper(_OperandOp):
    class _Inputs:
        input: _Output
        encoding: str
    output: _Output
    def __init__(self, scope: _Scope, input: _OperandLike, *, encoding: str | bytes = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, input: _OperandLike, *, encoding: str | bytes = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class Sub(_OperandOp):
    class _Inputs:
        x: _Output
        y: _Output
        T: _DType
    z: _Output
    def __init__(self, scope: _Scope, x: _OperandLike, y: _OperandLike, *, T: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, x: _OperandLike, y: _OperandLike, *, T: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class Substr(_OperandOp):
    class _Inputs:
        input: _Output
        pos: _Output
        len: _Output
        T: _DType
        unit: str
    output: _Output
    def __init__(self, scope: _Scope, input: _OperandLike, pos: _OperandLike, len: _OperandLike, *, T: _DTypeLike = ..., unit: str | bytes = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, input: _OperandLike, pos: _OperandLike, len: _OperandLike, *, T: _DTypeLike = ..., unit: str | bytes = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class Sum(_OperandOp):
    class _Inputs:
        input: _Output
        reduction_indices: _Output
        keep_dims: bool
        T: _DType
        Tidx: _DType
    output: _Output
    def __init__(self, scope: _Scope, input: _OperandLike, reduction_indices: _OperandLike, *, keep_dims: bool = ..., T: _DTypeLike = ..., Tidx: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, input: _OperandLike, reduction_indices: _OperandLike, *, keep_dims: bool = ..., T: _DTypeLike = ..., Tidx: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class Svd(_CompoundOp):
    class _Inputs:
        input: _Output
        compute_uv: bool
        full_matrices: bool
        T: _DType
    s: _Output
    u: _Output
    v: _Output
    def __init__(self, scope: _Scope, input: _OperandLike, *, compute_uv: bool = ..., full_matrices: bool = ..., T: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, input: _OperandLike, *, compute_uv: bool = ..., full_matrices: bool = ..., T: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class Switch(_CompoundOp):
    class _Inputs:
        data: _Output
        pred: _Output
        T: _DType
    output_false: _Output
    output_true: _Output
    def __init__(self, scope: _Scope, data: _OperandLike, pred: _OperandLike, *, T: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, data: _OperandLike, pred: _OperandLike, *, T: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class SymbolicGradient(_CompoundOp):
    class _Inputs:
        input: list[_Output]
        Tin: list[_DType]
        Tout: list[_DType]
        f: _FunctionRef
    output: list[_Output]
    def __init__(self, scope: _Scope, input: _Iterable[_OperandLike], Tout: _Sequence[_DTypeLike], f: _Function, *, Tin: _Sequence[_DTypeLike] = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, input: _Iterable[_OperandLike], Tout: _Sequence[_DTypeLike], f: _Function, *, Tin: _Sequence[_DTypeLike] = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class TFRecordDataset(_OperandOp):
    class _Inputs:
        filenames: _Output
        compression_type: _Output
        buffer_size: _Output
        metadata: str
    handle: _Output
    def __init__(self, scope: _Scope, filenames: _OperandLike, compression_type: _OperandLike, buffer_size: _OperandLike, *, metadata: str | bytes = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, filenames: _OperandLike, compression_type: _OperandLike, buffer_size: _OperandLike, *, metadata: str | bytes = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class TFRecordDatasetV2(_OperandOp):
    class _Inputs:
        filenames: _Output
        compression_type: _Output
        buffer_size: _Output
        byte_offsets: _Output
        metadata: str
    handle: _Output
    def __init__(self, scope: _Scope, filenames: _OperandLike, compression_type: _OperandLike, buffer_size: _OperandLike, byte_offsets: _OperandLike, *, metadata: str | bytes = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, filenames: _OperandLike, compression_type: _OperandLike, buffer_size: _OperandLike, byte_offsets: _OperandLike, *, metadata: str | bytes = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class TFRecordReaderV2(_OperandOp):
    class _Inputs:
        container: str
        shared_name: str
        compression_type: str
    reader_handle: _Output
    def __init__(self, scope: _Scope, *, container: str | bytes = ..., shared_name: str | bytes = ..., compression_type: str | bytes = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, *, container: str | bytes = ..., shared_name: str | bytes = ..., compression_type: str | bytes = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class TakeDataset(_OperandOp):
    class _Inputs:
        input_dataset: _Output
        count: _Output
        output_types: list[_DType]
        output_shapes: list[_Shape]
        metadata: str
    handle: _Output
    def __init__(self, scope: _Scope, input_dataset: _OperandLike, count: _OperandLike, output_types: _Sequence[_DTypeLike], output_shapes: _Sequence[_Sequence[int | None] | None], *, metadata: str | bytes = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, input_dataset: _OperandLike, count: _OperandLike, output_types: _Sequence[_DTypeLike], output_shapes: _Sequence[_Sequence[int | None] | None], *, metadata: str | bytes = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class TakeManySparseFromTensorsMap(_CompoundOp):
    class _Inputs:
        sparse_handles: _Output
        dtype: _DType
        container: str
        shared_name: str
    sparse_indices: _Output
    sparse_values: _Output
    sparse_shape: _Output
    def __init__(self, scope: _Scope, sparse_handles: _OperandLike, dtype: _DTypeLike, *, container: str | bytes = ..., shared_name: str | bytes = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, sparse_handles: _OperandLike, dtype: _DTypeLike, *, container: str | bytes = ..., shared_name: str | bytes = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class TakeWhileDataset(_OperandOp):
    class _Inputs:
        input_dataset: _Output
        other_arguments: list[_Output]
        predicate: _FunctionRef
        Targuments: list[_DType]
        output_types: list[_DType]
        output_shapes: list[_Shape]
        metadata: str
    handle: _Output
    def __init__(self, scope: _Scope, input_dataset: _OperandLike, other_arguments: _Iterable[_OperandLike], predicate: _Function, output_types: _Sequence[_DTypeLike], output_shapes: _Sequence[_Sequence[int | None] | None], *, Targuments: _Sequence[_DTypeLike] = ..., metadata: str | bytes = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, input_dataset: _OperandLike, other_arguments: _Iterable[_OperandLike], predicate: _Function, output_types: _Sequence[_DTypeLike], output_shapes: _Sequence[_Sequence[int | None] | None], *, Targuments: _Sequence[_DTypeLike] = ..., metadata: str | bytes = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class Tan(_OperandOp):
    class _Inputs:
        x: _Output
        T: _DType
    y: _Output
    def __init__(self, scope: _Scope, x: _OperandLike, *, T: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, x: _OperandLike, *, T: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class Tanh(_OperandOp):
    class _Inputs:
        x: _Output
        T: _DType
    y: _Output
    def __init__(self, scope: _Scope, x: _OperandLike, *, T: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, x: _OperandLike, *, T: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class TanhGrad(_OperandOp):
    class _Inputs:
        y: _Output
        dy: _Output
        T: _DType
    z: _Output
    def __init__(self, scope: _Scope, y: _OperandLike, dy: _OperandLike, *, T: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, y: _OperandLike, dy: _OperandLike, *, T: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class TemporaryVariable(_OperandOp):
    class _Inputs:
        shape: _Shape
        dtype: _DType
        var_name: str
    ref: _Output
    def __init__(self, scope: _Scope, shape: _Sequence[int | None] | None, dtype: _DTypeLike, *, var_name: str | bytes = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, shape: _Sequence[int | None] | None, dtype: _DTypeLike, *, var_name: str | bytes = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class TensorArray(_OperandOp):
    class _Inputs:
        size: _Output
        dtype: _DType
        dynamic_size: bool
        clear_after_read: bool
        tensor_array_name: str
        element_shape: _Shape
    handle: _Output
    def __init__(self, scope: _Scope, size: _OperandLike, dtype: _DTypeLike, *, dynamic_size: bool = ..., clear_after_read: bool = ..., tensor_array_name: str | bytes = ..., element_shape: _Sequence[int | None] | None = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, size: _OperandLike, dtype: _DTypeLike, *, dynamic_size: bool = ..., clear_after_read: bool = ..., tensor_array_name: str | bytes = ..., element_shape: _Sequence[int | None] | None = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class TensorArrayClose(_CompoundOp):
    class _Inputs:
        handle: _Output
    def __init__(self, scope: _Scope, handle: _OperandLike) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, handle: _OperandLike) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class TensorArrayCloseV2(_CompoundOp):
    class _Inputs:
        handle: _Output
    def __init__(self, scope: _Scope, handle: _OperandLike) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, handle: _OperandLike) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class TensorArrayCloseV3(_CompoundOp):
    class _Inputs:
        handle: _Output
    def __init__(self, scope: _Scope, handle: _OperandLike) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, handle: _OperandLike) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class TensorArrayConcat(_CompoundOp):
    class _Inputs:
        handle: _Output
        flow_in: _Output
        dtype: _DType
        element_shape_except0: _Shape
    value: _Output
    lengths: _Output
    def __init__(self, scope: _Scope, handle: _OperandLike, flow_in: _OperandLike, dtype: _DTypeLike, *, element_shape_except0: _Sequence[int | None] | None = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, handle: _OperandLike, flow_in: _OperandLike, dtype: _DTypeLike, *, element_shape_except0: _Sequence[int | None] | None = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class TensorArrayConcatV2(_CompoundOp):
    class _Inputs:
        handle: _Output
        flow_in: _Output
        dtype: _DType
        element_shape_except0: _Shape
    value: _Output
    lengths: _Output
    def __init__(self, scope: _Scope, handle: _OperandLike, flow_in: _OperandLike, dtype: _DTypeLike, *, element_shape_except0: _Sequence[int | None] | None = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, handle: _OperandLike, flow_in: _OperandLike, dtype: _DTypeLike, *, element_shape_except0: _Sequence[int | None] | None = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class TensorArrayConcatV3(_CompoundOp):
    class _Inputs:
        handle: _Output
        flow_in: _Output
        dtype: _DType
        element_shape_except0: _Shape
    value: _Output
    lengths: _Output
    def __init__(self, scope: _Scope, handle: _OperandLike, flow_in: _OperandLike, dtype: _DTypeLike, *, element_shape_except0: _Sequence[int | None] | None = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, handle: _OperandLike, flow_in: _OperandLike, dtype: _DTypeLike, *, element_shape_except0: _Sequence[int | None] | None = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class TensorArrayGather(_OperandOp):
    class _Inputs:
        handle: _Output
        indices: _Output
        flow_in: _Output
        dtype: _DType
        element_shape: _Shape
    value: _Output
    def __init__(self, scope: _Scope, handle: _OperandLike, indices: _OperandLike, flow_in: _OperandLike, dtype: _DTypeLike, *, element_shape: _Sequence[int | None] | None = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, handle: _OperandLike, indices: _OperandLike, flow_in: _OperandLike, dtype: _DTypeLike, *, element_shape: _Sequence[int | None] | None = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class TensorArrayGatherV2(_OperandOp):
    class _Inputs:
        handle: _Output
        indices: _Output
        flow_in: _Output
        dtype: _DType
        element_shape: _Shape
    value: _Output
    def __init__(self, scope: _Scope, handle: _OperandLike, indices: _OperandLike, flow_in: _OperandLike, dtype: _DTypeLike, *, element_shape: _Sequence[int | None] | None = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, handle: _OperandLike, indices: _OperandLike, flow_in: _OperandLike, dtype: _DTypeLike, *, element_shape: _Sequence[int | None] | None = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class TensorArrayGatherV3(_OperandOp):
    class _Inputs:
        handle: _Output
        indices: _Output
        flow_in: _Output
        dtype: _DType
        element_shape: _Shape
    value: _Output
    def __init__(self, scope: _Scope, handle: _OperandLike, indices: _OperandLike, flow_in: _OperandLike, dtype: _DTypeLike, *, element_shape: _Sequence[int | None] | None = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, handle: _OperandLike, indices: _OperandLike, flow_in: _OperandLike, dtype: _DTypeLike, *, element_shape: _Sequence[int | None] | None = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class TensorArrayGrad(_OperandOp):
    class _Inputs:
        handle: _Output
        flow_in: _Output
        source: str
    grad_handle: _Output
    def __init__(self, scope: _Scope, handle: _OperandLike, flow_in: _OperandLike, source: str | bytes) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, handle: _OperandLike, flow_in: _OperandLike, source: str | bytes) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class TensorArrayGradV2(_OperandOp):
    class _Inputs:
        handle: _Output
        flow_in: _Output
        source: str
    grad_handle: _Output
    def __init__(self, scope: _Scope, handle: _OperandLike, flow_in: _OperandLike, source: str | bytes) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, handle: _OperandLike, flow_in: _OperandLike, source: str | bytes) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class TensorArrayGradV3(_CompoundOp):
    class _Inputs:
        handle: _Output
        flow_in: _Output
        source: str
    grad_handle: _Output
    flow_out: _Output
    def __init__(self, scope: _Scope, handle: _OperandLike, flow_in: _OperandLike, source: str | bytes) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, handle: _OperandLike, flow_in: _OperandLike, source: str | bytes) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class TensorArrayGradWithShape(_CompoundOp):
    class _Inputs:
        handle: _Output
        flow_in: _Output
        shape_to_prepend: _Output
        source: str
    grad_handle: _Output
    flow_out: _Output
    def __init__(self, scope: _Scope, handle: _OperandLike, flow_in: _OperandLike, shape_to_prepend: _OperandLike, source: str | bytes) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, handle: _OperandLike, flow_in: _OperandLike, shape_to_prepend: _OperandLike, source: str | bytes) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class TensorArrayPack(_OperandOp):
    class _Inputs:
        handle: _Output
        flow_in: _Output
        dtype: _DType
        element_shape: _Shape
    value: _Output
    def __init__(self, scope: _Scope, handle: _OperandLike, flow_in: _OperandLike, dtype: _DTypeLike, *, element_shape: _Sequence[int | None] | None = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, handle: _OperandLike, flow_in: _OperandLike, dtype: _DTypeLike, *, element_shape: _Sequence[int | None] | None = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class TensorArrayRead(_OperandOp):
    class _Inputs:
        handle: _Output
        index: _Output
        flow_in: _Output
        dtype: _DType
    value: _Output
    def __init__(self, scope: _Scope, handle: _OperandLike, index: _OperandLike, flow_in: _OperandLike, dtype: _DTypeLike) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, handle: _OperandLike, index: _OperandLike, flow_in: _OperandLike, dtype: _DTypeLike) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class TensorArrayReadV2(_OperandOp):
    class _Inputs:
        handle: _Output
        index: _Output
        flow_in: _Output
        dtype: _DType
    value: _Output
    def __init__(self, scope: _Scope, handle: _OperandLike, index: _OperandLike, flow_in: _OperandLike, dtype: _DTypeLike) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, handle: _OperandLike, index: _OperandLike, flow_in: _OperandLike, dtype: _DTypeLike) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class TensorArrayReadV3(_OperandOp):
    class _Inputs:
        handle: _Output
        index: _Output
        flow_in: _Output
        dtype: _DType
    value: _Output
    def __init__(self, scope: _Scope, handle: _OperandLike, index: _OperandLike, flow_in: _OperandLike, dtype: _DTypeLike) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, handle: _OperandLike, index: _OperandLike, flow_in: _OperandLike, dtype: _DTypeLike) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class TensorArrayScatter(_OperandOp):
    class _Inputs:
        handle: _Output
        indices: _Output
        value: _Output
        flow_in: _Output
        T: _DType
    flow_out: _Output
    def __init__(self, scope: _Scope, handle: _OperandLike, indices: _OperandLike, value: _OperandLike, flow_in: _OperandLike, *, T: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, handle: _OperandLike, indices: _OperandLike, value: _OperandLike, flow_in: _OperandLike, *, T: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class TensorArrayScatterV2(_OperandOp):
    class _Inputs:
        handle: _Output
        indices: _Output
        value: _Output
        flow_in: _Output
        T: _DType
    flow_out: _Output
    def __init__(self, scope: _Scope, handle: _OperandLike, indices: _OperandLike, value: _OperandLike, flow_in: _OperandLike, *, T: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, handle: _OperandLike, indices: _OperandLike, value: _OperandLike, flow_in: _OperandLike, *, T: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class TensorArrayScatterV3(_OperandOp):
    class _Inputs:
        handle: _Output
        indices: _Output
        value: _Output
        flow_in: _Output
        T: _DType
    flow_out: _Output
    def __init__(self, scope: _Scope, handle: _OperandLike, indices: _OperandLike, value: _OperandLike, flow_in: _OperandLike, *, T: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, handle: _OperandLike, indices: _OperandLike, value: _OperandLike, flow_in: _OperandLike, *, T: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class TensorArraySize(_OperandOp):
    class _Inputs:
        handle: _Output
        flow_in: _Output
    size: _Output
    def __init__(self, scope: _Scope, handle: _OperandLike, flow_in: _OperandLike) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, handle: _OperandLike, flow_in: _OperandLike) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class TensorArraySizeV2(_OperandOp):
    class _Inputs:
        handle: _Output
        flow_in: _Output
    size: _Output
    def __init__(self, scope: _Scope, handle: _OperandLike, flow_in: _OperandLike) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, handle: _OperandLike, flow_in: _OperandLike) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class TensorArraySizeV3(_OperandOp):
    class _Inputs:
        handle: _Output
        flow_in: _Output
    size: _Output
    def __init__(self, scope: _Scope, handle: _OperandLike, flow_in: _OperandLike) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, handle: _OperandLike, flow_in: _OperandLike) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class TensorArraySplit(_OperandOp):
    class _Inputs:
        handle: _Output
        value: _Output
        lengths: _Output
        flow_in: _Output
        T: _DType
    flow_out: _Output
    def __init__(self, scope: _Scope, handle: _OperandLike, value: _OperandLike, lengths: _OperandLike, flow_in: _OperandLike, *, T: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, handle: _OperandLike, value: _OperandLike, lengths: _OperandLike, flow_in: _OperandLike, *, T: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class TensorArraySplitV2(_OperandOp):
    class _Inputs:
        handle: _Output
        value: _Output
        lengths: _Output
        flow_in: _Output
        T: _DType
    flow_out: _Output
    def __init__(self, scope: _Scope, handle: _OperandLike, value: _OperandLike, lengths: _OperandLike, flow_in: _OperandLike, *, T: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, handle: _OperandLike, value: _OperandLike, lengths: _OperandLike, flow_in: _OperandLike, *, T: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class TensorArraySplitV3(_OperandOp):
    class _Inputs:
        handle: _Output
        value: _Output
        lengths: _Output
        flow_in: _Output
        T: _DType
    flow_out: _Output
    def __init__(self, scope: _Scope, handle: _OperandLike, value: _OperandLike, lengths: _OperandLike, flow_in: _OperandLike, *, T: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, handle: _OperandLike, value: _OperandLike, lengths: _OperandLike, flow_in: _OperandLike, *, T: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class TensorArrayUnpack(_OperandOp):
    class _Inputs:
        handle: _Output
        value: _Output
        flow_in: _Output
        T: _DType
    flow_out: _Output
    def __init__(self, scope: _Scope, handle: _OperandLike, value: _OperandLike, flow_in: _OperandLike, *, T: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, handle: _OperandLike, value: _OperandLike, flow_in: _OperandLike, *, T: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class TensorArrayV2(_OperandOp):
    class _Inputs:
        size: _Output
        dtype: _DType
        element_shape: _Shape
        dynamic_size: bool
        clear_after_read: bool
        tensor_array_name: str
    handle: _Output
    def __init__(self, scope: _Scope, size: _OperandLike, dtype: _DTypeLike, *, element_shape: _Sequence[int | None] | None = ..., dynamic_size: bool = ..., clear_after_read: bool = ..., tensor_array_name: str | bytes = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, size: _OperandLike, dtype: _DTypeLike, *, element_shape: _Sequence[int | None] | None = ..., dynamic_size: bool = ..., clear_after_read: bool = ..., tensor_array_name: str | bytes = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class TensorArrayV3(_CompoundOp):
    class _Inputs:
        size: _Output
        dtype: _DType
        element_shape: _Shape
        dynamic_size: bool
        clear_after_read: bool
        identical_element_shapes: bool
        tensor_array_name: str
    handle: _Output
    flow: _Output
    def __init__(self, scope: _Scope, size: _OperandLike, dtype: _DTypeLike, *, element_shape: _Sequence[int | None] | None = ..., dynamic_size: bool = ..., clear_after_read: bool = ..., identical_element_shapes: bool = ..., tensor_array_name: str | bytes = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, size: _OperandLike, dtype: _DTypeLike, *, element_shape: _Sequence[int | None] | None = ..., dynamic_size: bool = ..., clear_after_read: bool = ..., identical_element_shapes: bool = ..., tensor_array_name: str | bytes = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class TensorArrayWrite(_OperandOp):
    class _Inputs:
        handle: _Output
        index: _Output
        value: _Output
        flow_in: _Output
        T: _DType
    flow_out: _Output
    def __init__(self, scope: _Scope, handle: _OperandLike, index: _OperandLike, value: _OperandLike, flow_in: _OperandLike, *, T: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, handle: _OperandLike, index: _OperandLike, value: _OperandLike, flow_in: _OperandLike, *, T: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class TensorArrayWriteV2(_OperandOp):
    class _Inputs:
        handle: _Output
        index: _Output
        value: _Output
        flow_in: _Output
        T: _DType
    flow_out: _Output
    def __init__(self, scope: _Scope, handle: _OperandLike, index: _OperandLike, value: _OperandLike, flow_in: _OperandLike, *, T: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, handle: _OperandLike, index: _OperandLike, value: _OperandLike, flow_in: _OperandLike, *, T: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class TensorArrayWriteV3(_OperandOp):
    class _Inputs:
        handle: _Output
        index: _Output
        value: _Output
        flow_in: _Output
        T: _DType
    flow_out: _Output
    def __init__(self, scope: _Scope, handle: _OperandLike, index: _OperandLike, value: _OperandLike, flow_in: _OperandLike, *, T: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, handle: _OperandLike, index: _OperandLike, value: _OperandLike, flow_in: _OperandLike, *, T: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class TensorDataset(_OperandOp):
    class _Inputs:
        components: list[_Output]
        Toutput_types: list[_DType]
        output_shapes: list[_Shape]
        metadata: str
    handle: _Output
    def __init__(self, scope: _Scope, components: _Iterable[_OperandLike], output_shapes: _Sequence[_Sequence[int | None] | None], *, Toutput_types: _Sequence[_DTypeLike] = ..., metadata: str | bytes = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, components: _Iterable[_OperandLike], output_shapes: _Sequence[_Sequence[int | None] | None], *, Toutput_types: _Sequence[_DTypeLike] = ..., metadata: str | bytes = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class TensorListConcat(_CompoundOp):
    class _Inputs:
        input_handle: _Output
        element_dtype: _DType
        element_shape: _Shape
    tensor: _Output
    lengths: _Output
    def __init__(self, scope: _Scope, input_handle: _OperandLike, element_dtype: _DTypeLike, *, element_shape: _Sequence[int | None] | None = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, input_handle: _OperandLike, element_dtype: _DTypeLike, *, element_shape: _Sequence[int | None] | None = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class TensorListConcatLists(_OperandOp):
    class _Inputs:
        input_a: _Output
        input_b: _Output
        element_dtype: _DType
    output: _Output
    def __init__(self, scope: _Scope, input_a: _OperandLike, input_b: _OperandLike, element_dtype: _DTypeLike) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, input_a: _OperandLike, input_b: _OperandLike, element_dtype: _DTypeLike) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class TensorListConcatV2(_CompoundOp):
    class _Inputs:
        input_handle: _Output
        element_shape: _Output
        leading_dims: _Output
        element_dtype: _DType
        shape_type: _DType
    tensor: _Output
    lengths: _Output
    def __init__(self, scope: _Scope, input_handle: _OperandLike, element_shape: _OperandLike, leading_dims: _OperandLike, element_dtype: _DTypeLike, *, shape_type: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, input_handle: _OperandLike, element_shape: _OperandLike, leading_dims: _OperandLike, element_dtype: _DTypeLike, *, shape_type: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class TensorListElementShape(_OperandOp):
    class _Inputs:
        input_handle: _Output
        shape_type: _DType
    element_shape: _Output
    def __init__(self, scope: _Scope, input_handle: _OperandLike, shape_type: _DTypeLike) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, input_handle: _OperandLike, shape_type: _DTypeLike) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class TensorListFromTensor(_OperandOp):
    class _Inputs:
        tensor: _Output
        element_shape: _Output
        element_dtype: _DType
        shape_type: _DType
    output_handle: _Output
    def __init__(self, scope: _Scope, tensor: _OperandLike, element_shape: _OperandLike, *, element_dtype: _DTypeLike = ..., shape_type: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, tensor: _OperandLike, element_shape: _OperandLike, *, element_dtype: _DTypeLike = ..., shape_type: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class TensorListGather(_OperandOp):
    class _Inputs:
        input_handle: _Output
        indices: _Output
        element_shape: _Output
        element_dtype: _DType
    values: _Output
    def __init__(self, scope: _Scope, input_handle: _OperandLike, indices: _OperandLike, element_shape: _OperandLike, element_dtype: _DTypeLike) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, input_handle: _OperandLike, indices: _OperandLike, element_shape: _OperandLike, element_dtype: _DTypeLike) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class TensorListGetItem(_OperandOp):
    class _Inputs:
        input_handle: _Output
        index: _Output
        element_shape: _Output
        element_dtype: _DType
        Tshape: _DType
    item: _Output
    def __init__(self, scope: _Scope, input_handle: _OperandLike, index: _OperandLike, element_shape: _OperandLike, element_dtype: _DTypeLike, *, Tshape: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, input_handle: _OperandLike, index: _OperandLike, element_shape: _OperandLike, element_dtype: _DTypeLike, *, Tshape: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class TensorListLength(_OperandOp):
    class _Inputs:
        input_handle: _Output
    length: _Output
    def __init__(self, scope: _Scope, input_handle: _OperandLike) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, input_handle: _OperandLike) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class TensorListPopBack(_CompoundOp):
    class _Inputs:
        input_handle: _Output
        element_shape: _Output
        element_dtype: _DType
    output_handle: _Output
    tensor: _Output
    def __init__(self, scope: _Scope, input_handle: _OperandLike, element_shape: _OperandLike, element_dtype: _DTypeLike) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, input_handle: _OperandLike, element_shape: _OperandLike, element_dtype: _DTypeLike) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class TensorListPushBack(_OperandOp):
    class _Inputs:
        input_handle: _Output
        tensor: _Output
        element_dtype: _DType
    output_handle: _Output
    def __init__(self, scope: _Scope, input_handle: _OperandLike, tensor: _OperandLike, *, element_dtype: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, input_handle: _OperandLike, tensor: _OperandLike, *, element_dtype: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class TensorListPushBackBatch(_OperandOp):
    class _Inputs:
        input_handles: _Output
        tensor: _Output
        element_dtype: _DType
    output_handles: _Output
    def __init__(self, scope: _Scope, input_handles: _OperandLike, tensor: _OperandLike, *, element_dtype: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, input_handles: _OperandLike, tensor: _OperandLike, *, element_dtype: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class TensorListReserve(_OperandOp):
    class _Inputs:
        element_shape: _Output
        num_elements: _Output
        element_dtype: _DType
        shape_type: _DType
    handle: _Output
    def __init__(self, scope: _Scope, element_shape: _OperandLike, num_elements: _OperandLike, element_dtype: _DTypeLike, *, shape_type: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, element_shape: _OperandLike, num_elements: _OperandLike, element_dtype: _DTypeLike, *, shape_type: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class TensorListResize(_OperandOp):
    class _Inputs:
        input_handle: _Output
        size: _Output
    output_handle: _Output
    def __init__(self, scope: _Scope, input_handle: _OperandLike, size: _OperandLike) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, input_handle: _OperandLike, size: _OperandLike) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class TensorListScatter(_OperandOp):
    class _Inputs:
        tensor: _Output
        indices: _Output
        element_shape: _Output
        element_dtype: _DType
        shape_type: _DType
    output_handle: _Output
    def __init__(self, scope: _Scope, tensor: _OperandLike, indices: _OperandLike, element_shape: _OperandLike, *, element_dtype: _DTypeLike = ..., shape_type: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, tensor: _OperandLike, indices: _OperandLike, element_shape: _OperandLike, *, element_dtype: _DTypeLike = ..., shape_type: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class TensorListScatterIntoExistingList(_OperandOp):
    class _Inputs:
        input_handle: _Output
        tensor: _Output
        indices: _Output
        element_dtype: _DType
    output_handle: _Output
    def __init__(self, scope: _Scope, input_handle: _OperandLike, tensor: _OperandLike, indices: _OperandLike, *, element_dtype: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, input_handle: _OperandLike, tensor: _OperandLike, indices: _OperandLike, *, element_dtype: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class TensorListScatterV2(_OperandOp):
    class _Inputs:
        tensor: _Output
        indices: _Output
        element_shape: _Output
        num_elements: _Output
        element_dtype: _DType
        shape_type: _DType
    output_handle: _Output
    def __init__(self, scope: _Scope, tensor: _OperandLike, indices: _OperandLike, element_shape: _OperandLike, num_elements: _OperandLike, *, element_dtype: _DTypeLike = ..., shape_type: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, tensor: _OperandLike, indices: _OperandLike, element_shape: _OperandLike, num_elements: _OperandLike, *, element_dtype: _DTypeLike = ..., shape_type: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class TensorListSetItem(_OperandOp):
    class _Inputs:
        input_handle: _Output
        index: _Output
        item: _Output
        element_dtype: _DType
        resize_if_index_out_of_bounds: bool
    output_handle: _Output
    def __init__(self, scope: _Scope, input_handle: _OperandLike, index: _OperandLike, item: _OperandLike, *, element_dtype: _DTypeLike = ..., resize_if_index_out_of_bounds: bool = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, input_handle: _OperandLike, index: _OperandLike, item: _OperandLike, *, element_dtype: _DTypeLike = ..., resize_if_index_out_of_bounds: bool = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class TensorListSplit(_OperandOp):
    class _Inputs:
        tensor: _Output
        element_shape: _Output
        lengths: _Output
        element_dtype: _DType
        shape_type: _DType
    output_handle: _Output
    def __init__(self, scope: _Scope, tensor: _OperandLike, element_shape: _OperandLike, lengths: _OperandLike, *, element_dtype: _DTypeLike = ..., shape_type: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, tensor: _OperandLike, element_shape: _OperandLike, lengths: _OperandLike, *, element_dtype: _DTypeLike = ..., shape_type: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class TensorListStack(_OperandOp):
    class _Inputs:
        input_handle: _Output
        element_shape: _Output
        element_dtype: _DType
        num_elements: int
    tensor: _Output
    def __init__(self, scope: _Scope, input_handle: _OperandLike, element_shape: _OperandLike, element_dtype: _DTypeLike, *, num_elements: int = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, input_handle: _OperandLike, element_shape: _OperandLike, element_dtype: _DTypeLike, *, num_elements: int = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class TensorMapErase(_OperandOp):
    class _Inputs:
        input_handle: _Output
        key: _Output
        key_dtype: _DType
        value_dtype: _DType
    output_handle: _Output
    def __init__(self, scope: _Scope, input_handle: _OperandLike, key: _OperandLike, value_dtype: _DTypeLike, *, key_dtype: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, input_handle: _OperandLike, key: _OperandLike, value_dtype: _DTypeLike, *, key_dtype: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class TensorMapHasKey(_OperandOp):
    class _Inputs:
        input_handle: _Output
        key: _Output
        key_dtype: _DType
    has_key: _Output
    def __init__(self, scope: _Scope, input_handle: _OperandLike, key: _OperandLike, *, key_dtype: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, input_handle: _OperandLike, key: _OperandLike, *, key_dtype: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class TensorMapInsert(_OperandOp):
    class _Inputs:
        input_handle: _Output
        key: _Output
        value: _Output
        key_dtype: _DType
        value_dtype: _DType
    output_handle: _Output
    def __init__(self, scope: _Scope, input_handle: _OperandLike, key: _OperandLike, value: _OperandLike, *, key_dtype: _DTypeLike = ..., value_dtype: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, input_handle: _OperandLike, key: _OperandLike, value: _OperandLike, *, key_dtype: _DTypeLike = ..., value_dtype: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class TensorMapLookup(_OperandOp):
    class _Inputs:
        input_handle: _Output
        key: _Output
        key_dtype: _DType
        value_dtype: _DType
    value: _Output
    def __init__(self, scope: _Scope, input_handle: _OperandLike, key: _OperandLike, value_dtype: _DTypeLike, *, key_dtype: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, input_handle: _OperandLike, key: _OperandLike, value_dtype: _DTypeLike, *, key_dtype: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class TensorMapSize(_OperandOp):
    class _Inputs:
        input_handle: _Output
    size: _Output
    def __init__(self, scope: _Scope, input_handle: _OperandLike) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, input_handle: _OperandLike) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class TensorMapStackKeys(_OperandOp):
    class _Inputs:
        input_handle: _Output
        key_dtype: _DType
    keys: _Output
    def __init__(self, scope: _Scope, input_handle: _OperandLike, key_dtype: _DTypeLike) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, input_handle: _OperandLike, key_dtype: _DTypeLike) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class TensorScatterAdd(_OperandOp):
    class _Inputs:
        tensor: _Output
        indices: _Output
        updates: _Output
        T: _DType
        Tindices: _DType
        bad_indices_policy: str
    output: _Output
    def __init__(self, scope: _Scope, tensor: _OperandLike, indices: _OperandLike, updates: _OperandLike, *, T: _DTypeLike = ..., Tindices: _DTypeLike = ..., bad_indices_policy: str | bytes = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, tensor: _OperandLike, indices: _OperandLike, updates: _OperandLike, *, T: _DTypeLike = ..., Tindices: _DTypeLike = ..., bad_indices_policy: str | bytes = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class TensorScatterMax(_OperandOp):
    class _Inputs:
        tensor: _Output
        indices: _Output
        updates: _Output
        T: _DType
        Tindices: _DType
        bad_indices_policy: str
    output: _Output
    def __init__(self, scope: _Scope, tensor: _OperandLike, indices: _OperandLike, updates: _OperandLike, *, T: _DTypeLike = ..., Tindices: _DTypeLike = ..., bad_indices_policy: str | bytes = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, tensor: _OperandLike, indices: _OperandLike, updates: _OperandLike, *, T: _DTypeLike = ..., Tindices: _DTypeLike = ..., bad_indices_policy: str | bytes = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class TensorScatterMin(_OperandOp):
    class _Inputs:
        tensor: _Output
        indices: _Output
        updates: _Output
        T: _DType
        Tindices: _DType
        bad_indices_policy: str
    output: _Output
    def __init__(self, scope: _Scope, tensor: _OperandLike, indices: _OperandLike, updates: _OperandLike, *, T: _DTypeLike = ..., Tindices: _DTypeLike = ..., bad_indices_policy: str | bytes = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, tensor: _OperandLike, indices: _OperandLike, updates: _OperandLike, *, T: _DTypeLike = ..., Tindices: _DTypeLike = ..., bad_indices_policy: str | bytes = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class TensorScatterSub(_OperandOp):
    class _Inputs:
        tensor: _Output
        indices: _Output
        updates: _Output
        T: _DType
        Tindices: _DType
        bad_indices_policy: str
    output: _Output
    def __init__(self, scope: _Scope, tensor: _OperandLike, indices: _OperandLike, updates: _OperandLike, *, T: _DTypeLike = ..., Tindices: _DTypeLike = ..., bad_indices_policy: str | bytes = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, tensor: _OperandLike, indices: _OperandLike, updates: _OperandLike, *, T: _DTypeLike = ..., Tindices: _DTypeLike = ..., bad_indices_policy: str | bytes = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class TensorScatterUpdate(_OperandOp):
    class _Inputs:
        tensor: _Output
        indices: _Output
        updates: _Output
        T: _DType
        Tindices: _DType
        bad_indices_policy: str
    output: _Output
    def __init__(self, scope: _Scope, tensor: _OperandLike, indices: _OperandLike, updates: _OperandLike, *, T: _DTypeLike = ..., Tindices: _DTypeLike = ..., bad_indices_policy: str | bytes = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, tensor: _OperandLike, indices: _OperandLike, updates: _OperandLike, *, T: _DTypeLike = ..., Tindices: _DTypeLike = ..., bad_indices_policy: str | bytes = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class TensorSliceDataset(_OperandOp):
    class _Inputs:
        components: list[_Output]
        Toutput_types: list[_DType]
        output_shapes: list[_Shape]
        is_files: bool
        metadata: str
        replicate_on_split: bool
    handle: _Output
    def __init__(self, scope: _Scope, components: _Iterable[_OperandLike], output_shapes: _Sequence[_Sequence[int | None] | None], *, Toutput_types: _Sequence[_DTypeLike] = ..., is_files: bool = ..., metadata: str | bytes = ..., replicate_on_split: bool = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, components: _Iterable[_OperandLike], output_shapes: _Sequence[_Sequence[int | None] | None], *, Toutput_types: _Sequence[_DTypeLike] = ..., is_files: bool = ..., metadata: str | bytes = ..., replicate_on_split: bool = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class TensorStridedSliceUpdate(_OperandOp):
    class _Inputs:
        input: _Output
        begin: _Output
        end: _Output
        strides: _Output
        value: _Output
        T: _DType
        Index: _DType
        begin_mask: int
        end_mask: int
        ellipsis_mask: int
        new_axis_mask: int
        shrink_axis_mask: int
    output: _Output
    def __init__(self, scope: _Scope, input: _OperandLike, begin: _OperandLike, end: _OperandLike, strides: _OperandLike, value: _OperandLike, *, T: _DTypeLike = ..., Index: _DTypeLike = ..., begin_mask: int = ..., end_mask: int = ..., ellipsis_mask: int = ..., new_axis_mask: int = ..., shrink_axis_mask: int = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, input: _OperandLike, begin: _OperandLike, end: _OperandLike, strides: _OperandLike, value: _OperandLike, *, T: _DTypeLike = ..., Index: _DTypeLike = ..., begin_mask: int = ..., end_mask: int = ..., ellipsis_mask: int = ..., new_axis_mask: int = ..., shrink_axis_mask: int = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class TensorSummaryV2(_OperandOp):
    class _Inputs:
        tag: _Output
        tensor: _Output
        serialized_summary_metadata: _Output
        T: _DType
    summary: _Output
    def __init__(self, scope: _Scope, tag: _OperandLike, tensor: _OperandLike, serialized_summary_metadata: _OperandLike, *, T: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, tag: _OperandLike, tensor: _OperandLike, serialized_summary_metadata: _OperandLike, *, T: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class TextLineDataset(_OperandOp):
    class _Inputs:
        filenames: _Output
        compression_type: _Output
        buffer_size: _Output
        metadata: str
    handle: _Output
    def __init__(self, scope: _Scope, filenames: _OperandLike, compression_type: _OperandLike, buffer_size: _OperandLike, *, metadata: str | bytes = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, filenames: _OperandLike, compression_type: _OperandLike, buffer_size: _OperandLike, *, metadata: str | bytes = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class TextLineReaderV2(_OperandOp):
    class _Inputs:
        skip_header_lines: int
        container: str
        shared_name: str
    reader_handle: _Output
    def __init__(self, scope: _Scope, *, skip_header_lines: int = ..., container: str | bytes = ..., shared_name: str | bytes = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, *, skip_header_lines: int = ..., container: str | bytes = ..., shared_name: str | bytes = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class Tile(_OperandOp):
    class _Inputs:
        input: _Output
        multiples: _Output
        T: _DType
        Tmultiples: _DType
    output: _Output
    def __init__(self, scope: _Scope, input: _OperandLike, multiples: _OperandLike, *, T: _DTypeLike = ..., Tmultiples: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, input: _OperandLike, multiples: _OperandLike, *, T: _DTypeLike = ..., Tmultiples: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class Timestamp(_OperandOp):
    class _Inputs: ...
    ts: _Output
    def __init__(self, scope: _Scope) -> None: ...
    @classmethod
    def create(cls, scope: _Scope) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class ToBool(_OperandOp):
    class _Inputs:
        input: _Output
        T: _DType
    output: _Output
    def __init__(self, scope: _Scope, input: _OperandLike, *, T: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, input: _OperandLike, *, T: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class TopK(_CompoundOp):
    class _Inputs:
        input: _Output
        k: int
        sorted: bool
        T: _DType
    values: _Output
    indices: _Output
    def __init__(self, scope: _Scope, input: _OperandLike, k: int, *, sorted: bool = ..., T: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, input: _OperandLike, k: int, *, sorted: bool = ..., T: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class TopKV2(_CompoundOp):
    class _Inputs:
        input: _Output
        k: _Output
        sorted: bool
        T: _DType
        Tk: _DType
        index_type: _DType
    values: _Output
    indices: _Output
    def __init__(self, scope: _Scope, input: _OperandLike, k: _OperandLike, *, sorted: bool = ..., T: _DTypeLike = ..., Tk: _DTypeLike = ..., index_type: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, input: _OperandLike, k: _OperandLike, *, sorted: bool = ..., T: _DTypeLike = ..., Tk: _DTypeLike = ..., index_type: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class Transpose(_OperandOp):
    class _Inputs:
        x: _Output
        perm: _Output
        T: _DType
        Tperm: _DType
    y: _Output
    def __init__(self, scope: _Scope, x: _OperandLike, perm: _OperandLike, *, T: _DTypeLike = ..., Tperm: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, x: _OperandLike, perm: _OperandLike, *, T: _DTypeLike = ..., Tperm: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class TridiagonalMatMul(_OperandOp):
    class _Inputs:
        superdiag: _Output
        maindiag: _Output
        subdiag: _Output
        rhs: _Output
        T: _DType
    output: _Output
    def __init__(self, scope: _Scope, superdiag: _OperandLike, maindiag: _OperandLike, subdiag: _OperandLike, rhs: _OperandLike, *, T: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, superdiag: _OperandLike, maindiag: _OperandLike, subdiag: _OperandLike, rhs: _OperandLike, *, T: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class TridiagonalSolve(_OperandOp):
    class _Inputs:
        diagonals: _Output
        rhs: _Output
        partial_pivoting: bool
        perturb_singular: bool
        T: _DType
    output: _Output
    def __init__(self, scope: _Scope, diagonals: _OperandLike, rhs: _OperandLike, *, partial_pivoting: bool = ..., perturb_singular: bool = ..., T: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, diagonals: _OperandLike, rhs: _OperandLike, *, partial_pivoting: bool = ..., perturb_singular: bool = ..., T: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class TruncateDiv(_OperandOp):
    class _Inputs:
        x: _Output
        y: _Output
        T: _DType
    z: _Output
    def __init__(self, scope: _Scope, x: _OperandLike, y: _OperandLike, *, T: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, x: _OperandLike, y: _OperandLike, *, T: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class TruncateMod(_OperandOp):
    class _Inputs:
        x: _Output
        y: _Output
        T: _DType
    z: _Output
    def __init__(self, scope: _Scope, x: _OperandLike, y: _OperandLike, *, T: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, x: _OperandLike, y: _OperandLike, *, T: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class TruncatedNormal(_OperandOp):
    class _Inputs:
        shape: _Output
        seed: int
        seed2: int
        dtype: _DType
        T: _DType
    output: _Output
    def __init__(self, scope: _Scope, shape: _OperandLike, dtype: _DTypeLike, *, seed: int = ..., seed2: int = ..., T: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, shape: _OperandLike, dtype: _DTypeLike, *, seed: int = ..., seed2: int = ..., T: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class UnbatchDataset(_OperandOp):
    class _Inputs:
        input_dataset: _Output
        output_types: list[_DType]
        output_shapes: list[_Shape]
        metadata: str
    handle: _Output
    def __init__(self, scope: _Scope, input_dataset: _OperandLike, output_types: _Sequence[_DTypeLike], output_shapes: _Sequence[_Sequence[int | None] | None], *, metadata: str | bytes = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, input_dataset: _OperandLike, output_types: _Sequence[_DTypeLike], output_shapes: _Sequence[_Sequence[int | None] | None], *, metadata: str | bytes = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class UnicodeDecode(_CompoundOp):
    class _Inputs:
        input: _Output
        input_encoding: str
        errors: str
        replacement_char: int
        replace_control_characters: bool
        Tsplits: _DType
    row_splits: _Output
    char_values: _Output
    def __init__(self, scope: _Scope, input: _OperandLike, input_encoding: str | bytes, *, errors: str | bytes = ..., replacement_char: int = ..., replace_control_characters: bool = ..., Tsplits: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, input: _OperandLike, input_encoding: str | bytes, *, errors: str | bytes = ..., replacement_char: int = ..., replace_control_characters: bool = ..., Tsplits: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class UnicodeDecodeWithOffsets(_CompoundOp):
    class _Inputs:
        input: _Output
        input_encoding: str
        errors: str
        replacement_char: int
        replace_control_characters: bool
        Tsplits: _DType
    row_splits: _Output
    char_values: _Output
    char_to_byte_starts: _Output
    def __init__(self, scope: _Scope, input: _OperandLike, input_encoding: str | bytes, *, errors: str | bytes = ..., replacement_char: int = ..., replace_control_characters: bool = ..., Tsplits: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, input: _OperandLike, input_encoding: str | bytes, *, errors: str | bytes = ..., replacement_char: int = ..., replace_control_characters: bool = ..., Tsplits: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class UnicodeEncode(_OperandOp):
    class _Inputs:
        input_values: _Output
        input_splits: _Output
        errors: str
        output_encoding: str
        replacement_char: int
        Tsplits: _DType
    output: _Output
    def __init__(self, scope: _Scope, input_values: _OperandLike, input_splits: _OperandLike, output_encoding: str | bytes, *, errors: str | bytes = ..., replacement_char: int = ..., Tsplits: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, input_values: _OperandLike, input_splits: _OperandLike, output_encoding: str | bytes, *, errors: str | bytes = ..., replacement_char: int = ..., Tsplits: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class UnicodeScript(_OperandOp):
    class _Inputs:
        input: _Output
    output: _Output
    def __init__(self, scope: _Scope, input: _OperandLike) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, input: _OperandLike) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class UnicodeTranscode(_OperandOp):
    class _Inputs:
        input: _Output
        input_encoding: str
        output_encoding: str
        errors: str
        replacement_char: int
        replace_control_characters: bool
    output: _Output
    def __init__(self, scope: _Scope, input: _OperandLike, input_encoding: str | bytes, output_encoding: str | bytes, *, errors: str | bytes = ..., replacement_char: int = ..., replace_control_characters: bool = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, input: _OperandLike, input_encoding: str | bytes, output_encoding: str | bytes, *, errors: str | bytes = ..., replacement_char: int = ..., replace_control_characters: bool = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class UniformCandidateSampler(_CompoundOp):
    class _Inputs:
        true_classes: _Output
        num_true: int
        num_sampled: int
        unique: bool
        range_max: int
        seed: int
        seed2: int
    sampled_candidates: _Output
    true_expected_count: _Output
    sampled_expected_count: _Output
    def __init__(self, scope: _Scope, true_classes: _OperandLike, num_true: int, num_sampled: int, unique: bool, range_max: int, *, seed: int = ..., seed2: int = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, true_classes: _OperandLike, num_true: int, num_sampled: int, unique: bool, range_max: int, *, seed: int = ..., seed2: int = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class Unique(_CompoundOp):
    class _Inputs:
        x: _Output
        T: _DType
        out_idx: _DType
    y: _Output
    idx: _Output
    def __init__(self, scope: _Scope, x: _OperandLike, *, T: _DTypeLike = ..., out_idx: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, x: _OperandLike, *, T: _DTypeLike = ..., out_idx: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class UniqueDataset(_OperandOp):
    class _Inputs:
        input_dataset: _Output
        output_types: list[_DType]
        output_shapes: list[_Shape]
        metadata: str
    handle: _Output
    def __init__(self, scope: _Scope, input_dataset: _OperandLike, output_types: _Sequence[_DTypeLike], output_shapes: _Sequence[_Sequence[int | None] | None], *, metadata: str | bytes = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, input_dataset: _OperandLike, output_types: _Sequence[_DTypeLike], output_shapes: _Sequence[_Sequence[int | None] | None], *, metadata: str | bytes = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class UniqueV2(_CompoundOp):
    class _Inputs:
        x: _Output
        axis: _Output
        T: _DType
        Taxis: _DType
        out_idx: _DType
    y: _Output
    idx: _Output
    def __init__(self, scope: _Scope, x: _OperandLike, axis: _OperandLike, *, T: _DTypeLike = ..., Taxis: _DTypeLike = ..., out_idx: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, x: _OperandLike, axis: _OperandLike, *, T: _DTypeLike = ..., Taxis: _DTypeLike = ..., out_idx: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class UniqueWithCounts(_CompoundOp):
    class _Inputs:
        x: _Output
        T: _DType
        out_idx: _DType
    y: _Output
    idx: _Output
    count: _Output
    def __init__(self, scope: _Scope, x: _OperandLike, *, T: _DTypeLike = ..., out_idx: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, x: _OperandLike, *, T: _DTypeLike = ..., out_idx: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class UniqueWithCountsV2(_CompoundOp):
    class _Inputs:
        x: _Output
        axis: _Output
        T: _DType
        Taxis: _DType
        out_idx: _DType
    y: _Output
    idx: _Output
    count: _Output
    def __init__(self, scope: _Scope, x: _OperandLike, axis: _OperandLike, *, T: _DTypeLike = ..., Taxis: _DTypeLike = ..., out_idx: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, x: _OperandLike, axis: _OperandLike, *, T: _DTypeLike = ..., Taxis: _DTypeLike = ..., out_idx: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class Unpack(_CompoundOp):
    class _Inputs:
        value: _Output
        num: int
        T: _DType
        axis: int
    output: list[_Output]
    def __init__(self, scope: _Scope, value: _OperandLike, num: int, *, T: _DTypeLike = ..., axis: int = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, value: _OperandLike, num: int, *, T: _DTypeLike = ..., axis: int = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class UnravelIndex(_OperandOp):
    class _Inputs:
        indices: _Output
        dims: _Output
        Tidx: _DType
    output: _Output
    def __init__(self, scope: _Scope, indices: _OperandLike, dims: _OperandLike, *, Tidx: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, indices: _OperandLike, dims: _OperandLike, *, Tidx: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class UnsortedSegmentJoin(_OperandOp):
    class _Inputs:
        inputs: _Output
        segment_ids: _Output
        num_segments: _Output
        separator: str
        Tindices: _DType
        Tnumsegments: _DType
    output: _Output
    def __init__(self, scope: _Scope, inputs: _OperandLike, segment_ids: _OperandLike, num_segments: _OperandLike, *, separator: str | bytes = ..., Tindices: _DTypeLike = ..., Tnumsegments: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, inputs: _OperandLike, segment_ids: _OperandLike, num_segments: _OperandLike, *, separator: str | bytes = ..., Tindices: _DTypeLike = ..., Tnumsegments: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class UnsortedSegmentMax(_OperandOp):
    class _Inputs:
        data: _Output
        segment_ids: _Output
        num_segments: _Output
        T: _DType
        Tindices: _DType
        Tnumsegments: _DType
    output: _Output
    def __init__(self, scope: _Scope, data: _OperandLike, segment_ids: _OperandLike, num_segments: _OperandLike, *, T: _DTypeLike = ..., Tindices: _DTypeLike = ..., Tnumsegments: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, data: _OperandLike, segment_ids: _OperandLike, num_segments: _OperandLike, *, T: _DTypeLike = ..., Tindices: _DTypeLike = ..., Tnumsegments: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class UnsortedSegmentMin(_OperandOp):
    class _Inputs:
        data: _Output
        segment_ids: _Output
        num_segments: _Output
        T: _DType
        Tindices: _DType
        Tnumsegments: _DType
    output: _Output
    def __init__(self, scope: _Scope, data: _OperandLike, segment_ids: _OperandLike, num_segments: _OperandLike, *, T: _DTypeLike = ..., Tindices: _DTypeLike = ..., Tnumsegments: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, data: _OperandLike, segment_ids: _OperandLike, num_segments: _OperandLike, *, T: _DTypeLike = ..., Tindices: _DTypeLike = ..., Tnumsegments: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class UnsortedSegmentProd(_OperandOp):
    class _Inputs:
        data: _Output
        segment_ids: _Output
        num_segments: _Output
        T: _DType
        Tindices: _DType
        Tnumsegments: _DType
    output: _Output
    def __init__(self, scope: _Scope, data: _OperandLike, segment_ids: _OperandLike, num_segments: _OperandLike, *, T: _DTypeLike = ..., Tindices: _DTypeLike = ..., Tnumsegments: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, data: _OperandLike, segment_ids: _OperandLike, num_segments: _OperandLike, *, T: _DTypeLike = ..., Tindices: _DTypeLike = ..., Tnumsegments: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class UnsortedSegmentSum(_OperandOp):
    class _Inputs:
        data: _Output
        segment_ids: _Output
        num_segments: _Output
        T: _DType
        Tindices: _DType
        Tnumsegments: _DType
    output: _Output
    def __init__(self, scope: _Scope, data: _OperandLike, segment_ids: _OperandLike, num_segments: _OperandLike, *, T: _DTypeLike = ..., Tindices: _DTypeLike = ..., Tnumsegments: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, data: _OperandLike, segment_ids: _OperandLike, num_segments: _OperandLike, *, T: _DTypeLike = ..., Tindices: _DTypeLike = ..., Tnumsegments: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class Unstage(_CompoundOp):
    class _Inputs:
        capacity: int
        memory_limit: int
        dtypes: list[_DType]
        container: str
        shared_name: str
    values: list[_Output]
    def __init__(self, scope: _Scope, dtypes: _Sequence[_DTypeLike], *, capacity: int = ..., memory_limit: int = ..., container: str | bytes = ..., shared_name: str | bytes = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, dtypes: _Sequence[_DTypeLike], *, capacity: int = ..., memory_limit: int = ..., container: str | bytes = ..., shared_name: str | bytes = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class UnwrapDatasetVariant(_OperandOp):
    class _Inputs:
        input_handle: _Output
    output_handle: _Output
    def __init__(self, scope: _Scope, input_handle: _OperandLike) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, input_handle: _OperandLike) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class UpperBound(_OperandOp):
    class _Inputs:
        sorted_inputs: _Output
        values: _Output
        T: _DType
        out_type: _DType
    output: _Output
    def __init__(self, scope: _Scope, sorted_inputs: _OperandLike, values: _OperandLike, *, T: _DTypeLike = ..., out_type: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, sorted_inputs: _OperandLike, values: _OperandLike, *, T: _DTypeLike = ..., out_type: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class VarHandleOp(_OperandOp):
    class _Inputs:
        container: str
        shared_name: str
        debug_name: str
        dtype: _DType
        shape: _Shape
        allowed_devices: list[str]
    resource: _Output
    def __init__(self, scope: _Scope, dtype: _DTypeLike, shape: _Sequence[int | None] | None, *, container: str | bytes = ..., shared_name: str | bytes = ..., debug_name: str | bytes = ..., allowed_devices: _Sequence[str | bytes] = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, dtype: _DTypeLike, shape: _Sequence[int | None] | None, *, container: str | bytes = ..., shared_name: str | bytes = ..., debug_name: str | bytes = ..., allowed_devices: _Sequence[str | bytes] = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class VarIsInitializedOp(_OperandOp):
    class _Inputs:
        resource: _Output
    is_initialized: _Output
    def __init__(self, scope: _Scope, resource: _OperandLike) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, resource: _OperandLike) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class Variable(_OperandOp):
    class _Inputs:
        shape: _Shape
        dtype: _DType
        container: str
        shared_name: str
    ref: _Output
    def __init__(self, scope: _Scope, shape: _Sequence[int | None] | None, dtype: _DTypeLike, *, container: str | bytes = ..., shared_name: str | bytes = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, shape: _Sequence[int | None] | None, dtype: _DTypeLike, *, container: str | bytes = ..., shared_name: str | bytes = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class VariableShape(_OperandOp):
    class _Inputs:
        input: _Output
        out_type: _DType
    output: _Output
    def __init__(self, scope: _Scope, input: _OperandLike, *, out_type: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, input: _OperandLike, *, out_type: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class VariableV2(_OperandOp):
    class _Inputs:
        shape: _Shape
        dtype: _DType
        container: str
        shared_name: str
    ref: _Output
    def __init__(self, scope: _Scope, shape: _Sequence[int | None] | None, dtype: _DTypeLike, *, container: str | bytes = ..., shared_name: str | bytes = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, shape: _Sequence[int | None] | None, dtype: _DTypeLike, *, container: str | bytes = ..., shared_name: str | bytes = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class Where(_OperandOp):
    class _Inputs:
        input: _Output
        T: _DType
    index: _Output
    def __init__(self, scope: _Scope, input: _OperandLike, *, T: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, input: _OperandLike, *, T: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class While(_CompoundOp):
    class _Inputs:
        input: list[_Output]
        T: list[_DType]
        cond: _FunctionRef
        body: _FunctionRef
        output_shapes: list[_Shape]
        parallel_iterations: int
    output: list[_Output]
    def __init__(self, scope: _Scope, input: _Iterable[_OperandLike], cond: _Function, body: _Function, *, T: _Sequence[_DTypeLike] = ..., output_shapes: _Sequence[_Sequence[int | None] | None] = ..., parallel_iterations: int = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, input: _Iterable[_OperandLike], cond: _Function, body: _Function, *, T: _Sequence[_DTypeLike] = ..., output_shapes: _Sequence[_Sequence[int | None] | None] = ..., parallel_iterations: int = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class WholeFileReaderV2(_OperandOp):
    class _Inputs:
        container: str
        shared_name: str
    reader_handle: _Output
    def __init__(self, scope: _Scope, *, container: str | bytes = ..., shared_name: str | bytes = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, *, container: str | bytes = ..., shared_name: str | bytes = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class WindowDataset(_OperandOp):
    class _Inputs:
        input_dataset: _Output
        size: _Output
        shift: _Output
        stride: _Output
        drop_remainder: _Output
        output_types: list[_DType]
        output_shapes: list[_Shape]
        metadata: str
    handle: _Output
    def __init__(self, scope: _Scope, input_dataset: _OperandLike, size: _OperandLike, shift: _OperandLike, stride: _OperandLike, drop_remainder: _OperandLike, output_types: _Sequence[_DTypeLike], output_shapes: _Sequence[_Sequence[int | None] | None], *, metadata: str | bytes = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, input_dataset: _OperandLike, size: _OperandLike, shift: _OperandLike, stride: _OperandLike, drop_remainder: _OperandLike, output_types: _Sequence[_DTypeLike], output_shapes: _Sequence[_Sequence[int | None] | None], *, metadata: str | bytes = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class WrapDatasetVariant(_OperandOp):
    class _Inputs:
        input_handle: _Output
    output_handle: _Output
    def __init__(self, scope: _Scope, input_handle: _OperandLike) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, input_handle: _OperandLike) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class WriteFile(_CompoundOp):
    class _Inputs:
        filename: _Output
        contents: _Output
    def __init__(self, scope: _Scope, filename: _OperandLike, contents: _OperandLike) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, filename: _OperandLike, contents: _OperandLike) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class Xdivy(_OperandOp):
    class _Inputs:
        x: _Output
        y: _Output
        T: _DType
    z: _Output
    def __init__(self, scope: _Scope, x: _OperandLike, y: _OperandLike, *, T: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, x: _OperandLike, y: _OperandLike, *, T: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class XlaBroadcastHelper(_CompoundOp):
    class _Inputs:
        lhs: _Output
        rhs: _Output
        broadcast_dims: _Output
        T: _DType
        Tindices: _DType
    lhs_output: _Output
    rhs_output: _Output
    def __init__(self, scope: _Scope, lhs: _OperandLike, rhs: _OperandLike, broadcast_dims: _OperandLike, *, T: _DTypeLike = ..., Tindices: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, lhs: _OperandLike, rhs: _OperandLike, broadcast_dims: _OperandLike, *, T: _DTypeLike = ..., Tindices: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class XlaCallModule(_CompoundOp):
    class _Inputs:
        args: list[_Output]
        version: int
        module: str
        Sout: list[_Shape]
        Tout: list[_DType]
        Tin: list[_DType]
        dim_args_spec: list[str]
        platforms: list[str]
        function_list: list[_FunctionRef]
        has_token_input_output: bool
        disabled_checks: list[str]
        use_shardy_partitioner: bool
    output: list[_Output]
    def __init__(self, scope: _Scope, args: _Iterable[_OperandLike], version: int, module: str | bytes, Sout: _Sequence[_Sequence[int | None] | None], Tout: _Sequence[_DTypeLike], *, Tin: _Sequence[_DTypeLike] = ..., dim_args_spec: _Sequence[str | bytes] = ..., platforms: _Sequence[str | bytes] = ..., function_list: _Sequence[_Function] = ..., has_token_input_output: bool = ..., disabled_checks: _Sequence[str | bytes] = ..., use_shardy_partitioner: bool = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, args: _Iterable[_OperandLike], version: int, module: str | bytes, Sout: _Sequence[_Sequence[int | None] | None], Tout: _Sequence[_DTypeLike], *, Tin: _Sequence[_DTypeLike] = ..., dim_args_spec: _Sequence[str | bytes] = ..., platforms: _Sequence[str | bytes] = ..., function_list: _Sequence[_Function] = ..., has_token_input_output: bool = ..., disabled_checks: _Sequence[str | bytes] = ..., use_shardy_partitioner: bool = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class XlaClusterOutput(_OperandOp):
    class _Inputs:
        input: _Output
        T: _DType
    outputs: _Output
    def __init__(self, scope: _Scope, input: _OperandLike, *, T: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, input: _OperandLike, *, T: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class XlaConcatND(_OperandOp):
    class _Inputs:
        inputs: list[_Output]
        T: _DType
        N: int
        num_concats: list[int]
        paddings: list[int]
    output: _Output
    def __init__(self, scope: _Scope, inputs: _Iterable[_OperandLike], num_concats: _Sequence[int], *, T: _DTypeLike = ..., paddings: _Sequence[int] = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, inputs: _Iterable[_OperandLike], num_concats: _Sequence[int], *, T: _DTypeLike = ..., paddings: _Sequence[int] = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class XlaConv(_OperandOp):
    class _Inputs:
        lhs: _Output
        rhs: _Output
        window_strides: _Output
        padding: _Output
        lhs_dilation: _Output
        rhs_dilation: _Output
        feature_group_count: _Output
        T: _DType
        Tindices: _DType
        dimension_numbers: str
        precision_config: str
    output: _Output
    def __init__(self, scope: _Scope, lhs: _OperandLike, rhs: _OperandLike, window_strides: _OperandLike, padding: _OperandLike, lhs_dilation: _OperandLike, rhs_dilation: _OperandLike, feature_group_count: _OperandLike, dimension_numbers: str | bytes, precision_config: str | bytes, *, T: _DTypeLike = ..., Tindices: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, lhs: _OperandLike, rhs: _OperandLike, window_strides: _OperandLike, padding: _OperandLike, lhs_dilation: _OperandLike, rhs_dilation: _OperandLike, feature_group_count: _OperandLike, dimension_numbers: str | bytes, precision_config: str | bytes, *, T: _DTypeLike = ..., Tindices: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class XlaConvV2(_OperandOp):
    class _Inputs:
        lhs: _Output
        rhs: _Output
        window_strides: _Output
        padding: _Output
        lhs_dilation: _Output
        rhs_dilation: _Output
        feature_group_count: _Output
        LhsT: _DType
        RhsT: _DType
        Tindices: _DType
        dimension_numbers: str
        precision_config: str
        preferred_element_type: _DType
        batch_group_count: int
    output: _Output
    def __init__(self, scope: _Scope, lhs: _OperandLike, rhs: _OperandLike, window_strides: _OperandLike, padding: _OperandLike, lhs_dilation: _OperandLike, rhs_dilation: _OperandLike, feature_group_count: _OperandLike, dimension_numbers: str | bytes, precision_config: str | bytes, preferred_element_type: _DTypeLike, *, LhsT: _DTypeLike = ..., RhsT: _DTypeLike = ..., Tindices: _DTypeLike = ..., batch_group_count: int = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, lhs: _OperandLike, rhs: _OperandLike, window_strides: _OperandLike, padding: _OperandLike, lhs_dilation: _OperandLike, rhs_dilation: _OperandLike, feature_group_count: _OperandLike, dimension_numbers: str | bytes, precision_config: str | bytes, preferred_element_type: _DTypeLike, *, LhsT: _DTypeLike = ..., RhsT: _DTypeLike = ..., Tindices: _DTypeLike = ..., batch_group_count: int = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class XlaDequantize(_OperandOp):
    class _Inputs:
        input: _Output
        min_range: float
        max_range: float
        mode: str
        transpose_output: bool
    output: _Output
    def __init__(self, scope: _Scope, input: _OperandLike, min_range: float, max_range: float, mode: str | bytes, transpose_output: bool) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, input: _OperandLike, min_range: float, max_range: float, mode: str | bytes, transpose_output: bool) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class XlaDot(_OperandOp):
    class _Inputs:
        lhs: _Output
        rhs: _Output
        T: _DType
        dimension_numbers: str
        precision_config: str
    output: _Output
    def __init__(self, scope: _Scope, lhs: _OperandLike, rhs: _OperandLike, dimension_numbers: str | bytes, precision_config: str | bytes, *, T: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, lhs: _OperandLike, rhs: _OperandLike, dimension_numbers: str | bytes, precision_config: str | bytes, *, T: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class XlaDotV2(_OperandOp):
    class _Inputs:
        lhs: _Output
        rhs: _Output
        LhsT: _DType
        RhsT: _DType
        dimension_numbers: str
        precision_config: str
        preferred_element_type: _DType
    output: _Output
    def __init__(self, scope: _Scope, lhs: _OperandLike, rhs: _OperandLike, dimension_numbers: str | bytes, precision_config: str | bytes, preferred_element_type: _DTypeLike, *, LhsT: _DTypeLike = ..., RhsT: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, lhs: _OperandLike, rhs: _OperandLike, dimension_numbers: str | bytes, precision_config: str | bytes, preferred_element_type: _DTypeLike, *, LhsT: _DTypeLike = ..., RhsT: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class XlaDynamicSlice(_OperandOp):
    class _Inputs:
        input: _Output
        start_indices: _Output
        size_indices: _Output
        T: _DType
        Tindices: _DType
    output: _Output
    def __init__(self, scope: _Scope, input: _OperandLike, start_indices: _OperandLike, size_indices: _OperandLike, *, T: _DTypeLike = ..., Tindices: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, input: _OperandLike, start_indices: _OperandLike, size_indices: _OperandLike, *, T: _DTypeLike = ..., Tindices: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class XlaDynamicUpdateSlice(_OperandOp):
    class _Inputs:
        input: _Output
        update: _Output
        indices: _Output
        T: _DType
        Tindices: _DType
    output: _Output
    def __init__(self, scope: _Scope, input: _OperandLike, update: _OperandLike, indices: _OperandLike, *, T: _DTypeLike = ..., Tindices: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, input: _OperandLike, update: _OperandLike, indices: _OperandLike, *, T: _DTypeLike = ..., Tindices: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class XlaEinsum(_OperandOp):
    class _Inputs:
        a: _Output
        b: _Output
        equation: str
        T: _DType
    product: _Output
    def __init__(self, scope: _Scope, a: _OperandLike, b: _OperandLike, equation: str | bytes, *, T: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, a: _OperandLike, b: _OperandLike, equation: str | bytes, *, T: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class XlaGather(_OperandOp):
    class _Inputs:
        operand: _Output
        start_indices: _Output
        slice_sizes: _Output
        dimension_numbers: str
        indices_are_sorted: bool
        T: _DType
        Tindices: _DType
    output: _Output
    def __init__(self, scope: _Scope, operand: _OperandLike, start_indices: _OperandLike, slice_sizes: _OperandLike, dimension_numbers: str | bytes, indices_are_sorted: bool, *, T: _DTypeLike = ..., Tindices: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, operand: _OperandLike, start_indices: _OperandLike, slice_sizes: _OperandLike, dimension_numbers: str | bytes, indices_are_sorted: bool, *, T: _DTypeLike = ..., Tindices: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class XlaIf(_CompoundOp):
    class _Inputs:
        cond: _Output
        inputs: list[_Output]
        Tcond: _DType
        then_branch: _FunctionRef
        else_branch: _FunctionRef
        Tin: list[_DType]
        Tout: list[_DType]
    output: list[_Output]
    def __init__(self, scope: _Scope, cond: _OperandLike, inputs: _Iterable[_OperandLike], then_branch: _Function, else_branch: _Function, Tout: _Sequence[_DTypeLike], *, Tcond: _DTypeLike = ..., Tin: _Sequence[_DTypeLike] = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, cond: _OperandLike, inputs: _Iterable[_OperandLike], then_branch: _Function, else_branch: _Function, Tout: _Sequence[_DTypeLike], *, Tcond: _DTypeLike = ..., Tin: _Sequence[_DTypeLike] = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class XlaKeyValueSort(_CompoundOp):
    class _Inputs:
        keys: _Output
        values: _Output
        K: _DType
        V: _DType
    sorted_keys: _Output
    sorted_values: _Output
    def __init__(self, scope: _Scope, keys: _OperandLike, values: _OperandLike, *, K: _DTypeLike = ..., V: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, keys: _OperandLike, values: _OperandLike, *, K: _DTypeLike = ..., V: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class XlaOptimizationBarrier(_CompoundOp):
    class _Inputs:
        input: list[_Output]
        T: list[_DType]
    output: list[_Output]
    def __init__(self, scope: _Scope, input: _Iterable[_OperandLike], *, T: _Sequence[_DTypeLike] = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, input: _Iterable[_OperandLike], *, T: _Sequence[_DTypeLike] = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class XlaPad(_OperandOp):
    class _Inputs:
        input: _Output
        padding_value: _Output
        padding_low: _Output
        padding_high: _Output
        padding_interior: _Output
        T: _DType
        Tindices: _DType
    output: _Output
    def __init__(self, scope: _Scope, input: _OperandLike, padding_value: _OperandLike, padding_low: _OperandLike, padding_high: _OperandLike, padding_interior: _OperandLike, *, T: _DTypeLike = ..., Tindices: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, input: _OperandLike, padding_value: _OperandLike, padding_low: _OperandLike, padding_high: _OperandLike, padding_interior: _OperandLike, *, T: _DTypeLike = ..., Tindices: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class XlaReduce(_OperandOp):
    class _Inputs:
        input: _Output
        init_value: _Output
        T: _DType
        dimensions_to_reduce: list[int]
        reducer: _FunctionRef
    output: _Output
    def __init__(self, scope: _Scope, input: _OperandLike, init_value: _OperandLike, dimensions_to_reduce: _Sequence[int], reducer: _Function, *, T: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, input: _OperandLike, init_value: _OperandLike, dimensions_to_reduce: _Sequence[int], reducer: _Function, *, T: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class XlaReducePrecision(_OperandOp):
    class _Inputs:
        operand: _Output
        T: _DType
        exponent_bits: int
        mantissa_bits: int
    output: _Output
    def __init__(self, scope: _Scope, operand: _OperandLike, exponent_bits: int, mantissa_bits: int, *, T: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, operand: _OperandLike, exponent_bits: int, mantissa_bits: int, *, T: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class XlaReduceWindow(_OperandOp):
    class _Inputs:
        input: _Output
        init_value: _Output
        window_dimensions: _Output
        window_strides: _Output
        base_dilations: _Output
        window_dilations: _Output
        padding: _Output
        T: _DType
        Tindices: _DType
        computation: _FunctionRef
    output: _Output
    def __init__(self, scope: _Scope, input: _OperandLike, init_value: _OperandLike, window_dimensions: _OperandLike, window_strides: _OperandLike, base_dilations: _OperandLike, window_dilations: _OperandLike, padding: _OperandLike, computation: _Function, *, T: _DTypeLike = ..., Tindices: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, input: _OperandLike, init_value: _OperandLike, window_dimensions: _OperandLike, window_strides: _OperandLike, base_dilations: _OperandLike, window_dilations: _OperandLike, padding: _OperandLike, computation: _Function, *, T: _DTypeLike = ..., Tindices: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class XlaReplicaId(_OperandOp):
    class _Inputs: ...
    id: _Output
    def __init__(self, scope: _Scope) -> None: ...
    @classmethod
    def create(cls, scope: _Scope) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class XlaRngBitGenerator(_CompoundOp):
    class _Inputs:
        algorithm: _Output
        initial_state: _Output
        shape: _Output
        dtype: _DType
        Tshape: _DType
    output_key: _Output
    output: _Output
    def __init__(self, scope: _Scope, algorithm: _OperandLike, initial_state: _OperandLike, shape: _OperandLike, *, dtype: _DTypeLike = ..., Tshape: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, algorithm: _OperandLike, initial_state: _OperandLike, shape: _OperandLike, *, dtype: _DTypeLike = ..., Tshape: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class XlaScatter(_OperandOp):
    class _Inputs:
        operand: _Output
        scatter_indices: _Output
        updates: _Output
        update_computation: _FunctionRef
        dimension_numbers: str
        indices_are_sorted: bool
        T: _DType
        Tindices: _DType
    output: _Output
    def __init__(self, scope: _Scope, operand: _OperandLike, scatter_indices: _OperandLike, updates: _OperandLike, update_computation: _Function, dimension_numbers: str | bytes, indices_are_sorted: bool, *, T: _DTypeLike = ..., Tindices: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, operand: _OperandLike, scatter_indices: _OperandLike, updates: _OperandLike, update_computation: _Function, dimension_numbers: str | bytes, indices_are_sorted: bool, *, T: _DTypeLike = ..., Tindices: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class XlaSelectAndScatter(_OperandOp):
    class _Inputs:
        operand: _Output
        window_dimensions: _Output
        window_strides: _Output
        padding: _Output
        source: _Output
        init_value: _Output
        T: _DType
        Tindices: _DType
        select: _FunctionRef
        scatter: _FunctionRef
    output: _Output
    def __init__(self, scope: _Scope, operand: _OperandLike, window_dimensions: _OperandLike, window_strides: _OperandLike, padding: _OperandLike, source: _OperandLike, init_value: _OperandLike, select: _Function, scatter: _Function, *, T: _DTypeLike = ..., Tindices: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, operand: _OperandLike, window_dimensions: _OperandLike, window_strides: _OperandLike, padding: _OperandLike, source: _OperandLike, init_value: _OperandLike, select: _Function, scatter: _Function, *, T: _DTypeLike = ..., Tindices: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class XlaSelfAdjointEig(_CompoundOp):
    class _Inputs:
        a: _Output
        lower: bool
        max_iter: int
        epsilon: float
        T: _DType
    w: _Output
    v: _Output
    def __init__(self, scope: _Scope, a: _OperandLike, lower: bool, max_iter: int, epsilon: float, *, T: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, a: _OperandLike, lower: bool, max_iter: int, epsilon: float, *, T: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class XlaSetBound(_OperandOp):
    class _Inputs:
        input: _Output
        bound: _Output
    output: _Output
    def __init__(self, scope: _Scope, input: _OperandLike, bound: _OperandLike) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, input: _OperandLike, bound: _OperandLike) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class XlaSetDynamicDimensionSize(_OperandOp):
    class _Inputs:
        input: _Output
        dim_index: _Output
        size: _Output
        T: _DType
    output: _Output
    def __init__(self, scope: _Scope, input: _OperandLike, dim_index: _OperandLike, size: _OperandLike, *, T: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, input: _OperandLike, dim_index: _OperandLike, size: _OperandLike, *, T: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class XlaSharding(_OperandOp):
    class _Inputs:
        input: _Output
        T: _DType
        sharding: str
        unspecified_dims: list[int]
    output: _Output
    def __init__(self, scope: _Scope, input: _OperandLike, *, T: _DTypeLike = ..., sharding: str | bytes = ..., unspecified_dims: _Sequence[int] = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, input: _OperandLike, *, T: _DTypeLike = ..., sharding: str | bytes = ..., unspecified_dims: _Sequence[int] = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class XlaSort(_OperandOp):
    class _Inputs:
        input: _Output
        T: _DType
    output: _Output
    def __init__(self, scope: _Scope, input: _OperandLike, *, T: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, input: _OperandLike, *, T: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class XlaSplitND(_CompoundOp):
    class _Inputs:
        input: _Output
        T: _DType
        N: int
        num_splits: list[int]
        paddings: list[int]
    outputs: list[_Output]
    def __init__(self, scope: _Scope, input: _OperandLike, N: int, num_splits: _Sequence[int], *, T: _DTypeLike = ..., paddings: _Sequence[int] = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, input: _OperandLike, N: int, num_splits: _Sequence[int], *, T: _DTypeLike = ..., paddings: _Sequence[int] = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class XlaSvd(_CompoundOp):
    class _Inputs:
        a: _Output
        max_iter: int
        epsilon: float
        precision_config: str
        T: _DType
    s: _Output
    u: _Output
    v: _Output
    def __init__(self, scope: _Scope, a: _OperandLike, max_iter: int, epsilon: float, precision_config: str | bytes, *, T: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, a: _OperandLike, max_iter: int, epsilon: float, precision_config: str | bytes, *, T: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class XlaVariadicReduce(_CompoundOp):
    class _Inputs:
        input: list[_Output]
        init_value: list[_Output]
        N: int
        T: _DType
        dimensions_to_reduce: list[int]
        reducer: _FunctionRef
    output: list[_Output]
    def __init__(self, scope: _Scope, input: _Iterable[_OperandLike], init_value: _Iterable[_OperandLike], dimensions_to_reduce: _Sequence[int], reducer: _Function, *, T: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, input: _Iterable[_OperandLike], init_value: _Iterable[_OperandLike], dimensions_to_reduce: _Sequence[int], reducer: _Function, *, T: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class XlaVariadicReduceV2(_CompoundOp):
    class _Inputs:
        inputs: list[_Output]
        init_values: list[_Output]
        T: list[_DType]
        dimensions_to_reduce: list[int]
        reducer: _FunctionRef
    outputs: list[_Output]
    def __init__(self, scope: _Scope, inputs: _Iterable[_OperandLike], init_values: _Iterable[_OperandLike], dimensions_to_reduce: _Sequence[int], reducer: _Function, *, T: _Sequence[_DTypeLike] = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, inputs: _Iterable[_OperandLike], init_values: _Iterable[_OperandLike], dimensions_to_reduce: _Sequence[int], reducer: _Function, *, T: _Sequence[_DTypeLike] = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class XlaVariadicSort(_CompoundOp):
    class _Inputs:
        inputs: list[_Output]
        dimension: _Output
        T: list[_DType]
        comparator: _FunctionRef
        is_stable: bool
    outputs: list[_Output]
    def __init__(self, scope: _Scope, inputs: _Iterable[_OperandLike], dimension: _OperandLike, comparator: _Function, is_stable: bool, *, T: _Sequence[_DTypeLike] = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, inputs: _Iterable[_OperandLike], dimension: _OperandLike, comparator: _Function, is_stable: bool, *, T: _Sequence[_DTypeLike] = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class XlaWhile(_CompoundOp):
    class _Inputs:
        input: list[_Output]
        T: list[_DType]
        cond: _FunctionRef
        body: _FunctionRef
    output: list[_Output]
    def __init__(self, scope: _Scope, input: _Iterable[_OperandLike], cond: _Function, body: _Function, *, T: _Sequence[_DTypeLike] = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, input: _Iterable[_OperandLike], cond: _Function, body: _Function, *, T: _Sequence[_DTypeLike] = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class Xlog1py(_OperandOp):
    class _Inputs:
        x: _Output
        y: _Output
        T: _DType
    z: _Output
    def __init__(self, scope: _Scope, x: _OperandLike, y: _OperandLike, *, T: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, x: _OperandLike, y: _OperandLike, *, T: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class Xlogy(_OperandOp):
    class _Inputs:
        x: _Output
        y: _Output
        T: _DType
    z: _Output
    def __init__(self, scope: _Scope, x: _OperandLike, y: _OperandLike, *, T: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, x: _OperandLike, y: _OperandLike, *, T: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class ZerosLike(_OperandOp):
    class _Inputs:
        x: _Output
        T: _DType
    y: _Output
    def __init__(self, scope: _Scope, x: _OperandLike, *, T: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, x: _OperandLike, *, T: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class Zeta(_OperandOp):
    class _Inputs:
        x: _Output
        q: _Output
        T: _DType
    z: _Output
    def __init__(self, scope: _Scope, x: _OperandLike, q: _OperandLike, *, T: _DTypeLike = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, x: _OperandLike, q: _OperandLike, *, T: _DTypeLike = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...

class ZipDataset(_OperandOp):
    class _Inputs:
        input_datasets: list[_Output]
        output_types: list[_DType]
        output_shapes: list[_Shape]
        N: int
        metadata: str
    handle: _Output
    def __init__(self, scope: _Scope, input_datasets: _Iterable[_OperandLike], output_types: _Sequence[_DTypeLike], output_shapes: _Sequence[_Sequence[int | None] | None], *, metadata: str | bytes = ...) -> None: ...
    @classmethod
    def create(cls, scope: _Scope, input_datasets: _Iterable[_OperandLike], output_types: _Sequence[_DTypeLike], output_shapes: _Sequence[_Sequence[int | None] | None], *, metadata: str | bytes = ...) -> _Self: ...
    @property
    def inputs(self) -> _Inputs: ...
