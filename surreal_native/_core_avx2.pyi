from surreal_native._core_baseline import *  # noqa: F403
