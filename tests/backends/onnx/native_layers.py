"""Shows which native layers ran a function."""

import re
from collections import Counter

import pytest
from backends.onnx.harness import Subject

from tfless.native.convnet import WIDEST_LANES

needs_native_layers = pytest.mark.skipif(WIDEST_LANES < 8, reason="there are none for this processor")


def layers_of(subject):
    """Those of the newest compilation. Every compilation must have some, and have taken every run."""
    text = subject.describe()
    assert not re.search("Python|handed back", text) and all("native" in x for x in text.split(";")), text
    found = re.findall(r"in native layers \((.*?)\)", text)[-1]
    return Counter({kind: int(count) for count, kind in re.findall(r"(\d+) (\w+)", found)})


def check(function, *args, threads=3, **tolerances):
    subject = Subject(function, *((x.dtype, x.shape) for x in args), threads=threads)
    subject.check(*args, **tolerances)
    return layers_of(subject)
