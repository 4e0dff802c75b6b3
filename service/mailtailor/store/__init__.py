"""The tables and every query. Queries take a transaction, so that use cases can combine them."""
