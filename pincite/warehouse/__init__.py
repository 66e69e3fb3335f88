"""What a corpus folder stores: blobs, cached work and snapshots."""
