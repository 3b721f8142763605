"""Finding moments by words or by example. Only `indexer`, `network` and `learning` load torch."""
