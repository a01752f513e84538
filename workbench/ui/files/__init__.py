"""The File menu and what it does: opening, saving, exporting and recovering."""
