"""Finding the human in any tool's skeleton, and retargeting it to SMPL's joints."""
