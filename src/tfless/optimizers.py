"""Optimisers, with the defaults and the arithmetic of Keras 3's.

All take `weight_decay`, and one of `clipnorm`, `clipvalue` and `global_clipnorm`.
"""

from __future__ import annotations

from collections.abc import Mapping
from typing import Unpack

from tfless.builder.operands import Output
from tfless.builder.optimizer import Clipping, LearningRate, Optimizer, Step, check_range
from tfless.builder.scope import Scope

__all__ = ["SGD", "Adagrad", "Adam", "AdamW", "Ftrl", "Optimizer", "RMSprop"]


class SGD(Optimizer):
    """Gradient descent. Without momentum or decay, it touches only the rows that a sparse gradient has."""

    def __init__(
        self,
        scope: Scope,
        learning_rate: LearningRate = 0.01,
        *,
        momentum: float = 0.0,
        nesterov: bool = False,
        weight_decay: float | None = None,
        **clipping: Unpack[Clipping],
    ) -> None:
        check_range("momentum", momentum, 0, 1)
        super().__init__(scope, learning_rate, weight_decay, **clipping)
        self._momentum, self._nesterov = momentum, nesterov

    @property
    def _slot_values(self) -> Mapping[str, float]:
        return {"momentum": 0} if self._momentum else {}

    @property
    def _ignores_zeros(self) -> bool:
        return not self._momentum

    def _update(self, step: Step, slots: dict[str, Output]) -> Output:
        descent = step.gradient * step.rate
        if not self._momentum:
            return step.weights - descent
        slots["momentum"] = velocity = slots["momentum"] * self._momentum - descent
        return step.weights + (velocity * self._momentum - descent if self._nesterov else velocity)


class Adam(Optimizer):
    """Scales a running mean of the gradient by the root of a running mean of its square."""

    def __init__(
        self,
        scope: Scope,
        learning_rate: LearningRate = 0.001,
        *,
        beta_1: float = 0.9,
        beta_2: float = 0.999,
        epsilon: float = 1e-7,
        amsgrad: bool = False,
        weight_decay: float | None = None,
        **clipping: Unpack[Clipping],
    ) -> None:
        check_range("beta_1", beta_1, 0, 1)
        check_range("beta_2", beta_2, 0, 1)
        super().__init__(scope, learning_rate, weight_decay, **clipping)
        self._beta_1, self._beta_2, self._epsilon, self._amsgrad = beta_1, beta_2, epsilon, amsgrad

    @property
    def _slot_values(self) -> Mapping[str, float]:
        return {"momentum": 0, "velocity": 0} | ({"velocity_hat": 0} if self._amsgrad else {})

    def _update(self, step: Step, slots: dict[str, Output]) -> Output:
        gradient, mean, spread = step.gradient, slots["momentum"], slots["velocity"]
        slots["momentum"] = mean = mean + (gradient - mean) * (1 - self._beta_1)
        slots["velocity"] = spread = spread + (gradient * gradient - spread) * (1 - self._beta_2)
        if self._amsgrad:
            slots["velocity_hat"] = spread = step.apply("Maximum", slots["velocity_hat"], spread)
        rate = step.rate * step.apply("Sqrt", 1 - self._beta_2**step.number) / (1 - self._beta_1**step.number)
        return step.weights - mean * rate / (step.apply("Sqrt", spread) + self._epsilon)


class AdamW(Adam):
    """Adam with weight decay, which is applied to the weights and not added to the gradient."""

    def __init__(
        self,
        scope: Scope,
        learning_rate: LearningRate = 0.001,
        *,
        weight_decay: float = 0.004,
        beta_1: float = 0.9,
        beta_2: float = 0.999,
        epsilon: float = 1e-7,
        amsgrad: bool = False,
        **clipping: Unpack[Clipping],
    ) -> None:
        super().__init__(
            scope,
            learning_rate,
            beta_1=beta_1,
            beta_2=beta_2,
            epsilon=epsilon,
            amsgrad=amsgrad,
            weight_decay=weight_decay,
            **clipping,
        )


