# What the templates of `templates.txt`, and the random ones, see as `.Values`.
word: hello
empty: ""
number: 3
half: 0.5
million: 1000000
huge: 12345678901234567890
flag: true
"off": false
nothing: null
text: "first line\n  second line\n"
words: [b, a, c, a]
mixed: [1, two, null, true, {k: v}, [x]]
none: []
blank: {}
map: {b: 2, a: one, c: {d: null, e: [1]}, "x y": ""}
other: {a: "", b: 0, c: {d: 1, f: {g: h}}, n1: null}
objects: [{name: a, port: 80}, {name: b}]
