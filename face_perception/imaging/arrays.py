"""What each kind of array holds. NumPy's types cannot state a shape, so the comments do."""

from typing import Any

from numpy.typing import NDArray

Array = NDArray[Any]  # any other array: its shape stands where it is made

GrayImage = NDArray[Any]  # uint8, height x width
ColorImage = NDArray[Any]  # uint8, height x width x 3, in the order blue, green, red
Image = GrayImage | ColorImage

Points = NDArray[Any]  # float64, n x 2: x and y in pixels. A face has five: see geometry.py
Embedding = NDArray[Any]  # float32, one axis: what a recognizer makes of one face
Embeddings = NDArray[Any]  # float32, faces x the length of an embedding
Scores = NDArray[Any]  # float32, one for each enrolled person: see recognition/decision.py
