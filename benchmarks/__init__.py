"""Speed and accuracy, measured beside MOA and River. Run each as `python -m benchmarks.NAME`."""
