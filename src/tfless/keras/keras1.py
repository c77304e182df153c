"""Keras 1's names for classes and config keys, translated to Keras 2's. Layers convert their own weights."""

from __future__ import annotations

from typing import Any

_CLASSES = {
    "AtrousConvolution1D": "Conv1D",
    "AtrousConvolution2D": "Conv2D",
    "Convolution1D": "Conv1D",
    "Convolution2D": "Conv2D",
    "Convolution3D": "Conv3D",
    "Deconvolution2D": "Conv2DTranspose",
    "SeparableConvolution2D": "SeparableConv2D",
    "TimeDistributedDense": "Dense",
}
_KEYS = {
    "atrous_rate": "dilation_rate",
    "bias": "use_bias",
    "border_mode": "padding",
    "dropout_U": "recurrent_dropout",
    "dropout_W": "dropout",
    "filter_length": "kernel_size",
    "inner_activation": "recurrent_activation",
    "input_dtype": "dtype",
    "length": "size",
    "nb_filter": "filters",
    "output_dim": "units",
    "p": "rate",
    "pool_length": "pool_size",
    "sigma": "stddev",
    "stride": "strides",
    "subsample": "strides",
    "subsample_length": "strides",
}
_KERNEL_SIZES = ("nb_row", "nb_col", "kernel_dim1", "kernel_dim2", "kernel_dim3")
_UNNEEDED = ("input_dim", "input_length", "consume_less", "weights")
"""The first two repeat the input's shape."""


def upgrade(class_name: str, config: dict[str, Any]) -> tuple[str, dict[str, Any]]:
    kept = ("input_dim", "output_dim") if class_name == "Embedding" else ()
    upgraded = {key: config[key] for key in kept}
    for key, value in config.items():
        if key not in (*kept, *_UNNEEDED, *_KERNEL_SIZES, "dim_ordering") and not key.endswith("init"):
            upgraded[_KEYS.get(key, key)] = value
    if kernel_size := [config[key] for key in _KERNEL_SIZES if key in config]:
        upgraded["kernel_size"] = kernel_size
    if "dim_ordering" in config:
        upgraded["data_format"] = "channels_first" if config["dim_ordering"] == "th" else "channels_last"
    return _CLASSES.get(class_name, class_name), upgraded
