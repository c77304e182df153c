"""Random graphs of dense ops, and a judge of their results.

`generator` grows a `program` by the rules in `elementwise`, `arranging`, `reducing`, `products`, `windows`
and `patterns`. `running` gives it to tfless or TensorFlow, and `comparing` holds two runs against each other,
with the rounding errors that `bounds` allows each value. `long_form` is a command that tries many.
"""
