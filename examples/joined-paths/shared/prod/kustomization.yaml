configMapGenerator:
- name: from-shared
