"""Decode image files: ``pillow`` or ``extra`` gives the samples, and ``grey`` makes them bytes."""
