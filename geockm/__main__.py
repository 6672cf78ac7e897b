"""``python -m geockm``."""

from geockm.cli import main

if __name__ == "__main__":
    main()
