"""The product's jobs from start to finish. The window, the commands and the API all call these."""
