configMapGenerator:
- name: from-base
