"""What every other folder uses: errors, limits, messages, files, arrays, numbers and words."""
