"""Label-to-label style transfer by the generalized whitening and colouring transform (Luengo et al. 2018)."""
