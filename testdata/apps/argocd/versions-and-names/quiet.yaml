quiet: true
