"""Train a very small segmenter for a few steps, on frames that are simulated on demand."""

from itertools import islice

import torch
from torch.utils.data import DataLoader

from sofa_plugin.learning.data import SimulatedFrames

if __name__ == "__main__":  # so that you can give the loader workers
    frames = SimulatedFrames(size=(160, 90), annotations="cataract-1k", vary={"degrade.light": "0.5..1"})
    loader = DataLoader(frames, batch_size=2)  # with num_workers=N, it simulates N episodes at once

    network = torch.nn.Sequential(torch.nn.Conv2d(3, 16, 3, padding=1), torch.nn.ReLU(), torch.nn.Conv2d(16, 32, 1))
    optimizer = torch.optim.Adam(network.parameters(), lr=0.01)
    for batch in islice(loader, 3):
        loss = torch.nn.functional.cross_entropy(network(batch["image"]), batch["mask"])
        optimizer.zero_grad()
        loss.backward()
        optimizer.step()
        print(f"loss {loss.item():.3f}")
