"""The inspector's panels. Each module here that defines a `Panel` is found by itself."""
