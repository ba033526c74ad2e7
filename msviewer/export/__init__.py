"""The files that leave the program. `report.Report` says what goes into them, and `files` writes them."""
