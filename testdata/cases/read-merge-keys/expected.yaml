apiVersion: example.com/v1
kind: Thing
metadata:
  name: t
spec:
  a:
    deep:
      m: 1
    p: a
    q: a
  after:
    deep:
      m: 1
    p: own
    q: a
  b:
    q: b
    r: b
  before:
    deep:
      m: 1
    p: own
    q: a
  chain:
    q: b
    r: b
    s: c
  chained:
    q: b
    r: b
    s: c
  inline:
    z: 1
  listed:
    deep:
      m: 1
    p: a
    q: a
    r: b
  nulled:
    deep:
      m: 1
    p: null
    q: a
  reversed:
    deep:
      m: 1
    p: a
    q: b
    r: b
  shallow:
    deep:
      k: 2
    p: a
    q: a
