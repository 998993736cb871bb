# Broken on purpose: the second dash has one space too many.
resources:
- ../../base
 - ../../shared/prod
