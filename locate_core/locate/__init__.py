"""LocATe (Sun et al., arXiv:2203.10719): action spans in 3D motion."""
