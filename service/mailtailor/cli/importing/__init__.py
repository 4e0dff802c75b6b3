"""`mailtailor import`: mail from wherever it lies, sent to the server in batches."""