class RMSprop(Optimizer):
    """Scales the gradient by the root of a running mean of its square, or if `centered` of its variance."""

    def __init__(
        self,
        scope: Scope,
        learning_rate: LearningRate = 0.001,
        *,
        rho: float = 0.9,
        momentum: float = 0.0,
        epsilon: float = 1e-7,
        centered: bool = False,
        weight_decay: float | None = None,
        **clipping: Unpack[Clipping],
    ) -> None:
        check_range("rho", rho, 0, 1)
        check_range("momentum", momentum, 0, 1)
        super().__init__(scope, learning_rate, weight_decay, **clipping)
        self._rho, self._momentum, self._epsilon, self._centered = rho, momentum, epsilon, centered

    @property
    def _slot_values(self) -> Mapping[str, float]:
        is_kept = {"velocity": True, "momentum": self._momentum > 0, "average_gradient": self._centered}
        return {name: 0 for name in is_kept if is_kept[name]}

    def _update(self, step: Step, slots: dict[str, Output]) -> Output:
        gradient, rho = step.gradient, self._rho
        slots["velocity"] = spread = rho * slots["velocity"] + (1 - rho) * (gradient * gradient)
        if self._centered:
            slots["average_gradient"] = mean = rho * slots["average_gradient"] + (1 - rho) * gradient
            spread = spread - mean * mean
        descent = step.rate * gradient / step.apply("Sqrt", spread + self._epsilon)
        if self._momentum:
            slots["momentum"] = descent = self._momentum * slots["momentum"] + descent
        return step.weights - descent


class Adagrad(Optimizer):
    """Scales the gradient by the root of the sum of its squares. Without decay, it stays sparse."""

    def __init__(
        self,
        scope: Scope,
        learning_rate: LearningRate = 0.001,
        *,
        initial_accumulator_value: float = 0.1,
        epsilon: float = 1e-7,
        weight_decay: float | None = None,
        **clipping: Unpack[Clipping],
    ) -> None:
        check_range("initial_accumulator_value", initial_accumulator_value, 0)
        super().__init__(scope, learning_rate, weight_decay, **clipping)
        self._initial, self._epsilon = initial_accumulator_value, epsilon

    @property
    def _slot_values(self) -> Mapping[str, float]:
        return {"accumulator": self._initial}

    @property
    def _ignores_zeros(self) -> bool:
        return True

    def _update(self, step: Step, slots: dict[str, Output]) -> Output:
        slots["accumulator"] = total = slots["accumulator"] + step.gradient * step.gradient
        return step.weights - step.rate * step.gradient / step.apply("Sqrt", total + self._epsilon)


class Ftrl(Optimizer):
    """Follow the regularised leader, for wide and sparse models."""

    def __init__(
        self,
        scope: Scope,
        learning_rate: LearningRate = 0.001,
        *,
        learning_rate_power: float = -0.5,
        initial_accumulator_value: float = 0.1,
        l1_regularization_strength: float = 0.0,
        l2_regularization_strength: float = 0.0,
        l2_shrinkage_regularization_strength: float = 0.0,
        beta: float = 0.0,
        weight_decay: float | None = None,
        **clipping: Unpack[Clipping],
    ) -> None:
        check_range("learning_rate_power", learning_rate_power, most=0)
        check_range("initial_accumulator_value", initial_accumulator_value, 0)
        check_range("l1_regularization_strength", l1_regularization_strength, 0)
        check_range("l2_regularization_strength", l2_regularization_strength, 0)
        check_range("l2_shrinkage_regularization_strength", l2_shrinkage_regularization_strength, 0)
        super().__init__(scope, learning_rate, weight_decay, **clipping)
        self._power, self._initial, self._beta = -learning_rate_power, initial_accumulator_value, beta
        self._l1, self._l2 = l1_regularization_strength, l2_regularization_strength
        self._shrinkage = l2_shrinkage_regularization_strength

    @property
    def _slot_values(self) -> Mapping[str, float]:
        return {"accumulator": self._initial, "linear": 0}

    def _update(self, step: Step, slots: dict[str, Output]) -> Output:
        gradient, weights, before = step.gradient, step.weights, slots["accumulator"]
        slots["accumulator"] = total = before + gradient * gradient
        scale = total**self._power
        shrunk = gradient + 2 * self._shrinkage * weights
        slots["linear"] = linear = slots["linear"] + (
            shrunk - (scale - before**self._power) / step.rate * weights
        )
        quadratic = scale / step.rate + 2 * (self._l2 + self._beta / (2 * step.rate))
        return (step.apply("ClipByValue", linear, -self._l1, self._l1) - linear) / quadratic
