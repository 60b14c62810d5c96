import sys

from gromov.cli import main

sys.exit(main())
