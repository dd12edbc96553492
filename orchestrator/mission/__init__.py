"""The rules of a mission, with no I/O and no clock: `decide` turns a command into events, `apply` folds them in."""
