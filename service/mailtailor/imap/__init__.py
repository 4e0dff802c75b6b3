"""IMAP, on the client's side, so that the server never holds a password."""
