from pathlib import Path

import pytest

import sofa_plugin


@pytest.fixture(scope="session")
def ring_recipe():
    return Path(__file__).with_name("ring.toml")


@pytest.fixture(scope="session")
def ring_set(ring_recipe, tmp_path_factory):
    """Made by one undisturbed worker."""
    folder = tmp_path_factory.mktemp("ring")
    sofa_plugin.make_dataset(folder, ring_recipe, workers=1)
    return folder
