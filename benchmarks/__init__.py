"""Measurements of tfless beside TensorFlow and its peers. Run them from the repository's root."""

import os

os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "3")
os.environ["ORT_DISABLE_TELEMETRY"] = "1"
