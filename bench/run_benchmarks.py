"""What `./dev bench` runs once it has built."""
import sys

from driver.command import main

if __name__ == "__main__":
    sys.exit(main())
