"""Mail on its way to a user: its verdict, the record of that, and what the records add up to."""
