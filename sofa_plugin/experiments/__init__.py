"""Many runs of a scene: their parameters, the workers that run them, and sweeps."""
