"""Human motion: metres, Y up, right-handed, SMPL joint order."""
