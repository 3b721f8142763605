"""The text side: from words to the vectors that motion is embedded beside. It loads no torch."""
