"""Files: images, labelled folders, tiles, the sample textures and the feature database."""
