"""Power-converter design tasks, judged by circuit simulation."""
