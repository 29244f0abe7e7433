from: shared
