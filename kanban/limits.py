"""Sizes past which a board is refused at once. The manual's page on files lists them."""

FILE_BYTES = 1024 * 1024
NESTING = 32
CARDS = 100_000
UNDO_STEPS = 200
LOCK_SECONDS = 30
IMPORT_BYTES = 64 * 1024 * 1024
IMPORT_COLUMNS = 200
