"""Methods side by side on labelled data whose labels they don't see. No server, no database."""
