"""Reading PDFs and scans: glyphs, then words, lines, blocks and spans."""
