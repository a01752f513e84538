"""What everything else builds on: schemas, blocks, components and kernels."""
