"""A door that speaks the protocol of SpamAssassin's spamd."""
