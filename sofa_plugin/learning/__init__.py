"""What PyTorch and Gymnasium take. Each module needs its optional extra."""
