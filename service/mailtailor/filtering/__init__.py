"""The use cases: ingest, train, classify, label, evaluate."""
