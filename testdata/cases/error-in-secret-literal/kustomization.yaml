secretGenerator:
- name: token
  literals:
  - password=hunter2
  - password=hunter2
