from: top
