apiVersion: v1
data:
  integer: 9007199254740993
  large: 1.5e+30
  negative-zero: 0
  nested:
    deeper:
      small: 1e-07
    list:
    - 0
    - 18446744073709551615
    - 1000000
    - 0
  text: a
  whole: 2
kind: ConfigMap
metadata:
  name: numbers-294f87b9kd
