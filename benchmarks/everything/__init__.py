"""Every component, on inputs of many shapes, through Python, the command line and the window."""
