"""The rules for the parts of a pod, which every workload and some other kinds share."""
