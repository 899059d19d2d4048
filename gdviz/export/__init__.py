"""One file for each format. Writers take frames and know no panels."""
