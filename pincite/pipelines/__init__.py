"""The build's stages as plain functions, and their runner."""
