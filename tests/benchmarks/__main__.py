"""Every benchmark, each in a process of its own. Run them on an idle machine:

uv run python tests/benchmarks [NAME ...]
"""

import subprocess
import sys
from pathlib import Path

NAMES = (
    *("methods", "cores", "starting", "sliding", "responsiveness", "interaction"),
    *("opening", "features"),
)

for name in sys.argv[1:] or NAMES:
    print(f"\n## {name}\n", flush=True)
    subprocess.run([sys.executable, Path(__file__).with_name(f"{name}.py")], check=True)
