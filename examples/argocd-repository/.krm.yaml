apiVersion: krm/v1
# A real repository needs no such entry: its git remote says the same.
sources:
  https://git.example/acme/deploy.git: .
