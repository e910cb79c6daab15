"""One observation of a face, the gallery index, and the step that names a face."""
