"""String tensors: splitting, joining, hashing, numbers as text, and tf.Example."""
