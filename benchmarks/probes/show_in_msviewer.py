"""`msviewer FILE`, ended at the call that follows the painting of its first image."""

import os

from msviewer.cli import main
from msviewer.ui.state.analysis import Analyst

Analyst.begin = lambda _: os._exit(0)
main()
