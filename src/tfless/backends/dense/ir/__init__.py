"""The dense IR: a few general ops on row-major tensors, with TensorFlow's meaning and with symbolic sizes.

`tensors` lists the ops, `reference` states what each computes, and `build` and `windows` make them.
"""
