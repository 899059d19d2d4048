"""From runs to frames: options, timeline, theme, panels and the figure."""
