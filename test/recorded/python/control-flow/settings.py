PARTS = 8
KEYS = ["a"]
KEYS += ["b"]
