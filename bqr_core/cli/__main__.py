import sys

from bqr_core.cli import main

sys.exit(main())
