"""Runs scenes on SOFA's libraries in this process, with no display and no SofaPython3."""
