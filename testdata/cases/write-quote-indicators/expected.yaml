apiVersion: example.com/v1
kind: Thing
metadata:
  name: t
spec:
  v01: '-'
  v02: -a
  v03: '- a'
  v04: '?'
  v05: ?a
  v06: '? a'
  v07: ':'
  v08: :a
  v09: 'a:'
  v10: 'a: b'
  v11: a:b
  v12: '#a'
  v13: 'a #b'
  v14: a#b
  v15: '*'
  v16: '*a'
  v17: '&a'
  v18: '!a'
  v19: '|'
  v20: '>a'
  v21: '%a'
  v22: '@a'
  v23: '`a'
  v24: '[a]'
  v25: a[0]
  v26: '{a}'
  v27: a,b
  v28: ',a'
  v29: '''a'''
  v30: a'b
  v31: '"a"'
  v32: a"b
  v33: '---'
  v34: '---a'
  v35: '...'
  v36: '...a'
  v37: ' a'
  v38: 'a '
  v39: ' '
  v40: a\b
  v41: $(A)
