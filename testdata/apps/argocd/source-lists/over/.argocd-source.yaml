path: one
helm:
  parameters: [{name: from, value: file}]
