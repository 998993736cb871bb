resources:
- overlays/prod
