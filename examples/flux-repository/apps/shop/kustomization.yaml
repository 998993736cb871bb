resources:
- deployment.yaml
secretGenerator:
- name: shop
  # In base64, Flux would not see the variable.
  emitStringData: true
  literals:
  - DATABASE_URL=postgres://db.${ZONE}/shop
