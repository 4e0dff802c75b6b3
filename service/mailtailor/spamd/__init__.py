"""A listener that speaks the protocol of SpamAssassin's spamd."""
