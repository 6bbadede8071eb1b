"""The bundled scenes. Each file with a `createScene` can be opened, copied and changed."""
