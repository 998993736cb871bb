secretGenerator:
- name: database
  literals:
  - user=shop
  - host=localhost
