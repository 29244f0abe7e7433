id: one
deep: {count: 3, list: [x, z], "on": true, big: 12345678}
