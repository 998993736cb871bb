apiVersion: krm/v1
kind: SortOrderTransformer
metadata:
  name: sort
sortOptions:
  order: legacy
