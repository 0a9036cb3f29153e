import sys

from ss.apps.cli import main

sys.exit(main())
