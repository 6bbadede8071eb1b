"""How well the surgical field can be seen (Luo et al. 2018)."""
