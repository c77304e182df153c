"""Picture files to pixels and back, each as TensorFlow's library for that format would do it."""

from tfless import limits


def check_size(pixels: int) -> None:
    """To be called with what the headers claim, before anything is decoded."""
    limits.check(pixels, limits.MAX_PICTURE_PIXELS, "pixels in a picture")
