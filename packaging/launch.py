"""The script of both frozen programs. The executable's name says which is meant."""

import os
import sys
from pathlib import Path

from srengine.system.files import cache_folder

# Matplotlib's list of fonts is slow to make, and must not be mixed with another installation's.
os.environ["MPLCONFIGDIR"] = str(cache_folder() / "matplotlib")

if Path(sys.executable).stem.lower() == "srengine":
    from srengine import cli

    cli.main()
else:
    from srviewer import app

    app.main()
