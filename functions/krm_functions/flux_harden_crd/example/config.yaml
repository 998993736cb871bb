apiVersion: krm/v1
kind: FluxCrdHardener
metadata:
  name: harden
profile: recommended
