"""The REST API: a thin door to the use cases."""
