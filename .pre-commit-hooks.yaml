# A change to one file can break any overlay, so the hooks look at the whole repository.
- id: krm-check
  name: krm check
  description: Build every kustomization and Flux Kustomization, and report what is wrong.
  entry: krm check
  language: python
  pass_filenames: false
  always_run: true
- id: krm-flux-validate
  name: krm flux validate
  description: Check the Flux Kustomizations as they are written, without building anything.
  entry: krm flux validate
  args: [.]
  language: python
  pass_filenames: false
  files: \.(ya?ml|json)$
