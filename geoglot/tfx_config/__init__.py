"""Production: the folder that TF Serving watches, and the TFX pipeline that fills it."""
