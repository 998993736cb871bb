apiVersion: krm/v1
policies: [rules/pinned-images.yaml]
validators: [rules/owners.yaml]
