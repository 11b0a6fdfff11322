"""Run the command line from a checkout: `python cli.py query tired "give up"`."""

from kb.commands import main

if __name__ == "__main__":
    main()
