"""A loopback Messages server with scripted replies, for the keyless demo and for tests."""
