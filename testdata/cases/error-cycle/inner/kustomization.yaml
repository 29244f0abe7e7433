resources: [..]
