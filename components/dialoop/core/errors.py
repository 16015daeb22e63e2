"""The error that blames the user's input, as opposed to dialoop."""


class InputError(Exception):
    """A file, setting or request is wrong. The message names it and says what to do; commands exit with code 2."""
