"""Runs the command line in the test's own process."""

import signal

import pytest

from dialoop.cli.main import main


def call(capfd, *arguments):
    """The exit code, standard output and standard error."""
    capfd.readouterr()
    handler = signal.getsignal(signal.SIGTERM)
    with pytest.raises(SystemExit) as end:
        main([str(argument) for argument in arguments])
    signal.signal(signal.SIGTERM, handler)
    return (end.value.code or 0, *capfd.readouterr())
