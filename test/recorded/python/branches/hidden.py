"""The environment decides the branches, so only the movement of data can be predicted."""
