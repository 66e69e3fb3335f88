"""The stages that use the network: standing queries, downloads and look-ups."""
