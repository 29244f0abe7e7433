apiVersion: example.com/v1
kind: Thing
metadata:
  name: t
spec:
  deep:
    k:
      k:
        k:
          k:
            k:
              k:
                k:
                  k:
                    k:
                      k:
                        k:
                          k:
                            k:
                              k:
                                k:
                                  k:
                                    k:
                                      k:
                                        k:
                                          k:
                                            k:
                                              k:
                                                k:
                                                  k:
                                                    k:
                                                      k:
                                                        k:
                                                          k:
                                                            k:
                                                              k:
                                                                k:
                                                                  k:
                                                                    k:
                                                                      k:
                                                                        k:
                                                                          k:
                                                                            k:
                                                                              k:
                                                                                k:
                                                                                  k:
                                                                                    k:
                                                                                      k: a
                                                                                        b
                                                                                        c
  kkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkk: a
    b c
  list:
  - word word word word word word word word word word word word word word word word
    word word word word word word word word word word word word word word end
  - - word word word word word word word word word word word word word word word word
      word word word word word word word word word word word word word word end
  - key: word word word word word word word word word word word word word word word
      word word word word word word word word word word word word word word word end
