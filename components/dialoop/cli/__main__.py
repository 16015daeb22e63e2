"""`python -m dialoop.cli`, for programs that know their interpreter but not their PATH."""

from dialoop.cli.main import main

main()
