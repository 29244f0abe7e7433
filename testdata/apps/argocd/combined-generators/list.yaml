items: [{id: a}, {id: b}]
