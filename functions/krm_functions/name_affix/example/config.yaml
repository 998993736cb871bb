apiVersion: krm/v1
kind: PrefixSuffixTransformer
metadata:
  name: stage
prefix: dev-
