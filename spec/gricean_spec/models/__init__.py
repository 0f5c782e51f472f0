"""The shipped models: one file each, named as the model is."""
