import sys

from mra.cli import main

sys.exit(main())
