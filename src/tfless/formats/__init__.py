"""Bytes to IR and back: GraphDef, SavedModel, checkpoints, TFRecord."""
