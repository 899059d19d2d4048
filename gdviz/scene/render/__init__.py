"""The figure, and its two drivers: fast frames, and FuncAnimation."""
