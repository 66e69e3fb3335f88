# Read by `dagster dev` in this checkout. `pincite ui` writes the same into each corpus.
telemetry:
  enabled: false
nux:
  enabled: false
