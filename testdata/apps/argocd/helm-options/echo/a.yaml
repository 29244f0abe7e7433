from: a
