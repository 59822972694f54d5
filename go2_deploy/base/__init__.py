"""What every part needs: files, settings, processes and the network."""
