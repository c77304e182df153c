"""Shows what the ONNX back end made of a TensorFlow function."""

import re
from collections import Counter

from backends.dense import harness
from backends.dense.harness import floats

__all__ = ["Subject", "floats", "ops_for"]


class Subject(harness.Subject):
    @property
    def block(self):
        return self.session.prepare(self.feeds, self.fetches).compilation.block

    @property
    def regions(self):
        return [node.attrs["region"] for node in self.block.walk() if "region" in node.attrs]

    def describe(self):
        return " | ".join(region.describe() for region in self.regions)

    def lowered(self):
        """Assert that a region has run the whole function every time. Gives its newest compilation's ops."""
        text = self.describe()
        assert [node.op for node in self.block.nodes] == ["_Region"], text
        assert not re.search("Python|handed back", text), text
        ops = re.findall(r"(\d+) ([A-Z]\w+)", text.rpartition(" as ")[2])
        return Counter({op: int(count) for count, op in ops})


def ops_for(function, *args, **tolerances):
    subject = Subject(function, *((x.dtype, x.shape) for x in args))
    subject.check(*args, **tolerances)
    return subject.lowered()
