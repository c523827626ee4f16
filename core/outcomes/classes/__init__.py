"""An outcome of classes."""
