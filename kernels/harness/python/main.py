"""The harness's commands, for Python. It adds two:

compile ARCH SOURCE MODULE   builds a file of the harness's own kernels
serve                        takes commands from descriptor 5, a line each, and writes each one's status to descriptor 6
"""

import sys

from gpuci_host.commands import run

del sys.path[0]
sys.exit(run(sys.argv[1:]))
