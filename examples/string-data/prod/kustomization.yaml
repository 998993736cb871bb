resources:
- ../base
secretGenerator:
- name: database
  behavior: merge
  emitStringData: true
  literals:
  - host=db.shop.example
  - port=5432
