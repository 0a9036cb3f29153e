import sys

from ss.cli import main

sys.exit(main())
