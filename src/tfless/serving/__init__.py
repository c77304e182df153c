"""A server for TensorFlow Serving's clients, model folders and config files.

`server` starts the two front ends, `rest` and `rpc`. For each request they lease a `servable`, one loaded
version of a model, from the `repository`, and run one of its `endpoints`, perhaps through `batching`.
All of that is blocking code on the request's own thread. With `--workers`, a `supervisor` keeps several
processes, each a `worker` with a server of its own.
"""
