"""The meshes, textures and shaders of the cataract scene, all made by code."""
