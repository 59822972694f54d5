"""What is true of one robot, a folder for each."""
