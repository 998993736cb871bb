apiVersion: krm/v1
kind: FluxSubstitution
metadata:
  name: variables
substitute:
  ZONE: orchard.example
  REPLICAS: "3"
