"""The processes of one server: forking them, and calling functions in them."""
