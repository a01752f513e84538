"""Forms, generated from the components' own declarations."""
