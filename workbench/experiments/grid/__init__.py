"""Grids: many learners on many streams over many seeds, stored cell by cell and compared."""
