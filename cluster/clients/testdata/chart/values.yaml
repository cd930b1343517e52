size: 1Gi
greeting: hello
