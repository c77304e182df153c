"""Ways to run a graph: the dataflow executor, generated Python, ONNX Runtime and scalar loops."""
