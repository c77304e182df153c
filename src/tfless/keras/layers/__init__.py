"""What each of Keras's layers means, as a function that builds ops, by family. See `keras/table.py`."""
