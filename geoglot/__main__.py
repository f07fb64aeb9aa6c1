import sys

from geoglot.cli.main import main

sys.exit(main())
