"""SMPL's skeleton and pose parameters, and the skinned meshes that they move."""
