"""Each optimiser's arithmetic.

A rule's positional parameters are the variable and its slots, then the gradient. Its keywords are the
op's scalar inputs and attributes, or `sparse`. It returns the new variable and slots, and changes nothing.
"""

from __future__ import annotations

import numpy as np

from tfless.ir.dtypes import Array
from tfless.kernels.checks import require

State = tuple[Array, ...]


def momentum(
    var: Array, accum: Array, grad: Array, *, lr: Array, momentum: Array, use_nesterov: bool
) -> State:
    accum = accum * momentum + grad
    return var - (grad * lr + accum * momentum * lr if use_nesterov else accum * lr), accum


def keras_momentum(
    var: Array, accum: Array, grad: Array, *, lr: Array, momentum: Array, use_nesterov: bool
) -> State:
    accum = accum * momentum - grad * lr
    return var + (accum * momentum - grad * lr if use_nesterov else accum), accum


def adagrad(
    var: Array, accum: Array, grad: Array, *, lr: Array, update_slots: bool, epsilon: Array | int = 0
) -> State:
    if update_slots:
        accum = accum + grad * grad
    return var - grad * lr / (np.sqrt(accum) + epsilon), accum


def adadelta(
    var: Array, accum: Array, accum_update: Array, grad: Array, *, lr: Array, rho: Array, epsilon: Array
) -> State:
    accum = accum * rho + grad * grad * (1 - rho)
    update = np.sqrt(accum_update + epsilon) / np.sqrt(accum + epsilon) * grad
    return var - update * lr, accum, accum_update * rho + update * update * (1 - rho)


def adam(
    var: Array,
    m: Array,
    v: Array,
    grad: Array,
    *,
    beta1_power: Array,
    beta2_power: Array,
    lr: Array,
    beta1: Array,
    beta2: Array,
    epsilon: Array,
    use_nesterov: bool,
) -> State:
    m, v = m + (grad - m) * (1 - beta1), v + (grad * grad - v) * (1 - beta2)
    direction = grad * (1 - beta1) + beta1 * m if use_nesterov else m
    return (
        var - direction * (lr * np.sqrt(1 - beta2_power) / (1 - beta1_power)) / (np.sqrt(v) + epsilon),
        m,
        v,
    )


def amsgrad(
    var: Array,
    m: Array,
    v: Array,
    vhat: Array,
    grad: Array,
    *,
    beta1_power: Array,
    beta2_power: Array,
    lr: Array,
    beta1: Array,
    beta2: Array,
    epsilon: Array,
) -> State:
    m, v = m + (grad - m) * (1 - beta1), v + (grad * grad - v) * (1 - beta2)
    vhat = np.maximum(vhat, v)
    return (
        var - m * (lr * np.sqrt(1 - beta2_power) / (1 - beta1_power)) / (np.sqrt(vhat) + epsilon),
        m,
        v,
        vhat,
    )


def adamax(
    var: Array,
    m: Array,
    v: Array,
    grad: Array,
    *,
    beta1_power: Array,
    lr: Array,
    beta1: Array,
    beta2: Array,
    epsilon: Array,
) -> State:
    m, v = m + (grad - m) * (1 - beta1), np.maximum(beta2 * v, np.abs(grad))
    return var - lr / (1 - beta1_power) * (m / (v + epsilon)), m, v


def rms_prop(
    var: Array, ms: Array, mom: Array, grad: Array, *, lr: Array, rho: Array, momentum: Array, epsilon: Array
) -> State:
    ms = ms + (grad * grad - ms) * (1 - rho)
    mom = mom * momentum + grad * lr / np.sqrt(ms + epsilon)
    return var - mom, ms, mom


def centered_rms_prop(
    var: Array,
    mg: Array,
    ms: Array,
    mom: Array,
    grad: Array,
    *,
    lr: Array,
    rho: Array,
    momentum: Array,
    epsilon: Array,
) -> State:
    mg, ms = mg + (grad - mg) * (1 - rho), ms + (grad * grad - ms) * (1 - rho)
    mom = mom * momentum + grad * lr / np.sqrt(ms - mg * mg + epsilon)
    return var - mom, mg, ms, mom


def _shrink(x: Array, amount: Array) -> Array:
    return np.sign(x) * np.maximum(np.abs(x) - amount, 0)


def proximal_gradient_descent(var: Array, grad: Array, *, alpha: Array, l1: Array, l2: Array) -> State:
    var = var - grad * alpha
    return ((_shrink(var, alpha * l1) if l1 > 0 else var) / (1 + l2 * alpha),)


def proximal_adagrad(var: Array, accum: Array, grad: Array, *, lr: Array, l1: Array, l2: Array) -> State:
    require(lr > 0 and l1 >= 0 and l2 >= 0, "lr must be positive, and l1 and l2 cannot be negative")
    accum = accum + grad * grad
    return *proximal_gradient_descent(var, grad, alpha=lr / np.sqrt(accum), l1=l1, l2=l2), accum


def ftrl(
    var: Array,
    accum: Array,
    linear: Array,
    grad: Array,
    *,
    lr: Array,
    l1: Array,
    l2: Array,
    lr_power: Array,
    multiply_linear_by_lr: bool,
    sparse: bool,
    l2_shrinkage: Array | int = 0,
) -> State:
    if sparse:
        require(lr > 0 or (multiply_linear_by_lr and lr == 0), "lr must be positive")
        require(l1 >= 0 and l2 >= 0 and l2_shrinkage >= 0, "l1, l2 and l2_shrinkage cannot be negative")
        require(lr_power <= 0, "lr_power cannot be positive")
    new_accum = accum + grad * grad
    old_rate, rate = (np.sqrt(x) if lr_power == -0.5 else x**-lr_power for x in (accum, new_accum))
    if l2_shrinkage:
        grad = grad + 2 * l2_shrinkage * var
    if multiply_linear_by_lr:
        linear = linear + (grad * lr - (rate - old_rate) * var)
        l1, quadratic = l1 * lr, rate + 2 * l2 * lr
    else:
        linear = linear + (grad - (rate - old_rate) / lr * var)
        quadratic = rate / lr + 2 * l2
    return np.where(np.abs(linear) > l1, (l1 * np.sign(linear) - linear) / quadratic, 0), new_accum, linear
