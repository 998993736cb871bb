apiVersion: krm/v1
kind: OwnershipValidator
metadata:
  name: ownership
