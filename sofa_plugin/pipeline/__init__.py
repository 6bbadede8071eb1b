"""The stages that turn a rendered frame into a finished one."""
