"""From TensorFlow's ops to the dense IR. `table` says how to write a lowering, and `driver` applies them."""
