apiVersion: krm/v1
kind: AdmissionValidator
metadata:
  name: admission
