"""The reader's edition: the built book as plain notebooks, to download, run and change."""
