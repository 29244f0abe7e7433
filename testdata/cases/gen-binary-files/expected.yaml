apiVersion: v1
binaryData:
  latin1.txt: Y2Fm6Qo=
  short.bin: //4A
data:
  zeros.bin: "a\0b"
kind: ConfigMap
metadata:
  name: mixed-m2m7fhmhk8
---
apiVersion: v1
binaryData:
  long.bin: |
    AAECAwQFBgcICQoLDA0ODxAREhMUFRYXGBkaGxwdHh8gISIjJCUmJygpKissLS4vMDEyMz
    Q1Njc4OTo7PD0+P0BBQkNERUZHSElKS0xNTk9QUVJTVFVWV1hZWltcXV5fYGFiY2RlZmdo
    aWprbG1ub3BxcnN0dXZ3eHl6e3x9fn+AgYKDhIWGh4iJiouMjY6PkJGSk5SVlpeYmZqbnJ
    2en6ChoqOkpaanqKmqq6ytrq+wsbKztLW2t7i5uru8vb6/wMHCw8TFxsfIycrLzM3Oz9DR
    0tPU1dbX2Nna29zd3t/g4eLj5OXm5+jp6uvs7e7v8PHy8/T19vf4+fr7/P3+/w==
kind: ConfigMap
metadata:
  name: only-4cbm2752c8
