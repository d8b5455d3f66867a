"""Walk one image through the real core functions, in words (``steps``) and pictures (``plots``)."""
