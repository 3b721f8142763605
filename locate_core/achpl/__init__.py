"""AC-HPL: finding who acts in a video by what is hard to predict, with no labels."""
